package dev.braid.join;

import dev.braid.common.Times;
import dev.braid.engine.keys.Key;
import dev.braid.engine.operator.OperatorBuilder;
import dev.braid.join.internal.JoinSide;
import dev.braid.join.internal.OnLate;
import dev.braid.join.internal.enrich.BroadcastLookupLogic;
import dev.braid.join.internal.enrich.Loading;
import dev.braid.join.internal.functions.BusinessTimeJoinFunction;
import dev.braid.join.internal.functions.EnrichmentPlan;
import dev.braid.join.internal.functions.LookupJoinFunction;
import dev.braid.join.internal.host.HostBuilder;
import dev.braid.join.internal.search.RowSearch;
import dev.braid.table.ChangelogTable;
import java.time.Instant;
import java.util.Objects;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.FilterFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;

/**
 * Pairs a fact with the row that its key has now. Facts wait, in checkpointed state, until the table has loaded: at its
 * end if all its sources are bounded, and otherwise at its first watermark. From then on they are answered as they
 * come, and the output follows their watermark alone.
 *
 * <p>Which side of a change a fact falls on depends on arrival; for results that a replay repeats, use a {@link
 * TemporalJoin}. Facts need no timestamps; those that have one can be late.
 */
public final class LookupJoin<F, K, V> extends Enrichment<F, K, V, LookupJoin<F, K, V>> {
    private static final String KIND = "lookup join";

    /** Zero unless the table is broadcast. */
    private long broadcastCap;

    private long loadedAt;
    private boolean acceptsLate;
    private boolean keepsLateTimes;

    private LookupJoin(DataStream<F> facts, ChangelogTable<K, V> table) {
        super(KIND, facts, table);
        loadedAt = Loading.byDefault(this.table);
    }

    public static <F, K, V> LookupJoin<F, K, V> of(DataStream<F> facts, ChangelogTable<K, V> table) {
        return new LookupJoin<>(facts, table);
    }

    /**
     * A watermark strategy for a table's input that says "loaded" after the first row that meets the condition, and
     * announces no event time. Every partition of the input must have such a row. If there are several, let the
     * condition hold for all later rows too, because Flink restarts a strategy afresh on restore.
     */
    public static <T> WatermarkStrategy<T> loadedWhen(FilterFunction<T> condition) {
        return Loading.signalledBy(Objects.requireNonNull(condition, "condition"));
    }

    /**
     * Keeps the whole table on the heap of every subtask, so facts are not shuffled and no key is hot. The job fails if
     * the table outgrows the cap. The joiner cannot use keyed state.
     */
    public LookupJoin<F, K, V> broadcast(long maxRows) {
        if (maxRows < 1) {
            throw new IllegalArgumentException("The broadcast cap " + maxRows + " is not positive; use 1 row or more");
        }
        broadcastCap = maxRows;
        return this;
    }

    /** Takes the table as loaded once its watermark has reached this time. */
    public LookupJoin<F, K, V> loadedAt(Instant watermark) {
        loadedAt = Math.max(watermark.toEpochMilli(), Loading.ANY_WATERMARK);
        return this;
    }

    /** Takes the table as loaded at its first watermark, even if its sources are bounded. */
    public LookupJoin<F, K, V> loadedAtFirstWatermark() {
        loadedAt = Loading.ANY_WATERMARK;
        return this;
    }

    /** Takes the table as loaded only at its end, for a source that ends without declaring itself bounded. */
    public LookupJoin<F, K, V> loadedAtEnd() {
        loadedAt = Times.END;
        return this;
    }

    /** Answers late facts too. They are still counted, and their results take the first time that is open. */
    public LookupJoin<F, K, V> acceptLate() {
        acceptsLate = true;
        return this;
    }

    /**
     * Answers late facts as {@link #acceptLate()} does, but their results keep the facts' own times. They are then
     * behind the watermark, so a window or a join downstream judges them by its own grace. It is for a lookup by the
     * table's key, with neither {@code broadcast} nor {@code validAt}.
     */
    public LookupJoin<F, K, V> passLate() {
        keepsLateTimes = true;
        return acceptLate();
    }

    @Override
    <O> SingleOutputStreamOperator<O> build(
            HostBuilder host, KeySelector<F, Key> keys, EnrichmentPlan<F, V, O> plan, TypeInformation<O> type) {
        requireOneWayWithLateFacts(businessTimes == null && broadcastCap == 0);
        if (businessTimes != null) {
            if (broadcastCap != 0) {
                throw new IllegalStateException(
                        "validAt() keeps each key's history, which a broadcast table has not; drop broadcast()");
            }
            var lookup = new BusinessTimeJoinFunction.AsLookup(loadedAt, acceptsLate);
            var valid = new BusinessTimeJoinFunction<K, F, V, O>(plan, businessTimes, null, lookup);
            return host.ofLatest(facts, keys, table, valid, type);
        }
        if (broadcastCap == 0) {
            return host.ofLatest(
                    facts, keys, table, new LookupJoinFunction<>(plan, loadedAt, acceptsLate, keepsLateTimes), type);
        }
        var settings = new BroadcastLookupLogic.Settings<>(
                JoinSide.fact(facts),
                keys,
                table.keyType(),
                table.valueType(),
                table.rules(),
                broadcastCap,
                loadedAt,
                late,
                acceptsLate);
        return new OperatorBuilder(host.uid(), host.signature(), table.keyType())
                .unkeyedInput(JoinSide.FACT, host.facts(facts), host.grace())
                .unkeyedInput(JoinSide.TABLE, table.keyedChanges().broadcast())
                .build(type, context -> new BroadcastLookupLogic<>(context, plan, settings));
    }

    @Override
    <O> SingleOutputStreamOperator<O> buildSearch(
            HostBuilder host, EnrichmentPlan<F, V, O> plan, TypeInformation<O> type) {
        requireOneWayWithLateFacts(false);
        return search.lookup(host, plan, type, new RowSearch.Lookup(broadcastCap, loadedAt, acceptsLate));
    }

    private void requireOneWayWithLateFacts(boolean canKeepTimes) {
        if (keepsLateTimes && !canKeepTimes) {
            throw new IllegalStateException(
                    "passLate() is for a partitioned lookup by the table's key, without validAt(); use acceptLate()");
        }
        if (acceptsLate && late != OnLate.STOP_UNLESS_READ) {
            throw new IllegalStateException("acceptLate() and " + (late == OnLate.FAIL ? "failOnLate()" : "dropLate()")
                    + " contradict each other; keep one");
        }
    }

    @Override
    String fixedSettings() {
        return broadcastCap == 0 ? "partitioned" : "broadcast";
    }

    /** Format 2 keeps a partitioned table in a log. */
    @Override
    int format() {
        return broadcastCap == 0 ? 2 : 1;
    }
}
