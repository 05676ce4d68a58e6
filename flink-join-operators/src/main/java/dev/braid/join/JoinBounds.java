package dev.braid.join;

import dev.braid.common.Times;
import dev.braid.ttl.spi.Expiry;
import java.io.Serializable;
import java.time.Duration;

/** The times, both ends included, at which the partners of one input's rows may lie. Times are epoch milliseconds. */
public final class JoinBounds implements Serializable {
    private static final long serialVersionUID = 1L;

    private final long lower;
    private final long upper;

    /** Zero unless partners share a window. */
    private final long size;

    private final long offset;

    private JoinBounds(long lower, long upper, long size, long offset) {
        this.lower = lower;
        this.upper = upper;
        this.size = size;
        this.offset = offset;
    }

    /**
     * Partners from {@code lower} through {@code upper} after the row. Either may be negative.
     *
     * @throws IllegalArgumentException if the lower bound is after the upper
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

    /** Partners in the row's tumbling window. Windows start at multiples of the size from the epoch plus the offset. */
    public static JoinBounds window(Duration size, Duration offset) {
        long length = Times.positiveMillis(size, "window size");
        return new JoinBounds(0, 0, length, Math.floorMod(Times.millis(offset, "window offset"), length));
    }

    /** The earliest time of a partner of a row at this time. */
    public long firstPartner(long time) {
        return size == 0 ? Times.plus(time, lower) : Times.minus(time, intoWindow(time));
    }

    /** The latest time of a partner of a row at this time. */
    public long lastPartner(long time) {
        return Times.plus(time, size == 0 ? upper : size - 1 - intoWindow(time));
    }

    /** The time at which a row has met all its partners. */
    public long deadline(long time) {
        return Math.max(time, Math.min(lastPartner(time), Times.END - 1));
    }

    /** The time through which rows can gain no partner, when time is closed through the given one. */
    public long settledThrough(long closed) {
        if (closed == Times.START || closed == Times.END) {
            return closed;
        }
        return size == 0 ? Times.minus(closed, upper) : Times.minus(firstPartner(closed + 1), 1);
    }

    /** The same relation, as the other input's rows see it. */
    public JoinBounds mirrored() {
        return new JoinBounds(Times.minus(0, upper), Times.minus(0, lower), size, offset);
    }

    /** How many milliseconds of event time a settled row may stay in state, if no listener waits for its expiry. */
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
