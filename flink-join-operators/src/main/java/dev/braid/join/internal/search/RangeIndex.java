package dev.braid.join.internal.search;

import dev.braid.common.Times;
import dev.braid.engine.keys.Key;
import dev.braid.join.internal.search.SortedEntries.Walk;
import java.io.IOException;
import java.util.Arrays;
import java.util.Objects;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.util.MathUtils;
import org.jspecify.annotations.Nullable;

/**
 * Each key's ranges in the order of their {@linkplain RangeIds ids}, so the one that wins for a value is the last that
 * starts at or before it and ends after it.
 *
 * <p>A skip list lets a search pass over ranges that end too early. The ranges are level 0, and a hash of its id gives
 * each a height. At every level from 1 to its height a range heads a block, which runs up to that level's next head,
 * and whose summary is the greatest end in it. What precedes a level's first head has no summary there, so a key with
 * few ranges has none at all. A block spans 16 entries of the level below on average. A search or a change reads about
 * that many at each level, however long or nested the ranges are.
 */
final class RangeIndex<T> {
    private static final int BITS_PER_LEVEL = 4;
    private static final int TOP_LEVEL = 7;

    private final SortedEntries<T> ranges;

    /** Null if no range has bounds, so that none is ever passed over. */
    private final @Nullable SortedEntries<byte[]> summaries;

    /** The range that wins for a value, and whether another has the same bounds. */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    record Winner<T>(byte[] id, long time, T row, boolean isTied) {}

    RangeIndex(SortedEntries.Place place, String name, TypeInformation<T> type, boolean hasBounds) throws Exception {
        ranges = place.entries(name, type);
        summaries =
                hasBounds ? place.entries(name + ".ends", PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO) : null;
    }

    long size() {
        return ranges.size();
    }

    @Nullable
    Winner<T> find(Key key, byte[] value) throws IOException {
        // No range from here on holds the value. Above level 0 it is the head of a block.
        byte[] passed = RangeIds.after(value);
        for (int level = 0; level >= 0; ) {
            int next = level - 1;
            try (Walk<?> at = open(key, level)) {
                for (boolean more = at.seekBefore(level, passed); more && at.order() == level; more = at.previous()) {
                    if (RangeIds.isBefore(value, endOf(at, level))) {
                        if (level == 0) {
                            return winner(at);
                        }
                        break;
                    }
                    passed = at.id();
                    if (heightOf(passed) > level) {
                        next = level + 1;
                        break;
                    }
                }
            }
            level = next;
        }
        return null;
    }

    /** The time of the range with exactly this id, or {@code Times.END}. */
    long timeOf(Key key, byte[] id) throws IOException {
        try (Walk<T> at = ranges.open(key)) {
            return at.find(0, id) ? at.time() : Times.END;
        }
    }

    /** Adds a range, or replaces its row. */
    void put(Key key, byte[] id, long time, T row) throws Exception {
        boolean isNew;
        try (Walk<T> at = ranges.open(key)) {
            isNew = !at.find(0, id);
            at.put(0, id, time, row);
        }
        if (isNew && summaries != null) {
            summarizeAdded(key, id);
        }
    }

    /** Returns whether there was such a range. */
    boolean remove(Key key, byte[] id) throws Exception {
        try (Walk<T> at = ranges.open(key)) {
            if (!at.find(0, id)) {
                return false;
            }
            at.remove();
        }
        if (summaries != null) {
            summarizeRemoved(key, id);
        }
        return true;
    }

    /** Up to its height a new range splits a block. Above, it can only raise the end of one. */
    private void summarizeAdded(Key key, byte[] id) throws Exception {
        int height = heightOf(id);
        for (int level = 1; level <= height; level++) {
            summarize(key, level, id);
            summarizeBlockBefore(key, level, id);
        }
        byte[] end = RangeIds.until(id);
        try (Walk<byte[]> at = openSummaries(key)) {
            for (int level = height + 1;
                    at.seekBefore(level, id) && at.order() == level && RangeIds.isBefore(at.row(), end);
                    level++) {
                at.put(level, at.id(), Times.START, end);
            }
        }
    }

    /** Up to its height the range's block joins the one before. Above, it matters only where it gave the end. */
    private void summarizeRemoved(Key key, byte[] id) throws Exception {
        int height = heightOf(id);
        for (int level = 1; level <= height; level++) {
            try (Walk<byte[]> at = openSummaries(key)) {
                if (at.find(level, id)) {
                    at.remove();
                }
            }
            summarizeBlockBefore(key, level, id);
        }
        byte[] end = RangeIds.until(id);
        for (int level = height + 1; blockBeforeEndsAt(key, level, id, end); level++) {
            summarizeBlockBefore(key, level, id);
        }
    }

    private boolean blockBeforeEndsAt(Key key, int level, byte[] id, byte[] end) throws IOException {
        try (Walk<byte[]> at = openSummaries(key)) {
            return at.seekBefore(level, id) && at.order() == level && Arrays.equals(at.row(), end);
        }
    }

    private void summarizeBlockBefore(Key key, int level, byte[] id) throws Exception {
        byte[] head;
        try (Walk<byte[]> at = openSummaries(key)) {
            head = at.seekBefore(level, id) && at.order() == level ? at.id() : null;
        }
        if (head != null) {
            summarize(key, level, head);
        }
    }

    private void summarize(Key key, int level, byte[] head) throws Exception {
        int below = level - 1;
        byte[] greatest = RangeIds.NO_START;
        try (Walk<?> at = open(key, below)) {
            for (boolean more = at.seek(below, head);
                    more;
                    more = at.next() && at.order() == below && heightOf(at.id()) < level) {
                byte[] end = endOf(at, below);
                greatest = RangeIds.isBefore(greatest, end) ? end : greatest;
            }
        }
        try (Walk<byte[]> at = openSummaries(key)) {
            at.put(level, head, Times.START, greatest);
        }
    }

    @SuppressWarnings("unchecked") // The walk is of level 0.
    private Winner<T> winner(Walk<?> at) throws IOException {
        byte[] id = at.id();
        long time = at.time();
        T row = (T) at.row();
        return new Winner<>(id, time, row, at.previous() && RangeIds.haveSameBounds(id, at.id()));
    }

    private Walk<?> open(Key key, int level) throws IOException {
        return level == 0 ? ranges.open(key) : openSummaries(key);
    }

    private Walk<byte[]> openSummaries(Key key) throws IOException {
        return Objects.requireNonNull(summaries).open(key);
    }

    private static byte[] endOf(Walk<?> at, int level) throws IOException {
        return level == 0 ? RangeIds.until(at.id()) : (byte[]) at.row();
    }

    /** Stored summaries depend on it. Both hashes also choose key groups, and so never change. */
    private static int heightOf(byte[] id) {
        int hash = MathUtils.murmurHash(Key.of(id).hashCode());
        return Math.min(Integer.numberOfTrailingZeros(hash) / BITS_PER_LEVEL, TOP_LEVEL);
    }
}
