package dev.braid.benchmarks.job;

import java.io.Serializable;
import java.time.Duration;

/**
 * What the source reads of its feed, and where it holds still for a checkpoint. Times are elapsed event time.
 *
 * @param from where reading starts
 * @param firstHold where the source first holds
 * @param pace the time between holds; zero if the first is the end
 * @param drains whether the end is followed by a watermark that closes every row
 */
public record Schedule(long from, long firstHold, long pace, boolean drains) implements Serializable {
    public static Schedule fill(Duration length, boolean drains) {
        return new Schedule(0, length.toMillis(), 0, drains);
    }

    public static Schedule replay(Duration from) {
        return new Schedule(from.toMillis(), Long.MAX_VALUE, 0, false);
    }

    public static Schedule paced(Duration from, Duration pace) {
        return new Schedule(from.toMillis(), from.plus(pace).toMillis(), pace.toMillis(), false);
    }

    boolean ends() {
        return pace == 0 && firstHold != Long.MAX_VALUE;
    }
}
