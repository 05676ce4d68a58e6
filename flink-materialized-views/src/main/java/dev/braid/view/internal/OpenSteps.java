package dev.braid.view.internal;

import dev.braid.ttl.internal.Times;
import dev.braid.ttl.internal.keys.Key;
import dev.braid.ttl.internal.pages.Cursor;
import dev.braid.ttl.internal.pages.RowBytes;
import dev.braid.ttl.internal.pages.Shelf;
import java.io.IOException;

/**
 * The changes that wait for their step to close: one tree for each key group, sorted by step and then by key. They sit
 * in the page cache, so a short step never reaches the backend, and a huge one spills to it. What is left in the trees
 * is also the checkpointed cursor of a step that is half done.
 */
final class OpenSteps {
    private final Shelf<Cell> shelf;
    private final Key[] anchors;

    /** No entry of the group is in an earlier step. */
    private final long[] earliest;

    private long earliestOfAll = Times.END;
    private int nextGroup;

    OpenSteps(Shelf<Cell> shelf, Key[] anchors) throws IOException {
        this.shelf = shelf;
        this.anchors = anchors;
        this.earliest = new long[anchors.length];
        for (int group = 0; group < anchors.length; group++) {
            try (Cursor<Cell> entries = open(group)) {
                earliest[group] = entries.first() ? entries.order() : Times.END;
            }
            earliestOfAll = Math.min(earliestOfAll, earliest[group]);
        }
    }

    /** The cursor for adding entries to a step. */
    Cursor<Cell> open(int group, long step) throws IOException {
        earliest[group] = Math.min(earliest[group], step);
        earliestOfAll = Math.min(earliestOfAll, step);
        return open(group);
    }

    Cursor<Cell> open(int group) throws IOException {
        return shelf.open(anchors[group]);
    }

    /** Adds a change, netted with those to the same row under the prefix. */
    void add(int group, long step, byte[] prefix, RowBytes row, long weight) throws IOException {
        try (Cursor<Cell> entries = open(group, step)) {
            byte[] id = Ids.plus(prefix, row.checksum(), Integer.BYTES);
            put(entries, step, id, row, Math.addExact(weight, take(entries, step, id, row)));
        }
    }

    /** The same, where a row's prefix depends on the sign of its net change. */
    void add(int group, long step, byte[] ifNegative, byte[] ifPositive, RowBytes row, long weight) throws IOException {
        try (Cursor<Cell> entries = open(group, step)) {
            int checksum = row.checksum();
            byte[] negative = Ids.plus(ifNegative, checksum, Integer.BYTES);
            byte[] positive = Ids.plus(ifPositive, checksum, Integer.BYTES);
            long held = take(entries, step, negative, row);
            long net = Math.addExact(weight, held != 0 ? held : take(entries, step, positive, row));
            put(entries, step, net < 0 ? negative : positive, row, net);
        }
    }

    /** A step that no entry is before. */
    long earliest() {
        return earliestOfAll;
    }

    /** A group that may have entries in the {@link #earliest} step, or -1 if that is after the given one. */
    int nextDue(long through) {
        while (earliestOfAll <= through && earliestOfAll != Times.END) {
            for (; nextGroup < earliest.length; nextGroup++) {
                if (earliest[nextGroup] == earliestOfAll) {
                    return nextGroup;
                }
            }
            nextGroup = 0;
            earliestOfAll = Times.END;
            for (long step : earliest) {
                earliestOfAll = Math.min(earliestOfAll, step);
            }
        }
        return -1;
    }

    void drainedUpTo(int group, long firstLeft) {
        earliest[group] = firstLeft;
    }

    /** Removes the row's entry and returns its weight. Rows that share a checksum have ids that extend the same one. */
    private static long take(Cursor<Cell> entries, long step, byte[] id, RowBytes row) throws IOException {
        boolean more = entries.seek(step, id);
        for (; more && entries.order() == step && entries.idStartsWith(id); more = entries.next()) {
            if (entries.rowBytes().sameAs(row)) {
                long weight = entries.mark();
                entries.remove();
                return weight;
            }
        }
        return 0;
    }

    private static void put(Cursor<Cell> entries, long step, byte[] id, RowBytes row, long weight) throws IOException {
        if (weight != 0) {
            entries.put(step, Ids.plus(id, entries.nextId()), 0, weight, row);
        }
    }
}
