package dev.braid.connect.spi;

import java.io.Serializable;
import java.lang.invoke.MethodType;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The declared type of a column, be it declared in SQL, in a flag or by a Java record's component.
 *
 * @param precision zero if none is stated. For a decimal it counts digits. For a time it counts the digits of a second,
 *     which tells what a number in the input counts and cuts nothing off. For text it is the length of a {@code CHAR},
 *     whose trailing spaces are padding
 * @param scale zero unless it is a decimal
 * @param members a struct's fields in order, an array's element, or a map's key and value; empty for a scalar
 */
@SuppressWarnings("serial") // The list is immutable.
public record ColumnType(Kind kind, int precision, int scale, List<Member> members) implements Serializable {
    public static final int MAX_PRECISION = 76;
    public static final int MAX_SCALE = 38;

    /** Each kind with the Java class of its values, and the names by which it may be declared. */
    public enum Kind {
        BOOLEAN(Boolean.class, "BOOL"),
        TINYINT(Byte.class, ""),
        SMALLINT(Short.class, ""),
        INTEGER(Integer.class, "INT"),
        BIGINT(Long.class, ""),
        REAL(Float.class, ""),
        DOUBLE(Double.class, "FLOAT"),
        DECIMAL(BigDecimal.class, "NUMERIC"),
        VARCHAR(String.class, "STRING|TEXT|CHAR|CHARACTER"),
        BYTES(byte[].class, "BINARY|VARBINARY"),
        DATE(LocalDate.class, ""),
        TIME(LocalTime.class, ""),
        TIMESTAMP(Instant.class, "TIMESTAMPTZ|DATETIME|DATETIME2"),
        ARRAY(List.class, ""),
        MAP(Map.class, ""),
        STRUCT(Object.class, "");

        private final Class<?> valueClass;
        private final String synonyms;

        Kind(Class<?> valueClass, String synonyms) {
            this.valueClass = valueClass;
            this.synonyms = synonyms;
        }

        /** Whether its values hold other values. */
        public boolean isNested() {
            return this == ARRAY || this == MAP || this == STRUCT;
        }

        /** The scalar kind that has this name or synonym, in any letter case. */
        public static @Nullable Kind named(String name) {
            String upper = name.toUpperCase(Locale.ROOT);
            return Arrays.stream(values())
                    .filter(kind ->
                            !kind.isNested() && !upper.isEmpty() && upper.matches(kind.name() + "|" + kind.synonyms))
                    .findAny()
                    .orElse(null);
        }
    }

    /** A part of a nested type. Only a struct's fields have names that users see. */
    public record Member(String name, ColumnType type) implements Serializable {}

    public ColumnType {
        members = List.copyOf(members);
    }

    /** A scalar type. */
    public ColumnType(Kind kind, int precision, int scale) {
        this(kind, precision, scale, List.of());
    }

    public static ColumnType array(ColumnType element) {
        return new ColumnType(Kind.ARRAY, 0, 0, List.of(new Member("element", element)));
    }

    public static ColumnType map(ColumnType key, ColumnType value) {
        return new ColumnType(Kind.MAP, 0, 0, List.of(new Member("key", key), new Member("value", value)));
    }

    public static ColumnType struct(List<Member> fields) {
        return new ColumnType(Kind.STRUCT, 0, 0, fields);
    }

    /** The type of an array's elements, or of a map's values. */
    public ColumnType element() {
        return members.get(members.size() - 1).type();
    }

    /** The type of a map's keys. */
    public ColumnType key() {
        return members.get(0).type();
    }

    public static ColumnType of(Kind kind) {
        return new ColumnType(kind, 0, 0);
    }

    /** What a Java class declares, or null if no column holds it. A {@code LocalDateTime} is a timestamp in UTC. */
    public static @Nullable ColumnType of(Class<?> type) {
        Class<?> boxed = MethodType.methodType(type).wrap().returnType();
        for (Kind kind : Kind.values()) {
            if ((kind.valueClass == boxed && !kind.isNested())
                    || (kind == Kind.TIMESTAMP && type == LocalDateTime.class)) {
                return of(kind);
            }
        }
        return null;
    }

    /** A time or a timestamp with this many digits of a second. */
    public static ColumnType withDigits(Kind kind, int digits) {
        return new ColumnType(kind, Math.max(digits, 1), 0);
    }

    /** As a database would declare it. */
    public String declared() {
        if (kind == Kind.ARRAY) {
            return "ARRAY<" + element().declared() + ">";
        } else if (kind == Kind.DECIMAL || precision == 0) {
            return toString();
        }
        return (kind == Kind.VARCHAR ? "CHAR" : kind.name()) + "(" + precision + ")";
    }

    /** The uids of SQL's operators digest this text, so it must never change. */
    @Override
    public String toString() {
        return switch (kind) {
            case DECIMAL -> precision > 0 ? "DECIMAL(" + precision + ", " + scale + ")" : kind.name();
            case ARRAY -> "ARRAY<" + element() + ">";
            case MAP -> "MAP<" + key() + ", " + element() + ">";
            case STRUCT ->
                members.stream()
                        .map(field -> '`' + field.name().replace("`", "``") + "` " + field.type())
                        .collect(Collectors.joining(", ", "STRUCT<", ">"));
            default -> kind.name();
        };
    }
}
