package dev.braid.engine.operator;

import java.util.HashMap;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs each kind of trouble at most once a minute for each subtask. */
public final class Warnings {
    /** For what may have made a result differ from the one that the input implies. The command shows these lines. */
    public static final Logger RESULTS = LoggerFactory.getLogger("dev.braid.results");

    private static final Logger LOG = LoggerFactory.getLogger("dev.braid");
    private static final Logger WAITING = LoggerFactory.getLogger("dev.braid.waiting");
    private static final long PAUSE_MILLIS = 60_000;

    private final String operator;
    private final LongSupplier clock;
    private final Map<String, Long> lastLogged = new HashMap<>();

    /** {@code operator} starts each line, such as {@code interval join "receipts"}. */
    public Warnings(String operator, LongSupplier clock) {
        this.operator = operator;
        this.clock = clock;
    }

    public void warn(String kind, Supplier<String> message) {
        log(LOG, kind, message);
    }

    /**
     * Says what the job waits for, since when, and the remedy. Call it from a timer, as no row may come. These lines
     * have a logger of their own, which the command shows.
     */
    public void waiting(String kind, Supplier<String> message) {
        log(WAITING, kind, message);
    }

    /** Warns on {@link #RESULTS}. */
    public void affectsResults(String kind, Supplier<String> message) {
        log(RESULTS, kind, message);
    }

    private void log(Logger logger, String kind, Supplier<String> message) {
        long now = clock.getAsLong();
        Long last = lastLogged.get(kind);
        if (last == null || now - last >= PAUSE_MILLIS) {
            lastLogged.put(kind, now);
            logger.warn("{}: {}", operator, message.get());
        }
    }
}
