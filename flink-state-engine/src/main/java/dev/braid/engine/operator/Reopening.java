package dev.braid.engine.operator;

import dev.braid.common.JobStoppedException;
import dev.braid.common.Times;
import dev.braid.common.Wording;
import dev.braid.engine.EngineOptions;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import org.apache.flink.configuration.ReadableConfig;

/** The way back for a job whose stored closed time is beyond its rows: {@link EngineOptions#REOPEN_TIME_AT}. */
public final class Reopening {
    private Reopening() {}

    /** The user's instant, or {@code Times.END} if there is none. */
    static long instant(ReadableConfig settings) {
        String text = settings.get(EngineOptions.REOPEN_TIME_AT);
        if (text == null) {
            return Times.END;
        }
        try {
            return Instant.parse(text).toEpochMilli();
        } catch (DateTimeParseException | ArithmeticException unreadable) {
            throw new JobStoppedException(
                    EngineOptions.REOPEN_TIME_AT.key() + " is \"" + JobStoppedException.quote(text)
                            + "\", which is not an instant such as 2026-03-01T09:00:00Z",
                    unreadable);
        }
    }

    public static String remedy(Wording wording) {
        return wording.pick(
                        "restore with " + EngineOptions.REOPEN_TIME_AT.key() + " set to",
                        "run it again with --reopen-time-at and")
                + " an instant before the rows that are still to come";
    }

    static JobStoppedException drained(String uid, Wording wording) {
        return new JobStoppedException(
                "\"" + uid + "\" has got a row, but was restored from after the end of its input,"
                        + " as by a savepoint of stop --drain. Its waiting rows were settled then, and every new"
                        + " row would be late. Restore a savepoint taken without --drain or, to go on without those"
                        + " rows, "
                        + remedy(wording));
    }
}
