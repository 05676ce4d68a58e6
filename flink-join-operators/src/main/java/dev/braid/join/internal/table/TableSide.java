package dev.braid.join.internal.table;

import dev.braid.engine.state.PagedState;
import dev.braid.table.spi.ChangeFeedTable;
import dev.braid.table.spi.FoldRules;
import dev.braid.table.spi.Lane;
import dev.braid.table.spi.RowsByRoute;
import dev.braid.table.spi.TableEffect;
import dev.braid.table.spi.TableEntries;
import dev.braid.table.spi.TableStore;
import java.io.Serializable;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/** What an operator knows of a table that it stores. */
record TableSide<V>(String label, TypeInformation<V> type, FoldRules rules) implements Serializable {
    static <V> TableSide<V> of(String label, ChangeFeedTable<?, V> table) {
        return new TableSide<>(label, table.valueType(), table.rules());
    }

    TableStore<V> open(Lane<?> lane, TableEffect.Listener onExpiry) throws Exception {
        return new TableStore<>(lane, label, type, rules, TableEntries.Placement.OWN, onExpiry).ofInput(label);
    }

    /** Keeps the table's rows as the heads of the rows that refer to them, in their pages. */
    <M> Referred<V, M> openWithMembers(
            Lane<?> lane, String memberLabel, TypeInformation<M> memberType, TableEffect.Listener onExpiry)
            throws Exception {
        PagedState.Headed<V, M> states = lane.headedState(label, type, memberLabel, memberType);
        return new Referred<>(
                new TableStore<>(lane, label, states.heads(), rules, TableEntries.Placement.OWN, onExpiry)
                        .ofInput(label),
                new RowsByRoute<>(lane, memberLabel, states.body()));
    }

    /** A table, and for each of its keys the rows that refer to it. */
    record Referred<V, M>(TableStore<V> table, RowsByRoute<M> members) {}
}
