package dev.braid.view.sql.internal.parse;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A query, as standard SQL and the clauses of ksqlDB that were taken out of it.
 *
 * @param partitionBy the first token of each expression of {@code PARTITION BY}. The text has that clause as its
 *     {@code ORDER BY}, which names the result's columns and the input's in the same way
 * @param keyless whether it says {@code PARTITION BY NULL}
 */
public record Query(
        QueryText text,
        Position at,
        @Nullable Window window,
        List<Within> withins,
        List<Token> partitionBy,
        boolean keyless,
        List<Token> names) {
    /**
     * {@code WINDOW}, with its spans in milliseconds, and whether the query ends in {@code EMIT FINAL}.
     *
     * @param size a session's gap
     * @param advance zero for sessions
     */
    public record Window(
            Position at,
            long size,
            long advance,
            @Nullable Long grace,
            @Nullable Long retention,
            boolean emitsFinal) {
        public boolean isTumbling() {
            return size == advance;
        }
    }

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
