package dev.braid.ttl;

import dev.braid.common.Times;
import dev.braid.engine.operator.Unions;
import java.util.Objects;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * Keeps the watermarks of your own sources from running too far ahead, which would make all further rows late. Braid's
 * Kafka and file inputs need none of this.
 *
 * <pre>{@code
 * env.fromSource(source, Watermarks.guarded(strategy), "orders");
 * }</pre>
 */
public final class Watermarks {
    private Watermarks() {}

    /**
     * Wraps the watermark strategy of a live source, so that one timestamp from the future cannot make all later rows
     * late. No row then moves the watermark further than a row stamped with the TaskManager's clock would. By default a
     * row more than an hour ahead of the clock does not move it at all, and stops the job with a
     * {@link dev.braid.common.JobStoppedException}.
     *
     * @param <T> the type of the rows
     * @param strategy the strategy that assigns the timestamps and makes the watermarks
     * @return the guarded strategy, on which {@link GuardedWatermarks#maxAhead} and
     *     {@link GuardedWatermarks#letThrough} change those defaults
     */
    public static <T> GuardedWatermarks<T> guarded(WatermarkStrategy<T> strategy) {
        return new GuardedWatermarks<>(Objects.requireNonNull(strategy, "strategy"), Times.MAX_AHEAD.toMillis(), false);
    }

    /**
     * Merges streams as {@code DataStream.union} does, but ends event time only when every one of them has ended.
     * Flink's own union sends the final watermark as soon as one stream has ended and the others are idle, as when a
     * file is read beside a quiet topic, and sends none after that.
     *
     * <p>A join does this by itself for a union that is directly its input. Call it where other operators come between
     * the union and the join.
     *
     * @param <T> the type of the rows
     * @param uid the uid of the operator that merges the streams, which has no state
     * @param first one of the streams
     * @param others the other streams
     * @return all rows of all the streams
     * @throws IllegalArgumentException if the streams have different types
     */
    @SafeVarargs
    @SuppressWarnings("unchecked") // The varargs of Flink's union.
    public static <T> DataStream<T> union(String uid, DataStream<T> first, DataStream<T>... others) {
        DataStream<T> all = first;
        for (DataStream<T> other : others) {
            all = all.union(other);
        }
        return Unions.merge(all, uid);
    }
}
