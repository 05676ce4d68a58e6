package dev.braid.join.internal.search;

import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * The stored id of a range: its start, its end inverted, the primary key of its row, and the lengths of the two bounds.
 * So ranges sort by their start and, of equal starts, the narrowest comes last. Bounds are {@link RangeValues}.
 */
final class RangeIds {
    /** Below every value. */
    static final byte[] NO_START = {0};

    /** Above every value. */
    static final byte[] NO_END = {Byte.MAX_VALUE};

    /** In bytes. */
    static final int LONGEST_BOUND = Character.MAX_VALUE;

    private static final int LENGTHS = 2 * Character.BYTES;

    private RangeIds() {}

    static byte[] of(byte[] from, byte[] until, byte[] holder) {
        return ByteBuffer.allocate(from.length + until.length + holder.length + LENGTHS)
                .put(from)
                .put(inverted(until.clone()))
                .put(holder)
                .putChar((char) from.length)
                .putChar((char) until.length)
                .array();
    }

    static byte[] from(byte[] id) {
        return Arrays.copyOf(id, fromLength(id));
    }

    static byte[] until(byte[] id) {
        return inverted(Arrays.copyOfRange(id, fromLength(id), boundsLength(id)));
    }

    /** The id that all rows with these bounds have in common. */
    static byte[] withoutHolder(byte[] id) {
        return of(from(id), until(id), new byte[0]);
    }

    static boolean haveSameBounds(byte[] one, byte[] other) {
        return Arrays.equals(one, 0, boundsLength(one), other, 0, boundsLength(other));
    }

    static boolean isEmpty(byte[] id) {
        return !isBefore(from(id), until(id));
    }

    /** The kind of the bounds, or zero if the range has neither. */
    static int kindOf(byte[] id) {
        int ofEnd = ~id[fromLength(id)];
        return id[0] != NO_START[0] ? id[0] : ofEnd != NO_END[0] ? ofEnd : 0;
    }

    /** A place after every range that starts at or before the value, and before all others. */
    static byte[] after(byte[] value) {
        byte[] place = Arrays.copyOf(value, value.length + 1);
        place[value.length] = -1;
        return place;
    }

    static boolean isBefore(byte[] value, byte[] other) {
        return Arrays.compareUnsigned(value, other) < 0;
    }

    private static int fromLength(byte[] id) {
        return ByteBuffer.wrap(id).getChar(id.length - LENGTHS);
    }

    private static int boundsLength(byte[] id) {
        return fromLength(id) + ByteBuffer.wrap(id).getChar(id.length - Character.BYTES);
    }

    private static byte[] inverted(byte[] bytes) {
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = (byte) ~bytes[i];
        }
        return bytes;
    }
}
