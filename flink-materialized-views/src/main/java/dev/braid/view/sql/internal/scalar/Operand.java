package dev.braid.view.sql.internal.scalar;

import dev.braid.connect.spi.ColumnType;
import org.jspecify.annotations.Nullable;

/**
 * What is known of an argument when a query is planned.
 *
 * @param type null for the literal NULL, which fits anywhere
 * @param text the value of a literal of text, which also fits where it can be cast
 */
public record Operand(@Nullable ColumnType type, @Nullable String text) {
    @Override
    public String toString() {
        return type == null ? "NULL" : type.toString();
    }
}
