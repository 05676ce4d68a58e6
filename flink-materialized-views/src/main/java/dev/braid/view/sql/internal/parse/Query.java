package dev.braid.view.sql.internal.parse;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A query, as standard SQL and the clauses of ksqlDB that were taken out of it.
 *
 * @param partitionBy the columns of {@code PARTITION BY}
 */
public record Query(
        QueryText text,
        Position at,
        @Nullable Window window,
        List<Within> withins,
        List<Token> partitionBy,
        List<Token> names) {
    /** {@code WINDOW TUMBLING}. {@code closing} is where it says GRACE PERIOD or RETENTION, if it does. */
    public record Window(Position at, long size, @Nullable Position closing) {}

    /** {@code WITHIN}: a right row may be from {@code before} earlier to {@code after} later than the left. */
    public record Within(
            Position at, long before, long after, @Nullable Long grace) {}

    /** The place in the script of a place in its text. */
    public Position locate(int line, int column) {
        return text.locate(line, column);
    }

    public boolean mentions(String name) {
        return names.stream().anyMatch(token -> token.text().equalsIgnoreCase(name));
    }
}
