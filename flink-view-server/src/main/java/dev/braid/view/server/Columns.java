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
 * The columns in which a job's rows are served. Immutable.
 *
 * <pre>{@code
 * Columns.ofRecord(Balance.class).key("account")
 * Columns.<Tuple2<String, Long>>of(row -> List.of(row.f0, row.f1))
 *         .column("user_id", "STRING").column("views", "BIGINT").key("user_id")
 * }</pre>
 */
public final class Columns<T> {
    /** Takes a row apart. */
    @FunctionalInterface
    public interface Cells<T> extends Serializable {
        /**
         * One value for each column: null, text, a boolean, a number, a {@code byte[]}, a {@code LocalDate}, {@code
         * LocalTime}, {@code LocalDateTime} or {@code Instant}, or a list, map or record of those.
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

    /** No columns yet: add one for each of the values, in order. */
    public static <T> Columns<T> of(Cells<T> cells) {
        return new Columns<>(cells, List.of(), List.of());
    }

    /** One column for each of the record's components. */
    public static <T extends Record> Columns<T> ofRecord(Class<T> type) {
        return new Columns<>(Records::values, Records.columns(type), List.of());
    }

    /**
     * Adds a column of a type such as {@code BIGINT}, {@code STRING}, {@code DECIMAL(10, 2)}, {@code ARRAY<INT>},
     * {@code MAP<STRING, BIGINT>} or {@code STRUCT<city STRING, zip INT>}. A query can reach into a nested column only
     * if its type declares its members.
     */
    public Columns<T> column(String name, String sqlType) {
        if (names().contains(name)) {
            throw new IllegalArgumentException("there is already a column named " + name + "; rename one");
        }
        List<ServedColumn> more = new ArrayList<>(columns);
        more.add(ServedColumn.of(name, sqlType));
        return new Columns<>(cells, more, key);
    }

    /** The columns that tell rows apart, in the order by which rows are sorted and found. */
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
