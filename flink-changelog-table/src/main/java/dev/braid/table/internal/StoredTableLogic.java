package dev.braid.table.internal;

import dev.braid.common.Times;
import dev.braid.engine.index.WorkBudget;
import dev.braid.engine.keys.Key;
import dev.braid.engine.state.KeyGroupCounter;
import dev.braid.engine.state.RowBytes;
import dev.braid.engine.state.StateSignature;
import dev.braid.table.Change;
import dev.braid.table.InOrder;
import dev.braid.table.ValueMerger;
import dev.braid.table.spi.ChangeFeed;
import dev.braid.table.spi.ChangeFeedTable;
import dev.braid.table.spi.FoldRules;
import dev.braid.table.spi.KeyedChange;
import dev.braid.table.spi.KeyedChangeType;
import dev.braid.table.spi.Lane;
import dev.braid.table.spi.TableEffect;
import dev.braid.table.spi.TableEntries;
import dev.braid.table.spi.TableEntries.Entry;
import dev.braid.table.spi.TableLogic;
import dev.braid.table.spi.TableOperatorBuilder;
import dev.braid.table.spi.TableStore;
import java.io.IOException;
import java.util.Objects;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/**
 * A table that needs its rows before any reader does, to merge updates into them or to truncate them. A truncate comes
 * to every subtask by a second input. It raises a floor under the versions at once, and a sweep then deletes the rows
 * below it, a budget at a time.
 */
public final class StoredTableLogic<V> extends TableLogic {
    private static final String LABEL = "table";

    private final Lane<KeyedChange<V>> lane;
    private final @Nullable ValueMerger<V> merger;
    private final TableStore<V> store;
    private final KeyGroupCounter floor;
    private final KeyGroupCounter truncatedAt;
    private final KeyGroupCounter sweepFrom;

    private StoredTableLogic(
            Lane<KeyedChange<V>> lane, TypeInformation<V> type, FoldRules rules, @Nullable ValueMerger<V> merger)
            throws Exception {
        super(lane);
        this.lane = lane;
        this.merger = merger == null ? null : lane.context().adopt(merger);
        store = storing(
                0,
                new TableStore<>(
                        lane,
                        LABEL,
                        type,
                        rules,
                        TableEntries.Placement.SHARED,
                        gone -> lane.emit(gone.toChange(null), gone.time())));
        floor = lane.counter("truncate.floor", Change.NO_VERSION);
        truncatedAt = lane.counter("truncate.time", Times.START);
        sweepFrom = lane.counter("truncate.sweep", Times.END);
    }

    public static <K, V> ChangeFeedTable<K, V> wire(ChangeFeedTable<K, V> table, @Nullable ValueMerger<V> merger) {
        TypeInformation<V> type = table.valueType();
        FoldRules rules = table.rules();
        KeyedChangeType<V> changeType = new KeyedChangeType<>(type);
        DataStream<KeyedChange<V>> truncates =
                InOrder.flatMap(table.feed().stream(), table.uid() + "-truncates", changeType, (change, out) -> {
                    if (change.op() == KeyedChange.Op.TRUNCATE) {
                        out.collect(change);
                    }
                });
        ChangeFeed<V> feed = new TableOperatorBuilder(
                        table.uid(), new StateSignature("stored table", 2, ""), table.keyType())
                .input(LABEL, table.feed())
                .broadcastInput("truncates", table.feed().through(truncates, type))
                .build(type, lane -> new StoredTableLogic<>(lane, type, rules, merger));
        return ChangeFeedTable.settled(table.uid(), feed, table.keyType(), type, rules.forgets());
    }

    @Override
    public RowReceiver<KeyedChange<V>> receiver(int input) {
        return input == 0 ? this::accept : (key, change, time) -> truncate(key, change.version(), time);
    }

    private void accept(Key key, KeyedChange<V> arrived, long time) throws Exception {
        if (arrived.op() == KeyedChange.Op.TRUNCATE) {
            return;
        }
        long least = floor.get(lane.groups().of(key));
        Entry stored = store.entries().read(key);
        KeyedChange<V> change = arrived;
        if (change.version() == Change.NO_VERSION && least != Change.NO_VERSION && change.isUpsert()) {
            change = change.withVersion(Math.max(least + 1, stored == null ? least : stored.version()));
        }
        if (change.version() != Change.NO_VERSION && change.version() <= least) {
            store.countStale(key);
            return;
        }
        if (merger != null && change.isUpsert() && (stored == null || store.supersedes(change, stored))) {
            RowBytes before = stored == null || isTruncated(stored, least) ? null : stored.row();
            V old = before == null ? null : store.decode(before);
            lane.context().select(key);
            change = change.withValue(
                    Objects.requireNonNull(merger.merge(old, change.row()), "The merger returned null"));
        }
        TableEffect effect = store.accept(change, time);
        if (effect != null) {
            lane.emit(effect.forward(change), effect.time());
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
        lane.context().advanceSoon();
    }

    @Override
    public boolean work(WorkBudget budget) throws Exception {
        for (int group = 0; group < lane.groups().count(); group++) {
            int swept = group;
            while (sweepFrom.get(group) != Times.END) {
                if (budget.isSpent()) {
                    return false;
                }
                lane.resume(group);
                long next = store.entries().visitSome(group, sweepFrom.get(group), key -> sweep(swept, key, budget));
                sweepFrom.set(group, next);
            }
        }
        return true;
    }

    private void sweep(int group, Key key, WorkBudget budget) throws IOException {
        budget.visited();
        Entry entry = store.entries().read(key);
        if (entry != null && isTruncated(entry, floor.get(group))) {
            store.drop(key, entry);
            if (entry.row() != null) {
                lane.emit(KeyedChange.of(key, null), lane.resultTime(group, truncatedAt.get(group)));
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
