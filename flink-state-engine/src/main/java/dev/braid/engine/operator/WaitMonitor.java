package dev.braid.engine.operator;

import dev.braid.common.Times;
import dev.braid.common.Wording;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.flink.streaming.runtime.tasks.ProcessingTimeService;

/** Says what holds an operator's results back. It looks by a timer, since a job that waits may get no rows at all. */
public final class WaitMonitor {
    private static final long LOOK_MILLIS = 10_000;
    private static final long PATIENCE_MILLIS = 60_000;

    private final ClosedTime time;
    private final Warnings warnings;
    private final Wording wording;
    private final List<Wait> waits = new ArrayList<>();

    WaitMonitor(ClosedTime time, Warnings warnings, Wording wording) {
        this.time = time;
        this.warnings = warnings;
        this.wording = wording;
    }

    /** Registers rows whose results come only as time closes. {@code what} is plural, such as "facts". */
    public void forTime(LongSupplier rows, String what) {
        waits.add(new Wait(what, rows, time::through, this::stoppedTime));
    }

    /**
     * Registers rows that wait for something else. The cause goes on from "…have waited since T for", with a remedy.
     */
    public void forOther(LongSupplier rows, String what, Supplier<String> cause) {
        waits.add(new Wait(what, rows, () -> 0, cause));
    }

    /** Looks now and every few seconds from now on, if the logic has registered anything that can wait. */
    void start(ProcessingTimeService timers, LongSupplier clock) {
        if (!waits.isEmpty()) {
            look(timers, clock);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Flink fails the task if the callback throws.
    private void look(ProcessingTimeService timers, LongSupplier clock) {
        long now = clock.getAsLong();
        waits.forEach(wait -> wait.look(now));
        long next = Times.plus(now, LOOK_MILLIS);
        if (next != Times.END) {
            timers.registerTimer(next, fired -> look(timers, clock));
        }
    }

    private String stoppedTime() {
        List<InputTime> inputs = time.inputs().stream()
                .filter(input -> !input.ignored && !input.hasEnded())
                .sorted(Comparator.comparing((InputTime input) -> !input.holdsTime())
                        .thenComparingLong(InputTime::closed))
                .toList();
        String states = inputs.stream().map(InputTime::describe).collect(Collectors.joining("; "));
        if (time.isFollowing()) {
            return "time to move on: " + states + ". If an input or a partition is merely quiet, set"
                    + " table.exec.source.idle-timeout";
        }
        String remedy = inputs.stream().anyMatch(input -> input.cutOff)
                ? "Merge its sources with Watermarks.union(…)"
                : "If an input is merely quiet, and its times are close to the clock, "
                        + wording.pick(
                                "let its watermark follow the clock, as KafkaInput.quietPeriod(…) does."
                                        + " Otherwise let it go idle, and check that each partition sends one",
                                "call quietPeriod(…) on the SqlJob",
                                "add --quiet-period 30s",
                                "add --quiet-period 30s");
        return "time to move on: " + states + ". " + remedy;
    }

    /** Rows have waited since the look that first found them, or since the progress that they wait for last moved. */
    private final class Wait {
        private final String what;
        private final LongSupplier rows;
        private final LongSupplier progress;
        private final Supplier<String> cause;
        private long progressSeen;
        private long since = Times.END;

        Wait(String what, LongSupplier rows, LongSupplier progress, Supplier<String> cause) {
            this.what = what;
            this.rows = rows;
            this.progress = progress;
            this.cause = cause;
        }

        void look(long now) {
            long waiting = rows.getAsLong();
            if (waiting == 0) {
                since = Times.END;
            } else if (since == Times.END || progress.getAsLong() != progressSeen) {
                since = now;
                progressSeen = progress.getAsLong();
            } else if (now - since >= PATIENCE_MILLIS - LOOK_MILLIS) {
                warnings.waiting(
                        "waiting " + what,
                        () -> what + " (" + waiting + " in this subtask) have waited since " + Times.instant(since)
                                + " for " + cause.get());
            }
        }
    }
}
