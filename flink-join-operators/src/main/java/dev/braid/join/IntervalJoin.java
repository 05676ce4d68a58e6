package dev.braid.join;

import dev.braid.common.Times;
import java.time.Duration;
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
