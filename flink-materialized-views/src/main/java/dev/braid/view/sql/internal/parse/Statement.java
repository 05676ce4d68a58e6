package dev.braid.view.sql.internal.parse;

import dev.braid.view.sql.internal.Column;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A statement as it was written. Its names have not been looked up. */
public sealed interface Statement {
    /**
     * A {@link Declare} or a {@link Derive}, with the words around it.
     *
     * @param replaces {@code OR REPLACE}
     * @param ifAbsent {@code IF NOT EXISTS}
     * @param readOnly {@code SOURCE}
     */
    record Create(Token name, Statement definition, boolean replaces, boolean ifAbsent, boolean readOnly)
            implements Statement {}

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

    /** {@code INSERT INTO … SELECT}. Its list of columns may be empty. */
    record InsertQuery(Token target, With with, List<Token> columns, Query query) implements Statement {}

    /** {@code INSERT INTO … VALUES}. Its list of columns may be empty. */
    record InsertValues(Token target, List<Token> columns, List<List<Value>> rows) implements Statement {}

    /** A literal as a plain value, or else an expression as a query of one column. */
    record Value(
            Position at, @Nullable Object literal, @Nullable Query expression) {}

    /** Of a {@link Derive}, a {@link Select}, an {@link InsertQuery} or a {@link Named}. */
    record Explain(Statement subject) implements Statement {}

    /** The name after {@code EXPLAIN}. */
    record Named(Token name) implements Statement {}

    record Setting(Token name, Token value) implements Statement {}

    record Unset(Token name) implements Statement {}
}
