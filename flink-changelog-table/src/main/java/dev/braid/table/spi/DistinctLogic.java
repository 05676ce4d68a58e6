package dev.braid.table.spi;

import dev.braid.engine.state.StateSignature;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/** Applies a table's rules to its changes, and emits those that change it. It stores no rows. */
public final class DistinctLogic<V> extends TableLogic {
    private static final String LABEL = "table";

    private final ResultDeduplicator<V> results;

    private DistinctLogic(Lane<KeyedChange<V>> lane, TypeInformation<V> type, FoldRules rules) throws Exception {
        super(lane);
        results = new ResultDeduplicator<>(lane, LABEL, type, rules);
        storing(0, results.store());
    }

    public static <K, V> ChangeFeedTable<K, V> wire(ChangeFeedTable<K, V> table) {
        TypeInformation<V> type = table.valueType();
        FoldRules rules = table.rules();
        ChangeFeed<V> feed = new TableOperatorBuilder(table.uid(), new StateSignature("table", 2, ""), table.keyType())
                .input(LABEL, table.feed())
                .build(type, lane -> new DistinctLogic<>(lane, type, rules));
        return ChangeFeedTable.settled(table.uid(), feed, table.keyType(), type, rules.forgets());
    }

    @Override
    public RowReceiver<KeyedChange<V>> receiver(int input) {
        return (key, change, time) -> results.accept(change, time);
    }
}
