package dev.braid.join;

import dev.braid.common.Times;
import dev.braid.join.internal.JoinSide;
import dev.braid.join.internal.functions.BoundedJoinFunction;
import dev.braid.join.internal.functions.StreamJoinPlan;
import dev.braid.join.internal.functions.UnmatchedSide;
import java.time.Duration;
import java.util.Objects;
import org.apache.flink.api.common.InvalidProgramException;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.jspecify.annotations.Nullable;

/**
 * The settings and the types that {@link IntervalJoin} and {@link WindowJoin} share. In both, each row has a last
 * possible partner. When the watermarks have passed that partner's time, the row is freed. If it has never matched and
 * the type of join asks for such rows, it then comes out once.
 *
 * @param <L> the left rows
 * @param <R> the right rows
 * @param <S> the join's own class, so that calls chain in any order
 */
@SuppressWarnings("NullAway") // It does not follow nullable type arguments on Java 17.
public abstract class TimeBoundedJoin<L, R, S extends TimeBoundedJoin<L, R, S>> extends StreamJoin<L, R, S> {
    private OutputTime outputTime = OutputTime.LATER;
    private long margin = UnmatchedSide.OFF;

    TimeBoundedJoin(String kind, DataStream<L> left, DataStream<R> right) {
        super(kind, left, right);
    }

    /**
     * Chooses the timestamp of the results, and so how far the output watermark is held back. The default is
     * {@link OutputTime#LATER}. It cannot change across a restore.
     *
     * @param time the choice
     * @return this builder
     */
    public final S outputTime(OutputTime time) {
        outputTime = Objects.requireNonNull(time, "time");
        return self();
    }

    /**
     * Sends a {@link NearMiss} for each unmatched row to {@link JoinResult#nearMissesLeft()} or
     * {@link JoinResult#nearMissesRight()}. That says why the row is unmatched, which row came nearest, and how far
     * outside the bounds that lay. The results do not change. It is off by default, and a restore may add or drop it.
     *
     * <p>It explains the sides whose unmatched rows the join finds: both in a full join, the right in a right join, and
     * the left in a left, semi or anti join or one that picks. Any other inner join finds none, and does not build.
     *
     * @param within how far outside the bounds to look. A near miss comes out this long after its row's bounds have
     *     closed, and copies of the other side's rows are held for the width of the bounds plus twice this
     * @return this builder
     * @throws IllegalArgumentException if the duration is negative, or finer than a millisecond
     */
    public final S explain(Duration within) {
        margin = Times.nonNegativeMillis(within, "the margin of explain");
        return self();
    }

    /**
     * Adds a left join to the job, with a result for each pair and for each unmatched left row. For such a row the
     * joiner gets a null right row, once no partner can come.
     *
     * @param joiner makes each result, or returns null for none
     * @param <O> the results
     * @return the join's output streams
     * @throws IllegalStateException if a required setting is missing, if settings contradict each other or the type of
     *     join, or if the job is in BATCH mode
     * @throws InvalidProgramException if the joiner cannot be serialized
     */
    public final <O> JoinResult<L, R, O> left(Joiner<L, @Nullable R, O> joiner) {
        return join(JoinType.LEFT, joiner);
    }

    /**
     * Adds a right join to the job, with a result for each pair and for each unmatched right row. For such a row the
     * joiner gets a null left row, once no partner can come.
     *
     * @param joiner makes each result, or returns null for none
     * @param <O> the results
     * @return the join's output streams
     * @throws IllegalStateException if a required setting is missing, if settings contradict each other or the type of
     *     join, or if the job is in BATCH mode
     * @throws InvalidProgramException if the joiner cannot be serialized
     */
    public final <O> JoinResult<L, R, O> right(Joiner<@Nullable L, R, O> joiner) {
        return join(JoinType.RIGHT, joiner);
    }

    /**
     * Adds a full outer join to the job, with a result for each pair and for each unmatched row of either side. For
     * such a row the joiner gets null for the other, once no partner can come.
     *
     * @param joiner makes each result, or returns null for none
     * @param <O> the results
     * @return the join's output streams
     * @throws IllegalStateException if a required setting is missing, if settings contradict each other or the type of
     *     join, or if the job is in BATCH mode
     * @throws InvalidProgramException if the joiner cannot be serialized
     */
    public final <O> JoinResult<L, R, O> full(Joiner<@Nullable L, @Nullable R, O> joiner) {
        return join(JoinType.FULL, joiner);
    }

    /**
     * Adds a semi join to the job, which emits each left row that has a partner, once, as soon as it has one.
     *
     * @return the join's output streams
     * @throws IllegalStateException if a required setting is missing, if settings contradict each other or the type of
     *     join, or if the job is in BATCH mode
     */
    public final JoinResult<L, R, L> semi() {
        return join(JoinType.SEMI, (row, none) -> row, left.getType());
    }

    /**
     * Adds an anti join to the job, which emits each left row that has no partner, once none can come.
     *
     * @return the join's output streams
     * @throws IllegalStateException if a required setting is missing, if settings contradict each other or the type of
     *     join, or if the job is in BATCH mode
     */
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
