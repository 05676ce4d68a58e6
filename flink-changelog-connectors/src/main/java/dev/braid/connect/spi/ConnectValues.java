package dev.braid.connect.spi;

import dev.braid.connect.JsonNumber;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.spi.ColumnType.Kind;
import dev.braid.table.spi.Decimals;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Makes {@link ColumnBinder plain values} of what Kafka Connect's JSON converter writes, by the schema beside it. It
 * knows the logical types of Connect and of Debezium.
 */
public final class ConnectValues {
    private static final int GREATEST_SCALE = 16_383;
    private static final Pattern BASE64 = Pattern.compile("[A-Za-z0-9+/]++={0,2}");

    // What Debezium's versions write for PostgreSQL's infinite timestamps, in any unit, and for its infinite dates.
    private static final Set<Long> INFINITE_TIMES =
            Set.of(Long.MAX_VALUE, Long.MIN_VALUE, 9_223_372_036_825_200_000L, -9_223_372_036_832_400_000L);
    private static final Map<Long, String> INFINITE_DAYS = Map.of(
            LocalDate.of(5_877_611, 6, 21).toEpochDay(), "infinity",
            LocalDate.of(-5_877_611, 6, 21).toEpochDay(), "infinity",
            LocalDate.of(-5_877_611, 6, 22).toEpochDay(), "-infinity");

    private static final Map<String, ColumnType> COUNTED_TYPES = Map.of(
            "org.apache.kafka.connect.data.Date", ColumnType.of(Kind.DATE),
            "org.apache.kafka.connect.data.Time", ColumnType.withDigits(Kind.TIME, 3),
            "org.apache.kafka.connect.data.Timestamp", ColumnType.withDigits(Kind.TIMESTAMP, 3),
            "io.debezium.time.Date", ColumnType.of(Kind.DATE),
            "io.debezium.time.Time", ColumnType.withDigits(Kind.TIME, 3),
            "io.debezium.time.MicroTime", ColumnType.withDigits(Kind.TIME, 6),
            "io.debezium.time.NanoTime", ColumnType.withDigits(Kind.TIME, 9),
            "io.debezium.time.Timestamp", ColumnType.withDigits(Kind.TIMESTAMP, 3),
            "io.debezium.time.MicroTimestamp", ColumnType.withDigits(Kind.TIMESTAMP, 6),
            "io.debezium.time.NanoTimestamp", ColumnType.withDigits(Kind.TIMESTAMP, 9));

    private ConnectValues() {}

    /**
     * The row inside {@code {"schema": …, "payload": …}} with plain values, or the record itself if it is no such
     * wrapper.
     */
    public static JsonRecord unwrapped(JsonRecord record) {
        Map<String, @Nullable Object> fields = record.fields();
        return fields.size() == 2
                        && fields.get("schema") instanceof JsonRecord schema
                        && "struct".equals(schema.fields().get("type"))
                        && fields.get("payload") instanceof JsonRecord payload
                ? plain(schema, payload)
                : record;
    }

    /** Whether a column of this name reads the wrapper itself, which {@link #unwrapped} would take away. */
    public static boolean readsWrapper(String column) {
        return column.matches("(?is)payload\\..*|schema\\..*|payload");
    }

    /**
     * A struct's payload with plain values. Without a schema it is returned as it is.
     *
     * @throws InputException if a value does not fit its schema
     */
    public static JsonRecord plain(@Nullable JsonRecord struct, JsonRecord payload) {
        if (struct == null) {
            return payload;
        }
        Map<String, @Nullable Object> fields = new LinkedHashMap<>(payload.fields());
        for (JsonRecord field : fieldsOf(struct)) {
            fields.computeIfPresent(
                    String.valueOf(field.fields().get("field")), (name, value) -> plain(name, field, value));
        }
        return JsonRecord.of(fields);
    }

    /** One value of a column with this schema. */
    public static Object plain(String column, JsonRecord schema, Object value) {
        Map<String, @Nullable Object> parts = schema.fields();
        try {
            if (value instanceof List<?> elements) {
                return parts.get("items") instanceof JsonRecord items
                        ? each(column, items, elements)
                        : pairs(column, schema, elements);
            }
            String name = parts.get("name") instanceof String text ? text : "";
            if (value instanceof JsonRecord record) {
                return name.equals("io.debezium.data.VariableScaleDecimal")
                        ? variableScale(record)
                        : nested(column, schema, record);
            }
            if (value instanceof String text && name.equals("org.apache.kafka.connect.data.Decimal")) {
                return unscaled(text, scale(parts.get("parameters")));
            }
            return value instanceof JsonNumber count ? counted(name, count) : value;
        } catch (Decimals.TooLong e) {
            throw ColumnBinder.misfit(column, value, "is too big: " + e.getMessage(), e);
        } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
            throw ColumnBinder.misfit(column, value, "is not a valid " + parts.get("name") + ": " + e.getMessage(), e);
        }
    }

    /** The schemas of a struct's fields. */
    public static List<JsonRecord> fieldsOf(JsonRecord struct) {
        List<?> fields = struct.fields().get("fields") instanceof List<?> list ? list : List.of();
        return fields.stream()
                .filter(JsonRecord.class::isInstance)
                .map(JsonRecord.class::cast)
                .toList();
    }

    /** The decimal whose unscaled value these bytes are. */
    public static JsonNumber unscaled(String base64, int scale) {
        BigInteger digits = new BigInteger(Base64.getDecoder().decode(base64));
        return new JsonNumber(Decimals.checked(new BigDecimal(digits, scale)).toPlainString());
    }

    /** The decimal that is written as {@code {"scale": …, "value": …}}. */
    public static JsonNumber variableScale(JsonRecord pair) {
        if (!(pair.fields().get("value") instanceof String base64)) {
            throw new IllegalArgumentException("it has no value");
        }
        return unscaled(base64, scale(pair));
    }

    public static boolean couldBeBase64(String text) {
        return text.length() % 4 == 0 && BASE64.matcher(text).matches();
    }

    /** The date that is this many days after 1970 began. */
    public static String date(long days) {
        String infinite = INFINITE_DAYS.get(days);
        return infinite != null ? infinite : LocalDate.ofEpochDay(days).toString();
    }

    /** The time of day. PostgreSQL has 24:00:00, and MySQL's times run from -838 to 838 hours. */
    public static String time(long count, EpochUnit unit) {
        Duration size = unit.toDuration(count).abs();
        String clock = ColumnTimes.text(LocalTime.MIDNIGHT.plus(size));
        return (count < 0 ? "-" : "") + (size.toHours() < 24 ? clock : size.toHours() + clock.substring(2));
    }

    /** The timestamp, without a zone. */
    public static String timestamp(long count, EpochUnit unit) {
        if (isInfinite(count)) {
            return count > 0 ? "infinity" : "-infinity";
        }
        return ColumnTimes.text(LocalDateTime.ofInstant(Instant.EPOCH.plus(unit.toDuration(count)), ZoneOffset.UTC));
    }

    public static boolean isInfinite(long count) {
        return INFINITE_TIMES.contains(count);
    }

    /** The type of a logical type whose values Connect writes as counts, or null. A time's precision is its unit. */
    public static @Nullable ColumnType countedType(String name) {
        return COUNTED_TYPES.get(name);
    }

    private static Object counted(String name, JsonNumber number) {
        ColumnType type = countedType(name);
        if (type == null) {
            return number;
        } else if (type.kind() == Kind.DATE) {
            return date(count(number));
        }
        EpochUnit unit = EpochUnit.ofPrecision(type.precision());
        return type.kind() == Kind.TIME ? time(count(number), unit) : timestamp(count(number), unit);
    }

    private static long count(JsonNumber number) {
        return Long.parseLong(number.text());
    }

    private static List<@Nullable Object> each(String column, JsonRecord items, List<?> elements) {
        List<@Nullable Object> plain = new ArrayList<>(elements.size());
        elements.forEach(element -> plain.add(element == null ? null : plain(column, items, element)));
        return plain;
    }

    /** A map with keys of text, or a struct. */
    private static JsonRecord nested(String column, JsonRecord schema, JsonRecord record) {
        if (!(schema.fields().get("values") instanceof JsonRecord values)) {
            return plain(schema, record);
        }
        Map<String, @Nullable Object> entries = new LinkedHashMap<>(record.fields());
        entries.replaceAll((key, value) -> value == null ? null : plain(column, values, value));
        return JsonRecord.of(entries);
    }

    /** A map whose keys are not text is a list of pairs. Any other list stays as it is. */
    private static List<@Nullable Object> pairs(String column, JsonRecord schema, List<?> entries) {
        List<@Nullable Object> plain = new ArrayList<>(entries);
        if (schema.fields().get("keys") instanceof JsonRecord keys
                && schema.fields().get("values") instanceof JsonRecord values) {
            plain.replaceAll(entry -> entry instanceof List<?> pair && pair.size() == 2
                    ? Arrays.asList(
                            each(column, keys, pair.subList(0, 1)).get(0),
                            each(column, values, pair.subList(1, 2)).get(0))
                    : entry);
        }
        return plain;
    }

    private static int scale(@Nullable Object holder) {
        Object stated = holder instanceof JsonRecord record ? record.fields().get("scale") : null;
        if (stated == null) {
            throw new IllegalArgumentException("it has no scale");
        }
        long scale = Long.parseLong(stated.toString());
        if (scale > GREATEST_SCALE || scale < -GREATEST_SCALE) {
            throw new IllegalArgumentException("a decimal cannot have the scale " + scale);
        }
        return (int) scale;
    }
}
