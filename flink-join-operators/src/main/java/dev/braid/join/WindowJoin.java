package dev.braid.join;

import dev.braid.common.Times;
import java.time.Duration;
import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * Pairs a left row with each right row of its key in the same tumbling window. Pairs come out at once; unmatched rows
 * when the window closes. A late row is in no result, and goes to its side's late output.
 */
public final class WindowJoin<L, R> extends TimeBoundedJoin<L, R, WindowJoin<L, R>> {
    private long size;
    private long offset;

    private WindowJoin(DataStream<L> left, DataStream<R> right) {
        super("window join", left, right);
    }

    /** Both streams need timestamps and watermarks. They may be the same stream. */
    public static <L, R> WindowJoin<L, R> of(DataStream<L> left, DataStream<R> right) {
        return new WindowJoin<>(left, right);
    }

    /** The windows' length. They start at multiples of it from the epoch. Required. */
    public WindowJoin<L, R> size(Duration length) {
        size = Times.positiveMillis(length, "window size");
        return this;
    }

    /** Shifts the windows' starts, as for days in another time zone. */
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
