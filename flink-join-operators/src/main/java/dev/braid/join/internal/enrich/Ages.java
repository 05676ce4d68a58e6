package dev.braid.join.internal.enrich;

import dev.braid.common.Times;
import dev.braid.table.spi.FoldRules;
import dev.braid.ttl.Retention;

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

    /** The last time within a span that starts at {@code since}. */
    static long end(long since, long span) {
        return span == Long.MAX_VALUE ? Times.END : Times.plus(since, span);
    }
}
