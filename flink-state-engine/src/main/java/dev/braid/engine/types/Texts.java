package dev.braid.engine.types;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.flink.types.StringValue;
import org.jspecify.annotations.Nullable;

/**
 * Strings in the very bytes that Flink writes: the length plus one, then each character, all as varints. Flink goes by
 * the character; this moves ASCII text in bulk, which is several times faster.
 */
public final class Texts {

    private static final char NOT_ASCII = '\uFFFD';

    private Texts() {}

    public static void write(@Nullable String text, DataOutput out) throws IOException {
        if (text != null) {
            // Of the encoders, only that of UTF-8 copies in bulk.
            byte[] ascii = text.getBytes(UTF_8);
            if (new String(ascii, ISO_8859_1).equals(text)) {
                Varints.write(ascii.length + 1L, out);
                out.write(ascii);
                return;
            }
        }
        StringValue.writeString(text, out);
    }

    public static @Nullable String read(DataInput in) throws IOException {
        int length = (int) Varints.read(in) - 1;
        if (length <= 0) {
            return length < 0 ? null : "";
        }
        // A character takes at least a byte, so this never reads past the string.
        byte[] start = new byte[length];
        in.readFully(start);
        String ascii = new String(start, US_ASCII);
        return ascii.indexOf(NOT_ASCII) < 0 ? ascii : readWide(start, in);
    }

    private static String readWide(byte[] start, DataInput rest) throws IOException {
        char[] characters = new char[start.length];
        int at = 0;
        for (int i = 0; i < characters.length; i++) {
            int character = 0;
            int next = -1;
            for (int shift = 0; next < 0; shift += 7) {
                next = at < start.length ? start[at++] : rest.readByte();
                character |= (next & 0x7F) << shift;
            }
            characters[i] = (char) character;
        }
        return new String(characters);
    }
}
