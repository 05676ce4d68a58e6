package dev.braid.view.server.internal.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.braid.connect.InputException;
import dev.braid.connect.JsonNumber;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.spi.ColumnBinder;
import dev.braid.connect.spi.ColumnType;
import dev.braid.connect.spi.Json;
import dev.braid.connect.spi.Names;
import dev.braid.connect.spi.TimeReader;
import dev.braid.table.spi.Decimals;
import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** How the values of an SQL type are spelled in JSON, and how they compare. A <i>cell</i> is such a JSON value. */
public enum Domain {
    NUMBER("a number"),
    BOOLEAN("TRUE or FALSE"),
    TEXT("text in single quotes"),
    DATE("a date such as '2024-01-31'"),
    TIME("a time such as '13:45:00'"),
    TIMESTAMP("a timestamp such as '2024-01-31T13:45:00'"),
    /** Passed through, and never compared by a query. */
    OPAQUE("any value");

    private final String expected;

    Domain(String expected) {
        this.expected = expected;
    }

    /** Of a {@link ServedType#name}. */
    static Domain of(String type) {
        return switch (type.split("[^A-Z]", 2)[0]) {
            case "INTEGER", "BIGINT", "DECIMAL", "DOUBLE" -> NUMBER;
            case "BOOLEAN" -> BOOLEAN;
            case "STRING" -> TEXT;
            case "DATE" -> DATE;
            case "TIME" -> TIME;
            case "TIMESTAMP" -> TIMESTAMP;
            case "BYTES", "ARRAY", "MAP", "STRUCT" -> OPAQUE;
            default ->
                throw new IllegalArgumentException("there is no type " + type + "; use one such as STRING, BIGINT,"
                        + " DECIMAL(10, 2), BOOLEAN, TIMESTAMP, BYTES, ARRAY<INT>, MAP or STRUCT");
        };
    }

    /**
     * The cell of a Java value.
     *
     * @throws IllegalArgumentException if the value is not of this domain
     */
    public @Nullable Object cell(@Nullable Object value) {
        Object cell = json(value);
        if (cell != null && this != OPAQUE && !(this == NUMBER && cell instanceof JsonNumber)) {
            ordered(cell);
        }
        return cell;
    }

    /** One spelling for all the cells that are equal, as 1.50 and 1.5 are. */
    public @Nullable Object canonical(@Nullable Object cell) {
        if (this == NUMBER && cell instanceof JsonNumber number) {
            return new JsonNumber(number.toBigDecimal().stripTrailingZeros().toPlainString());
        }
        if (this == TIMESTAMP && cell instanceof String text) {
            return ColumnBinder.plain(read(text, ColumnType.Kind.TIMESTAMP));
        }
        return this == TIME && cell instanceof String text
                ? ColumnBinder.plain(read(text, ColumnType.Kind.TIME))
                : cell;
    }

    /**
     * Bytes that sort as the cell does, null first.
     *
     * @throws IllegalArgumentException if the cell is not of this domain
     */
    public byte[] ordered(@Nullable Object cell) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        try {
            order(cell, out);
        } catch (DateTimeException | NumberFormatException | ArithmeticException e) {
            throw misfit(cell, e);
        }
        return out.toByteArray();
    }

    /**
     * The time that a timestamp's cell spells.
     *
     * @throws IllegalArgumentException if it spells none
     */
    public Instant instant(String cell) {
        return (Instant) read(cell, ColumnType.Kind.TIMESTAMP);
    }

    private void order(@Nullable Object cell, ByteArrayOutputStream out) {
        if (cell == null) {
            OrderedBytes.writeNull(out);
        } else if (this == OPAQUE) {
            OrderedBytes.writeText(new String(Json.write(cell), UTF_8), out);
        } else if (this == BOOLEAN && cell instanceof Boolean truth) {
            OrderedBytes.writeNumber(truth ? BigDecimal.ONE : BigDecimal.ZERO, out);
        } else if (this == NUMBER && cell instanceof JsonNumber number) {
            OrderedBytes.writeNumber(Decimals.parse(number.text()), out);
        } else if (cell instanceof String text) {
            switch (this) {
                case TEXT -> OrderedBytes.writeText(text, out);
                case NUMBER -> OrderedBytes.writeNumber(text, out);
                case DATE ->
                    OrderedBytes.writeNumber(
                            BigDecimal.valueOf(((LocalDate) read(text, ColumnType.Kind.DATE)).toEpochDay()), out);
                case TIME ->
                    OrderedBytes.writeNumber(
                            BigDecimal.valueOf(((LocalTime) read(text, ColumnType.Kind.TIME)).toNanoOfDay()), out);
                case TIMESTAMP -> {
                    Instant at = instant(text);
                    OrderedBytes.writeNumber(
                            BigDecimal.valueOf(at.getEpochSecond()).add(BigDecimal.valueOf(at.getNano(), 9)), out);
                }
                default -> throw misfit(cell, null);
            }
        } else {
            throw misfit(cell, null);
        }
    }

    private IllegalArgumentException misfit(@Nullable Object cell, @Nullable Exception cause) {
        return new IllegalArgumentException(Names.quoted(String.valueOf(cell)) + " is not " + expected, cause);
    }

    private Object read(String text, ColumnType.Kind kind) {
        Object value;
        try {
            value = ColumnBinder.read("", text, ColumnType.of(kind), TimeReader.UNSTATED);
        } catch (InputException e) {
            throw misfit(text, e);
        }
        if (value == null) {
            throw misfit(text, null);
        }
        return value;
    }

    /** The cell of a Java value of any type. */
    public static @Nullable Object json(@Nullable Object value) {
        if (value == null
                || value instanceof String
                || value instanceof Boolean
                || value instanceof JsonNumber
                || value instanceof JsonRecord) {
            return value;
        } else if (value instanceof BigDecimal decimal) {
            return ColumnBinder.plain(Decimals.checked(decimal));
        } else if (value instanceof Number || ColumnType.of(value.getClass()) != null) {
            return ColumnBinder.plain(value);
        } else if (value instanceof Character || value instanceof UUID) {
            return value.toString();
        } else if (value instanceof Enum<?> constant) {
            return constant.name();
        } else if (value instanceof List<?> list) {
            List<@Nullable Object> cells = new ArrayList<>();
            list.forEach(element -> cells.add(json(element)));
            return cells;
        } else if (value instanceof Map<?, ?> map) {
            Map<String, @Nullable Object> cells = new LinkedHashMap<>();
            map.forEach((name, element) -> cells.put(String.valueOf(name), json(element)));
            return JsonRecord.of(cells);
        } else if (value instanceof Record record) {
            return json(Records.fields(record));
        }
        throw new IllegalArgumentException("a " + value.getClass().getName()
                + " has no JSON form; make it text, a number, a java.time value, a List, a Map or a record");
    }
}
