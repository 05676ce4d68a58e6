package dev.braid.view.sql.internal.plan;

import dev.braid.connect.spi.ColumnType;
import dev.braid.view.sql.internal.Column;
import dev.braid.view.sql.internal.parse.Position;
import dev.braid.view.sql.internal.parse.Query;
import dev.braid.view.sql.internal.parse.With;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A stream, table or view of a script, or a bare query.
 *
 * @param key a table's primary key, the columns known to identify a view's rows, or a stream's message key
 * @param timed whether it is a stream with event times; its rows then carry ROWTIME after their columns
 * @param source where a declared relation is read from; null if it is derived, or the job supplies it
 * @param derived null if it is declared
 * @param unselectedKey the columns of a created stream's key that its query does not select. In the rows of its plan
 *     they follow its columns, and {@code key} counts them from there. Only its topic has them
 */
public record Relation(
        String name,
        Position at,
        boolean stream,
        List<Column> columns,
        List<Integer> key,
        boolean timed,
        @Nullable SourceClause source,
        @Nullable Derived derived,
        List<Column> unselectedKey) {
    static final String ROWTIME = "ROWTIME";

    /** A relation whose key, if it has one, is among its columns. */
    public Relation(
            String name,
            Position at,
            boolean stream,
            List<Column> columns,
            List<Integer> key,
            boolean timed,
            @Nullable SourceClause source,
            @Nullable Derived derived) {
        this(name, at, stream, columns, key, timed, source, derived, List.of());
    }

    /**
     * How a relation is computed.
     *
     * @param order the query's ORDER BY, for those who print it
     */
    public record Derived(Node plan, List<Op.Sort> order, With with) {}

    /** The name in the form that scans and uids use. */
    public String id() {
        return name.toLowerCase(Locale.ROOT);
    }

    /** Its columns and then its unselected key, which is the list that {@link #key} indexes. */
    public List<Column> writtenColumns() {
        return Stream.concat(columns.stream(), unselectedKey.stream()).toList();
    }

    public boolean isView() {
        return derived != null && !stream;
    }

    /** The uid of one of its operators. */
    public String uid(Node node) {
        return "sql-" + id() + "-" + node.id();
    }

    /** The uid of an operator that holds or reads it as a whole. */
    public String uid(String role) {
        return "sql-" + id() + "-" + version() + "-" + role;
    }

    /** Changes if state that was built from this relation would no longer be right. */
    public String version() {
        return derived != null
                ? derived.plan.id()
                : Node.digest(columns.stream()
                                .map(column -> column.name().toLowerCase(Locale.ROOT) + " " + column.type())
                                .toList()
                        + " " + (stream ? "stream" : key));
    }

    /** What follows its columns in the rows that a query reads, and is left out of {@code SELECT *}. */
    List<Column> hidden(Query reader) {
        return timed ? List.of(new Column(ROWTIME, ColumnType.of(ColumnType.Kind.BIGINT))) : List.of();
    }

    /** Reads its columns, and then those that are {@linkplain #hidden hidden}. */
    Node scan(Query reader) {
        return scan();
    }

    Node scan() {
        String kind = stream ? "stream " : derived == null ? "table " : "view ";
        List<Integer> unique = stream || key.isEmpty() ? null : key;
        return Node.of(
                new Op.Scan(id(), version()),
                List.of(),
                columns.size() + (timed ? 1 : 0),
                unique,
                "Read " + kind + name);
    }
}
