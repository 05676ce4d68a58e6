package dev.braid.engine.state;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Reads ids eight bytes at a time. Most are so short that the JDK's comparison spends longer on setting up. */
final class ByteWords {

    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    private ByteWords() {}

    /** The first eight bytes of a range, padded with zeros. As unsigned numbers, words sort as their ranges do. */
    static long of(byte[] bytes, int from, int length) {
        if (length <= 0) {
            return 0;
        } else if (from + Long.BYTES <= bytes.length) {
            return firstBytes((long) LONGS.get(bytes, from), length);
        } else if (bytes.length >= Long.BYTES) {
            int last = bytes.length - Long.BYTES;
            return firstBytes((long) LONGS.get(bytes, last) << (Byte.SIZE * (from - last)), length);
        }
        long word = 0;
        for (int i = 0; i < length; i++) {
            word = word << Byte.SIZE | (bytes[from + i] & 0xFF);
        }
        return word << (Byte.SIZE * (Long.BYTES - length));
    }

    /** Sets the rest of the word to zero. */
    static long firstBytes(long word, int count) {
        return count >= Long.BYTES ? word : word & ~(-1L >>> (Byte.SIZE * count));
    }

    /** Compares a range, as unsigned bytes, with the start of another array. */
    static int compare(byte[] bytes, int from, byte[] other, int length) {
        for (int at = 0; at < length; at += Long.BYTES) {
            long word = of(bytes, from + at, length - at);
            long otherWord = of(other, at, length - at);
            if (word != otherWord) {
                return Long.compareUnsigned(word, otherWord);
            }
        }
        return 0;
    }
}
