package dev.braid.join.internal;

import dev.braid.ttl.internal.Times;
import dev.braid.ttl.internal.core.Core;
import dev.braid.ttl.internal.pages.Column;
import org.apache.flink.util.OutputTag;

/**
 * The one way to report a join's late rows: each is counted, goes to the late output and is logged, or fails the job.
 */
public final class LateRows<T> {
    private final Core<?> core;
    private final String label;
    private final OutputTag<T> output;
    private final boolean fails;
    private final Column count;

    public LateRows(Core<?> core, Side<T> side, boolean fails) {
        this.core = core;
        this.label = side.label();
        this.output = side.late();
        this.fails = fails;
        this.count = core.meters().of(label).count("rowsLate");
    }

    public void requireTime(long time) {
        if (time == Times.START || time == Times.END) {
            throw new IllegalStateException("A " + label + " row of \"" + core.uid() + "\" has no timestamp. Give"
                    + " that input a WatermarkStrategy with a timestamp assigner");
        }
    }

    /** For a late row that the join takes all the same. */
    public void count(int group) {
        count.add(group, 1);
    }

    public void report(int group, T row, long time, long closed) {
        if (fails) {
            throw new IllegalStateException(
                    "\"" + core.uid() + "\" was told to fail on late rows, and " + describe(time, closed));
        }
        count.add(group, 1);
        core.warnings()
                .warn(
                        label,
                        () -> describe(time, closed) + "; " + count.sum() + " so far have gone to the late output."
                                + " Allow for more disorder in the watermarks, or add grace");
        core.emit(output, row, time);
    }

    private String describe(long time, long closed) {
        return "a " + label + " row at " + Times.instant(time) + " is late: time is closed through "
                + Times.instant(closed);
    }
}
