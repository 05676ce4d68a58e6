package dev.braid.join.internal.enrich;

import dev.braid.join.Miss;
import dev.braid.common.Times;
import org.jspecify.annotations.Nullable;

/** What a fact finds in the table: a row with its time if that is known, or the reason why there is none. */
public record Found<V>(@Nullable V row, long time, @Nullable Miss miss) {
    static <V> Found<V> row(V row, long time) {
        return new Found<>(row, time, null);
    }

    static <V> Found<V> none(Miss reason) {
        return new Found<>(null, Times.START, reason);
    }
}
