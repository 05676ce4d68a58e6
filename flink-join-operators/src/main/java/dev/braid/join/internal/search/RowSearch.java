package dev.braid.join.internal.search;

import dev.braid.common.Times;
import dev.braid.engine.keys.CommonKeyType;
import dev.braid.engine.keys.Key;
import dev.braid.engine.operator.OperatorBuilder;
import dev.braid.engine.operator.Upstream;
import dev.braid.engine.operator.UserCode;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.types.InferredTypes;
import dev.braid.join.internal.JoinSide;
import dev.braid.join.internal.enrich.Loading;
import dev.braid.join.internal.functions.EnrichmentPlan;
import dev.braid.join.internal.host.HostBuilder;
import dev.braid.join.spi.JoinKeys;
import dev.braid.table.InOrder;
import dev.braid.table.spi.ChangeFeed;
import dev.braid.table.spi.ChangeFeedTable;
import dev.braid.table.spi.FoldRules;
import dev.braid.table.spi.KeyedChange;
import dev.braid.table.spi.KeyedChangeType;
import dev.braid.table.spi.RouterLogic;
import dev.braid.table.spi.TemporalReader;
import dev.braid.ttl.Retention;
import java.io.Serializable;
import java.lang.reflect.Modifier;
import java.util.Objects;
import org.apache.flink.api.common.functions.InvalidTypesException;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.api.java.typeutils.TypeExtractor;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.jspecify.annotations.Nullable;

/** What a builder has been told by {@code onColumn}, {@code inRange} and {@code copies}, and the wiring of that. */
public final class RowSearch<F, K, V> {
    /** Flink's number of key groups for a job that sets none and starts with fewer than 86 subtasks. */
    private static final int USUAL_KEY_GROUPS = 128;

    private final DataStream<F> stream;
    private final ChangeFeedTable<K, V> table;
    private @Nullable EqualKey<F, V, ?> column;
    private @Nullable RangeColumns<F, V> range;

    /** Zero unless the user has said. */
    private int copies;

    /**
     * The settings of a lookup join.
     *
     * @param cap zero unless the table is broadcast
     * @param loadedAt the watermark at which the table has loaded
     */
    public record Lookup(long cap, long loadedAt, boolean acceptsLate) implements Serializable {
        boolean isBroadcast() {
            return cap > 0;
        }
    }

    private record EqualKey<F, V, C>(KeySelector<F, Key> ofFact, KeySelector<V, C> ofRow, TypeInformation<C> type) {
        ChangeFeed<V> route(String uid, ChangeFeedTable<?, V> rows) {
            return RouterLogic.wire(uid, rows, ofRow, type);
        }
    }

    public RowSearch(DataStream<F> facts, ChangeFeedTable<K, V> table) {
        this.stream = facts;
        this.table = table;
    }

    /** Without a type, keys take that of the row's column, and a fact's is converted to it. */
    public <C> void onColumn(KeySelector<F, C> ofFact, KeySelector<V, C> ofRow, @Nullable TypeInformation<C> stated) {
        UserCode.shippable(ofRow, "column selector", stream);
        TypeInformation<C> type = stated != null
                ? stated
                : UserCode.keyType(ofRow, table.valueType(), "onColumn(factKey, rowColumn, keyType)");
        KeySelector<F, Key> keys = JoinKeys.selector(stream, ofFact, type);
        TypeInformation<?> ofFacts = stated == null ? knownType(ofFact, stream.getType()) : null;
        if (ofFacts != null
                && ofFacts.getTypeClass() != type.getTypeClass()
                && CommonKeyType.of(ofFacts, type) == null) {
            throw new IllegalArgumentException("The fact's key is a " + ofFacts + " and the row's column a " + type
                    + ", so no rows could match. Have both selectors of onColumn return one type");
        }
        column = new EqualKey<>(keys, ofRow, type);
    }

    public void inRange(KeySelector<F, ?> value, KeySelector<V, ?> from, KeySelector<V, ?> until) {
        range = new RangeColumns<>(
                UserCode.shippable(value, "selector of the fact's value", stream),
                UserCode.shippable(from, "selector of the range's start", stream),
                UserCode.shippable(until, "selector of the range's end", stream));
        TypeInformation<?> type = knownType(from, table.valueType());
        if (type != null && RangeValues.kindOf(type.getTypeClass()) == 0) {
            throw new IllegalArgumentException(RangeValues.refusal(type.getTypeClass()));
        }
    }

    public void copies(int count) {
        if (count < 1 || count > keyGroups()) {
            throw new IllegalArgumentException("copies(" + count + ") is out of range; use from 1 to " + keyGroups()
                    + ". For more, raise the job's maximum parallelism");
        }
        copies = count;
    }

    /** Whether the join searches at all, and does not go by the table's key. */
    public boolean isUsed() {
        return column != null || range != null;
    }

    /** Refuses calls that contradict each other. {@code hasKey} says whether {@code on} was called. */
    public void check(boolean hasKey) {
        if (hasKey && column != null) {
            throw new IllegalStateException("on(key) and onColumn(…) contradict each other; keep one");
        } else if (hasKey && range != null) {
            throw new IllegalStateException("on(key) finds at most one row, so inRange(…) has none to choose from."
                    + " Give the equal key with onColumn(…), or test that one row with where(…)");
        } else if (copies != 0 && (range == null || column != null)) {
            throw new IllegalStateException("copies(…) is for inRange(…) without an equal key. A key spreads the table"
                    + " by itself, so drop copies(…)");
        }
    }

    /** The part of the state's signature that the search decides. Its wording is stored. */
    public String fixedSettings() {
        String way = column == null ? "by range" : range == null ? "by column" : "by column and range";
        return copies <= 1 ? way : way + ", " + copies + " copies in " + keyGroups() + " key groups";
    }

    /** {@code factLag} is further grace, for facts alone, and {@code maxAge} is {@code Long.MAX_VALUE} for no limit. */
    public <O> SingleOutputStreamOperator<O> temporal(
            HostBuilder host, EnrichmentPlan<F, V, O> plan, TypeInformation<O> type, long factLag, long maxAge) {
        DataStream<F> facts = host.facts(stream);
        SearchPlan<F, V> search = plan(host, facts);
        DataStream<KeyedChange<V>> changes =
                routed(host.uid()).history(new TemporalReader(facts, host.grace(), factLag));
        // The router has given the table its grace already.
        return new OperatorBuilder(host.uid(), host.signature(), search.keyType())
                .input(JoinSide.FACT, facts, search.keys(), Times.plus(host.grace(), factLag))
                .orderedInput(JoinSide.TABLE, changes, KeyedChange::route, 0)
                .build(type, context -> new TemporalSearchLogic<>(context, search, plan, maxAge));
    }

    public <O> SingleOutputStreamOperator<O> lookup(
            HostBuilder host, EnrichmentPlan<F, V, O> plan, TypeInformation<O> type, Lookup given) {
        if (given.isBroadcast() && copies != 0) {
            throw new IllegalStateException("broadcast(…) gives every subtask a copy already; drop it or copies(…)");
        }
        requireExpiryWithoutFacts();
        DataStream<F> facts = host.facts(stream);
        SearchPlan<F, V> search = plan(host, facts);
        DataStream<KeyedChange<V>> changes = routed(host.uid()).live();
        // The router's watermark is a millisecond behind the table's.
        long loadedAt = given.loadedAt() == Times.END
                ? Times.END
                : Math.max(Times.minus(given.loadedAt(), 1), Loading.ANY_WATERMARK);
        Lookup settings = new Lookup(given.cap(), loadedAt, given.acceptsLate());
        OperatorBuilder builder = new OperatorBuilder(host.uid(), host.signature(), search.keyType());
        if (settings.isBroadcast()) {
            builder.unkeyedInput(JoinSide.FACT, facts, host.grace()).unkeyedInput(JoinSide.TABLE, changes.broadcast());
        } else {
            builder.input(JoinSide.FACT, facts, search.keys(), host.grace())
                    .orderedInput(JoinSide.TABLE, changes, KeyedChange::route, 0);
        }
        return builder.build(type, context -> new LookupSearchLogic<>(context, search, plan, settings));
    }

    /** Rows expire in the router, which sees neither the facts nor their time, and ends with the table. */
    private void requireExpiryWithoutFacts() {
        Retention retention = table.rules().retention();
        if (retention.clock() == Retention.Clock.EVENT_TIME || retention.refreshesOnAccess()) {
            throw new IllegalStateException("Table \"" + table.uid() + "\" has the retention \"" + retention
                    + "\", which a lookup by " + (range == null ? "onColumn(…)" : "inRange(…)") + " cannot follow: its"
                    + " rows expire before facts reach them. Give it keepForever() or a TTL by the clock since the"
                    + " last write, or use a TemporalJoin for a TTL in event time");
        } else if (retention.clock() == Retention.Clock.PROCESSING_TIME && Upstream.isBounded(table.keyedChanges())) {
            throw new IllegalStateException("Table \"" + table.uid() + "\" has the retention \"" + retention
                    + "\" and an input that ends. In a lookup by onColumn(…) or inRange(…), none of its rows would"
                    + " expire after that. Give it keepForever()");
        }
    }

    private SearchPlan<F, V> plan(HostBuilder host, DataStream<F> facts) {
        JoinSide<F> side = JoinSide.fact(facts);
        if (column != null) {
            return new SearchPlan<>(
                    side, column.ofFact(), column.type(), table.valueType(), range, host.late(), true, false);
        }
        TableCopies each = tableCopies();
        RangeColumns<F, V> bounds = Objects.requireNonNull(range);
        KeySelector<F, Key> keys = fact -> each.keyFor(bounds.valueOf(fact));
        boolean crowds = copies == 0 && stream.getExecutionEnvironment().getParallelism() > 1;
        return new SearchPlan<>(side, keys, Types.INT, table.valueType(), bounds, host.late(), false, crowds);
    }

    /** The table's changes, each on its way to where its row is searched for, or was. */
    private ChangeFeed<V> routed(String uid) {
        ChangeFeedTable<K, V> checked = withBoundsChecked(uid);
        // A table that forgets sends an expiry as such, and not as a delete, so a miss can tell the two apart.
        FoldRules own = checked.rules();
        FoldRules rules = new FoldRules(own.retention(), true, own.markers(), own.snapshotsYield(), own.byWriting());
        var rows = ChangeFeedTable.raw(checked.uid(), checked.feed(), table.keyType(), table.valueType(), rules);
        if (column != null) {
            return column.route(uid + "-routes", rows);
        }
        ChangeFeed<V> feed = RouterLogic.wire(uid + "-routes", rows, row -> 0, Types.INT);
        TableCopies each = tableCopies();
        DataStream<KeyedChange<V>> copied = InOrder.flatMap(
                feed.stream(), uid + "-copies", new KeyedChangeType<>(table.valueType()), each::sendToEach);
        return feed.through(copied, table.valueType());
    }

    /** A bad range stops the job before any state holds its row, so that a resumed job can filter it out. */
    private ChangeFeedTable<K, V> withBoundsChecked(String uid) {
        RangeColumns<F, V> bounds = range;
        if (bounds == null) {
            return table;
        }
        return ChangeFeedTable.of(table.filter(row -> {
                    bounds.idOf(row, Cursor.NO_ID, uid);
                    return true;
                })
                .uid(uid + "-bounds"));
    }

    private TableCopies tableCopies() {
        return new TableCopies(Math.max(copies, 1), keyGroups());
    }

    private int keyGroups() {
        int stated = stream.getExecutionEnvironment().getMaxParallelism();
        return stated > 0 ? stated : USUAL_KEY_GROUPS;
    }

    /** The type that a selector gives, or null if that is known only at run time, where it is checked too. */
    private static <T> @Nullable TypeInformation<?> knownType(KeySelector<T, ?> selector, TypeInformation<T> rows) {
        try {
            TypeInformation<?> type = InferredTypes.portable(TypeExtractor.getKeySelectorTypes(selector, rows));
            Class<?> given = type.getTypeClass();
            return given == Object.class || Modifier.isAbstract(given.getModifiers()) ? null : type;
        } catch (InvalidTypesException unknown) {
            return null;
        }
    }
}
