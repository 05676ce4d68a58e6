package dev.braid.view.sql.internal.io;

import dev.braid.connect.InputException;
import dev.braid.connect.JsonNumber;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.spi.Names;
import dev.braid.connect.spi.TimeReader;
import dev.braid.view.sql.SqlRow;
import dev.braid.view.sql.internal.Column;
import dev.braid.view.sql.internal.ColumnType;
import dev.braid.view.sql.internal.Values;
import dev.braid.view.sql.internal.plan.Relation;
import dev.braid.view.sql.internal.plan.SourceClause;
import java.io.Serializable;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.TemporalAccessor;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes a relation's rows as JSON objects. A field that is absent is null.
 *
 * @param emptyIsNull whether the rows are the cells of delimited text, in which an empty one is null
 * @param timeColumn the column that {@code times} reads, if it is not text or a number; or -1
 */
@SuppressWarnings("serial") // The lists are immutable.
public record JsonRows(List<Column> columns, List<Integer> key, boolean emptyIsNull, int timeColumn, TimeReader times)
        implements Serializable {

    public static JsonRows of(Relation relation) {
        SourceClause source = relation.source();
        return new JsonRows(
                relation.columns(),
                relation.key(),
                source != null && source.format() == SourceClause.Format.DELIMITED,
                source == null ? -1 : source.timeColumn(),
                new TimeReader(ZoneOffset.UTC, source == null ? "" : source.timeFormat()));
    }

    public SqlRow read(JsonRecord row) {
        @Nullable Object[] values = new Object[columns.size()];
        for (int i = 0; i < values.length; i++) {
            values[i] = value(i, row);
        }
        return SqlRow.of(values);
    }

    public SqlRow readKey(JsonRecord row) {
        return SqlRow.of(key.stream()
                .map(column -> requireKey(column, value(column, row)))
                .toArray());
    }

    Object requireKey(int column, @Nullable Object value) {
        if (value == null) {
            throw new InputException(
                    "it has no value for its primary key " + columns.get(column).name());
        }
        return value;
    }

    /** The columns at these places. Decimals keep their scale, times are ISO-8601, and bytes are base64. */
    public JsonRecord write(SqlRow row, List<Integer> places) {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        places.forEach(place -> fields.put(columns.get(place).name(), plain(row.get(place))));
        return JsonRecord.of(fields);
    }

    static @Nullable Object plain(@Nullable Object value) {
        if (value instanceof BigDecimal number) {
            return new JsonNumber(number.toPlainString());
        } else if (value instanceof Number number) {
            return Double.isFinite(number.doubleValue()) ? number : number.toString();
        } else if (value instanceof byte[] bytes) {
            return Base64.getEncoder().encodeToString(bytes);
        } else if (value instanceof LocalTime time) {
            return DateTimeFormatter.ISO_LOCAL_TIME.format(time);
        }
        return value instanceof TemporalAccessor ? value.toString() : value;
    }

    @Nullable
    Object value(int column, JsonRecord row) {
        String name = columns.get(column).name();
        Object value = row.get(name);
        return convert(column, value instanceof List<?> ? row.text(name) : value);
    }

    /** Unlike CAST, it never rounds a fraction into a whole number. */
    @Nullable
    Object convert(int column, @Nullable Object json) {
        ColumnType type = columns.get(column).type();
        String text = json == null ? null : json.toString();
        if (text == null || (type.kind() == ColumnType.Kind.VARCHAR ? emptyIsNull && text.isEmpty() : text.isBlank())) {
            return null;
        }
        try {
            return switch (type.kind()) {
                case VARCHAR -> text;
                case TINYINT, SMALLINT, INTEGER, BIGINT -> Values.narrow(whole(text, type), type);
                case BYTES -> Base64.getDecoder().decode(text);
                case DATE, TIME, TIMESTAMP -> {
                    if (column == timeColumn && !times.format().isEmpty()) {
                        yield Values.cast(
                                Instant.ofEpochMilli(
                                        times.read(columns.get(column).name(), text)),
                                type);
                    }
                    // As in ksqlDB, a number counts milliseconds, or for a date days.
                    yield Values.cast(text.matches("-?\\d{1,18}") ? Long.valueOf(text) : text, type);
                }
                default -> Values.cast(text, type);
            };
        } catch (InputException | IllegalArgumentException | ArithmeticException e) {
            throw new InputException(
                    Names.quoted(text) + " in column "
                            + Names.quoted(columns.get(column).name()) + " is not a valid " + type,
                    e);
        }
    }

    private static long whole(String text, ColumnType type) {
        try {
            return Long.parseLong(text);
        } catch (NumberFormatException notPlain) {
            return Values.decimal(Values.parseNumber(text, type)).longValueExact();
        }
    }
}
