package dev.braid.table.internal;

import dev.braid.common.JobStoppedException;
import dev.braid.common.Times;
import dev.braid.engine.index.TimeIndex;
import dev.braid.engine.index.WorkBudget;
import dev.braid.engine.keys.Key;
import dev.braid.engine.keys.KeyCodec;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.state.KeyGroupCounter;
import dev.braid.engine.state.PagedState;
import dev.braid.table.spi.Lane;
import dev.braid.table.spi.Marks;
import dev.braid.table.spi.RowsByRoute;
import java.io.IOException;
import org.apache.flink.api.common.typeinfo.Types;

/**
 * The keys that several rows share after re-keying. When a key passes from one row to another, the two changes come
 * from different subtasks and may overtake each other. So a shared key stops the job only once nothing that would
 * free it can still be on its way: when time has closed through its rows or, without watermarks, by the clock.
 */
final class Collisions<V> {
    /** Without watermarks, a subtask that has had no change for this long has none in flight. */
    private static final long QUIET_MILLIS = 60_000;

    /** The longest that a change is taken to be in flight while others keep coming. */
    private static final long FLIGHT_MILLIS = 3_600_000;

    private final Lane<?> lane;
    private final RowsByRoute<V> members;
    private final KeyCodec<?> keys;
    private final boolean stops;
    private final KeyGroupCounter count;
    private final PagedState<Long> state;

    /**
     * Shared keys at the time that settles them, which the tag of their members repeats. The mark is the time of the
     * last row to take the key, and the row is the clock when the entry was made.
     */
    private final TimeIndex<Long> suspects;

    private final long openedAt;
    private long lastChange;
    private long nextLook;

    /** Receives a key that is no longer watched, and the time that would have settled it. */
    @FunctionalInterface
    interface Dismissed {
        void accept(Key key, long time) throws Exception;
    }

    Collisions(Lane<?> lane, RowsByRoute<V> members, KeyCodec<?> keys, boolean stops) throws Exception {
        this.lane = lane;
        this.members = members;
        this.keys = keys;
        this.stops = stops;
        count = lane.metrics().count("keyCollisions");
        state = lane.pagedState("collisions", Types.LONG);
        suspects = new TimeIndex<>(state, 0);
        openedAt = lane.context().clock();
        lastChange = openedAt;
        lane.context().waits().forTime(state::rowsHeld, "checks of keys that two rows share");
        KeyGroupCounter watched = lane.counter("collisions.watched", 0);
        if (stops && watched.min() == 0) {
            members.forEachRoute(key -> {
                if (members.size(key) > 1) {
                    forget(key);
                    long time = Math.max(latestTime(key), Times.plus(lane.reached(), 1));
                    watch(key, time, time);
                }
            });
        }
        watched.fill(stops ? 1 : 0);
    }

    void changed(Key key, RowsByRoute.Swap swap, long time) throws IOException {
        boolean joined = swap.old() == null && swap.now() != null && swap.size() > 1;
        boolean left = swap.old() != null && swap.now() == null && swap.size() > 0;
        if (joined) {
            count.add(lane.groups().of(key), 1);
        }
        if (!stops) {
            return;
        }
        if (joined && swap.size() == 2) {
            long due = lane.resultTime(lane.groups().of(key), Math.max(latestTime(key), Times.START + 1));
            watch(key, due, due);
        } else if (joined) {
            long due = dueOf(key);
            watch(key, due, Math.max(forget(key), lane.resultTime(lane.groups().of(key), time)));
        } else if (left) {
            // The row that left may be one of the first two, so those that remain are judged by the last to come.
            long last = forget(key);
            if (swap.size() > 1) {
                watch(key, last, last);
            }
        }
        if (suspects.earliest() != Times.END) {
            lastChange = lane.context().clock();
        }
    }

    /** To be called when every change through the given time has been applied. */
    void stopIfAnyStands(long through) throws Exception {
        if (!stops || suspects.earliest() == Times.END) {
            return;
        }
        suspects.drain(through, WorkBudget.unlimited(), suspect -> {
            throw stop(Key.of(suspect.id()));
        });
        long now = lane.context().clock();
        if (now >= nextLook) {
            nextLook = Times.plus(now, QUIET_MILLIS);
            if (lane.context().time().reached() <= Times.LOADED
                    || !lane.context().time().input(0).holdsTime()) {
                stopByTheClock(now);
            }
        }
        lane.context().advanceAt(nextLook);
    }

    /** Ends the watch on every key, and returns whether none is left. */
    boolean dismiss(WorkBudget budget, Dismissed receiver) throws Exception {
        return suspects.drain(Times.END - 1, budget, suspect -> {
            receiver.accept(Key.of(suspect.id()), suspect.order() > Times.LOADED ? suspect.order() : Times.START);
            return TimeIndex.DONE;
        });
    }

    private void stopByTheClock(long now) throws IOException {
        boolean quiet = now - lastChange >= QUIET_MILLIS;
        for (int group = 0; group < lane.groups().count(); group++) {
            try (Cursor<Long> suspect = suspects.open(group)) {
                for (boolean more = suspect.first(); more; more = suspect.next()) {
                    if (quiet || now - Math.max(suspect.row(), openedAt) >= FLIGHT_MILLIS) {
                        throw stop(Key.of(suspect.id()));
                    }
                }
            }
        }
    }

    private void watch(Key key, long due, long last) throws IOException {
        suspects.put(key, due, 0, last, state.encode(lane.context().clock()));
        try (Cursor<V> rows = members.open(key)) {
            rows.setTag(Marks.pack(due));
        }
        lane.context().advanceAt(Math.max(nextLook, lane.context().clock()));
    }

    /** Removes the key's entry, and returns the time of the last row to take the key. */
    private long forget(Key key) throws IOException {
        long due = dueOf(key);
        try (Cursor<Long> suspect = suspects.open(lane.groups().of(key))) {
            if (!suspect.find(due, key.bytes())) {
                return due;
            }
            long last = suspect.mark();
            suspect.remove();
            return last;
        }
    }

    private long dueOf(Key key) throws IOException {
        try (Cursor<V> rows = members.open(key)) {
            return Marks.unpack(rows.tag());
        }
    }

    private long latestTime(Key key) throws IOException {
        long latest = Times.START;
        try (Cursor<V> rows = members.open(key)) {
            for (boolean more = rows.first(); more; more = rows.next()) {
                latest = Math.max(latest, RowsByRoute.Member.at(rows).time());
            }
        }
        return latest;
    }

    private JobStoppedException stop(Key key) throws IOException {
        try (Cursor<V> rows = members.open(key)) {
            rows.first();
            String one = JobStoppedException.quote(rows.row());
            rows.next();
            return new JobStoppedException("In table \"" + lane.context().uid() + "\", " + rows.size()
                    + " rows have the new key " + JobStoppedException.quote(keys.decode(key)) + ": " + one + " and "
                    + JobStoppedException.quote(rows.row()) + (rows.size() > 2 ? ", among others" : "")
                    + ". A table has one row for a key. Say which with rekey(key, OnCollision.keepGreatest(…)) or"
                    + " rekey(key, OnCollision.keepAny()), and resume from the last checkpoint; or use groupBy(key)"
                    + " to combine the rows");
        }
    }
}
