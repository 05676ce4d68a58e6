package dev.braid.join;

import dev.braid.common.Times;
import dev.braid.ttl.spi.Expiry;
import java.io.Serializable;
import java.time.Duration;

/**
 * Says where in time the partners of one input's rows may lie: within two durations of each row, or in its tumbling
 * window. A {@link RowBuffer} uses that to tell when a row can expire. Times are epoch milliseconds, and both ends are
 * included.
 *
 * <pre>{@code
 * private static final JoinBounds OF_ORDER = JoinBounds.between(Duration.ZERO, Duration.ofMinutes(15));
 * private static final JoinBounds OF_PAYMENT = OF_ORDER.mirrored();
 * }</pre>
 */
public final class JoinBounds implements Serializable {
    private static final long serialVersionUID = 1L;

    /** The least that a partner's time exceeds its row's by, in milliseconds. */
    private final long lower;
    /** The most that a partner's time exceeds its row's by, in milliseconds. */
    private final long upper;

    /** The windows' length in milliseconds, or zero unless partners share a window. */
    private final long size;

    /** How far the windows' starts are shifted, in milliseconds. */
    private final long offset;

    private JoinBounds(long lower, long upper, long size, long offset) {
        this.lower = lower;
        this.upper = upper;
        this.size = size;
        this.offset = offset;
    }

    /**
     * Makes bounds for partners that lie from {@code lower} through {@code upper} after their row. Either may be
     * negative.
     *
     * @param lower the least that a partner's time may exceed its row's by
     * @param upper the most that it may exceed it by
     * @return the bounds
     * @throws IllegalArgumentException if the lower bound is after the upper, or either is finer than a millisecond
     */
    public static JoinBounds between(Duration lower, Duration upper) {
        long from = Times.millis(lower, "lower bound");
        long through = Times.millis(upper, "upper bound");
        if (from > through) {
            throw new IllegalArgumentException(
                    "lower bound " + Times.span(from) + " is after upper bound " + Times.span(through) + "; swap them");
        }
        return new JoinBounds(from, through, 0, 0);
    }

    /**
     * Makes bounds for partners that lie in their row's tumbling window. Windows start at multiples of the size from
     * the epoch, plus the offset.
     *
     * @param size the windows' length
     * @param offset how far their starts are shifted
     * @return the bounds
     * @throws IllegalArgumentException if the size is not positive, or either is finer than a millisecond
     */
    public static JoinBounds window(Duration size, Duration offset) {
        long length = Times.positiveMillis(size, "window size");
        return new JoinBounds(0, 0, length, Math.floorMod(Times.millis(offset, "window offset"), length));
    }

    /**
     * Returns the earliest time that a row's partner can have.
     *
     * @param time the row's time
     * @return that time, clamped to the range of a long
     */
    public long firstPartner(long time) {
        return size == 0 ? Times.plus(time, lower) : Times.minus(time, intoWindow(time));
    }

    /**
     * Returns the latest time that a row's partner can have.
     *
     * @param time the row's time
     * @return that time, clamped to the range of a long
     */
    public long lastPartner(long time) {
        return Times.plus(time, size == 0 ? upper : size - 1 - intoWindow(time));
    }

    /**
     * Returns the time at which a row is known to have met all its partners: that of its last possible partner, or its
     * own if that is later.
     *
     * @param time the row's time
     * @return the deadline, which is before {@link Times#END} for every real row
     */
    public long deadline(long time) {
        return Math.max(time, Math.min(lastPartner(time), Times.END - 1));
    }

    /**
     * Returns the latest time of a row that can gain no more partners, once no more rows can come through a given time.
     *
     * @param closed the time through which no more rows can come
     * @return the time through which rows are settled. {@link Times#START} and {@link Times#END} stay as they are
     */
    public long settledThrough(long closed) {
        if (closed == Times.START || closed == Times.END) {
            return closed;
        }
        return size == 0 ? Times.minus(closed, upper) : Times.minus(firstPartner(closed + 1), 1);
    }

    /**
     * Returns the same relation as the other input's rows see it. If payments lie 0 to 15 minutes after their order,
     * the mirrored bounds put the order 15 to 0 minutes before a payment.
     *
     * @return the bounds for the other input
     */
    public JoinBounds mirrored() {
        return new JoinBounds(Times.minus(0, upper), Times.minus(0, lower), size, offset);
    }

    /** {@return how many milliseconds of event time an expired row may stay in state, if no listener waits for it} */
    public long cleanUpInterval() {
        return size == 0 ? Expiry.sliceOf(lower, upper) : Expiry.sliceOf(size);
    }

    /** Savepoints of some joins hold this text, so its wording is fixed. */
    @Override
    public String toString() {
        return size == 0
                ? "bounds [" + Times.span(lower) + ", " + Times.span(upper) + "]"
                : "windows of " + Times.span(size) + " offset by " + Times.span(offset);
    }

    private long intoWindow(long time) {
        return Math.floorMod(Math.floorMod(time, size) - offset, size);
    }
}
