package dev.braid.table.spi;

import dev.braid.table.Change;
import dev.braid.ttl.Retention;
import java.io.Serializable;
import java.time.Duration;

/**
 * How a stream of changes folds to a table. They travel with the stream, and each operator that reads it applies them
 * to its own store, so a table costs no state of its own.
 *
 * @param forgets whether rows can vanish without a delete, here or upstream
 * @param markers how long the version of a removed row is remembered
 * @param snapshotsYield whether a streamed change replaces a snapshot row whatever their versions. A transaction that
 *     commits after a snapshot can have earlier log positions than it
 * @param byWriting whether the user gave no order, so that the only versions are {@linkplain #versionOfWriting times of
 *     writing}
 */
public record FoldRules(
        Retention retention, boolean forgets, Retention markers, boolean snapshotsYield, boolean byWriting)
        implements Serializable {
    /** Changes without versions leave no markers. This frees those that a job's earlier settings left. */
    public static final Retention NO_MARKERS = Retention.processingTime(Duration.ofMillis(1));

    /** As long as a compacted topic keeps a tombstone by default. */
    private static final Retention WRITTEN_DELETES = Retention.processingTime(Duration.ofDays(1));

    /** Times of writing are stored below this, so a table can gain or lose an order of the user's at a restore. */
    private static final long LEAST_OWN_VERSION = Long.MIN_VALUE / 2;

    public FoldRules(Retention retention, boolean forgets, Retention markers, boolean snapshotsYield) {
        this(retention, forgets, markers, snapshotsYield, false);
    }

    /** For a table without an order: changes apply as they arrive, unless they say when they were written. */
    public static FoldRules unordered(Retention retention, boolean forgets) {
        return new FoldRules(retention, forgets, WRITTEN_DELETES, false, true);
    }

    public static long versionOfWriting(Change<?, ?> change) {
        return change.writtenAt() == Change.NO_VERSION
                ? Change.NO_VERSION
                : Math.min(Change.NO_VERSION + 1 + Math.max(0, change.writtenAt()), LEAST_OWN_VERSION - 1);
    }

    /**
     * The change as a table's history takes it. Event times order that, and a time of writing only chooses among
     * snapshot rows, which all hold from the start of time.
     */
    public <V> KeyedChange<V> forHistory(KeyedChange<V> change) {
        return byWriting && !change.snapshot() && change.version() != Change.NO_VERSION
                ? change.withVersion(Change.NO_VERSION)
                : change;
    }

    /** How long a table's history remembers the version of a removed row. */
    public Retention historyMarkers() {
        return byWriting ? NO_MARKERS : markers;
    }

    /** For what an operator emits: each key's changes are in order, and expiry has been settled upstream. */
    public static FoldRules settled(boolean forgets) {
        return new FoldRules(Retention.forever(), forgets, NO_MARKERS, false);
    }

    /** Whether a change replaces a stored row or marker, given the version of each and whether it is of a snapshot. */
    public boolean applies(long version, boolean snapshot, long storedVersion, boolean storedSnapshot) {
        if (version == Change.NO_VERSION || (byWriting && storedVersion >= LEAST_OWN_VERSION)) {
            return true;
        }
        if (snapshotsYield && snapshot != storedSnapshot) {
            return !snapshot || version > storedVersion;
        }
        return version >= storedVersion;
    }
}
