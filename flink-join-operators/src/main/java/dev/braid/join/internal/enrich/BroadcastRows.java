package dev.braid.join.internal.enrich;

import dev.braid.common.Times;
import dev.braid.engine.index.WorkBudget;
import dev.braid.engine.keys.Key;
import dev.braid.engine.keys.KeySerializer;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.operator.OperatorMetrics;
import dev.braid.engine.state.KeyAudit;
import dev.braid.engine.state.KeyGroupCounter;
import dev.braid.engine.state.PagedState;
import dev.braid.join.Found;
import dev.braid.join.Miss;
import dev.braid.table.Change;
import dev.braid.table.spi.FoldRules;
import dev.braid.table.spi.KeyedChange;
import dev.braid.table.spi.KeyedChangeType;
import dev.braid.table.spi.TableStore;
import dev.braid.ttl.Retention;
import dev.braid.ttl.spi.Expiry;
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
 * A whole table on the heap, in Flink's broadcast state: for each key the last change that applied, and its stamp. A
 * change without a row is the marker that keeps a removed row's version.
 */
final class BroadcastRows<V> implements CurrentRows<V> {
    private final OperatorContext<?> context;
    private final FoldRules rules;
    private final long cap;
    private final boolean expendable;
    private final PagedState.KeyVisitor onExpiry;
    private final TypeSerializer<V> values;
    private final BroadcastState<Key, Tuple2<KeyedChange<V>, Long>> state;
    private final Aging rows;
    private final Aging markers;
    private final KeyGroupCounter stale;
    private final KeyGroupCounter expired;

    private BroadcastRows(
            OperatorContext<?> context,
            String label,
            TypeInformation<?> keyType,
            TypeInformation<V> type,
            FoldRules rules,
            long cap,
            boolean expendable,
            PagedState.KeyVisitor onExpiry)
            throws Exception {
        this.context = context;
        this.rules = rules;
        this.cap = cap;
        this.expendable = expendable;
        this.onExpiry = onExpiry;
        values = context.serializer(type);
        TypeInformation<Tuple2<KeyedChange<V>, Long>> stamped = Types.TUPLE(KeyedChangeType.stored(type), Types.LONG);
        state = context.operatorState()
                .getBroadcastState(new MapStateDescriptor<>(
                        "braid.broadcast." + label,
                        new KeySerializer(context.serializer(keyType)),
                        context.serializer(stamped)));
        rows = new Aging(label, rules.retention());
        markers = new Aging(label + ".markers", rules.markers());
        for (Map.Entry<Key, Tuple2<KeyedChange<V>, Long>> entry : state.entries()) {
            agingOf(entry.getValue().f0).restore(entry.getKey(), entry.getValue());
        }
        context.storage().audit().add((limit, visitor) -> {
            Iterator<Map.Entry<Key, Tuple2<KeyedChange<V>, Long>>> entries = state.iterator();
            for (long left = limit; left > 0 && entries.hasNext(); left--) {
                KeyedChange<V> change = entries.next().getValue().f0;
                visitor.visit(change.key(), change.isUpsert() ? new KeyAudit.InputRow(label, change.row()) : null);
            }
        });
        OperatorMetrics metrics = context.metrics().of(label);
        metrics.gauge("rowsHeld", () -> rows.count);
        stale = metrics.count("rowsStale");
        expired = metrics.count("rowsExpired");
        keepUnderCap();
    }

    static Home home(OperatorContext<?> context, TypeInformation<?> keyType, long cap) {
        return new Home() {
            @Override
            public <V> CurrentRows<V> open(
                    String label,
                    TypeInformation<V> type,
                    FoldRules rules,
                    boolean expendable,
                    PagedState.KeyVisitor onExpiry)
                    throws Exception {
                return new BroadcastRows<>(context, label, keyType, type, rules, cap, expendable, onExpiry);
            }
        };
    }

    /** Gives a copy, as a result may carry the row to an operator that changes it. */
    @Override
    public @Nullable Found<V> read(Key key, long time) throws Exception {
        Tuple2<KeyedChange<V>, Long> stored = state.get(key);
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
    public Outcome apply(KeyedChange<V> change, long time) throws Exception {
        if (time == Times.START && change.isUpsert() && !change.snapshot() && rows.expiry.byEventTime()) {
            throw TableStore.untimedRow(context.uid());
        }
        Tuple2<KeyedChange<V>, Long> stored = state.get(change.key());
        KeyedChange<V> kept = change.isUpsert() ? change.withValue(values.copy(change.row())) : change;
        long since = time;
        if (stored != null) {
            if (!rules.applies(change.version(), change.snapshot(), stored.f0.version(), stored.f0.snapshot())) {
                stale.add(0, 1);
                return Outcome.NEITHER;
            }
            kept = change.version() == Change.NO_VERSION ? kept.withVersion(stored.f0.version()) : kept;
            since = Math.max(time, agingOf(stored.f0).expiry.timeOf(stored.f1));
            remove(change.key());
        }
        put(kept, agingOf(kept).expiry.stamp(since));
        keepUnderCap();
        if (change.isUpsert() == (stored != null && stored.f0.isUpsert())) {
            return Outcome.NEITHER;
        }
        return change.isUpsert() ? Outcome.ADDED : Outcome.REMOVED;
    }

    @Override
    public boolean expire(WorkBudget budget) throws Exception {
        return expire(rows, budget) && expire(markers, budget);
    }

    private boolean expire(Aging aging, WorkBudget budget) throws Exception {
        long reached = context.time().reached();
        if (aging.expiry.byEventTime() && reached <= Times.LOADED) {
            return true;
        }
        long dead = aging.expiry.deadThrough(reached);
        while (!aging.oldestFirst.isEmpty() && aging.oldestFirst.first().stamp() <= dead) {
            if (budget.isSpent()) {
                return false;
            }
            budget.visited();
            Place due = aging.oldestFirst.first();
            KeyedChange<V> change = remove(due.key());
            if (due.stamp() == Times.START) {
                // A row without a time, such as one of a snapshot, starts its TTL with the first time that closes.
                put(change, reached);
            } else if (change.isUpsert()) {
                put(change.<V>withValue(null).withSnapshot(false), markers.expiry.stamp(reached));
                expired.add(0, 1);
                onExpiry.visit(due.key());
            }
        }
        aging.wake();
        return true;
    }

    private void put(KeyedChange<V> change, long stamp) throws Exception {
        if (change.isUpsert() || change.version() != Change.NO_VERSION) {
            state.put(change.key(), Tuple2.of(change, stamp));
            agingOf(change).add(change.key(), stamp);
        }
    }

    private KeyedChange<V> remove(Key key) throws Exception {
        Tuple2<KeyedChange<V>, Long> stored = state.get(key);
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
                throw BroadcastLookupLogic.outgrown(context.uid(), cap, deletes);
            }
            remove(
                    rows.oldestFirst.isEmpty()
                            ? state.iterator().next().getKey()
                            : rows.oldestFirst.first().key());
        }
    }

    private Aging agingOf(KeyedChange<V> change) {
        return change.isUpsert() ? rows : markers;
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
            expiry = new Expiry(context, retention);
            restamps = expiry.restamps(expiry.takeOver(name));
        }

        void restore(Key key, Tuple2<KeyedChange<V>, Long> stored) {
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
