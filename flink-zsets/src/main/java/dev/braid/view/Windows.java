package dev.braid.view;

import dev.braid.common.Times;
import dev.braid.view.internal.WindowSpec;
import java.time.Duration;

/**
 * Says how {@link ZGroups#window} cuts a group's events into windows of event time, and when those close. When a window
 * closes its accumulators are freed, so a row that comes for it afterwards is late. An instance is immutable.
 *
 * <pre>{@code
 * ZWindows<Integer, Paid> hours = paid.groupBy(Paid::account)
 *         .uid("hours")
 *         .window(Windows.tumbling(Duration.ofHours(1)).emitFinal(), Paid::time, clock.stampWatermarks(transfers));
 * }</pre>
 */
public final class Windows {
    /** Each row is added to each of its windows. */
    private static final long MOST_FOR_A_ROW = 10_000;

    private final WindowSpec spec;

    private Windows(WindowSpec spec) {
        this.spec = spec;
    }

    /**
     * Makes windows of one size that follow each other, counted from 1970 in UTC. A window's end is not in it.
     *
     * @param size the length of each window
     * @return windows without grace or retention, whose rows follow each step
     * @throws IllegalArgumentException if the size is not positive, or not a whole number of milliseconds
     */
    public static Windows tumbling(Duration size) {
        return hopping(size, size);
    }

    /**
     * Makes windows of one size that overlap. One starts at every multiple of {@code advance}, counted from 1970 in
     * UTC, and a row is in each window that holds its time.
     *
     * @param size the length of each window
     * @param advance the time from one window's start to the next one's
     * @return windows without grace or retention, whose rows follow each step
     * @throws IllegalArgumentException if a duration is not positive or not a whole number of milliseconds, if the
     *     windows leave gaps, or if a row would be in more than 10,000 of them
     */
    public static Windows hopping(Duration size, Duration advance) {
        long length = Times.positiveMillis(size, "A window's size");
        long step = Times.positiveMillis(advance, "A window's advance");
        if (step > length) {
            throw new IllegalArgumentException(
                    "A window cannot advance by more than its size, or rows would fall between windows");
        }
        if ((length - 1) / step >= MOST_FOR_A_ROW) {
            throw new IllegalArgumentException(
                    "A row may be in " + MOST_FOR_A_ROW + " windows; make them smaller, or advance them by more");
        }
        return new Windows(new WindowSpec(length, step, 0, WindowSpec.FOR_EVER, false));
    }

    /**
     * Makes a window of each run of a group's rows that follow each other closely. A session's bounds are the times of
     * its first and last rows.
     *
     * @param gap the longest time between two neighbouring rows of one session
     * @return windows without grace or retention, whose rows follow each step
     * @throws IllegalArgumentException if the gap is not positive, or not a whole number of milliseconds
     */
    public static Windows sessions(Duration gap) {
        return new Windows(
                new WindowSpec(Times.positiveMillis(gap, "A session's gap"), 0, 0, WindowSpec.FOR_EVER, false));
    }

    /**
     * Keeps each window open for a while after the watermark has passed it, so that fewer rows are late. The default is
     * zero.
     *
     * @param grace how much longer a window stays open, in event time
     * @return a copy with that grace
     * @throws IllegalArgumentException if the grace is negative or not a whole number of milliseconds, or if the
     *     retention would end before the window closes
     */
    public Windows grace(Duration grace) {
        return with(Times.nonNegativeMillis(grace, "A window's grace"), spec.retention(), spec.emitsFinal());
    }

    /**
     * Deletes a window's row from the view after a while. By default the row stays in the view for ever, though the
     * window's operator keeps nothing of it.
     *
     * @param retention how far the watermark must be past the window's start, or past a session's end
     * @return a copy with that retention
     * @throws IllegalArgumentException if it is not a whole number of milliseconds, or is less than the window's size
     *     (or the session's gap) and the grace together
     */
    public Windows retention(Duration retention) {
        return with(spec.grace(), Times.positiveMillis(retention, "A window's retention"), spec.emitsFinal());
    }

    /**
     * Gives a window its row only when the window closes, or when the input ends. By default the row is there from the
     * first event on, and follows each step.
     *
     * @return a copy that emits only final rows
     */
    public Windows emitFinal() {
        return with(spec.grace(), spec.retention(), true);
    }

    WindowSpec spec() {
        return spec;
    }

    private Windows with(long grace, long retention, boolean emitsFinal) {
        long open = Times.plus(spec.size(), grace);
        if (retention < open) {
            throw new IllegalArgumentException("A retention of " + Times.span(retention) + " ends before the window"
                    + " closes; make it at least " + Times.span(open) + ", or shorten the grace period");
        }
        return new Windows(new WindowSpec(spec.size(), spec.advance(), grace, retention, emitsFinal));
    }
}
