package dev.braid.engine.state;

import dev.braid.engine.types.Varints;
import org.jspecify.annotations.Nullable;

/**
 * The stored layout of one entry, read in place from where it starts in an array: flags, a header (the id's length, and
 * in two bits the number of marks after the first), the id, one to three long marks and the row, if it has one.
 */
final class EntryBytes {

    private static final int USER_FLAGS = 0x7F;
    private static final int HAS_ROW = 0x80;
    private static final int MORE_MARKS_BITS = 2;

    private EntryBytes() {}

    static int size(byte[] id, long mark, long second, long third, @Nullable RowBytes row) {
        int moreMarks = moreMarks(second, third);
        return 1
                + Varints.size((long) id.length << MORE_MARKS_BITS)
                + id.length
                + Varints.size(Varints.zigzag(mark))
                + (moreMarks > 0 ? Varints.size(Varints.zigzag(second)) : 0)
                + (moreMarks > 1 ? Varints.size(Varints.zigzag(third)) : 0)
                + (row == null ? 0 : row.length);
    }

    static void write(
            byte[] data, int start, byte[] id, int flags, long mark, long second, long third, @Nullable RowBytes row) {
        int moreMarks = moreMarks(second, third);
        data[start] = (byte) (row == null ? flags : flags | HAS_ROW);
        int at = Varints.write((long) id.length << MORE_MARKS_BITS | moreMarks, data, start + 1);
        System.arraycopy(id, 0, data, at, id.length);
        at = Varints.write(Varints.zigzag(mark), data, at + id.length);
        if (moreMarks > 0) {
            at = Varints.write(Varints.zigzag(second), data, at);
        }
        if (moreMarks > 1) {
            at = Varints.write(Varints.zigzag(third), data, at);
        }
        if (row != null) {
            System.arraycopy(row.array, row.offset, data, at, row.length);
        }
    }

    static int flags(byte[] data, int start) {
        return data[start] & USER_FLAGS;
    }

    static void setFlags(byte[] data, int start, int flags) {
        data[start] = (byte) ((data[start] & HAS_ROW) | flags);
    }

    static boolean hasRow(byte[] data, int start) {
        return (data[start] & HAS_ROW) != 0;
    }

    static int idStart(byte[] data, int start) {
        return Varints.skip(data, start + 1);
    }

    static int idLength(byte[] data, int start) {
        return (int) (Varints.read(data, start + 1) >>> MORE_MARKS_BITS);
    }

    /** Marks are numbered from zero. Those that are not stored are zero. */
    static long mark(byte[] data, int start, int number) {
        return number > moreMarks(data, start)
                ? 0
                : Varints.unzigzag(Varints.read(data, afterMarks(data, start, number)));
    }

    static int rowStart(byte[] data, int start) {
        return afterMarks(data, start, 1 + moreMarks(data, start));
    }

    private static int afterMarks(byte[] data, int start, int marks) {
        int at = idStart(data, start) + idLength(data, start);
        for (int skipped = 0; skipped < marks; skipped++) {
            at = Varints.skip(data, at);
        }
        return at;
    }

    private static int moreMarks(long second, long third) {
        return third != 0 ? 2 : second != 0 ? 1 : 0;
    }

    private static int moreMarks(byte[] data, int start) {
        return data[start + 1] & ((1 << MORE_MARKS_BITS) - 1);
    }
}
