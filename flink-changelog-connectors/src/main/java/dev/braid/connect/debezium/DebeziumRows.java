package dev.braid.connect.debezium;

import dev.braid.connect.JsonRecord;
import dev.braid.table.Change;
import dev.braid.table.ChangelogTable;
import dev.braid.table.TableBuilder;
import dev.braid.ttl.Retention;
import java.time.Duration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/** A {@link DebeziumTable} that a job reads. */
public final class DebeziumRows<K, V> {
    private static final Retention REMEMBER_DELETES = Retention.processingTime(Duration.ofDays(1));

    private final DataStream<Change<K, V>> changes;
    private final @Nullable DataStream<JsonRecord> rejected;

    DebeziumRows(DataStream<Change<K, V>> changes, @Nullable DataStream<JsonRecord> rejected) {
        this.changes = changes;
        this.rejected = rejected;
    }

    /**
     * Whole rows, deletes and truncates, with the commit time as timestamp and the log position as version. They may
     * repeat and overtake each other: a key's latest is the one with the greatest version.
     */
    public DataStream<Change<K, V>> changes() {
        return changes;
    }

    /** The table that the changes fold to. It takes truncates, and remembers a delete for a day against redelivery. */
    public TableBuilder<K, V> table() {
        return ChangelogTable.fromChanges(changes)
                .orderByChangeVersions(REMEMBER_DELETES)
                .acceptTruncates();
    }

    /** Diverted unreadable records, each whole, with its place and the reason. */
    public DataStream<JsonRecord> rejected() {
        if (rejected == null) {
            throw new IllegalStateException(
                    "this table does not divert unreadable records; call divertUnreadable() before reading it");
        }
        return rejected;
    }
}
