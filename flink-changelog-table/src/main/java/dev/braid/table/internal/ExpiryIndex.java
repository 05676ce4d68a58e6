package dev.braid.table.internal;

import dev.braid.common.Times;
import dev.braid.engine.index.TimeIndex;
import dev.braid.engine.index.WorkBudget;
import dev.braid.engine.keys.Key;
import dev.braid.engine.state.PagedState;
import dev.braid.table.spi.Lane;
import dev.braid.table.spi.TableEntries;
import dev.braid.ttl.Retention;
import dev.braid.ttl.spi.Expiry;
import java.io.IOException;
import java.util.Objects;

/**
 * The expiry index of a table's rows, or of its markers. A key has one place in it, at or before its stamp. A write
 * leaves that place alone, and the key moves on when the place falls due, so a busy key costs one move for each TTL.
 */
public final class ExpiryIndex {
    /** The place of an entry that is not in the index. */
    static final long NOWHERE = Times.START;

    private final Lane<?> lane;
    private final Expiry expiry;
    private final TimeIndex<Boolean> index;
    private final long pausedUntil;

    /** With a pause, nothing expires by the clock for that long after the operator starts. */
    public ExpiryIndex(Lane<?> lane, Retention retention, PagedState<Boolean> state, int slot, long pause)
            throws IOException {
        this.lane = lane;
        this.expiry = new Expiry(lane.context(), retention);
        this.index = new TimeIndex<>(state, slot);
        this.pausedUntil = expiry.byClock() ? lane.context().clock() + pause : Times.START;
    }

    public Expiry expiry() {
        return expiry;
    }

    /** Returns the key's place. */
    public long add(Key key, long stamp) throws IOException {
        if (expiry.clock() == Retention.Clock.NONE) {
            return NOWHERE;
        }
        long place = Math.max(stamp, NOWHERE + 1);
        index.put(key, place, 0, 0, null);
        if (place <= deadThrough()) {
            lane.context().advanceSoon();
        }
        wake();
        return place;
    }

    public void remove(Key key, long place) throws IOException {
        if (place != NOWHERE) {
            index.remove(key, place);
        }
    }

    public void clear() throws Exception {
        index.drain(Times.END, WorkBudget.unlimited(), entry -> TimeIndex.DONE);
    }

    /** Takes due keys out of the index, and hands those that have expired to the receiver. */
    public boolean expire(WorkBudget budget, TableEntries<?> entries, Receiver receiver) throws Exception {
        long dead = deadThrough();
        boolean done = index.drain(dead, budget, due -> {
            Key key = Key.of(due.id());
            TableEntries.Entry entry = Objects.requireNonNull(entries.read(key));
            // A row without a time, such as one of a snapshot, starts its TTL with the first time that closes.
            long stamp = entry.stamp() == Times.START ? lane.startOfUntimed() : entry.stamp();
            if (stamp > dead) {
                entries.write(key, entry.stamped(stamp, stamp));
                return stamp;
            }
            receiver.expired(key, entry.stamped(stamp, NOWHERE));
            return TimeIndex.DONE;
        });
        wake();
        return done;
    }

    /** A time that no expiry by event time is before, or {@code Times.END}. */
    public long next() {
        return !expiry.byEventTime() || index.earliest() == Times.END
                ? Times.END
                : Math.max(Times.plus(Times.plus(index.earliest(), expiry.ttl()), 1), Times.LOADED + 2);
    }

    /** The event time at which an entry that expires now does so, if there is one. */
    public long timeOfExpiry(long stamp) {
        long reached = lane.reached();
        if (reached <= Times.LOADED) {
            return Times.START;
        }
        return expiry.byEventTime() ? Math.max(reached, Times.plus(stamp, expiry.ttl() + 1)) : reached;
    }

    private long deadThrough() {
        long reached = lane.reached();
        boolean waits = expiry.byClock() ? lane.context().clock() < pausedUntil : reached <= Times.LOADED;
        return waits ? Times.START : expiry.deadThrough(reached);
    }

    private void wake() {
        if (index.earliest() != Times.END && expiry.byClock() && lane.context().clock() < pausedUntil) {
            lane.context().advanceAt(pausedUntil);
        } else {
            expiry.wakePromptlyFor(index.earliest());
        }
    }

    @FunctionalInterface
    public interface Receiver {
        void expired(Key key, TableEntries.Entry entry) throws Exception;
    }
}
