package dev.braid.table.internal;

import dev.braid.table.InOrder;
import dev.braid.table.spi.Edit;
import dev.braid.table.spi.EditType;
import dev.braid.table.spi.Effect;
import dev.braid.table.spi.Entries;
import dev.braid.table.spi.FedTable;
import dev.braid.table.spi.Feed;
import dev.braid.table.spi.Lane;
import dev.braid.table.spi.Rules;
import dev.braid.table.spi.TableLogic;
import dev.braid.table.spi.TableStore;
import dev.braid.table.spi.TableWiring;

import dev.braid.table.Change;
import dev.braid.table.ValueMerger;
import dev.braid.table.spi.Entries.Entry;
import dev.braid.common.Times;
import dev.braid.engine.keys.Key;
import dev.braid.engine.state.Column;
import dev.braid.engine.state.Layout;
import dev.braid.engine.state.RowBytes;
import dev.braid.engine.index.Chunk;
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

    private final Lane<Edit<V>> lane;
    private final @Nullable ValueMerger<V> merger;
    private final TableStore<V> store;
    private final Column floor;
    private final Column truncatedAt;
    private final Column sweepFrom;

    private StoredTableLogic(Lane<Edit<V>> lane, TypeInformation<V> type, Rules rules, @Nullable ValueMerger<V> merger)
            throws Exception {
        super(lane);
        this.lane = lane;
        this.merger = merger == null ? null : lane.core().adopt(merger);
        store = storing(
                0,
                new TableStore<>(
                        lane,
                        LABEL,
                        type,
                        rules,
                        Entries.Placement.SHARED,
                        gone -> lane.emit(gone.edit(null), gone.time())));
        floor = lane.column("truncate.floor", Change.NO_VERSION);
        truncatedAt = lane.column("truncate.time", Times.START);
        sweepFrom = lane.column("truncate.sweep", Times.END);
    }

    public static <K, V> FedTable<K, V> wire(FedTable<K, V> table, @Nullable ValueMerger<V> merger) {
        TypeInformation<V> type = table.valueType();
        Rules rules = table.rules();
        EditType<V> editType = new EditType<>(type);
        DataStream<Edit<V>> truncates =
                InOrder.flatMap(table.feed().stream(), table.uid() + "-truncates", editType, (edit, out) -> {
                    if (edit.op() == Edit.Op.TRUNCATE) {
                        out.collect(edit);
                    }
                });
        Feed<V> edits = new TableWiring(table.uid(), new Layout("stored table", 2, ""), table.keyType())
                .input(LABEL, table.feed())
                .broadcastInput("truncates", table.feed().through(truncates, type))
                .build(type, lane -> new StoredTableLogic<>(lane, type, rules, merger));
        return FedTable.settled(table.uid(), edits, table.keyType(), type, rules.forgets());
    }

    @Override
    public Inlet<Edit<V>> inlet(int input) {
        return input == 0 ? this::accept : (key, edit, time) -> truncate(key, edit.version(), time);
    }

    private void accept(Key key, Edit<V> arrived, long time) throws Exception {
        if (arrived.op() == Edit.Op.TRUNCATE) {
            return;
        }
        long least = floor.get(lane.groups().of(key));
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
            lane.core().select(key);
            edit = edit.withValue(Objects.requireNonNull(merger.merge(old, edit.row()), "The merger returned null"));
        }
        Effect effect = store.accept(edit, time);
        if (effect != null) {
            lane.emit(effect.forward(edit), effect.time());
        }
    }

    /** A truncate that comes under a key group's anchor is for that group alone. */
    private void truncate(Key under, long version, long time) {
        for (int group = 0; group < lane.groups().count(); group++) {
            if (version > floor.get(group)
                    && (!under.isAnchor() || group == lane.groups().of(under))) {
                floor.set(group, version);
                truncatedAt.set(group, time);
                sweepFrom.set(group, Times.START);
            }
        }
        lane.core().advanceSoon();
    }

    @Override
    public boolean work(Chunk chunk) throws Exception {
        for (int group = 0; group < lane.groups().count(); group++) {
            int swept = group;
            while (sweepFrom.get(group) != Times.END) {
                if (chunk.isSpent()) {
                    return false;
                }
                lane.resume(group);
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
                lane.emit(Edit.of(key, null), lane.resultTime(group, truncatedAt.get(group)));
            }
        }
    }

    private static boolean isTruncated(Entry entry, long floor) {
        return floor != Change.NO_VERSION && entry.version() <= floor;
    }

    @Override
    public long workingFrom() {
        return sweepFrom.min() == Times.END ? Times.END : Times.START;
    }
}
