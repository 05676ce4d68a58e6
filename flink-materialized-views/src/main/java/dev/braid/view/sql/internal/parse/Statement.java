package dev.braid.view.sql.internal.parse;

import dev.braid.view.sql.internal.Column;
import java.util.List;

/** A statement as it was written. Its names have not been looked up. */
public sealed interface Statement {
    /** {@code CREATE STREAM} or {@code CREATE TABLE}, with columns unless a schema registry has them. */
    record Declare(Token name, boolean stream, List<Column> columns, List<Integer> key, With with)
            implements Statement {}

    /**
     * {@code CREATE STREAM … AS}, or {@code CREATE TABLE … AS} in any of its spellings.
     *
     * @param standard whether it is written as a {@code VIEW}, which ksqlDB does not have
     */
    record Derive(Token name, boolean stream, With with, Query query, boolean standard) implements Statement {}

    record Select(Query query) implements Statement {}

    /** Of a {@link Derive}, a {@link Select} or a {@link Named}. */
    record Explain(Statement subject) implements Statement {}

    /** The name after {@code EXPLAIN}. */
    record Named(Token name) implements Statement {}

    record Setting(Token name, Token value) implements Statement {}
}
