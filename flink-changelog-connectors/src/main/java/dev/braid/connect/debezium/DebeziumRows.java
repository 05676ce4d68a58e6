package dev.braid.connect.debezium;

import dev.braid.connect.JsonRecord;
import dev.braid.connect.debezium.internal.RowLifetime;
import dev.braid.table.Change;
import dev.braid.table.ChangelogTable;
import dev.braid.table.InOrder;
import dev.braid.table.TableBuilder;
import dev.braid.ttl.Retention;
import java.time.Duration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/**
 * A {@link DebeziumTable} whose source has been added to a job. Take it as a {@link #table()}, or as a stream of
 * changes. To order a row's changes and fill in its unchanged large columns, Braid keeps state for each key, and the
 * method that you call says for how long.
 *
 * @param <K> the type of the primary key
 * @param <V> the type of the rows
 */
public final class DebeziumRows<K, V> {
    private static final Retention REMEMBER_DELETES = Retention.processingTime(Duration.ofDays(1));

    private final DataStream<Change<K, V>> changes;
    private final @Nullable DataStream<JsonRecord> rejected;
    private final RowLifetime lifetime;
    private final String uid;
    private @Nullable DataStream<Change<K, V>> shown;

    DebeziumRows(
            DataStream<Change<K, V>> changes,
            @Nullable DataStream<JsonRecord> rejected,
            RowLifetime lifetime,
            String uid) {
        this.changes = changes;
        this.rejected = rejected;
        this.lifetime = lifetime;
        this.uid = uid;
    }

    /**
     * Gives the table's changes as whole rows and deletes, with the commit time as timestamp. The state for a key stays
     * until its row is deleted.
     *
     * <p>Changes may overtake each other: a key's latest is the one with the greatest version. From a topic or a dump,
     * a truncate comes as a delete of each row, and as a truncate whose version is less than theirs. From Flink CDC it
     * comes as one truncate alone.
     *
     * @return the changes, without the repeats that a connector's restart makes
     */
    public DataStream<Change<K, V>> changes() {
        return changesKeptFor(Retention.forever());
    }

    /**
     * Gives the table's changes to a reader whose rows expire, so that the state for a key can expire with them. A
     * row's large values and its place in the log are dropped after the retention, unless another reader of these rows
     * keeps it longer. Changes may overtake each other: a key's latest is the one with the greatest version.
     *
     * @param retention the longest that the reader keeps a row after its last change
     * @return whole rows and deletes, with the commit time as timestamp
     */
    public DataStream<Change<K, V>> changesKeptFor(Retention retention) {
        lifetime.atLeast(retention);
        return shown();
    }

    /**
     * Gives the table's changes to a reader that takes each as an event and keeps no table, which needs the least
     * state. A key without large values is forgotten a day after its last change, so a truncate or a later snapshot may
     * give no delete for it. Changes may overtake each other: a key's latest is the one with the greatest version.
     *
     * @return whole rows and deletes, with the commit time as timestamp
     */
    public DataStream<Change<K, V>> events() {
        lifetime.valuesForever();
        return shown();
    }

    private DataStream<Change<K, V>> shown() {
        if (shown == null) {
            // A snapshot's truncate is for rows that table() has restored. Another reader may accept none.
            shown = InOrder.flatMap(changes, uid + "-shown", changes.getType(), (change, out) -> {
                if (!(change.isTruncate() && change.isSnapshot())) {
                    out.collect(change);
                }
            });
        }
        return shown;
    }

    /**
     * Starts the table that the changes add up to, with their order and truncates already set. The state that is kept
     * to make a row's changes expires with the row.
     *
     * @return the table's builder, which still needs a retention, such as {@code keepForever()}, and a uid
     */
    public TableBuilder<K, V> table() {
        return ChangelogTable.fromChanges(changes)
                .orderByChangeVersions(REMEMBER_DELETES)
                .acceptTruncates()
                .onRetention(lifetime::atLeast);
    }

    /**
     * {@return the records that could not be read, each whole, with its place and the reason} If nothing in the job
     * reads this stream, the first such record stops it, unless the table has {@link DebeziumTable#dropUnreadable}.
     *
     * @throws IllegalStateException if the table was not told to {@link DebeziumTable#divertUnreadable}
     */
    public DataStream<JsonRecord> rejected() {
        if (rejected == null) {
            throw new IllegalStateException(
                    "this table does not divert unreadable records; call divertUnreadable() before reading it");
        }
        return rejected;
    }
}
