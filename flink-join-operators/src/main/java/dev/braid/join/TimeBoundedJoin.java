package dev.braid.join;

import dev.braid.common.Times;
import dev.braid.join.internal.JoinSide;
import dev.braid.join.internal.functions.BoundedJoinFunction;
import dev.braid.join.internal.functions.StreamJoinPlan;
import dev.braid.join.internal.functions.UnmatchedSide;
import java.time.Duration;
import java.util.Objects;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.jspecify.annotations.Nullable;

/**
 * A join in which each row has a last possible partner. When that partner's time is closed the row is freed and, if it
 * never matched and the type asks for it, comes out once.
 */
@SuppressWarnings("NullAway") // It does not follow nullable type arguments on Java 17.
public abstract class TimeBoundedJoin<L, R, S extends TimeBoundedJoin<L, R, S>> extends StreamJoin<L, R, S> {
    private OutputTime outputTime = OutputTime.LATER;
    private long margin = UnmatchedSide.OFF;

    TimeBoundedJoin(String kind, DataStream<L> left, DataStream<R> right) {
        super(kind, left, right);
    }

    public final S outputTime(OutputTime time) {
        outputTime = Objects.requireNonNull(time, "time");
        return self();
    }

    /**
     * Sends a {@link NearMiss} for each unmatched row to {@link JoinResult#nearMissesLeft()} or {@link
     * JoinResult#nearMissesRight()}: why it is unmatched, its nearest partner, and how far outside the bounds that lay.
     * The results do not change. A restore may add or drop this call.
     *
     * <p>It explains the sides whose unmatched rows the join finds: both in a full join, the right in a right join, and
     * the left in a left, semi or anti join or one that picks. Any other inner join finds none, and does not build.
     *
     * @param within how far outside the bounds to look. A near miss comes out this long after its row's bounds have
     *     closed, and copies of the other side's rows are held for the width of the bounds and twice this
     */
    public final S explain(Duration within) {
        margin = Times.nonNegativeMillis(within, "the margin of explain");
        return self();
    }

    /** Each pair, and each unmatched left row with a null right. */
    public final <O> JoinResult<L, R, O> left(Joiner<L, @Nullable R, O> joiner) {
        return join(JoinType.LEFT, joiner);
    }

    /** Each pair, and each unmatched right row with a null left. */
    public final <O> JoinResult<L, R, O> right(Joiner<@Nullable L, R, O> joiner) {
        return join(JoinType.RIGHT, joiner);
    }

    /** Each pair, and each unmatched row of either side. */
    public final <O> JoinResult<L, R, O> full(Joiner<@Nullable L, @Nullable R, O> joiner) {
        return join(JoinType.FULL, joiner);
    }

    /** Each left row that has a partner, once, as soon as it has one. */
    public final JoinResult<L, R, L> semi() {
        return join(JoinType.SEMI, (row, none) -> row, left.getType());
    }

    /** Each left row that has no partner. */
    public final JoinResult<L, R, L> anti() {
        return join(JoinType.ANTI, (row, none) -> row, left.getType());
    }

    /** The times of a left row's partners. */
    abstract JoinBounds bounds();

    @Override
    <O> KeyedJoinFunction<?, L, R, O> function(StreamJoinPlan<L, R, O> plan) {
        JoinType type = plan.type();
        if (margin != UnmatchedSide.OFF && type == JoinType.INNER) {
            throw new IllegalStateException("An inner join does not find out which rows are unmatched, so it cannot"
                    + " explain them. Use left(), right() or full() with a joiner that returns null for such a row");
        }
        return new BoundedJoinFunction<>(plan, bounds(), outputTime, explainedLeft(type), explainedRight(type));
    }

    @Override
    final <O> JoinResult<L, R, O> result(JoinType type, SingleOutputStreamOperator<O> output) {
        return new JoinResult<>(
                output, JoinSide.left(left), JoinSide.right(right), explainedLeft(type), explainedRight(type));
    }

    final OutputTime chosenOutputTime() {
        return outputTime;
    }

    final UnmatchedSide<L, R> explainedLeft(JoinType type) {
        return new UnmatchedSide<>(
                "left", left.getType(), right.getType(), type == JoinType.RIGHT ? UnmatchedSide.OFF : margin);
    }

    private UnmatchedSide<R, L> explainedRight(JoinType type) {
        return new UnmatchedSide<>(
                "right", right.getType(), left.getType(), type.emitsUnmatchedRight() ? margin : UnmatchedSide.OFF);
    }

    /** Bounds may change, but not under deadlines: narrower ones would date results before watermarks already sent. */
    @Override
    String fixedSettings(JoinType type) {
        return "type " + type + ", output time " + outputTime
                + (outputTime == OutputTime.DEADLINE ? ", " + bounds() : "");
    }
}
