package dev.braid.view.internal;

import dev.braid.common.JobStoppedException;
import dev.braid.common.Times;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.state.KeyGroupCounter;
import dev.braid.view.spi.Lineage;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.util.OutputTag;

/** Sets aside the rows of closed windows, or stops the job if the user has not said where they go. */
final class LateEvents<T> {
    private final OperatorContext<?> context;
    private final OutputTag<T> output;
    private final MapFunction<T, Object> description;
    private final boolean drops;
    private final boolean isRead;
    private final KeyGroupCounter count;

    LateEvents(OperatorContext<?> context, WindowPlan<?, T, ?> plan) {
        this.context = context;
        this.output = plan.late();
        this.description = plan.description();
        this.drops = plan.dropsLate();
        this.isRead = context.claims().isClaimed(output);
        this.count = context.metrics().of("input").count("rowsLate");
    }

    void report(StepSlice slice, T row, long copies, long time, long watermark) throws Exception {
        if (!isRead && !drops) {
            throw new JobStoppedException("In \"" + Lineage.owner(context.uid()) + "\", " + fault(time, watermark)
                    + ". The row is " + JobStoppedException.quote(description.map(row)) + ". The job has"
                    + " stopped so that the row is not lost. "
                    + context.wording().resumeAfterLateRow("the windows' late()") + ". " + advice());
        }
        count.add(slice.group(), copies);
        context.warnings()
                .warn(
                        "late",
                        () -> fault(time, watermark) + "; " + count.sum() + " so far have "
                                + (isRead ? "gone to the late output. " : "been dropped. ") + advice());
        for (long copy = 0; isRead && copy < copies; copy++) {
            context.emit(output, row, slice.step());
        }
    }

    private static String fault(long time, long watermark) {
        return "a row at " + Times.instant(time)
                + " is late: a window of its time has closed, since the watermark is at " + Times.instant(watermark);
    }

    private String advice() {
        String sql = "raise the window's GRACE PERIOD, or the stream's DISORDER";
        return "For fewer late rows, " + context.wording().pick("give the windows more grace", sql, sql, sql);
    }
}
