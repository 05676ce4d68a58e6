package dev.braid.table.internal;

import dev.braid.ttl.internal.core.Core;
import dev.braid.ttl.internal.core.Wiring;
import dev.braid.ttl.internal.pages.Layout;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;

/** Applies a table's rules to its edits, and emits those that change it. It stores no rows. */
public final class DistinctLogic<V> extends TableLogic {
    private static final String LABEL = "table";

    private final Results<V> results;

    private DistinctLogic(Core<Edit<V>> core, TypeInformation<V> type, Rules rules) throws Exception {
        super(core);
        results = new Results<>(core, LABEL, type, rules);
        expiring(results.store());
    }

    public static <K, V> FedTable<K, V> wire(FedTable<K, V> table) {
        TypeInformation<V> type = table.valueType();
        Rules rules = table.rules();
        DataStream<Edit<V>> edits = new Wiring(table.uid(), new Layout("table", 1, ""), table.keyType())
                .orderedInput(LABEL, table.edits(), Edit::key, 0)
                .build(new EditType<>(type), core -> new DistinctLogic<>(core, type, rules));
        return FedTable.settled(table.uid(), edits, table.keyType(), type, rules.forgets());
    }

    @Override
    public Inlet<Edit<V>> inlet(int input) {
        return (key, edit, time) -> results.accept(edit, time);
    }
}
