package dev.braid.engine.index;

import dev.braid.common.Times;
import dev.braid.engine.keys.Key;
import dev.braid.engine.keys.KeyGroups;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.state.GroupTrees;
import dev.braid.engine.state.Storage;
import java.io.IOException;
import java.util.Arrays;
import org.apache.flink.api.common.typeutils.base.BooleanSerializer;

/**
 * Timers of many keys, at most one for a key and a time. They lie in one tree for each key group, so a page is written
 * once and deleted once for all its timers. A tournament among the groups fires them in order of time.
 */
public final class TimerQueue {
    private static final long NONE = Long.MAX_VALUE;

    private final GroupTrees<Boolean> trees;
    private final KeyGroups groups;

    /** For each group, a rank that none of its timers is before. A deletion may leave it too low. */
    private final long[] ranks;

    /** Node 1 holds the group of the least rank, node n that of its children 2n and 2n + 1. The leaves come last. */
    private final int[] winners;

    /** Takes timers as they fire. It may add and remove any. */
    @FunctionalInterface
    public interface Handler {
        void fire(Key key, long time) throws Exception;
    }

    /** The name is part of the stored format. */
    public TimerQueue(Storage storage, String name) throws Exception {
        trees = new GroupTrees<>(storage.pagedState(name, BooleanSerializer.INSTANCE), 0);
        groups = storage.groups();
        ranks = new long[groups.count()];
        winners = new int[2 * ranks.length];
        Arrays.fill(ranks, NONE);
        Arrays.setAll(winners, node -> Math.max(0, node - ranks.length));
        for (int group = 0; group < ranks.length; group++) {
            try (Cursor<Boolean> timers = trees.open(group)) {
                rerank(group, timers.first() ? rankOf(timers.order()) : NONE);
            }
        }
    }

    /** A time that no timer fires before, or {@code Times.END}. */
    public long earliest() {
        return Times.plus(ranks[winners[1]], 1);
    }

    public void add(Key key, long time) throws IOException {
        int group = groups.of(key);
        try (Cursor<Boolean> timers = trees.open(group)) {
            if (!timers.find(time, key.bytes())) {
                timers.put(time, key.bytes(), 0, 0, null);
            }
        }
        if (rankOf(time) < ranks[group]) {
            rerank(group, rankOf(time));
        }
    }

    public void remove(Key key, long time) throws IOException {
        try (Cursor<Boolean> timers = trees.open(groups.of(key))) {
            if (timers.find(time, key.bytes())) {
                timers.remove();
            }
        }
    }

    /** Fires and removes the timers at or before a time, with those that the handler adds. Says if there were any. */
    public boolean fire(long through, Handler handler) throws Exception {
        boolean any = false;
        for (int group = winners[1]; ranks[group] < through; group = winners[1]) {
            Key key;
            long time;
            try (Cursor<Boolean> timers = trees.open(group)) {
                long first = timers.first() ? rankOf(timers.order()) : NONE;
                if (first != ranks[group]) {
                    rerank(group, first);
                    continue;
                }
                key = Key.of(timers.id());
                time = timers.order();
                rerank(group, timers.remove() ? rankOf(timers.order()) : NONE);
            }
            any = true;
            handler.fire(key, time);
        }
        return any;
    }

    /** One less than the time, which leaves the greatest long free to mean no timer. */
    private static long rankOf(long time) {
        return Times.minus(time, 1);
    }

    private void rerank(int group, long rank) {
        ranks[group] = rank;
        for (int node = (ranks.length + group) / 2; node > 0; node /= 2) {
            int one = winners[2 * node];
            int other = winners[2 * node + 1];
            winners[node] = ranks[one] <= ranks[other] ? one : other;
        }
    }
}
