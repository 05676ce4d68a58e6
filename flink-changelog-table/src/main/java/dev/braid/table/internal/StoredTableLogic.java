package dev.braid.table.internal;

import dev.braid.table.Change;
import dev.braid.table.ValueMerger;
import dev.braid.table.internal.Entries.Entry;
import dev.braid.ttl.internal.Times;
import dev.braid.ttl.internal.core.Core;
import dev.braid.ttl.internal.core.Wiring;
import dev.braid.ttl.internal.keys.Key;
import dev.braid.ttl.internal.pages.Column;
import dev.braid.ttl.internal.pages.Layout;
import dev.braid.ttl.internal.pages.RowBytes;
import dev.braid.ttl.internal.rows.Chunk;
import java.io.IOException;
import java.util.Objects;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/**
 * A table that needs its rows before any reader does, to merge updates into them or to truncate them. A truncate comes
 * to every subtask by a second input. It raises a floor under the versions at once, and a sweep then deletes the rows
 * below it, a chunk at a time.
 */
public final class StoredTableLogic<V> extends TableLogic {
    private static final String LABEL = "table";

    private final Core<Edit<V>> core;
    private final @Nullable ValueMerger<V> merger;
    private final TableStore<V> store;
    private final Column floor;
    private final Column truncatedAt;
    private final Column sweepFrom;

    private StoredTableLogic(Core<Edit<V>> core, TypeInformation<V> type, Rules rules, @Nullable ValueMerger<V> merger)
            throws Exception {
        super(core);
        this.core = core;
        this.merger = merger == null ? null : core.adopt(merger);
        store = expiring(new TableStore<>(
                core, LABEL, type, rules, Entries.Placement.SHARED, gone -> core.emit(gone.edit(null), gone.time())));
        floor = core.storage().ledger().column("truncate.floor", Change.NO_VERSION);
        truncatedAt = core.storage().ledger().column("truncate.time", Times.START);
        sweepFrom = core.storage().ledger().column("truncate.sweep", Times.END);
    }

    public static <K, V> FedTable<K, V> wire(FedTable<K, V> table, @Nullable ValueMerger<V> merger) {
        TypeInformation<V> type = table.valueType();
        Rules rules = table.rules();
        EditType<V> editType = new EditType<>(type);
        DataStream<Edit<V>> truncates =
                InOrder.flatMap(table.edits(), table.uid() + "-truncates", editType, (edit, out) -> {
                    if (edit.op() == Edit.Op.TRUNCATE) {
                        out.collect(edit);
                    }
                });
        DataStream<Edit<V>> edits = new Wiring(table.uid(), new Layout("stored table", 1, ""), table.keyType())
                .orderedInput(LABEL, table.edits(), Edit::key, 0)
                .unkeyedInput("truncates", truncates.broadcast())
                .build(editType, core -> new StoredTableLogic<>(core, type, rules, merger));
        return FedTable.settled(table.uid(), edits, table.keyType(), type, rules.forgets());
    }

    @Override
    public Inlet<Edit<V>> inlet(int input) {
        return input == 0 ? this::accept : (key, edit, time) -> truncate(edit.version(), time);
    }

    private void accept(Key key, Edit<V> arrived, long time) throws Exception {
        if (arrived.op() == Edit.Op.TRUNCATE) {
            return;
        }
        long least = floor.get(core.storage().groups().of(key));
        Entry stored = store.entries().read(key);
        Edit<V> edit = arrived;
        if (edit.version() == Change.NO_VERSION && least != Change.NO_VERSION && edit.isUpsert()) {
            edit = edit.withVersion(Math.max(least + 1, stored == null ? least : stored.version()));
        }
        if (edit.version() != Change.NO_VERSION && edit.version() <= least) {
            store.countStale(key);
            return;
        }
        if (merger != null && edit.isUpsert() && (stored == null || store.supersedes(edit, stored))) {
            RowBytes before = stored == null || isTruncated(stored, least) ? null : stored.row();
            V old = before == null ? null : store.decode(before);
            core.select(key);
            edit = edit.withValue(Objects.requireNonNull(merger.merge(old, edit.row()), "The merger returned null"));
        }
        Effect effect = store.accept(edit, time);
        if (effect != null) {
            core.emit(effect.forward(edit), effect.time());
        }
    }

    private void truncate(long version, long time) {
        for (int group = 0; group < core.storage().groups().count(); group++) {
            if (version > floor.get(group)) {
                floor.set(group, version);
                truncatedAt.set(group, time);
                sweepFrom.set(group, Times.START);
            }
        }
        core.advanceSoon();
    }

    @Override
    protected boolean work(Chunk chunk) throws Exception {
        for (int group = 0; group < core.storage().groups().count(); group++) {
            int swept = group;
            while (sweepFrom.get(group) != Times.END) {
                if (chunk.isSpent()) {
                    return false;
                }
                long next = store.entries().visitSome(group, sweepFrom.get(group), key -> sweep(swept, key, chunk));
                sweepFrom.set(group, next);
            }
        }
        return true;
    }

    private void sweep(int group, Key key, Chunk chunk) throws IOException {
        chunk.visited();
        Entry entry = store.entries().read(key);
        if (entry != null && isTruncated(entry, floor.get(group))) {
            store.drop(key, entry);
            if (entry.row() != null) {
                core.emit(Edit.of(key, null), core.time().unsent(group, truncatedAt.get(group)));
            }
        }
    }

    private static boolean isTruncated(Entry entry, long floor) {
        return floor != Change.NO_VERSION && entry.version() <= floor;
    }

    @Override
    protected long workingFrom() {
        return sweepFrom.min() == Times.END ? Times.END : Times.START;
    }
}
