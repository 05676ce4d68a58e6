package dev.braid.flinksql.internal.temporal;

import dev.braid.common.Times;
import dev.braid.engine.index.TimeIndex;
import dev.braid.engine.index.WorkBudget;
import dev.braid.engine.keys.Key;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.state.PagedState;
import dev.braid.table.spi.Marks;
import java.io.IOException;
import org.apache.flink.api.common.typeutils.base.BooleanSerializer;
import org.apache.flink.util.function.ThrowingConsumer;

/**
 * The state TTL of a temporal join, as Flink applies it: to a whole key, by the clock. A key that is used when less
 * than the least retention is left gets the greatest again. Unlike in Flink, a key lives on while one of its facts
 * waits.
 *
 * <p>A key has one entry, with its deadline and the time of its latest fact that waits, and one place in an index, at
 * or before the deadline.
 */
final class IdleKeys {
    private final OperatorContext<?> context;
    private final long minRetention;
    private final long maxRetention;
    private final PagedState<Boolean> deadlines;
    private final TimeIndex<Boolean> due;

    IdleKeys(OperatorContext<?> context, long minRetention, long maxRetention) throws Exception {
        this.context = context;
        this.minRetention = minRetention;
        this.maxRetention = maxRetention;
        deadlines = context.storage().pagedState("deadlines", BooleanSerializer.INSTANCE);
        due = new TimeIndex<>(deadlines, 0);
    }

    /** Notes a use of the key. The time is that of a fact that now waits, or else {@code Times.START}. */
    void touch(Key key, long factTime) throws IOException {
        use(key, factTime, Times.START, true);
    }

    /**
     * Notes a use of the key by the round that releases its facts through the given time. A key that is left with
     * nothing loses its deadline, so that its next version gets the greatest retention.
     */
    void release(Key key, long through, SqlVersions versions) throws IOException {
        use(key, Times.START, through, minRetention != 0 && versions.hasAny(key));
    }

    private void use(Key key, long factTime, long released, boolean hasVersions) throws IOException {
        if (minRetention == 0) {
            return;
        }
        long now = context.clock();
        try (Cursor<Boolean> at = deadlines.open(key)) {
            boolean known = at.first();
            boolean lasts = known && at.mark(0) >= Times.plus(now, minRetention);
            long latestFact = known ? Marks.unpack(at.mark(1)) : Times.START;
            long waiting = Math.max(latestFact <= released ? Times.START : latestFact, factTime);
            boolean isEmpty = !hasVersions && waiting == Times.START;
            if (lasts && waiting == latestFact && !isEmpty) {
                return;
            }
            long deadline = lasts ? at.mark(0) : renewed(now);
            at.put(0, Cursor.NO_ID, 0, isEmpty ? 0 : deadline, Marks.pack(waiting), 0, null);
            if (!known) {
                due.put(key, deadline, 0, 0, null);
                context.advanceAt(deadline);
            }
        }
    }

    /**
     * Hands over the keys whose deadline has passed, and returns whether none is left. Deadlines from before the TTL
     * was switched off are only forgotten.
     *
     * @param firstWaiting a time that no waiting fact is before
     */
    boolean expire(long firstWaiting, WorkBudget budget, ThrowingConsumer<Key, IOException> idle) throws Exception {
        boolean expires = minRetention != 0;
        long now = context.clock();
        boolean done = due.drain(expires ? now : Times.END - 1, budget, place -> {
            Key key = Key.of(place.id());
            try (Cursor<Boolean> at = deadlines.open(key)) {
                at.first();
                if (expires && at.mark(0) > now) {
                    return at.mark(0);
                } else if (expires && Marks.unpack(at.mark(1)) >= firstWaiting) {
                    return renewed(now);
                }
                at.remove();
            }
            if (expires) {
                idle.accept(key);
            }
            return TimeIndex.DONE;
        });
        if (done) {
            context.advanceAt(due.earliest());
        }
        return done;
    }

    private long renewed(long now) {
        return Math.min(Times.plus(now, maxRetention), Times.END - 1);
    }
}
