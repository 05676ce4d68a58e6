package dev.braid.view;

import dev.braid.engine.operator.UserCode;
import dev.braid.table.Change;
import dev.braid.table.ValueMerger;
import dev.braid.table.spi.ChangeType;
import dev.braid.view.internal.PartitionedChanges;
import org.apache.flink.api.common.InvalidProgramException;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/**
 * Builds the collection of a table's rows from its upserts and deletes. Get it from {@link ZStream#fromChanges}. The
 * operator keeps each key's row in state, and takes it back when the key changes.
 *
 * <p>A later step always wins. Within a step, a key's changes apply in this order: snapshot rows first, then by
 * version, then by arrival. The exception is a change that was {@linkplain Change#withWrittenAt written} before its
 * key's row or recent delete, which is ignored.
 *
 * @param <K> the type of the table's keys
 * @param <V> the type of the table's rows
 */
public final class ZUpserts<K, V> {
    private final DataStream<Change<K, V>> changes;
    private final ChangeType<K, V> type;
    private @Nullable ValueMerger<V> merger;
    private boolean truncates;

    ZUpserts(DataStream<Change<K, V>> changes) {
        this.changes = changes;
        this.type = ChangeType.of(changes);
    }

    /**
     * Completes each upsert from the row that it replaces, for a source whose updates lack some columns. By default an
     * upsert replaces the whole row.
     *
     * @param valueMerger makes the new row from the old one and the upsert
     * @return this builder
     * @throws InvalidProgramException if the merger cannot be serialized
     */
    public ZUpserts<K, V> merge(ValueMerger<V> valueMerger) {
        merger = UserCode.shippable(valueMerger, "merger", changes);
        return this;
    }

    /**
     * Lets a truncate empty the table; by default a truncate stops the job. It removes the rows of earlier steps, and
     * those of its own step up to its version, so it must have a {@linkplain Change#withVersion version}.
     *
     * @return this builder
     */
    public ZUpserts<K, V> acceptTruncates() {
        truncates = true;
        return this;
    }

    /**
     * Adds the operator to the job.
     *
     * @param id the operator's uid, under which savepoints keep its state
     * @return the collection of the table's current rows
     * @throws IllegalStateException if the uid is blank
     */
    public ZStream<V> uid(String id) {
        return PartitionedChanges.upserts(changes, type, merger, truncates, id);
    }
}
