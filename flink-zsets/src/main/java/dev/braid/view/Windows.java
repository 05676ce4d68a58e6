package dev.braid.view;

import dev.braid.common.Times;
import dev.braid.view.internal.WindowSpec;
import java.time.Duration;

/**
 * How a group's events are cut into windows of event time, and when those close. A closed window's accumulators are
 * freed, and a row for it is late. An instance is immutable.
 *
 * <pre>{@code
 * Windows hours = Windows.tumbling(Duration.ofHours(1)).grace(Duration.ofMinutes(5));
 * }</pre>
 *
 * @see ZGroups#window
 */
public final class Windows {
    /** Each row is added to each of its windows. */
    private static final long MOST_FOR_A_ROW = 10_000;

    private final WindowSpec spec;

    private Windows(WindowSpec spec) {
        this.spec = spec;
    }

    /** Windows of one size that follow each other, counted from 1970 in UTC. A window's end is not in it. */
    public static Windows tumbling(Duration size) {
        return hopping(size, size);
    }

    /**
     * Windows of one size, of which one starts at every multiple of {@code advance}.
     *
     * @throws IllegalArgumentException if they leave gaps, or if a row would be in more than 10,000 of them
     */
    public static Windows hopping(Duration size, Duration advance) {
        long length = Times.positiveMillis(size, "A window's size");
        long step = Times.positiveMillis(advance, "A window's advance");
        if (step > length) {
            throw new IllegalArgumentException(
                    "A window cannot advance by more than its size, or rows would fall" + " between windows");
        }
        if ((length - 1) / step >= MOST_FOR_A_ROW) {
            throw new IllegalArgumentException(
                    "A row may be in " + MOST_FOR_A_ROW + " windows; make them smaller, or advance them by more");
        }
        return new Windows(new WindowSpec(length, step, 0, WindowSpec.FOR_EVER, false));
    }

    /** Runs of a group's rows that are at most {@code gap} apart. A session's bounds are its first and last times. */
    public static Windows sessions(Duration gap) {
        return new Windows(
                new WindowSpec(Times.positiveMillis(gap, "A session's gap"), 0, 0, WindowSpec.FOR_EVER, false));
    }

    /**
     * Keeps each window open for this long after the watermark has passed it. The default is zero.
     *
     * @throws IllegalArgumentException if the retention would end before that
     */
    public Windows grace(Duration grace) {
        return with(Times.nonNegativeMillis(grace, "A window's grace"), spec.retention(), spec.emitsFinal());
    }

    /**
     * Deletes a window's row from the view once the watermark is this far past the window's start, or past a session's
     * end. By default the row stays in the view, though the operator keeps nothing of it.
     *
     * @throws IllegalArgumentException if it is less than the size, or the gap, and the grace together
     */
    public Windows retention(Duration retention) {
        return with(spec.grace(), Times.positiveMillis(retention, "A window's retention"), spec.emitsFinal());
    }

    /** Gives a window its row only when it closes, or when the input ends. By default the row follows each step. */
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
