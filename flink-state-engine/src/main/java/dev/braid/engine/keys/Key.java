package dev.braid.engine.keys;

import dev.braid.engine.types.Varints;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A user's key as its serialized bytes, a stand-in for a null key, or an anchor for a key group's bookkeeping.
 *
 * <p>Comparing and hashing bytes makes every backend agree on which keys are equal, and allows keys whose own {@code
 * hashCode} differs between JVMs, such as enums. The layout and the hash decide where stored rows live, so neither can
 * ever change.
 */
public final class Key implements Comparable<Key> {
    private static final int USER = 0;
    private static final int NULL = 1;
    private static final int ANCHOR = 2;
    private static final int FORM_BITS = 2;

    private final byte form;
    private final byte[] bytes;
    private final int hash;

    /** Short keys are compared by these copies, which saves a wait for the array's memory. */
    private final long lastEightBytes;

    private final byte shortLength;

    private Key(int form, byte[] bytes) {
        this.form = (byte) form;
        this.bytes = bytes;
        this.hash = form == USER ? hashOf(bytes) : ByteBuffer.wrap(bytes).getInt();
        long last = 0;
        for (int i = Math.max(0, bytes.length - Long.BYTES); i < bytes.length; i++) {
            last = last << Byte.SIZE | (bytes[i] & 0xFF);
        }
        this.lastEightBytes = last;
        this.shortLength = (byte) Math.min(bytes.length, Long.BYTES + 1);
    }

    /** Takes ownership of the array. */
    public static Key of(byte[] bytes) {
        return new Key(USER, bytes);
    }

    /** A null key. It holds no state, so {@code spread} only chooses the subtask. */
    public static Key ofNull(int spread) {
        return new Key(NULL, ByteBuffer.allocate(4).putInt(spread).array());
    }

    static Key anchor(int hash, int slot) {
        return new Key(
                ANCHOR, ByteBuffer.allocate(5).putInt(hash).put((byte) slot).array());
    }

    public static Key read(DataInput in) throws IOException {
        int header = (int) Varints.read(in);
        byte[] bytes = new byte[header >>> FORM_BITS];
        in.readFully(bytes);
        return new Key(header & ((1 << FORM_BITS) - 1), bytes);
    }

    public void write(DataOutput out) throws IOException {
        Varints.write((long) bytes.length << FORM_BITS | form, out);
        out.write(bytes);
    }

    public boolean isNull() {
        return form == NULL;
    }

    public boolean isAnchor() {
        return form == ANCHOR;
    }

    /** The key's own array, which callers must not change. */
    public byte[] bytes() {
        return bytes;
    }

    /** FNV-1a. Flink mixes it again before it picks the key group. */
    private static int hashOf(byte[] bytes) {
        int hash = 0x811C9DC5;
        for (byte next : bytes) {
            hash = (hash ^ (next & 0xFF)) * 0x01000193;
        }
        return hash;
    }

    @Override
    public int hashCode() {
        return hash;
    }

    /**
     * Where it sorts among keys that share pages. Numbers sort by value, so a table that loads or grows in the order of
     * its ids writes each page once. Longer keys may share all but a few bytes, and sort by hash. Stored: never change
     * it.
     */
    public long place() {
        return shortLength <= Long.BYTES ? lastEightBytes >> 1 : hash;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Key that
                && lastEightBytes == that.lastEightBytes
                && shortLength == that.shortLength
                && form == that.form
                && (shortLength <= Long.BYTES || Arrays.equals(bytes, that.bytes));
    }

    /** About the order of the written bytes. Lists of children follow it, so it can never change. */
    @Override
    public int compareTo(Key other) {
        if (shortLength != other.shortLength) {
            return shortLength - other.shortLength;
        } else if (shortLength <= Long.BYTES) {
            return form != other.form ? form - other.form : Long.compareUnsigned(lastEightBytes, other.lastEightBytes);
        }
        int byLength = bytes.length - other.bytes.length;
        return byLength != 0 ? byLength : Arrays.compareUnsigned(bytes, other.bytes);
    }

    @Override
    public String toString() {
        return form + ":" + Arrays.toString(bytes);
    }
}
