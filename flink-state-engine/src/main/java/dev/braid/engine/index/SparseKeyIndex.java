package dev.braid.engine.index;

import dev.braid.engine.keys.Key;
import dev.braid.engine.state.PageCache;
import java.io.IOException;
import java.util.Arrays;

/**
 * Finds, for one key group, the times at which a key may have packed rows. It is a hash table on the heap with eight
 * bytes for each row: 24 bits of the key's hash and 40 of the time. Keys that share those bits cost a wasted read.
 * Its heap comes out of the cache's, and it refuses rows when that runs out.
 */
final class SparseKeyIndex {
    /** Beyond this a key is not sparse, and pages of its own serve a probe in fewer reads. */
    static final int MOST_ROWS_PER_KEY = 3;

    private static final int TIME_BITS = 40;
    private static final long TIME_MASK = (1L << TIME_BITS) - 1;
    private static final int FEWEST_SLOTS = 8;

    /** Leaves four bits of the hash to tell the keys of a slot apart. */
    private static final int MOST_SLOTS = 1 << 20;

    private static final long[] NO_SLOTS = {};

    private final PageCache cache;
    private long[] slots = NO_SLOTS;
    private int size;

    /** Stored times count from here, some 17 years before the first row's. They are never zero, an empty slot. */
    private long origin;

    SparseKeyIndex(PageCache cache) {
        this.cache = cache;
    }

    /** The 24 bits that stand for a key. They are stored, so they can never change. */
    static int printOf(Key key) {
        return (int) ((key.hashCode() * 0x9E3779B97F4A7C15L) >>> TIME_BITS);
    }

    int size() {
        return size;
    }

    /** Shows every row, in order of time. */
    void forEach(Visitor visitor) throws IOException {
        long[] byTime = Arrays.stream(slots)
                .filter(entry -> entry != 0)
                .map(entry -> Long.rotateRight(entry, TIME_BITS) ^ Long.MIN_VALUE)
                .sorted()
                .toArray();
        for (long turned : byTime) {
            long entry = Long.rotateLeft(turned ^ Long.MIN_VALUE, TIME_BITS);
            visitor.visit((int) (entry >>> TIME_BITS), origin + (entry & TIME_MASK));
        }
    }

    void clear() {
        Arrays.fill(slots, 0);
        size = 0;
    }

    /** Writes the key's times to {@code times} in ascending order, and returns how many there are. */
    int find(Key key, long[] times) {
        if (size == 0) {
            return 0;
        }
        long print = (long) printOf(key) << TIME_BITS;
        int found = 0;
        for (int at = home(print); slots[at] != 0; at = after(at)) {
            if ((slots[at] & ~TIME_MASK) == print) {
                times[found++] = origin + (slots[at] & TIME_MASK);
            }
        }
        if (found > 1) {
            Arrays.sort(times, 0, found);
        }
        return found;
    }

    /** Makes room for so many rows at once, if the cache has it, in place of growing again and again. */
    void expect(long rows) {
        long wanted = Math.min(rows + rows / 2, MOST_SLOTS);
        if (wanted > slots.length) {
            resize((int) Math.max(wanted, FEWEST_SLOTS));
        }
    }

    /** Refuses a time that the key's hash already has, so a key has at most one packed row at each time. */
    boolean add(int keyPrint, long time) {
        if (size == 0) {
            origin = time - (TIME_MASK >>> 1);
        }
        long offset = time - origin;
        if (offset <= 0 || offset > TIME_MASK) {
            return false;
        }
        // Growing by a quarter keeps a row at 11 to 14 bytes, where doubling would take up to 22.
        if (4L * (size + 1) > 3L * slots.length && !resize(slots.length + slots.length / 4 + FEWEST_SLOTS)) {
            return false;
        }
        long print = (long) keyPrint << TIME_BITS;
        int rows = 0;
        int at = home(print);
        for (; slots[at] != 0; at = after(at)) {
            if ((slots[at] & ~TIME_MASK) == print && (slots[at] == (print | offset) || ++rows == MOST_ROWS_PER_KEY)) {
                return false;
            }
        }
        slots[at] = print | offset;
        size++;
        return true;
    }

    void remove(Key key, long time) {
        long entry = (long) printOf(key) << TIME_BITS | (time - origin);
        int hole = home(entry);
        for (; slots[hole] != entry; hole = after(hole)) {
            if (slots[hole] == 0) {
                throw new IllegalStateException("A packed row at " + time + " is missing from its index");
            }
        }
        // Entries move back into the hole unless that would put them before their home.
        for (int at = after(hole); slots[at] != 0; at = after(at)) {
            if (distance(home(slots[at]), at) >= distance(hole, at)) {
                slots[hole] = slots[at];
                hole = at;
            }
        }
        slots[hole] = 0;
        if (6 * --size < slots.length && slots.length >= 2 * FEWEST_SLOTS) {
            resize(slots.length / 2);
        }
    }

    private boolean resize(int length) {
        long growth = 8L * (length - slots.length);
        if (growth < 0) {
            cache.release(-growth);
        } else if (length > MOST_SLOTS || !cache.reserve(growth)) {
            return false;
        }
        long[] old = slots;
        slots = new long[length];
        for (long entry : old) {
            if (entry != 0) {
                int at = home(entry);
                while (slots[at] != 0) {
                    at = after(at);
                }
                slots[at] = entry;
            }
        }
        return true;
    }

    private int home(long entry) {
        return (int) (((entry >>> TIME_BITS) * slots.length) >>> (Long.SIZE - TIME_BITS));
    }

    private int after(int at) {
        return at + 1 == slots.length ? 0 : at + 1;
    }

    private int distance(int from, int to) {
        return to >= from ? to - from : to - from + slots.length;
    }

    @FunctionalInterface
    interface Visitor {
        void visit(int print, long time) throws IOException;
    }
}
