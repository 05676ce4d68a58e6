package dev.braid.join.internal.enrich;

import dev.braid.join.Miss;
import dev.braid.table.Change;
import dev.braid.table.spi.Edit;
import dev.braid.table.spi.EditType;
import dev.braid.table.spi.Rules;
import dev.braid.table.spi.TableStore;
import dev.braid.common.JobStoppedException;
import dev.braid.ttl.Retention;
import dev.braid.common.Times;
import dev.braid.engine.operator.Core;
import dev.braid.ttl.spi.Expiry;
import dev.braid.engine.operator.Meters;
import dev.braid.engine.keys.Key;
import dev.braid.engine.keys.KeySerializer;
import dev.braid.engine.state.Column;
import dev.braid.engine.state.KeyAudit;
import dev.braid.engine.state.Shelf;
import dev.braid.engine.index.Chunk;
import java.util.Comparator;
import java.util.Iterator;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.apache.flink.api.common.state.BroadcastState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.tuple.Tuple2;
import org.jspecify.annotations.Nullable;

/**
 * A whole table on the heap, in Flink's broadcast state: for each key the last edit that applied, and its stamp. An
 * edit without a row is the marker that keeps a removed row's version.
 */
final class BroadcastRows<V> implements CurrentRows<V> {
    private final Core<?> core;
    private final Rules rules;
    private final long cap;
    private final boolean expendable;
    private final Shelf.KeyVisitor onExpiry;
    private final TypeSerializer<V> values;
    private final BroadcastState<Key, Tuple2<Edit<V>, Long>> state;
    private final Aging rows;
    private final Aging markers;
    private final Column stale;
    private final Column expired;

    private BroadcastRows(
            Core<?> core,
            String label,
            TypeInformation<?> keyType,
            TypeInformation<V> type,
            Rules rules,
            long cap,
            boolean expendable,
            Shelf.KeyVisitor onExpiry)
            throws Exception {
        this.core = core;
        this.rules = rules;
        this.cap = cap;
        this.expendable = expendable;
        this.onExpiry = onExpiry;
        values = core.serializer(type);
        TypeInformation<Tuple2<Edit<V>, Long>> stamped = Types.TUPLE(EditType.stored(type), Types.LONG);
        state = core.operatorState()
                .getBroadcastState(new MapStateDescriptor<>(
                        "braid.broadcast." + label,
                        new KeySerializer(core.serializer(keyType)),
                        core.serializer(stamped)));
        rows = new Aging(label, rules.retention());
        markers = new Aging(label + ".markers", rules.markers());
        for (Map.Entry<Key, Tuple2<Edit<V>, Long>> entry : state.entries()) {
            agingOf(entry.getValue().f0).restore(entry.getKey(), entry.getValue());
        }
        core.storage().audit().add((limit, visitor) -> {
            Iterator<Map.Entry<Key, Tuple2<Edit<V>, Long>>> entries = state.iterator();
            for (long left = limit; left > 0 && entries.hasNext(); left--) {
                Edit<V> edit = entries.next().getValue().f0;
                visitor.visit(edit.key(), edit.isUpsert() ? new KeyAudit.InputRow(label, edit.row()) : null);
            }
        });
        Meters meters = core.meters().of(label);
        meters.gauge("rowsHeld", () -> rows.count);
        stale = meters.count("rowsStale");
        expired = meters.count("rowsExpired");
        keepUnderCap();
    }

    static Home home(Core<?> core, TypeInformation<?> keyType, long cap) {
        return new Home() {
            @Override
            public <V> CurrentRows<V> open(
                    String label, TypeInformation<V> type, Rules rules, boolean expendable, Shelf.KeyVisitor onExpiry)
                    throws Exception {
                return new BroadcastRows<>(core, label, keyType, type, rules, cap, expendable, onExpiry);
            }
        };
    }

    /** Gives a copy, as a result may carry the row to an operator that changes it. */
    @Override
    public @Nullable Found<V> read(Key key, long time) throws Exception {
        Tuple2<Edit<V>, Long> stored = state.get(key);
        if (stored == null || !stored.f0.isUpsert()) {
            return null;
        }
        if (rows.expiry.hasOutlived(stored.f1, time)) {
            return Found.none(Miss.TOO_OLD);
        }
        if (rows.expiry.refreshesOnAccess() && rows.expiry.stamp(time) > stored.f1) {
            remove(key);
            put(stored.f0, rows.expiry.stamp(time));
        }
        return Found.row(values.copy(stored.f0.row()), rows.expiry.timeOf(stored.f1));
    }

    @Override
    public Outcome apply(Edit<V> edit, long time) throws Exception {
        if (time == Times.START && edit.isUpsert() && !edit.snapshot() && rows.expiry.byEventTime()) {
            throw TableStore.untimedRow(core.uid());
        }
        Tuple2<Edit<V>, Long> stored = state.get(edit.key());
        Edit<V> kept = edit.isUpsert() ? edit.withValue(values.copy(edit.row())) : edit;
        long since = time;
        if (stored != null) {
            if (!rules.applies(edit.version(), edit.snapshot(), stored.f0.version(), stored.f0.snapshot())) {
                stale.add(0, 1);
                return Outcome.NEITHER;
            }
            kept = edit.version() == Change.NO_VERSION ? kept.withVersion(stored.f0.version()) : kept;
            since = Math.max(time, agingOf(stored.f0).expiry.timeOf(stored.f1));
            remove(edit.key());
        }
        put(kept, agingOf(kept).expiry.stamp(since));
        keepUnderCap();
        if (edit.isUpsert() == (stored != null && stored.f0.isUpsert())) {
            return Outcome.NEITHER;
        }
        return edit.isUpsert() ? Outcome.ADDED : Outcome.REMOVED;
    }

    @Override
    public boolean expire(Chunk chunk) throws Exception {
        return expire(rows, chunk) && expire(markers, chunk);
    }

    private boolean expire(Aging aging, Chunk chunk) throws Exception {
        long reached = core.time().reached();
        if (aging.expiry.byEventTime() && reached <= Times.LOADED) {
            return true;
        }
        long dead = aging.expiry.deadThrough(reached);
        while (!aging.oldestFirst.isEmpty() && aging.oldestFirst.first().stamp() <= dead) {
            if (chunk.isSpent()) {
                return false;
            }
            chunk.visited();
            Place due = aging.oldestFirst.first();
            Edit<V> edit = remove(due.key());
            if (due.stamp() == Times.START) {
                // A row without a time, such as one of a snapshot, starts its TTL with the first time that closes.
                put(edit, reached);
            } else if (edit.isUpsert()) {
                put(edit.<V>withValue(null).withSnapshot(false), markers.expiry.stamp(reached));
                expired.add(0, 1);
                onExpiry.visit(due.key());
            }
        }
        aging.wake();
        return true;
    }

    private void put(Edit<V> edit, long stamp) throws Exception {
        if (edit.isUpsert() || edit.version() != Change.NO_VERSION) {
            state.put(edit.key(), Tuple2.of(edit, stamp));
            agingOf(edit).add(edit.key(), stamp);
        }
    }

    private Edit<V> remove(Key key) throws Exception {
        Tuple2<Edit<V>, Long> stored = state.get(key);
        state.remove(key);
        agingOf(stored.f0).remove(key, stored.f1);
        return stored.f0;
    }

    private void keepUnderCap() throws Exception {
        while (rows.count + markers.count > cap) {
            if (rules.byWriting() && !markers.oldestFirst.isEmpty()) {
                // The user has not asked for these deletes to be remembered, so they give way to rows.
                remove(markers.oldestFirst.first().key());
                continue;
            }
            if (!expendable) {
                String deletes = markers.count == 0 ? "" : ", counting " + markers.count + " deletes that it remembers";
                throw new JobStoppedException("The broadcast table of \"" + core.uid() + "\" has outgrown its cap of "
                        + cap + " rows" + deletes + ". Raise the cap and restore, or drop broadcast(…) and"
                        + " change the uid to partition the table");
            }
            remove(
                    rows.oldestFirst.isEmpty()
                            ? state.iterator().next().getKey()
                            : rows.oldestFirst.first().key());
        }
    }

    private Aging agingOf(Edit<V> edit) {
        return edit.isUpsert() ? rows : markers;
    }

    private record Place(long stamp, Key key) {}

    /** The rows or the markers: their number and, if they expire, their order. A restore rebuilds both. */
    private final class Aging {
        private final Expiry expiry;
        private final boolean restamps;
        private final NavigableSet<Place> oldestFirst =
                new TreeSet<>(Comparator.comparingLong(Place::stamp).thenComparing(Place::key));
        private long count;

        Aging(String name, Retention retention) {
            expiry = new Expiry(core, retention);
            restamps = expiry.restamps(expiry.takeOver(name));
        }

        void restore(Key key, Tuple2<Edit<V>, Long> stored) {
            if (restamps) {
                stored.f1 = expiry.stamp(Times.START);
            }
            add(key, stored.f1);
        }

        void add(Key key, long stamp) {
            count++;
            if (expiry.byClock() || expiry.byEventTime()) {
                oldestFirst.add(new Place(stamp, key));
                wake();
            }
        }

        void remove(Key key, long stamp) {
            count--;
            oldestFirst.remove(new Place(stamp, key));
        }

        void wake() {
            expiry.wakeFor(
                    oldestFirst.isEmpty() ? Times.END : oldestFirst.first().stamp());
        }
    }
}
