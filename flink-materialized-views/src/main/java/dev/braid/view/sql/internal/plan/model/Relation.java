package dev.braid.view.sql.internal.plan.model;

import dev.braid.connect.spi.ColumnType;
import dev.braid.view.sql.internal.Column;
import dev.braid.view.sql.internal.parse.Position;
import dev.braid.view.sql.internal.parse.Query;
import dev.braid.view.sql.internal.parse.Token;
import dev.braid.view.sql.internal.parse.With;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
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
 * @param values the rows that the script inserts into a declared relation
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
        List<Column> unselectedKey,
        List<InsertedRow> values) {
    /** Ends the version of a scan that also reads each record's partition and offset. */
    public static final String WITH_POSITIONS = " with positions";

    public static final String ROWTIME = "ROWTIME";

    private static final Column TIME = new Column(ROWTIME, ColumnType.of(ColumnType.Kind.BIGINT));
    private static final List<Column> POSITION = List.of(
            new Column("ROWPARTITION", ColumnType.of(ColumnType.Kind.INTEGER)),
            new Column("ROWOFFSET", ColumnType.of(ColumnType.Kind.BIGINT)));

    /** A relation into which no values are inserted. */
    public Relation(
            String name,
            Position at,
            boolean stream,
            List<Column> columns,
            List<Integer> key,
            boolean timed,
            @Nullable SourceClause source,
            @Nullable Derived derived,
            List<Column> unselectedKey) {
        this(name, at, stream, columns, key, timed, source, derived, unselectedKey, List.of());
    }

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

    public List<Column> keyColumns() {
        return key.stream().map(writtenColumns()::get).toList();
    }

    /** Whether it is declared on a Kafka topic. */
    public boolean isOnTopic() {
        return source != null && source.path() == null;
    }

    /** Its properties, with those that it takes from its source and from the script's settings. */
    public With with() {
        return source != null ? source.with() : derived != null ? derived.with : With.NONE;
    }

    public TimeClause time() {
        return TimeClause.of(with(), columns, name);
    }

    /** A copy with other properties, which name the same input and the same time. */
    public Relation with(With with) {
        SourceClause from = source == null ? null : source.withProperties(with);
        Derived query = derived == null ? null : new Derived(derived.plan, derived.order, with);
        return new Relation(name, at, stream, columns, key, timed, from, query, unselectedKey, values);
    }

    /** A declared stream as it was before columns were added at its end. */
    public Relation withFirstColumns(int count) {
        return new Relation(
                name, at, stream, columns.subList(0, count), key, timed, source, derived, unselectedKey, values);
    }

    public Relation asTimed() {
        return new Relation(name, at, stream, columns, key, true, source, derived, unselectedKey, values);
    }

    public Relation withValues(List<InsertedRow> rows) {
        return new Relation(name, at, stream, columns, key, timed, source, derived, unselectedKey, rows);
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
                        + " " + (stream ? "stream" : key) + contents());
    }

    /** What follows its columns in the rows that a query reads, and is left out of {@code SELECT *}. */
    public List<Column> hidden(Query reader) {
        return Stream.concat(
                        timed ? Stream.of(TIME) : Stream.empty(),
                        showsPosition(reader) ? POSITION.stream() : Stream.empty())
                .toList();
    }

    /** Reads its columns, and then those that are {@linkplain #hidden hidden}. */
    public Node scan(Query reader) {
        return showsPosition(reader)
                ? Node.of(
                        new Op.Scan(id(), version() + WITH_POSITIONS),
                        List.of(),
                        columns.size() + hidden(reader).size(),
                        null,
                        scan().text())
                : scan();
    }

    /** Only a query that names a record's partition or offset gets them, so that others keep their plans. */
    private boolean showsPosition(Query reader) {
        List<Token> names = reader.names();
        return stream
                && isOnTopic()
                && POSITION.stream().allMatch(column -> Column.indexOf(columns, column.name()) < 0)
                && IntStream.range(1, names.size())
                        .anyMatch(i -> Column.indexOf(POSITION, names.get(i).text()) >= 0
                                && !names.get(i - 1).upper().equals("AS"));
    }

    /** The rows of a relation that has no input but the script. */
    private String contents() {
        return source != null
                ? ""
                : values.stream().map(row -> " " + row.identity(this)).collect(Collectors.joining());
    }

    public Node scan() {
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
