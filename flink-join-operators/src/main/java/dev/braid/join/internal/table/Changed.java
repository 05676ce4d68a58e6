package dev.braid.join.internal.table;

import dev.braid.engine.operator.OperatorLogic;
import dev.braid.table.spi.KeyedChange;
import dev.braid.table.spi.TableEffect;
import dev.braid.table.spi.TableStore;
import org.jspecify.annotations.Nullable;

/** Acts on a change to a stored table. */
@FunctionalInterface
interface Changed<V> {
    /** The row is null unless the change is an upsert. */
    void accept(TableEffect effect, Matching.@Nullable Timed<V> row) throws Exception;

    /** Stores an input's changes, and reports those that change the table. */
    static <V> OperatorLogic.RowReceiver<KeyedChange<V>> inlet(TableStore<V> store, Changed<V> changed) {
        return (key, change, time) -> {
            TableEffect effect = store.accept(change, time);
            if (effect != null) {
                changed.accept(effect, Matching.Timed.of(change, effect.time()));
            }
        };
    }
}
