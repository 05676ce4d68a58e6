package dev.braid.view;

import dev.braid.engine.operator.UserCode;
import dev.braid.table.Change;
import dev.braid.table.ValueMerger;
import dev.braid.table.spi.ChangeType;
import dev.braid.view.internal.PartitionedChanges;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/**
 * Builds the Z-set of a table from its upserts and deletes; old rows come from state. A later step always wins. Within
 * a step a key's changes apply in this order: snapshot rows, then by version, then by arrival. The exception is a
 * change that was {@linkplain Change#withWrittenAt written} before its key's row or recent delete, which is ignored.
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

    /** Completes each upsert from the row that it replaces. */
    public ZUpserts<K, V> merge(ValueMerger<V> valueMerger) {
        merger = UserCode.shippable(valueMerger, "merger", changes);
        return this;
    }

    /**
     * A truncate then removes the rows of earlier steps, and those of its own step up to its version. Without this call
     * it fails the job.
     */
    public ZUpserts<K, V> acceptTruncates() {
        truncates = true;
        return this;
    }

    /** Adds the operator to the job. */
    public ZStream<V> uid(String id) {
        return PartitionedChanges.upserts(changes, type, merger, truncates, id);
    }
}
