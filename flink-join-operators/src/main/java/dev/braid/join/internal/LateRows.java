package dev.braid.join.internal;

import dev.braid.common.JobStoppedException;
import dev.braid.common.Times;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.operator.Reopening;
import dev.braid.engine.state.KeyGroupCounter;
import java.util.function.Supplier;
import org.apache.flink.util.OutputTag;

/**
 * The one way to set a join's late rows aside. Each goes to the late output if the job reads that, or is only counted
 * if the user has said so. Otherwise it stops the job there and then, so no checkpoint can follow it.
 */
public final class LateRows<T> {
    /** Closed time that is this far beyond the clock is more likely a fault than a forecast. */
    private static final long FUTURE_MILLIS = 60_000;

    private final OperatorContext<?> context;
    private final JoinSide<T> side;
    private final OutputTag<T> output;
    private final OnLate policy;
    private final boolean isRead;
    private final KeyGroupCounter count;

    public LateRows(OperatorContext<?> context, JoinSide<T> side, OnLate policy) {
        this.context = context;
        this.side = side;
        this.output = side.late();
        this.policy = policy;
        this.isRead = context.claims().isClaimed(output);
        this.count = context.metrics().of(side.label()).count("rowsLate");
    }

    public void requireTime(long time) {
        if (time == Times.START || time == Times.END) {
            throw new JobStoppedException("A " + side.label() + " row of \"" + context.uid()
                    + "\" has no timestamp. Give that input a WatermarkStrategy with a timestamp assigner");
        }
    }

    /** Takes a late row, and returns {@code accepted}: whether the join is to take it all the same. */
    public boolean admits(boolean accepted, int group, T row, long time) {
        if (accepted) {
            count.add(group, 1);
        } else {
            long closed = context.time().through(group);
            report(
                    group,
                    row,
                    time,
                    () -> "is late: time is closed through " + Times.instant(closed),
                    () -> fewer(closed));
        }
        return accepted;
    }

    /** For a row that goes the way of late ones. {@code fault} continues a sentence about it, and advice follows. */
    public void report(int group, T row, long time, Supplier<String> fault, Supplier<String> advice) {
        Supplier<String> what = () -> "a " + side.label() + " row at " + Times.instant(time) + " " + fault.get();
        if (policy == OnLate.FAIL) {
            throw new JobStoppedException("\"" + context.uid() + "\" was told to fail on late rows, and " + what.get()
                    + ". The row is " + JobStoppedException.quote(row));
        }
        if (!isRead && policy != OnLate.DROP) {
            throw new JobStoppedException("In \"" + context.uid() + "\", " + what.get() + ". The row is "
                    + JobStoppedException.quote(row) + ". The job has stopped so that the row is not lost. "
                    + context.wording().resumeAfterLateRow("the join's " + side.reader("late"))
                    + ". "
                    + advice.get());
        }
        count.add(group, 1);
        // A log is kept longer and read more widely than a failure, so it leaves the user's data out.
        context.warnings()
                .warn(
                        side.label(),
                        () -> what.get() + "; " + count.sum() + " so far have "
                                + (isRead ? "gone to the late output. " : "been dropped. ") + advice.get());
        if (isRead) {
            context.emit(output, row, time);
        }
    }

    private String fewer(long closed) {
        if (closed != Times.END && closed > Times.plus(context.clock(), FUTURE_MILLIS)) {
            return "That time is in the future. If a wrong timestamp put it there, "
                    + Reopening.remedy(context.wording());
        }
        return "For fewer late rows, "
                + context.wording()
                        .pick(
                                "allow more disorder in the watermarks, or add grace",
                                "raise the stream's DISORDER, or add a GRACE PERIOD",
                                "raise --disorder",
                                "raise the stream's DISORDER, or add a GRACE PERIOD");
    }
}
