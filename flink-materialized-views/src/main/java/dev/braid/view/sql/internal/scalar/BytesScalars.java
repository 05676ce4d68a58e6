package dev.braid.view.sql.internal.scalar;

import static dev.braid.view.sql.internal.scalar.ScalarForm.own;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Enums;
import dev.braid.connect.InputException;
import dev.braid.connect.spi.Names;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The functions between bytes and text or numbers. */
@SuppressWarnings("serial") // A body is serialized only with its job.
final class BytesScalars {
    static final List<ScalarForm> FORMS = List.of(
            own(
                    "BIGINT_FROM_BYTES(bytes BYTES, [order VARCHAR]) BIGINT",
                    "Of 8 bytes, `'BIG_ENDIAN'` unless it says `'LITTLE_ENDIAN'`. Null for any other length",
                    a -> read(a, Long.BYTES, ByteBuffer::getLong)),
            own(
                    "DOUBLE_FROM_BYTES(bytes BYTES, [order VARCHAR]) DOUBLE",
                    "The same for a `DOUBLE`",
                    a -> read(a, Double.BYTES, ByteBuffer::getDouble)),
            own(
                    "ENCODE(text VARCHAR, encoding VARCHAR, toEncoding VARCHAR) VARCHAR",
                    "From one encoding to another. Hexadecimal is read with or without `0x`, and written in lower case",
                    BytesScalars::recoded),
            own(
                    "FROM_BYTES(bytes BYTES, encoding VARCHAR) VARCHAR",
                    "As text. Hexadecimal is in upper case",
                    a -> Encoding.named(a.text(1)).text(a.bytes(0))),
            own(
                    "INT_FROM_BYTES(bytes BYTES, [order VARCHAR]) INT",
                    "As `BIGINT_FROM_BYTES`, of 4 bytes",
                    a -> read(a, Integer.BYTES, ByteBuffer::getInt)),
            own(
                    "TO_BYTES(text VARCHAR, encoding VARCHAR) BYTES",
                    "The bytes that it spells in `'hex'`, `'base64'`, `'utf8'` or `'ascii'`",
                    a -> Encoding.named(a.text(1)).bytes(a.text(0))),
            own(
                    "UUID(bytes BYTES) VARCHAR",
                    "16 bytes spelled as a UUID. Null for any other length",
                    a -> a.bytes(0).length == 2 * Long.BYTES ? uuid(ByteBuffer.wrap(a.bytes(0))) : null));

    private BytesScalars() {}

    enum Encoding {
        HEX,
        BASE64,
        UTF8,
        ASCII;

        static Encoding named(String name) {
            return Enums.getIfPresent(Encoding.class, name.toUpperCase(Locale.ROOT))
                    .toJavaUtil()
                    .orElseThrow(() -> new InputException(
                            "the encoding is 'hex', 'base64', 'utf8' or 'ascii', and not " + Names.quoted(name)));
        }

        byte[] bytes(String text) {
            try {
                return switch (this) {
                    case HEX -> HexFormat.of().parseHex(text);
                    case BASE64 -> Base64.getDecoder().decode(text);
                    case UTF8 -> text.getBytes(UTF_8);
                    case ASCII -> text.getBytes(US_ASCII);
                };
            } catch (IllegalArgumentException e) {
                throw new InputException(Names.quoted(text) + " is not valid " + name().toLowerCase(Locale.ROOT), e);
            }
        }

        String text(byte[] bytes) {
            String text = switch (this) {
                case HEX -> HexFormat.of().withUpperCase().formatHex(bytes);
                case BASE64 -> Base64.getEncoder().encodeToString(bytes);
                case UTF8 -> new String(bytes, UTF_8);
                case ASCII -> new String(bytes, US_ASCII);
            };
            ComputedSizes.requireShort(text.length());
            return text;
        }
    }

    static ByteOrder order(String name) {
        return switch (name.toUpperCase(Locale.ROOT)) {
            case "BIG_ENDIAN" -> ByteOrder.BIG_ENDIAN;
            case "LITTLE_ENDIAN" -> ByteOrder.LITTLE_ENDIAN;
            default ->
                throw new InputException("the order is 'BIG_ENDIAN' or 'LITTLE_ENDIAN', and not " + Names.quoted(name));
        };
    }

    private static @Nullable Object read(ScalarArguments a, int length, Function<ByteBuffer, Object> reader) {
        return a.bytes(0).length == length
                ? reader.apply(ByteBuffer.wrap(a.bytes(0)).order(order(a.text(1, "BIG_ENDIAN"))))
                : null;
    }

    private static String uuid(ByteBuffer bytes) {
        return new UUID(bytes.getLong(), bytes.getLong()).toString();
    }

    private static String recoded(ScalarArguments a) {
        Encoding from = Encoding.named(a.text(1));
        Encoding to = Encoding.named(a.text(2));
        String text = a.text(0);
        if (from == Encoding.HEX && text.startsWith("0x")) {
            text = "0".repeat(text.length() % 2) + text.substring(2);
        } else if (from == Encoding.HEX && text.matches("[xX]'\\p{XDigit}*'")) {
            text = text.substring(2, text.length() - 1);
        } else if (from == Encoding.BASE64) {
            text = text.replace('-', '+').replace('_', '/').replaceAll("\\s", "");
        }
        String recoded = to.text(from.bytes(text));
        return to == Encoding.HEX ? recoded.toLowerCase(Locale.ROOT) : recoded;
    }
}
