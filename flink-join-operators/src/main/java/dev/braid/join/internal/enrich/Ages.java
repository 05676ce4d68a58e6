package dev.braid.join.internal.enrich;

import dev.braid.common.Times;
import dev.braid.engine.state.KeyGroupCounter;
import dev.braid.engine.state.KeyGroupCounters;
import dev.braid.table.spi.FoldRules;
import dev.braid.ttl.Retention;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The spans of event time, in milliseconds, that limit a version. {@code Long.MAX_VALUE} is no limit.
 *
 * @param maxAge how old a version may be for a fact
 * @param ttl how long the table keeps a row
 * @param remembered how long a miss names the delete or the expiry behind it
 * @param marked how long the trace of a removed row stays, which is also to stop older versions from reviving it
 */
public record Ages(long maxAge, long ttl, long remembered, long marked) {
    public static Ages of(FoldRules rules, Retention rememberDeletes, long maxAge) {
        long remembered = rememberDeletes.ttl().toMillis();
        return new Ages(
                maxAge,
                rules.retention().ttl().toMillis(),
                remembered,
                Math.max(remembered, rules.historyMarkers().ttl().toMillis()));
    }

    /** A user's {@code maxAge} in milliseconds, where null is no limit. */
    public static long limitOf(@Nullable Duration maxAge) {
        return maxAge == null ? Long.MAX_VALUE : Times.nonNegativeMillis(maxAge, "maxAge");
    }

    /**
     * Stores the spans that decide when a key is due for pruning, under a state's name, and returns whether one is
     * shorter than in the restored run. Under longer spans a key just falls due early and moves on, but under shorter
     * ones every key needs an earlier place in the index.
     */
    boolean storeAndCheckShortened(KeyGroupCounters counters, String name) {
        boolean shorterTtl = replaceSpan(counters, name + ".ttl", ttl) > ttl;
        return replaceSpan(counters, name + ".marked", marked) > marked || shorterTtl;
    }

    /** Stores a span, and returns the one that was stored before, or -1. */
    static long replaceSpan(KeyGroupCounters counters, String name, long span) {
        KeyGroupCounter stored = counters.counter(name, -1);
        long before = stored.max();
        stored.fill(span);
        return before;
    }

    /** The last time within a span that starts at {@code since}. */
    static long end(long since, long span) {
        return span == Long.MAX_VALUE ? Times.END : Times.plus(since, span);
    }
}
