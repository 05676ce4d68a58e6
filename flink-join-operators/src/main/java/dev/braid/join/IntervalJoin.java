package dev.braid.join;

import dev.braid.common.Times;
import dev.braid.engine.operator.UserCode;
import dev.braid.join.internal.functions.PickJoinFunction;
import dev.braid.join.internal.functions.StreamJoinPlan;
import java.time.Duration;
import java.util.Objects;
import org.apache.flink.api.common.InvalidProgramException;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/**
 * Joins two streams by key, where the times of two rows lie within given bounds of each other. A left row at time
 * {@code l} pairs with each right row of its key at a time {@code r} where {@code l + lower <= r <= l + upper}.
 *
 * <pre>{@code
 * JoinResult<Order, Payment, Receipt> paid = IntervalJoin.of(orders, payments)
 *         .on(Order::id, Payment::orderId)
 *         .between(Duration.ZERO, Duration.ofMinutes(15))
 *         .uid("order-payments")
 *         .left((order, payment) -> new Receipt(order, payment));
 * }</pre>
 *
 * <p>A pair comes out as soon as its second row arrives. A row is held until no partner can come, and an outer join
 * then emits it if it has found none. A late row is in no result: it goes to its side's late output, or stops the job
 * if nothing reads that.
 *
 * @param <L> the left rows
 * @param <R> the right rows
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

    /**
     * Starts an interval join of two streams. Both need timestamps and watermarks, and they may be the same stream.
     *
     * @param left the left stream
     * @param right the right stream
     * @param <L> the left rows
     * @param <R> the right rows
     * @return a builder that needs {@link #on}, {@link #between} and {@link #uid}
     */
    public static <L, R> IntervalJoin<L, R> of(DataStream<L> left, DataStream<R> right) {
        return new IntervalJoin<>(left, right);
    }

    /**
     * Sets how long after a left row its partners may be. Both ends are included by default, and either may be
     * negative. It is required.
     *
     * @param lower the least that a partner's time may exceed the left row's by
     * @param upper the most that it may exceed it by
     * @return this builder
     * @throws IllegalArgumentException if the lower bound is after the upper, or either is finer than a millisecond
     */
    public IntervalJoin<L, R> between(Duration lower, Duration upper) {
        bounds = JoinBounds.between(lower, upper);
        return this;
    }

    /**
     * Leaves out partners that lie exactly on the lower bound. By default they are included. If no time is then left
     * within the bounds, the join's last call throws an {@link IllegalArgumentException}.
     *
     * @return this builder
     */
    public IntervalJoin<L, R> lowerBoundExclusive() {
        lowerExclusive = true;
        return this;
    }

    /**
     * Leaves out partners that lie exactly on the upper bound. By default they are included. If no time is then left
     * within the bounds, the join's last call throws an {@link IllegalArgumentException}.
     *
     * @return this builder
     */
    public IntervalJoin<L, R> upperBoundExclusive() {
        upperExclusive = true;
        return this;
    }

    /**
     * Pairs each left row with just one of its partners, in an {@link #inner} or a {@link #left} join. By default it
     * pairs with all of them. The partner is chosen by event time, among those that meet the predicate, and never by
     * arrival. A right row can be picked by any number of left rows. The {@link #tieBreak} decides between rows of
     * equal time.
     *
     * <p>A result comes out as soon as no better partner can come, with the timestamp that {@link #outputTime} says: by
     * default the later of its two times. Under {@link OutputTime#DEADLINE} a pair, too, has its left row's deadline. A
     * restore cannot change the choice or the bounds. The join does not build with {@link #oneToOne} or
     * {@link #maxRowsPerKey}.
     *
     * @param which the first, the last or the nearest partner
     * @return this builder
     */
    public IntervalJoin<L, R> pick(Pick which) {
        pick = Objects.requireNonNull(which, "which");
        return this;
    }

    /**
     * Says which of several partners of the same time to {@link #pick}. By default, or where the order gives zero, the
     * row wins whose serialized bytes sort first. A join that does not pick does not build with it.
     *
     * @param order an order of right rows, in which the least wins
     * @return this builder
     * @throws InvalidProgramException if the order cannot be serialized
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
