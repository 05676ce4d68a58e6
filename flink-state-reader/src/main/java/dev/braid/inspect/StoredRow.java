package dev.braid.inspect;

import dev.braid.inspect.internal.ValueTexts;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * A row in an operator's state.
 *
 * @param side the {@linkplain SideSummary#name name} of the side that holds it
 * @param time its time in epoch milliseconds, if one is stored
 * @param value the row, of the job's own class, or a {@code Row} for Flink SQL. It is null
 *     where a table remembers that the row was removed
 */
public record StoredRow(
        String side, OptionalLong time, @Nullable Object value) {
    /**
     * {@return the row as text, which is its {@code toString()} or, if its class has none, its fields} The marker of a
     * removed row gives {@code (removed)}.
     */
    public String text() {
        return value == null ? "(removed)" : ValueTexts.of(value);
    }
}
