package dev.braid.join;

import dev.braid.common.Times;
import java.time.Duration;
import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * Joins two streams by key within tumbling windows. A left row pairs with each right row of its key in the same window.
 *
 * <pre>{@code
 * JoinResult<Order, Payment, Order> unpaidThatDay = WindowJoin.of(orders, payments)
 *         .on(Order::id, Payment::orderId)
 *         .size(Duration.ofDays(1))
 *         .offset(Duration.ofHours(5))
 *         .uid("unpaid")
 *         .anti();
 * }</pre>
 *
 * <p>Pairs come out at once, and unmatched rows when the watermarks have passed the window. A late row is in no result:
 * it goes to its side's late output, or stops the job if nothing reads that.
 *
 * @param <L> the left rows
 * @param <R> the right rows
 */
public final class WindowJoin<L, R> extends TimeBoundedJoin<L, R, WindowJoin<L, R>> {
    private long size;
    private long offset;

    private WindowJoin(DataStream<L> left, DataStream<R> right) {
        super("window join", left, right);
    }

    /**
     * Starts a window join of two streams. Both need timestamps and watermarks, and they may be the same stream.
     *
     * @param left the left stream
     * @param right the right stream
     * @param <L> the left rows
     * @param <R> the right rows
     * @return a builder that needs {@link #on}, {@link #size} and {@link #uid}
     */
    public static <L, R> WindowJoin<L, R> of(DataStream<L> left, DataStream<R> right) {
        return new WindowJoin<>(left, right);
    }

    /**
     * Sets the windows' length. They start at multiples of it from the epoch, plus any offset. It is required.
     *
     * @param length the length of each window
     * @return this builder
     * @throws IllegalArgumentException if the duration is not positive, or is finer than a millisecond
     */
    public WindowJoin<L, R> size(Duration length) {
        size = Times.positiveMillis(length, "window size");
        return this;
    }

    /**
     * Shifts the windows' starts, as for days in another time zone than UTC. The default is zero.
     *
     * @param shift how much later each window starts, which may be negative
     * @return this builder
     * @throws IllegalArgumentException if the shift is finer than a millisecond
     */
    public WindowJoin<L, R> offset(Duration shift) {
        offset = Times.millis(shift, "window offset");
        return this;
    }

    @Override
    JoinBounds bounds() {
        if (size == 0) {
            throw new IllegalStateException("This window join has no size. Call size(duration)");
        }
        return JoinBounds.window(Duration.ofMillis(size), Duration.ofMillis(offset));
    }
}
