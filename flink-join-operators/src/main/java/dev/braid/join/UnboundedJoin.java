package dev.braid.join;

import dev.braid.join.internal.functions.StreamJoinPlan;
import dev.braid.join.internal.functions.UnboundedJoinFunction;
import dev.braid.ttl.Retention;
import java.time.Duration;
import java.util.Objects;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/**
 * Pairs a row with every row of its key on the other side that is still alive. With event-time TTLs that is the
 * interval join {@code [-right TTL, left TTL]}. A pair carries the later of its times.
 *
 * <p>It is inner only: with no last possible partner, no row is ever known to be unmatched. Rows need timestamps only
 * under an event-time TTL; those that have one can be late.
 */
public final class UnboundedJoin<L, R> extends StreamJoin<L, R, UnboundedJoin<L, R>> {
    private @Nullable Retention leftRetention;
    private @Nullable Retention rightRetention;

    private UnboundedJoin(DataStream<L> left, DataStream<R> right) {
        super("unbounded join", left, right);
    }

    /** Each side's retention must be chosen before the join builds. */
    public static <L, R> UnboundedJoin<L, R> of(DataStream<L> left, DataStream<R> right) {
        return new UnboundedJoin<>(left, right);
    }

    public UnboundedJoin<L, R> retainLeft(Retention retention) {
        leftRetention = Objects.requireNonNull(retention, "retention");
        return this;
    }

    public UnboundedJoin<L, R> retainRight(Retention retention) {
        rightRetention = Objects.requireNonNull(retention, "retention");
        return this;
    }

    /** Keeps the rows of both sides for ever: state grows with the input. */
    public UnboundedJoin<L, R> keepForever() {
        return retainLeft(Retention.forever()).retainRight(Retention.forever());
    }

    /** Gives both sides this TTL in event time. */
    public UnboundedJoin<L, R> expireAfter(Duration ttl) {
        return retainLeft(Retention.eventTime(ttl)).retainRight(Retention.eventTime(ttl));
    }

    @Override
    <O> KeyedJoinFunction<?, L, R, O> function(StreamJoinPlan<L, R, O> plan) {
        return new UnboundedJoinFunction<>(plan, chosen(leftRetention, "Left"), chosen(rightRetention, "Right"));
    }

    @Override
    String fixedSettings(JoinType type) {
        return "";
    }

    private static Retention chosen(@Nullable Retention retention, String side) {
        if (retention == null) {
            throw new IllegalStateException("This unbounded join would grow without end unless told how long to keep"
                    + " rows. Call retain" + side + "(retention), or expireAfter(ttl) or keepForever() for both sides");
        }
        return retention;
    }
}
