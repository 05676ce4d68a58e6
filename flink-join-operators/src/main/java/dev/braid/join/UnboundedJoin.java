package dev.braid.join;

import dev.braid.join.internal.functions.StreamJoinPlan;
import dev.braid.join.internal.functions.UnboundedJoinFunction;
import dev.braid.ttl.Retention;
import java.time.Duration;
import java.util.Objects;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/**
 * Joins two streams by key, however far apart two rows are, as long as the earlier is still kept. Each side needs a
 * retention, since the state would otherwise grow without end.
 *
 * <pre>{@code
 * JoinResult<Order, Payment, Receipt> paid = UnboundedJoin.of(orders, payments)
 *         .on(Order::id, Payment::orderId)
 *         .retainLeft(Retention.eventTime(Duration.ofDays(30)))
 *         .retainRight(Retention.eventTime(Duration.ofHours(1)))
 *         .oneToOne()
 *         .uid("order-payments")
 *         .inner(Receipt::new);
 * }</pre>
 *
 * <p>With event-time TTLs, the results are those of the interval join {@code [-right TTL, left TTL]}. A pair carries
 * the later of its times.
 *
 * <p>The join is inner only: with no last possible partner, no row is ever known to be unmatched. Rows need timestamps
 * only under an event-time TTL, but those that have one can be late.
 *
 * @param <L> the left rows
 * @param <R> the right rows
 */
public final class UnboundedJoin<L, R> extends StreamJoin<L, R, UnboundedJoin<L, R>> {
    private @Nullable Retention leftRetention;
    private @Nullable Retention rightRetention;

    private UnboundedJoin(DataStream<L> left, DataStream<R> right) {
        super("unbounded join", left, right);
    }

    /**
     * Starts an unbounded join of two streams.
     *
     * @param left the left stream
     * @param right the right stream
     * @param <L> the left rows
     * @param <R> the right rows
     * @return a builder that needs {@link #on}, {@link #uid} and a retention for each side
     */
    public static <L, R> UnboundedJoin<L, R> of(DataStream<L> left, DataStream<R> right) {
        return new UnboundedJoin<>(left, right);
    }

    /**
     * Sets how long a left row is kept for partners to find. There is no default, and the join does not build until
     * both sides have a retention.
     *
     * @param retention a TTL in event time or by the clock, or for ever
     * @return this builder
     */
    public UnboundedJoin<L, R> retainLeft(Retention retention) {
        leftRetention = Objects.requireNonNull(retention, "retention");
        return this;
    }

    /**
     * Sets how long a right row is kept for partners to find. There is no default, and the join does not build until
     * both sides have a retention.
     *
     * @param retention a TTL in event time or by the clock, or for ever
     * @return this builder
     */
    public UnboundedJoin<L, R> retainRight(Retention retention) {
        rightRetention = Objects.requireNonNull(retention, "retention");
        return this;
    }

    /**
     * Keeps the rows of both sides for ever, so that the state grows with the input.
     *
     * @return this builder
     */
    public UnboundedJoin<L, R> keepForever() {
        return retainLeft(Retention.forever()).retainRight(Retention.forever());
    }

    /**
     * Keeps the rows of both sides for a span of event time.
     *
     * @param ttl how long after its own time a row still pairs
     * @return this builder
     * @throws IllegalArgumentException if the span is not positive, or would overflow a timestamp
     */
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
