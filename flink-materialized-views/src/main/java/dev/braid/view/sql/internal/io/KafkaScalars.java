package dev.braid.view.sql.internal.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.braid.connect.InputException;
import dev.braid.connect.spi.ColumnBinder;
import dev.braid.connect.spi.ColumnType;
import dev.braid.view.sql.internal.Values;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The format KAFKA: one value as Kafka's own serializers write it. Three types are binary, and the others are text. */
final class KafkaScalars {
    private KafkaScalars() {}

    /** Whether the bytes are of a binary type, and as many as it has. */
    static boolean fits(byte[] bytes, ColumnType type) {
        return type.kind() == ColumnType.Kind.BYTES || (length(type) > 0 && bytes.length == length(type));
    }

    /** @param part "key" or "value" */
    static @Nullable Object read(byte[] bytes, JsonRows json, int column, String part) {
        ColumnType type = json.columns().get(column).type();
        if (length(type) == 0) {
            return type.kind() == ColumnType.Kind.BYTES ? bytes : json.convert(column, text(bytes));
        } else if (bytes.length != length(type)) {
            throw new InputException("its " + part + " has " + bytes.length + " bytes, and a " + type
                    + " in the KAFKA format has " + length(type) + "; if " + part + "s are written as text, set "
                    + part.toUpperCase(Locale.ROOT) + "_FORMAT='JSON'");
        }
        ByteBuffer number = ByteBuffer.wrap(bytes);
        return switch (type.kind()) {
            case INTEGER -> (Object) number.getInt();
            case BIGINT -> (Object) number.getLong();
            default -> Values.cast(number.getDouble(), type);
        };
    }

    static byte[] write(Object value, ColumnType type) {
        if (value instanceof Integer number) {
            return ByteBuffer.allocate(Integer.BYTES).putInt(number).array();
        } else if (value instanceof Long number) {
            return ByteBuffer.allocate(Long.BYTES).putLong(number).array();
        } else if (value instanceof Double number) {
            return ByteBuffer.allocate(Long.BYTES).putDouble(number).array();
        }
        return value instanceof byte[] bytes
                ? bytes
                : ColumnBinder.text(Objects.requireNonNull(PlainValues.plain(value, type)))
                        .getBytes(UTF_8);
    }

    static String text(byte[] bytes) {
        try {
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        } catch (CharacterCodingException e) {
            throw new InputException("it is not text in UTF-8", e);
        }
    }

    private static int length(ColumnType type) {
        return switch (type.kind()) {
            case INTEGER -> Integer.BYTES;
            case BIGINT, DOUBLE -> Long.BYTES;
            default -> 0;
        };
    }
}
