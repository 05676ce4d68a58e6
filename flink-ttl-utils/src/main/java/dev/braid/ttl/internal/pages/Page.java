package dev.braid.ttl.internal.pages;

import dev.braid.ttl.internal.types.Varints;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Entries sorted by a long, their order, and then by bytes, their id. An entry is laid out as flags, a header (the id's
 * length, and in two bits the number of marks after the first), the id, one to three long marks and the row, if it has
 * one. In an inner page the mark numbers a child that holds the entries from this one on; the first entry there stands
 * for all that is less than the second.
 *
 * <p>Entries are only appended to the data array, and compaction makes a new one, so a view of a row stays valid.
 */
sealed class Page permits Frame {
    static final byte[] NO_BYTES = {};
    static final int USER_FLAGS = 0x7F;

    private static final long[] NO_SLOTS = {};
    private static final int HAS_ROW = 0x80;
    private static final int MORE_MARKS_BITS = 2;

    /** Zero for a leaf. */
    final int level;

    private int count;

    /** Two longs for each entry: its order, then its start in the data in the high half and its length in the low. */
    private long[] slots = NO_SLOTS;

    private byte[] data = NO_BYTES;
    private int used;
    private int liveBytes;

    /** The array is someone else's, such as the heap backend's, which a checkpoint may be reading. */
    private boolean borrowed;

    Page(int level) {
        this.level = level;
    }

    /** A page over existing entry bytes, which it never changes, to be filled in with {@link #adopt}. */
    Page(int level, int entries, byte[] data) {
        this.level = level;
        this.slots = new long[2 * entries];
        this.data = data;
        this.used = data.length;
        this.borrowed = true;
    }

    /** Takes over the contents of a page that is not used again. */
    Page(Page other) {
        level = other.level;
        count = other.count;
        slots = other.slots;
        data = other.data;
        used = other.used;
        liveBytes = other.liveBytes;
        borrowed = other.borrowed;
    }

    void adopt(long order, int start, int length) {
        setSlot(count++, order, start, length);
        liveBytes += length;
    }

    int count() {
        return count;
    }

    int liveBytes() {
        return liveBytes;
    }

    int heapBytes() {
        return data.length + 8 * slots.length;
    }

    long order(int index) {
        return slots[2 * index];
    }

    int length(int index) {
        return (int) slots[2 * index + 1];
    }

    int flags(int index) {
        return data[start(index)] & USER_FLAGS;
    }

    void setFlags(int index, int flags) {
        if (borrowed) {
            compact(liveBytes);
        }
        int start = start(index);
        data[start] = (byte) ((data[start] & HAS_ROW) | flags);
    }

    boolean hasRow(int index) {
        return (data[start(index)] & HAS_ROW) != 0;
    }

    byte[] id(int index) {
        int end = idEnd(index);
        return Arrays.copyOfRange(data, end - idLength(index), end);
    }

    boolean idStartsWith(int index, byte[] prefix) {
        int length = idLength(index);
        int start = idEnd(index) - length;
        return length >= prefix.length && Arrays.equals(data, start, start + prefix.length, prefix, 0, prefix.length);
    }

    long mark(int index) {
        return Varints.unzigzag(Varints.read(data, idEnd(index)));
    }

    /** Marks are numbered from zero. Those that are not stored are zero. */
    long mark(int index, int number) {
        return number > moreMarks(index) ? 0 : Varints.unzigzag(Varints.read(data, markStart(index, number)));
    }

    RowBytes row(int index) {
        int rowAt = markStart(index, 1 + moreMarks(index));
        return new RowBytes(data, rowAt, start(index) + length(index) - rowAt);
    }

    /** Returns the position after the entry. */
    int copyEntry(int index, byte[] target, int position) {
        System.arraycopy(data, start(index), target, position, length(index));
        return position + length(index);
    }

    int compare(int index, long order, byte[] id) {
        int byOrder = Long.compare(order(index), order);
        if (byOrder != 0) {
            return byOrder;
        }
        int end = idEnd(index);
        return Arrays.compareUnsigned(data, end - idLength(index), end, id, 0, id.length);
    }

    /**
     * In a leaf, the first entry at or after the given place; in an inner page, the child that covers it. Times and
     * hashes are spread about evenly, so it starts from a guess and takes growing steps, which touches less memory than
     * halving does. Once it has stepped past the place, it halves.
     */
    int search(long order, byte[] id) {
        int low = level == 0 ? 0 : 1;
        int high = count;
        for (int probe = guess(order, low), step = 1; low < high; step *= 2) {
            int comparison = compare(probe, order, id);
            if (comparison == 0) {
                return probe;
            } else if (comparison < 0) {
                low = probe + 1;
                probe += step;
            } else {
                high = probe;
                probe -= step;
            }
            if (probe < low || probe >= high) {
                probe = (low + high) >>> 1;
            }
        }
        return level == 0 ? low : low - 1;
    }

    private int guess(long order, int first) {
        int last = count - 1;
        if (last <= first || order >= order(last)) {
            return last;
        } else if (order <= order(first)) {
            return first;
        }
        double share = ((double) order - (double) order(first)) / ((double) order(last) - (double) order(first));
        return first + (int) (share * (last - first));
    }

    void insert(int index, long order, byte[] id, int flags, long mark, @Nullable RowBytes row) {
        insert(index, order, id, flags, mark, 0, 0, row);
    }

    void insert(
            int index, long order, byte[] id, int flags, long mark, long second, long third, @Nullable RowBytes row) {
        int moreMarks = third != 0 ? 2 : second != 0 ? 1 : 0;
        long header = (long) id.length << MORE_MARKS_BITS | moreMarks;
        int length = 1
                + Varints.size(header)
                + id.length
                + Varints.size(Varints.zigzag(mark))
                + (moreMarks > 0 ? Varints.size(Varints.zigzag(second)) : 0)
                + (moreMarks > 1 ? Varints.size(Varints.zigzag(third)) : 0)
                + (row == null ? 0 : row.length);
        if (used + length > data.length) {
            compact(liveBytes + length + liveBytes / 2);
        }
        if (2 * count == slots.length) {
            slots = Arrays.copyOf(slots, 2 * (count + 1 + count / 2));
        }
        System.arraycopy(slots, 2 * index, slots, 2 * index + 2, 2 * (count - index));
        setSlot(index, order, used, length);

        data[used] = (byte) (row == null ? flags : flags | HAS_ROW);
        int at = Varints.write(header, data, used + 1);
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
        used += length;
        liveBytes += length;
        count++;
    }

    void remove(int index) {
        liveBytes -= length(index);
        count--;
        System.arraycopy(slots, 2 * index + 2, slots, 2 * index, 2 * (count - index));
        if (count == 0) {
            slots = NO_SLOTS;
            data = NO_BYTES;
            used = 0;
        }
    }

    /** Moves the entries from {@code index} on to a new page. */
    Page splitAt(int index) {
        Page right = new Page(level, count - index, data);
        for (int i = index; i < count; i++) {
            right.adopt(order(i), start(i), length(i));
        }
        // Rows mostly come in order, so the right page will fill as this one did.
        right.compact(Math.max(liveBytes, right.liveBytes + right.liveBytes / 2));
        liveBytes -= right.liveBytes;
        count = index;
        slots = Arrays.copyOf(slots, 2 * count);
        compact(liveBytes);
        return right;
    }

    private void compact(int capacity) {
        byte[] compacted = new byte[capacity];
        used = 0;
        for (int i = 0; i < count; i++) {
            int next = copyEntry(i, compacted, used);
            setSlot(i, order(i), used, length(i));
            used = next;
        }
        data = compacted;
        borrowed = false;
    }

    private void setSlot(int index, long order, int start, int length) {
        slots[2 * index] = order;
        slots[2 * index + 1] = (long) start << 32 | length;
    }

    private int start(int index) {
        return (int) (slots[2 * index + 1] >>> 32);
    }

    private int idLength(int index) {
        return (int) (Varints.read(data, start(index) + 1) >>> MORE_MARKS_BITS);
    }

    private int moreMarks(int index) {
        return data[start(index) + 1] & ((1 << MORE_MARKS_BITS) - 1);
    }

    private int markStart(int index, int number) {
        int at = idEnd(index);
        for (int skipped = 0; skipped < number; skipped++) {
            at += Varints.size(Varints.read(data, at));
        }
        return at;
    }

    private int idEnd(int index) {
        long header = Varints.read(data, start(index) + 1);
        return start(index) + 1 + Varints.size(header) + (int) (header >>> MORE_MARKS_BITS);
    }
}
