package dev.braid.join.internal.keyed;

import dev.braid.common.Times;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.state.KeyGroupCounter;
import dev.braid.ttl.Retention;
import dev.braid.ttl.spi.Expiry;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import org.apache.flink.api.common.state.StateTtlConfig;

/**
 * The TTL of one state, if it has any. Every entry carries the clock's time of its last write, so a TTL may change
 * across a restore. As in Flink, one that is switched on counts from then.
 */
final class StateTtl {
    private static final long OFF = Times.END;

    private final OperatorContext<?> context;
    private final Expiry expiry;
    private final boolean isNew;
    private final KeyGroupCounter stored;
    private long since;

    StateTtl(OperatorContext<?> context, String name, StateTtlConfig config) {
        this.context = context;
        this.expiry = new Expiry(context, retentionOf(config));
        this.stored = context.storage().counters().counter(name + ".ttlSince", OFF);
        this.isNew = isOn() && stored.max() == OFF;
        this.since = !isOn() ? OFF : isNew ? context.clock() : stored.max();
        stored.fill(since);
    }

    private static Retention retentionOf(StateTtlConfig config) {
        if (!config.isEnabled() || config.getTimeToLive().compareTo(Duration.ofMillis(Times.END / 2)) > 0) {
            return Retention.forever();
        }
        Retention retention = Retention.processingTime(config.getTimeToLive().truncatedTo(ChronoUnit.MILLIS));
        return config.getUpdateType() == StateTtlConfig.UpdateType.OnReadAndWrite
                ? retention.sinceLastAccess()
                : retention;
    }

    boolean isOn() {
        return expiry.byClock();
    }

    /** Whether the restored state had no TTL. */
    boolean isNew() {
        return isNew;
    }

    /** For entries that come from a stock state with a TTL: they go on ageing from their own stamps. */
    void wasAlwaysOn() {
        if (isOn()) {
            since = 0;
            stored.fill(since);
        }
    }

    long now() {
        return context.clock();
    }

    /** The time from which an entry with this stamp ages. */
    long startOf(long stamp) {
        return Math.max(stamp, since);
    }

    boolean isAlive(long stamp) {
        return !isOn() || !expiry.hasOutlived(startOf(stamp), Times.START);
    }

    /** Whether reading a live entry with this stamp gives it another. */
    boolean isRefreshedByRead(long stamp) {
        return expiry.refreshesOnAccess() && stamp < now();
    }

    /** The stamps that clean-up is to visit now. */
    long cleanThrough() {
        return expiry.cleanThrough(Times.START);
    }

    void wakeFor(long earliestStamp) {
        expiry.wakeFor(earliestStamp);
    }
}
