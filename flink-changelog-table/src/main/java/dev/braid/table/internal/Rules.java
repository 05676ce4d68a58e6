package dev.braid.table.internal;

import dev.braid.table.Change;
import dev.braid.ttl.Retention;
import java.io.Serializable;
import java.time.Duration;

/**
 * How a stream of edits folds to a table. They travel with the stream, and each operator that reads it applies them to
 * its own store, so a table costs no state of its own.
 *
 * @param forgets whether rows can vanish without a delete, here or upstream
 * @param markers how long the version of a removed row is remembered
 * @param snapshotsYield whether a streamed change replaces a snapshot row whatever their versions. A transaction that
 *     commits after a snapshot can have earlier log positions than it
 */
public record Rules(Retention retention, boolean forgets, Retention markers, boolean snapshotsYield)
        implements Serializable {
    /** Edits without versions leave no markers. This frees those that a job's earlier settings left. */
    public static final Retention NO_MARKERS = Retention.processingTime(Duration.ofMillis(1));

    /** For what an operator emits: each key's edits are in order, and expiry has been settled upstream. */
    public static Rules settled(boolean forgets) {
        return new Rules(Retention.forever(), forgets, NO_MARKERS, false);
    }

    /** Whether an edit replaces a stored row or marker, given the version of each and whether it is of a snapshot. */
    public boolean applies(long version, boolean snapshot, long storedVersion, boolean storedSnapshot) {
        if (version == Change.NO_VERSION) {
            return true;
        }
        if (snapshotsYield && snapshot != storedSnapshot) {
            return !snapshot || version > storedVersion;
        }
        return version >= storedVersion;
    }
}
