package dev.braid.join.internal.search;

import dev.braid.common.Times;
import dev.braid.engine.index.WorkBudget;
import dev.braid.engine.keys.Key;
import dev.braid.engine.state.Cursor;
import dev.braid.join.Miss;
import dev.braid.join.internal.search.SortedEntries.Walk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.flink.api.common.typeinfo.Types;

/**
 * The ranges that have lost a row, so that a miss can say how. Each has the stamp of its last loss, and one place in a
 * queue by that stamp. Stamps are event times in a temporal join, and times of the clock in a lookup.
 */
final class Departures {
    private final SortedEntries.Place place;

    /** True for a row that expired, false for one that was deleted or that moved. */
    private final RangeIndex<Boolean> ranges;

    private final SortedEntries<Boolean> queue;

    /** No stamp in the shard's queue is earlier. */
    private final long[] oldest;

    private long oldestOfAll = Times.END;

    Departures(SortedEntries.Place place, boolean hasBounds) throws Exception {
        this.place = place;
        ranges = new RangeIndex<>(place, "gone", Types.BOOLEAN, hasBounds);
        queue = place.entries("gone.queue", Types.BOOLEAN);
        oldest = new long[place.shards()];
        for (int shard = 0; shard < oldest.length; shard++) {
            findOldest(shard);
            oldestOfAll = Math.min(oldestOfAll, oldest[shard]);
        }
    }

    long size() {
        return ranges.size();
    }

    /** A stamp that none is before, or {@code Times.END}. */
    long oldest() {
        return oldestOfAll;
    }

    /** Why no row holds the value. */
    Miss reason(Key key, byte[] value) throws IOException {
        RangeIndex.Winner<Boolean> lost = ranges.find(key, value);
        return lost == null ? Miss.NO_VERSION_YET : lost.row() ? Miss.TOO_OLD : Miss.DELETED;
    }

    void add(Key key, byte[] idOfRow, boolean expired, long stamp) throws Exception {
        byte[] id = RangeIds.withoutHolder(idOfRow);
        byte[] queued = ByteBuffer.allocate(Integer.BYTES + key.bytes().length + id.length)
                .putInt(key.bytes().length)
                .put(key.bytes())
                .put(id)
                .array();
        long earlier = ranges.timeOf(key, id);
        ranges.put(key, id, stamp, expired);
        int shard = place.shardOf(key);
        try (Walk<Boolean> at = queue.open(place.anchor(shard))) {
            if (earlier != Times.END && at.find(earlier, queued)) {
                at.remove();
            }
            at.put(stamp, queued, Times.START, true);
        }
        oldest[shard] = Math.min(oldest[shard], stamp);
        oldestOfAll = Math.min(oldestOfAll, stamp);
    }

    /** Forgets the losses with a stamp at or before the given one, and returns whether none of them is left. */
    boolean forgetThrough(long stamp, WorkBudget budget) throws Exception {
        if (!isDue(oldestOfAll, stamp)) {
            return true;
        }
        oldestOfAll = Times.END;
        for (int shard = 0; shard < oldest.length; shard++) {
            while (isDue(oldest[shard], stamp) && !budget.isSpent()) {
                budget.visited();
                forgetFirst(shard, stamp);
            }
            oldestOfAll = Math.min(oldestOfAll, oldest[shard]);
        }
        return !isDue(oldestOfAll, stamp);
    }

    /** For a broadcast table, which has one shard. */
    void keepAtMost(long count) throws Exception {
        while (size() > count) {
            forgetFirst(0, Times.END);
        }
    }

    private void forgetFirst(int shard, long through) throws Exception {
        byte[] queued = null;
        try (Walk<Boolean> at = queue.open(place.anchor(shard))) {
            if (at.seek(Times.START, Cursor.NO_ID) && at.order() <= through) {
                queued = at.id();
                at.remove();
            }
        }
        if (queued != null) {
            int endOfKey = Integer.BYTES + ByteBuffer.wrap(queued).getInt();
            ranges.remove(
                    Key.of(Arrays.copyOfRange(queued, Integer.BYTES, endOfKey)),
                    Arrays.copyOfRange(queued, endOfKey, queued.length));
        }
        findOldest(shard);
    }

    private void findOldest(int shard) throws IOException {
        try (Walk<Boolean> at = queue.open(place.anchor(shard))) {
            oldest[shard] = at.seek(Times.START, Cursor.NO_ID) ? at.order() : Times.END;
        }
    }

    private static boolean isDue(long stamp, long through) {
        return stamp != Times.END && stamp <= through;
    }
}
