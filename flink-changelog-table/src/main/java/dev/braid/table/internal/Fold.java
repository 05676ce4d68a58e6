package dev.braid.table.internal;

import dev.braid.engine.keys.Key;
import dev.braid.table.spi.Lane;
import dev.braid.table.spi.RowsByRoute;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** Keeps one kind of aggregate up to date, for every group of a subtask. */
@FunctionalInterface
interface Fold<X, R> {
    /** Takes in that a member of a group has come, changed or gone. Returns the group's result, or null for no row. */
    @Nullable
    R update(Key group, Key member, RowsByRoute.Swap swap) throws Exception;

    /** The description that travels to the cluster. */
    @FunctionalInterface
    interface Factory<X, R> extends Serializable {
        Fold<X, R> create(Lane<?> lane, RowsByRoute<X> members) throws Exception;
    }
}
