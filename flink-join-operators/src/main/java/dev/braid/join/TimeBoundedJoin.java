package dev.braid.join;

import dev.braid.join.internal.functions.BoundedJoinFunction;
import dev.braid.join.internal.functions.StreamJoinPlan;
import java.util.Objects;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/**
 * A join in which each row has a last possible partner. When that partner's time is closed the row is freed and, if it
 * never matched and the type asks for it, comes out once.
 */
@SuppressWarnings("NullAway") // It does not follow nullable type arguments on Java 17.
public abstract class TimeBoundedJoin<L, R, S extends TimeBoundedJoin<L, R, S>> extends StreamJoin<L, R, S> {
    private OutputTime outputTime = OutputTime.LATER;

    TimeBoundedJoin(String kind, DataStream<L> left, DataStream<R> right) {
        super(kind, left, right);
    }

    public final S outputTime(OutputTime time) {
        outputTime = Objects.requireNonNull(time, "time");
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
    final <O> KeyedJoinFunction<?, L, R, O> function(StreamJoinPlan<L, R, O> plan) {
        return new BoundedJoinFunction<>(plan, bounds(), outputTime);
    }

    /** Bounds may change, but not under deadlines: narrower ones would date results before watermarks already sent. */
    @Override
    final String fixedSettings(JoinType type) {
        return "type " + type + ", output time " + outputTime
                + (outputTime == OutputTime.DEADLINE ? ", " + bounds() : "");
    }
}
