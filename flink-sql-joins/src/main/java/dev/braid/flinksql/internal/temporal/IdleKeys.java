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
 * <p>A key has one entry, with its deadline and the time of its latest fact, and one place in an index, at or before
 * the deadline.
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
        if (minRetention == 0) {
            return;
        }
        long now = context.clock();
        try (Cursor<Boolean> at = deadlines.open(key)) {
            boolean known = at.first();
            boolean lasts = known && at.mark(0) >= Times.plus(now, minRetention);
            long latestFact = known ? Marks.unpack(at.mark(1)) : Times.START;
            if (lasts && factTime <= latestFact) {
                return;
            }
            long deadline = lasts ? at.mark(0) : renewed(now);
            at.put(0, Cursor.NO_ID, 0, deadline, Marks.pack(Math.max(latestFact, factTime)), 0, null);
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
     * @param released the time through which no fact waits
     */
    boolean expire(long released, WorkBudget budget, ThrowingConsumer<Key, IOException> idle) throws Exception {
        boolean expires = minRetention != 0;
        long now = context.clock();
        boolean done = due.drain(expires ? now : Times.END - 1, budget, place -> {
            Key key = Key.of(place.id());
            try (Cursor<Boolean> at = deadlines.open(key)) {
                at.first();
                if (expires && at.mark(0) > now) {
                    return at.mark(0);
                } else if (expires && Marks.unpack(at.mark(1)) > released) {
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
