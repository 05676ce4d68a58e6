package dev.braid.join.internal.enrich;

import dev.braid.join.Miss;
import dev.braid.table.spi.Edit;
import dev.braid.table.spi.Effect;
import dev.braid.table.spi.Entries;
import dev.braid.table.spi.Rules;
import dev.braid.table.spi.TableStore;
import dev.braid.engine.operator.Core;
import dev.braid.engine.keys.Key;
import dev.braid.engine.state.Shelf;
import dev.braid.engine.index.Chunk;
import java.io.IOException;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/** The rows of the subtask's own keys, in keyed state. */
final class PartitionedRows<V> implements CurrentRows<V> {
    private final TableStore<V> store;

    private PartitionedRows(TableStore<V> store) {
        this.store = store;
    }

    static Home home(Core<?> core) {
        return new Home() {
            /** Expendable rows are small, and mostly asked for in vain, which shared pages answer from the cache. */
            @Override
            public <V> CurrentRows<V> open(
                    String label, TypeInformation<V> type, Rules rules, boolean expendable, Shelf.KeyVisitor onExpiry)
                    throws Exception {
                Entries.Placement placement = expendable ? Entries.Placement.SHARED : Entries.Placement.OWN;
                return new PartitionedRows<>(
                        new TableStore<>(core, label, type, rules, placement, gone -> onExpiry.visit(gone.key()))
                                .ofInput(label));
            }
        };
    }

    @Override
    public @Nullable Found<V> read(Key key, long time) throws IOException {
        if (store.hasOutlived(key, time)) {
            return Found.none(Miss.TOO_OLD);
        }
        TableStore.Held held = store.read(key, time);
        return held == null ? null : Found.row(store.decode(held.row()), held.time());
    }

    @Override
    public Outcome apply(Edit<V> edit, long time) throws IOException {
        Effect effect = store.accept(edit, edit.isUpsert() ? store.encode(edit.row()) : null, time);
        if (effect == null || edit.isUpsert() == (effect.old() != null)) {
            return Outcome.NEITHER;
        }
        return edit.isUpsert() ? Outcome.ADDED : Outcome.REMOVED;
    }

    @Override
    public boolean expire(Chunk chunk) throws Exception {
        return store.expire(chunk);
    }
}
