package dev.braid.join;

import dev.braid.common.Times;
import dev.braid.engine.operator.UserCode;
import dev.braid.join.internal.functions.PickJoinFunction;
import dev.braid.join.internal.functions.StreamJoinPlan;
import java.time.Duration;
import java.util.Objects;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/**
 * Pairs a left row at time {@code l} with each right row of its key at a time {@code r} where {@code l + lower <= r <=
 * l + upper}. Rows are held until no partner can come. A late row is in no result, and goes to its side's late output.
 */
public final class IntervalJoin<L, R> extends TimeBoundedJoin<L, R, IntervalJoin<L, R>> {
    private @Nullable JoinBounds bounds;
    private boolean lowerExclusive;
    private boolean upperExclusive;
    private @Nullable Pick pick;
    private @Nullable TieBreak<R> tieBreak;

    private IntervalJoin(DataStream<L> left, DataStream<R> right) {
        super("interval join", left, right);
    }

    /** Both streams need timestamps and watermarks. They may be the same stream. */
    public static <L, R> IntervalJoin<L, R> of(DataStream<L> left, DataStream<R> right) {
        return new IntervalJoin<>(left, right);
    }

    /** How long after the left row the right one may be, both ends included. Either may be negative. Required. */
    public IntervalJoin<L, R> between(Duration lower, Duration upper) {
        bounds = JoinBounds.between(lower, upper);
        return this;
    }

    public IntervalJoin<L, R> lowerBoundExclusive() {
        lowerExclusive = true;
        return this;
    }

    public IntervalJoin<L, R> upperBoundExclusive() {
        upperExclusive = true;
        return this;
    }

    /**
     * Pairs each left row with just one of its partners, in an {@link #inner} or a {@link #left} join. It is chosen by
     * event time, among those that meet the predicate, and never by arrival. A right row can be picked by any number of
     * left rows. Rows of equal time go to the {@link #tieBreak}.
     *
     * <p>A result comes out as soon as closed time settles it, with the timestamp that {@link #outputTime} says: by
     * default the later of its two times. Under {@link OutputTime#DEADLINE} a pair, too, has its left row's deadline. A
     * restore cannot change the choice or the bounds.
     */
    public IntervalJoin<L, R> pick(Pick which) {
        pick = Objects.requireNonNull(which, "which");
        return this;
    }

    /**
     * Says which of several partners of the same time to {@link #pick}: the least in this order. Without it, or where
     * it gives zero, the row wins whose serialized bytes sort first.
     */
    public IntervalJoin<L, R> tieBreak(TieBreak<R> order) {
        tieBreak = UserCode.shippable(order, "tie-break", left);
        return this;
    }

    @Override
    <O> KeyedJoinFunction<?, L, R, O> function(StreamJoinPlan<L, R, O> plan) {
        if (pick == null) {
            if (tieBreak != null) {
                throw new IllegalStateException("tieBreak() has no effect on a join that gives every pair. Call"
                        + " pick(Pick.FIRST), or leave the tie-break out");
            }
            return super.function(plan);
        }
        if (plan.type() != JoinType.INNER && plan.type() != JoinType.LEFT) {
            throw new IllegalStateException("pick() gives each left row one partner, so the join is inner() or left(),"
                    + " and not " + plan.type() + ". Leave pick() out, or swap the inputs to pick for right rows");
        } else if (plan.oneToOne()) {
            throw new IllegalStateException(
                    "pick() lets a right row be picked again, and oneToOne() does not. Leave one of them out");
        } else if (plan.maxRowsPerKey() != StreamJoinPlan.NO_CAP) {
            throw new IllegalStateException("pick() never depends on arrival, and maxRowsPerKey() sets rows aside by"
                    + " arrival. Leave the cap out: the bounds limit how long rows are held");
        }
        return new PickJoinFunction<>(plan, bounds(), pick, tieBreak, chosenOutputTime(), explainedLeft(plan.type()));
    }

    /** A picking join stores when each row is due, which follows from the bounds. */
    @Override
    String fixedSettings(JoinType type) {
        return pick == null
                ? super.fixedSettings(type)
                : "type " + type + ", pick " + pick + ", output time " + chosenOutputTime() + ", " + bounds();
    }

    @Override
    JoinBounds bounds() {
        if (bounds == null) {
            throw new IllegalStateException("This interval join has no bounds. Call between(lower, upper)");
        }
        long lower = Times.plus(bounds.firstPartner(0), lowerExclusive ? 1 : 0);
        long upper = Times.minus(bounds.lastPartner(0), upperExclusive ? 1 : 0);
        if (lower > upper) {
            throw new IllegalArgumentException(
                    "No time lies within " + bounds + " once the exclusive ends are left out; widen the bounds");
        }
        return JoinBounds.between(Duration.ofMillis(lower), Duration.ofMillis(upper));
    }
}
