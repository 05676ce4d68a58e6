package dev.braid.view.sql.internal.io;

import dev.braid.common.Wording;
import dev.braid.connect.InputException;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.debezium.DebeziumTable;
import dev.braid.connect.spi.ColumnType;
import dev.braid.connect.spi.TimeReader;
import dev.braid.view.sql.SqlRow;
import dev.braid.view.sql.internal.Column;
import dev.braid.view.sql.internal.Values;
import dev.braid.view.sql.internal.plan.model.Relation;
import dev.braid.view.sql.internal.plan.model.TimeClause;
import java.io.Serializable;
import java.time.ZoneOffset;
import java.time.temporal.TemporalAccessor;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes a relation's rows as JSON objects. A field that is absent is null.
 *
 * @param timeColumn the column of event time, or -1
 * @param times reads that column
 * @param otherTimes reads the other columns
 */
@SuppressWarnings("serial") // The lists are immutable.
public record JsonRows(List<Column> columns, List<Integer> key, int timeColumn, TimeReader times, TimeReader otherTimes)
        implements Serializable {
    public static JsonRows of(Relation relation) {
        TimeClause time = relation.time();
        int timeColumn = time.column();
        TimeReader times = new TimeReader(ZoneOffset.UTC, time.format()).speaking(Wording.SQL_JOB);
        return new JsonRows(
                relation.writtenColumns(),
                relation.key(),
                timeColumn,
                times,
                timeColumn < 0 ? times : times.forOtherColumns());
    }

    public List<String> names() {
        return columns.stream().map(Column::name).toList();
    }

    public SqlRow read(JsonRecord row) {
        @Nullable Object[] values = new Object[columns.size()];
        for (int i = 0; i < values.length; i++) {
            Column column = columns.get(i);
            values[i] = value(i, row);
            if (column.isConstrained() && !isUnavailable(column, row)) {
                column.check(values[i]);
            }
        }
        return SqlRow.of(values);
    }

    /** Debezium leaves a large value out of an update that did not change it, which is no null in the database. */
    private static boolean isUnavailable(Column column, JsonRecord row) {
        return row.fields().get(DebeziumTable.UNAVAILABLE) instanceof List<?> names
                && names.stream().anyMatch(name -> column.name().equalsIgnoreCase(String.valueOf(name)));
    }

    /** Returns the row, or throws an {@link InputException} if a column's declaration rules its value out. */
    public SqlRow check(SqlRow row) {
        for (int i = 0; i < columns.size(); i++) {
            columns.get(i).check(row.get(i));
        }
        return row;
    }

    /** The event time in the row's TIMESTAMP column. */
    public long time(SqlRow row) {
        return timeOf(row.get(timeColumn));
    }

    /** The event time in the TIMESTAMP column of a row that has not been read yet. */
    public long time(JsonRecord row) {
        return timeOf(value(timeColumn, row));
    }

    private long timeOf(@Nullable Object value) {
        return value instanceof TemporalAccessor
                ? (Long) Values.cast(value, ColumnType.of(ColumnType.Kind.BIGINT))
                : times.read(columns.get(timeColumn).name(), value == null ? null : value.toString());
    }

    /** A table's key, in which nothing may be null. */
    public SqlRow keyOf(SqlRow row) {
        return SqlRow.of(
                key.stream().map(column -> requireKey(column, row.get(column))).toArray());
    }

    public SqlRow readKey(JsonRecord row) {
        return SqlRow.of(key.stream()
                .map(column -> requireKey(column, value(column, row)))
                .toArray());
    }

    private Object requireKey(int column, @Nullable Object value) {
        if (value == null) {
            throw new InputException(
                    "it has no value for its primary key " + columns.get(column).name());
        }
        return value;
    }

    /** The columns at these places. Decimals keep their scale, times are ISO-8601, and bytes are base64. */
    public JsonRecord write(SqlRow row, List<Integer> places) {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        places.forEach(place -> fields.put(columns.get(place).name(), plain(row, place)));
        return JsonRecord.of(fields);
    }

    public @Nullable Object plain(SqlRow row, int column) {
        return PlainValues.plain(row.get(column), columns.get(column).type());
    }

    @Nullable
    Object value(int column, JsonRecord row) {
        return convert(column, row.get(columns.get(column).name()));
    }

    public @Nullable Object convert(int column, @Nullable Object plain) {
        Column declared = columns.get(column);
        return PlainValues.read(declared.name(), plain, declared.type(), column == timeColumn ? times : otherTimes);
    }
}
