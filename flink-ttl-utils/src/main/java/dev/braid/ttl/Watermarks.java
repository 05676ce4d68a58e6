package dev.braid.ttl;

import dev.braid.common.Times;
import dev.braid.engine.operator.Unions;
import java.util.Objects;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * Keeps the watermarks of your own sources from closing time too soon. Braid's Kafka and file inputs need none of this.
 *
 * <pre>{@code
 * env.fromSource(source, Watermarks.guarded(strategy), "orders");
 * }</pre>
 */
public final class Watermarks {
    private Watermarks() {}

    /**
     * The strategy, for live rows, guarded so that one wrong timestamp cannot make all later rows late. No row moves
     * the watermark as if it were stamped later than the clock reads. A row more than an hour ahead of the clock does
     * not move it at all, and stops the job. The returned strategy has calls that change both.
     */
    public static <T> GuardedWatermarks<T> guarded(WatermarkStrategy<T> strategy) {
        return new GuardedWatermarks<>(Objects.requireNonNull(strategy, "strategy"), Times.MAX_AHEAD.toMillis(), false);
    }

    /**
     * All rows of the streams, as {@code DataStream.union} gives them, but with a time that ends only when every stream
     * has. Flink's union sends the final watermark as soon as one stream has ended and the others are idle, after which
     * it sends no more. A join does this by itself for a union that is directly its input; call it where other
     * operators come between the two.
     *
     * @param uid the uid of the operator that merges the streams, which has no state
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
