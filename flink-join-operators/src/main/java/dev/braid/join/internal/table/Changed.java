package dev.braid.join.internal.table;

import dev.braid.table.spi.Edit;
import dev.braid.table.spi.Effect;
import dev.braid.table.spi.TableStore;
import dev.braid.engine.operator.Logic;
import org.jspecify.annotations.Nullable;

/** Acts on a change to a stored table. */
@FunctionalInterface
interface Changed<V> {
    /** The row is null unless the change is an upsert. */
    void accept(Effect effect, Matching.@Nullable Timed<V> row) throws Exception;

    /** Stores an input's edits, and reports those that change the table. */
    static <V> Logic.Inlet<Edit<V>> inlet(TableStore<V> store, Changed<V> changed) {
        return (key, edit, time) -> {
            Effect effect = store.accept(edit, time);
            if (effect != null) {
                changed.accept(effect, Matching.Timed.of(edit, effect.time()));
            }
        };
    }
}
