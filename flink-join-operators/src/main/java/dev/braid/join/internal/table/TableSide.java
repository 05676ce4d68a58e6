package dev.braid.join.internal.table;

import dev.braid.table.internal.Effect;
import dev.braid.table.internal.Entries;
import dev.braid.table.internal.FedTable;
import dev.braid.table.internal.Rules;
import dev.braid.table.internal.TableStore;
import dev.braid.ttl.internal.core.Core;
import java.io.Serializable;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/** What an operator knows of a table that it stores. */
record TableSide<V>(String label, TypeInformation<V> type, Rules rules) implements Serializable {
    static <V> TableSide<V> of(String label, FedTable<?, V> table) {
        return new TableSide<>(label, table.valueType(), table.rules());
    }

    TableStore<V> open(Core<?> core, Effect.Listener onExpiry) throws Exception {
        return new TableStore<>(core, label, type, rules, Entries.Placement.OWN, onExpiry);
    }
}
