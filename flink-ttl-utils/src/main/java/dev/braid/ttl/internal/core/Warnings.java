package dev.braid.ttl.internal.core;

import java.util.HashMap;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs each kind of trouble at most once a minute for each subtask. */
public final class Warnings {
    private static final Logger LOG = LoggerFactory.getLogger("dev.braid");
    private static final long PAUSE_MILLIS = 60_000;

    private final String operator;
    private final LongSupplier clock;
    private final Map<String, Long> lastLogged = new HashMap<>();

    Warnings(String operator, LongSupplier clock) {
        this.operator = operator;
        this.clock = clock;
    }

    public void warn(String kind, Supplier<String> message) {
        long now = clock.getAsLong();
        Long last = lastLogged.get(kind);
        if (last == null || now - last >= PAUSE_MILLIS) {
            lastLogged.put(kind, now);
            LOG.warn("{}: {}", operator, message.get());
        }
    }
}
