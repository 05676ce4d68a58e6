package dev.braid.cli.run;

import dev.braid.connect.file.FileRows.Counts;
import java.time.Duration;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Shows a running job's counts: on a terminal in a line that it keeps rewriting, and elsewhere when rows are set aside.
 */
final class ProgressLine {
    private static final Duration ON_TERMINAL = Duration.ofMillis(200);
    private static final Duration IN_LOG = Duration.ofSeconds(5);

    private final Console console;
    private final long startNanos = System.nanoTime();
    private String logged = "";

    ProgressLine(Console console) {
        this.console = console;
    }

    /** How often to call {@link #show}. */
    Duration period() {
        return console.showsProgress() ? ON_TERMINAL : IN_LOG;
    }

    /** The counts are null until the job has been submitted. */
    void show(@Nullable Counts counts) {
        String setAside = counts == null || counts.late() + counts.rejected() == 0
                ? ""
                : String.format(Locale.ROOT, "%,d late, %,d rejected", counts.late(), counts.rejected());
        if (console.showsProgress()) {
            String state = counts == null
                    ? "starting Flink"
                    : counts.read() == 0 ? "running" : String.format(Locale.ROOT, "%,d rows read", counts.read());
            long seconds = Duration.ofNanos(System.nanoTime() - startNanos).toSeconds();
            console.progress(seconds + "s  " + state + (setAside.isEmpty() ? "" : ", " + setAside));
        } else if (!setAside.isEmpty() && !setAside.equals(logged)) {
            logged = setAside;
            console.say("so far: %s", setAside);
        }
    }
}
