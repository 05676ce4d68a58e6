package dev.braid.join.internal.functions;

import dev.braid.common.Times;
import dev.braid.join.JoinBounds;
import dev.braid.join.JoinInput;
import dev.braid.join.JoinRuntime;
import dev.braid.join.NearMiss;
import dev.braid.join.RowSchedule;
import dev.braid.join.RowSchedule.Held;
import dev.braid.join.UnmatchedReason;
import java.io.IOException;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.metrics.Counter;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/**
 * Explains one side's unmatched rows, of type A. Each waits until the margin after its bounds has closed, and the
 * other side's rows, one for each key and time, are kept as long as such a row can need them. Both are copies in state
 * of their own, so the join's results cannot change, and explaining can stop or start at any restore.
 */
final class NearMissFinder<A, B> {
    /** The note of a waiting row that the predicate left unmatched. It is stored. */
    private static final long REFUSED = 1;

    private final JoinRuntime<?, ?, ?> join;
    private final long margin;
    private final JoinBounds bounds;
    private final JoinBounds ofPartners;
    private final OutputTag<NearMiss<A, B>> output;
    private final Ties<B> ties;
    private final RowSchedule<A> unmatched;
    private final RowSchedule<B> candidates;
    private final Counter found;

    private NearMissFinder(
            JoinRuntime<?, ?, ?> join,
            UnmatchedSide<A, B> side,
            JoinBounds bounds,
            JoinInput<A> own,
            JoinInput<B> other,
            RuntimeContext runtime)
            throws Exception {
        this.join = join;
        this.margin = side.margin();
        this.bounds = bounds;
        ofPartners = bounds.mirrored();
        output = side.output();
        ties = new Ties<>(null, runtime.createSerializer(side.partners()));
        unmatched = own.schedule(unmatchedName(side), row -> () -> explain(row));
        candidates = other.schedule(candidatesName(side), null);
        found = join.counter(side.label() + ".nearMisses");
    }

    /** Null if the side is not explained. What an earlier run kept for that is then freed as it falls due. */
    static <A, B> @Nullable NearMissFinder<A, B> open(
            JoinRuntime<?, ?, ?> join,
            UnmatchedSide<A, B> side,
            JoinBounds bounds,
            JoinInput<A> own,
            JoinInput<B> other,
            RuntimeContext runtime)
            throws Exception {
        if (side.isExplained()) {
            return new NearMissFinder<>(join, side, bounds, own, other, runtime);
        }
        if (own.hasSchedule(unmatchedName(side))) {
            own.schedule(unmatchedName(side), null);
            other.schedule(candidatesName(side), null);
        }
        return null;
    }

    private static String unmatchedName(UnmatchedSide<?, ?> side) {
        return side.label() + ".unmatched";
    }

    private static String candidatesName(UnmatchedSide<?, ?> side) {
        return side.label() + ".candidates";
    }

    /** Takes every row of the other side that has a key. */
    void sawPartner(B row, long time) throws Exception {
        ties.keepBest(candidates, row, time, due(ofPartners.lastPartner(Times.plus(time, margin))));
    }

    void sawUnmatched(A row, long time, UnmatchedReason reason) throws IOException {
        if (reason == UnmatchedReason.NULL_KEY) {
            join.emit(output, new NearMiss<>(row, time, reason, null, null, 0), time);
        } else {
            unmatched.add(row, time, due(time), reason == UnmatchedReason.PREDICATE ? REFUSED : 0);
        }
    }

    /** The last time that can matter to a row: its own, since it may come until then, or the end of its margin. */
    private long due(long time) {
        return Math.max(time, Times.plus(bounds.lastPartner(time), margin));
    }

    private boolean explain(Held<A> row) throws IOException {
        long time = row.time();
        long first = bounds.firstPartner(time);
        long last = bounds.lastPartner(time);
        Held<B> partner = nearestWithin(first, last, time);
        long outside = 0;
        if (partner == null) {
            Held<B> early = candidates.last(Times.minus(first, margin), first);
            Held<B> late = candidates.first(last, Times.plus(last, margin));
            partner = nearer(early, first, late, last);
            if (partner != null) {
                outside = Times.minus(partner.time(), partner.time() < first ? first : last);
            }
        }
        UnmatchedReason reason = row.note() == REFUSED ? UnmatchedReason.PREDICATE : UnmatchedReason.NO_PARTNER;
        NearMiss<A, B> miss = partner == null
                ? new NearMiss<>(row.row(), time, reason, null, null, 0)
                : new NearMiss<>(row.row(), time, reason, partner.row(), partner.time(), outside);
        found.inc(partner == null ? 0 : 1);
        join.emit(output, miss, join.resultTime());
        return false;
    }

    private @Nullable Held<B> nearestWithin(long first, long last, long time) throws IOException {
        Held<B> early = candidates.last(first, Math.min(time, last));
        return nearer(early, time, candidates.first(Math.max(time, first), last), time);
    }

    /** The early row if it is no further before one time than the late row is after another. */
    private @Nullable Held<B> nearer(@Nullable Held<B> early, long before, @Nullable Held<B> late, long after) {
        if (early == null || late == null) {
            return early == null ? late : early;
        }
        return Times.minus(before, early.time()) <= Times.minus(late.time(), after) ? early : late;
    }
}
