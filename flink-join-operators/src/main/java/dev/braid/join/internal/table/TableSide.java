package dev.braid.join.internal.table;

import dev.braid.table.spi.Effect;
import dev.braid.table.spi.Entries;
import dev.braid.table.spi.FedTable;
import dev.braid.table.spi.Lane;
import dev.braid.table.spi.Members;
import dev.braid.table.spi.Rules;
import dev.braid.table.spi.TableStore;
import dev.braid.engine.state.Shelf;
import java.io.Serializable;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/** What an operator knows of a table that it stores. */
record TableSide<V>(String label, TypeInformation<V> type, Rules rules) implements Serializable {
    static <V> TableSide<V> of(String label, FedTable<?, V> table) {
        return new TableSide<>(label, table.valueType(), table.rules());
    }

    TableStore<V> open(Lane<?> lane, Effect.Listener onExpiry) throws Exception {
        return new TableStore<>(lane, label, type, rules, Entries.Placement.OWN, onExpiry).ofInput(label);
    }

    /** Keeps the table's rows as the heads of the rows that refer to them, in their pages. */
    <M> Referred<V, M> openWithMembers(
            Lane<?> lane, String memberLabel, TypeInformation<M> memberType, Effect.Listener onExpiry)
            throws Exception {
        Shelf.Headed<V, M> shelves = lane.headedShelf(label, type, memberLabel, memberType);
        return new Referred<>(
                new TableStore<>(lane, label, shelves.heads(), rules, Entries.Placement.OWN, onExpiry).ofInput(label),
                new Members<>(lane, memberLabel, shelves.body()));
    }

    /** A table, and for each of its keys the rows that refer to it. */
    record Referred<V, M>(TableStore<V> table, Members<M> members) {}
}
