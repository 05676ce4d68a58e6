package dev.braid.connect.registry.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.braid.connect.InputException;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.spi.ColumnBinder;
import dev.braid.connect.spi.ColumnType;
import dev.braid.connect.spi.ColumnType.Kind;
import dev.braid.connect.spi.EpochUnit;
import dev.braid.connect.spi.Json;
import dev.braid.connect.spi.Names;
import dev.braid.connect.spi.RecordBinder;
import dev.braid.connect.spi.TimeReader;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Fits plain values to a schema's fields for writing. Nothing is rounded or left out: what does not fit is refused. */
public final class FieldValues {
    private FieldValues() {}

    /** A file's empty cell is null in every type but text and bytes. */
    public static boolean isNull(@Nullable Object plain, JsonRecord schema) {
        if (plain instanceof String text && text.isBlank() && schema.fields().containsKey("type")) {
            Kind kind = ConnectSchemas.columnType(schema).kind();
            return kind != Kind.VARCHAR && kind != Kind.BYTES;
        }
        return plain == null;
    }

    /** The value as the column type of this class has it. */
    public static <V> V as(Class<V> kind, String field, Object plain) {
        return kind.cast(read(field, plain, Objects.requireNonNull(ColumnType.of(kind))));
    }

    private static Object read(String field, Object plain, ColumnType type) {
        Object value = ColumnBinder.read(field, plain, type, TimeReader.UNSTATED);
        if (value == null) {
            throw missing(field);
        }
        return value;
    }

    /** Days since 1970, or the units of the type's precision since midnight or since 1970. */
    public static long count(String field, Object plain, ColumnType type) {
        Object value = read(field, plain, type);
        if (value instanceof LocalDate day) {
            return day.toEpochDay();
        }
        Instant time =
                value instanceof LocalTime clock ? Instant.EPOCH.plusNanos(clock.toNanoOfDay()) : (Instant) value;
        EpochUnit unit = EpochUnit.ofPrecision(type.precision());
        BigDecimal count = BigDecimal.valueOf(time.getEpochSecond())
                .add(BigDecimal.valueOf(time.getNano(), 9))
                .movePointRight(unit.digitsPerSecond);
        try {
            return count.longValueExact();
        } catch (ArithmeticException e) {
            String problem = count.stripTrailingZeros().scale() > 0 ? "is finer than" : "is too far off to count in";
            throw ColumnBinder.misfit(
                    field,
                    plain,
                    problem + " the schema's " + unit.noun + "; give a schema in which the field has another unit, or"
                            + " is a string, with schema(..), VALUE_SCHEMA_ID or --out-schema",
                    e);
        }
    }

    /** At the type's scale, if it has a precision. */
    public static BigDecimal decimal(String field, Object plain, ColumnType type) {
        BigDecimal number = as(BigDecimal.class, field, plain);
        if (type.precision() == 0) {
            return number;
        }
        BigDecimal scaled = number.setScale(type.scale(), RoundingMode.DOWN);
        if (scaled.compareTo(number) != 0 || scaled.precision() > type.precision()) {
            throw ColumnBinder.misfit(
                    field, plain, "does not fit the schema's " + type + "; round it, or widen that", null);
        }
        return scaled;
    }

    public static List<?> list(String field, Object plain) {
        if (parsed(plain) instanceof List<?> list) {
            return list;
        }
        throw ColumnBinder.misfit(field, plain, "is not an array", null);
    }

    public static JsonRecord record(String field, Object plain) {
        if (parsed(plain) instanceof JsonRecord record) {
            return record;
        }
        throw ColumnBinder.misfit(field, plain, "is not an object", null);
    }

    /** SQL and delimited files hold what is nested as JSON text. */
    private static @Nullable Object parsed(Object plain) {
        return plain instanceof String text && text.matches("(?s)\\s*[\\[{].*") ? Json.parseValue(text) : plain;
    }

    /** Throws if the bytes are not UTF-8, where a library would put a replacement character in their place. */
    public static String utf8(ByteBuffer bytes) {
        try {
            return UTF_8.newDecoder().decode(bytes).toString();
        } catch (CharacterCodingException e) {
            throw new InputException("it has text that is not UTF-8", e);
        }
    }

    /**
     * The row's values by the schema's names for them, which may differ in letter case and underscores.
     *
     * @param open whether the schema allows other fields than its own
     */
    public static Map<String, @Nullable Object> named(String owner, JsonRecord row, Set<String> names, boolean open) {
        Map<String, @Nullable Object> values = new LinkedHashMap<>();
        row.fields().forEach((field, value) -> {
            List<String> found = RecordBinder.candidates(names, field);
            boolean matches = found.size() == 1
                    && (found.get(0).equals(field)
                            || !(row.fields().containsKey(found.get(0)) || values.containsKey(found.get(0))));
            if (matches || open) {
                values.put(matches ? found.get(0) : field, value);
            } else if (value != null) {
                throw new InputException("the schema has no field for " + Names.quoted(path(owner, field)) + ", only "
                        + names + "; add it to the schema, or leave it out of the row");
            }
        });
        return values;
    }

    public static String path(String owner, String field) {
        return owner.isEmpty() ? field : owner + "." + field;
    }

    public static InputException missing(String field) {
        return new InputException("it has no value for " + (field.isEmpty() ? "the record" : Names.quoted(field))
                + ", which the schema does not allow to be null");
    }
}
