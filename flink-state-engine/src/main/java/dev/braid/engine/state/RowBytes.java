package dev.braid.engine.state;

import java.util.Arrays;
import java.util.zip.CRC32C;

/** A serialized row, as a view of someone else's array. */
public final class RowBytes {
    final byte[] array;
    final int offset;
    final int length;

    RowBytes(byte[] array, int offset, int length) {
        this.array = array;
        this.offset = offset;
        this.length = length;
    }

    public int length() {
        return length;
    }

    /** The same bytes in an array that nothing else writes to. */
    public RowBytes copy() {
        return new RowBytes(Arrays.copyOfRange(array, offset, offset + length), 0, length);
    }

    /** CRC-32C of the bytes. It is stored in indexes, so it can never change. */
    public int checksum() {
        CRC32C crc = new CRC32C();
        crc.update(array, offset, length);
        return (int) crc.getValue();
    }

    public boolean sameAs(RowBytes other) {
        return Arrays.equals(array, offset, offset + length, other.array, other.offset, other.offset + other.length);
    }
}
