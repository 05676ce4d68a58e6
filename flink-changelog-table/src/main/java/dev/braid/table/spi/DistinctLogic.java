package dev.braid.table.spi;

import dev.braid.engine.state.Layout;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/** Applies a table's rules to its edits, and emits those that change it. It stores no rows. */
public final class DistinctLogic<V> extends TableLogic {
    private static final String LABEL = "table";

    private final Results<V> results;

    private DistinctLogic(Lane<Edit<V>> lane, TypeInformation<V> type, Rules rules) throws Exception {
        super(lane);
        results = new Results<>(lane, LABEL, type, rules);
        storing(0, results.store());
    }

    public static <K, V> FedTable<K, V> wire(FedTable<K, V> table) {
        TypeInformation<V> type = table.valueType();
        Rules rules = table.rules();
        Feed<V> edits = new TableWiring(table.uid(), new Layout("table", 2, ""), table.keyType())
                .input(LABEL, table.feed())
                .build(type, lane -> new DistinctLogic<>(lane, type, rules));
        return FedTable.settled(table.uid(), edits, table.keyType(), type, rules.forgets());
    }

    @Override
    public Inlet<Edit<V>> inlet(int input) {
        return (key, edit, time) -> results.accept(edit, time);
    }
}
