package dev.braid.view.server;

import dev.braid.connect.spi.Names;
import dev.braid.view.server.internal.feed.JsonRowEncoder;
import dev.braid.view.server.internal.schema.Records;
import dev.braid.view.server.internal.schema.ServedColumn;
import dev.braid.view.server.internal.schema.Shape;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Says how a job's rows become the columns that queries see, and which of those are the key. An instance is immutable.
 *
 * <p>For a record, {@link #ofRecord} finds the columns itself. For any other type, list them:
 *
 * <pre>{@code
 * Columns<Tuple2<String, Long>> columns = Columns.<Tuple2<String, Long>>of(row -> List.of(row.f0, row.f1))
 *         .column("user_id", "STRING")
 *         .column("views", "BIGINT")
 *         .key("user_id");
 * }</pre>
 *
 * @param <T> the type of the rows
 */
public final class Columns<T> {
    /**
     * Takes a row apart into the values of its columns.
     *
     * @param <T> the type of the rows
     */
    @FunctionalInterface
    public interface Cells<T> extends Serializable {
        /**
         * Returns a row's values. Each is null, text, a boolean, a number, a {@code byte[]}, a {@code LocalDate},
         * {@code LocalTime}, {@code LocalDateTime} or {@code Instant}, or a list, map or record of those.
         *
         * @param row the row
         * @return one value for each column, in the order in which the columns were added
         */
        List<? extends @Nullable Object> of(T row);
    }

    private final Cells<T> cells;
    private final List<ServedColumn> columns;
    private final List<Integer> key;

    private Columns(Cells<T> cells, List<ServedColumn> columns, List<Integer> key) {
        this.cells = cells;
        this.columns = List.copyOf(columns);
        this.key = List.copyOf(key);
    }

    /**
     * Starts a list of columns for rows of any type. Then call {@link #column} for each of a row's values, in order.
     *
     * @param <T> the type of the rows
     * @param cells takes a row apart into its values
     * @return an empty list of columns, without a key
     */
    public static <T> Columns<T> of(Cells<T> cells) {
        return new Columns<>(cells, List.of(), List.of());
    }

    /**
     * Makes a column of each component of a record, with the component's name and the SQL type of its Java type.
     *
     * @param <T> the type of the rows
     * @param type the record's class
     * @return the columns, without a key
     * @throws IllegalArgumentException if a component's type has no SQL type; then list the columns with {@link #of}
     */
    public static <T extends Record> Columns<T> ofRecord(Class<T> type) {
        return new Columns<>(Records::values, Records.columns(type), List.of());
    }

    /**
     * Adds a column after those that are there. A query can reach into a nested column only if its type declares its
     * members.
     *
     * @param name the name by which queries select the column, in any letter case
     * @param sqlType a type such as {@code BIGINT}, {@code STRING}, {@code DECIMAL(10, 2)}, {@code ARRAY<INT>}, {@code
     *     MAP<STRING, BIGINT>} or {@code STRUCT<city STRING, zip INT>}
     * @return a copy with that column
     * @throws IllegalArgumentException if the name is blank or taken, or if there is no such type
     */
    public Columns<T> column(String name, String sqlType) {
        if (names().contains(name)) {
            throw new IllegalArgumentException("there is already a column named " + name + "; rename one");
        }
        List<ServedColumn> more = new ArrayList<>(columns);
        more.add(ServedColumn.of(name, sqlType));
        return new Columns<>(cells, more, key);
    }

    /**
     * Names the columns that tell rows apart. The server sorts rows by them, so a query on the first of them reads only
     * a range. By default there is no key, which a served table must have. The job fails
     * if a step leaves a view with two rows of one key.
     *
     * @param names the key's columns, with those that queries look up first
     * @return a copy with that key
     * @throws IllegalArgumentException if a name is that of no column, or is given twice
     */
    public Columns<T> key(String... names) {
        List<Integer> positions = new ArrayList<>();
        for (String name : names) {
            int position = names().indexOf(Names.find(names(), name));
            if (position < 0 || positions.contains(position)) {
                throw new IllegalArgumentException(
                        "the key names " + name + ", and must name each once, from the columns " + names());
            }
            positions.add(position);
        }
        return new Columns<>(cells, columns, positions);
    }

    private List<String> names() {
        return columns.stream().map(ServedColumn::name).toList();
    }

    JsonRowEncoder<T> encoder(String name, Shape.Kind kind) {
        if (columns.isEmpty()) {
            throw new IllegalArgumentException(name + " has no columns; add them with column(name, type)");
        }
        if (kind == Shape.Kind.TABLE && key.isEmpty()) {
            throw new IllegalArgumentException(name + " is a table; name its primary key's columns with key(...)");
        }
        return new JsonRowEncoder<>(name, new Shape(kind, columns, kind == Shape.Kind.STREAM ? List.of() : key), cells);
    }
}
