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
 * Gives each row of a stream, called a fact, the row that its key has now in a table.
 *
 * <pre>{@code
 * LookupJoin.of(orders, rates)
 *         .on(Order::currency)
 *         .uid("pricing")
 *         .leftWithReason((order, rate, miss) -> rate == null ? "unpriced: " + miss : "priced at " + rate.euros());
 * }</pre>
 *
 * <p>Facts wait, in checkpointed state, until the table has loaded: at its end if all its sources are bounded, and
 * otherwise at its first watermark. From then on they are answered as they come, and the output follows their watermark
 * alone.
 *
 * <p>Whether a fact sees a change to the table depends on which arrives first. For results that a replay repeats, use a
 * {@link TemporalJoin}. Facts need no timestamps, but those that have one can be late.
 *
 * @param <F> the facts
 * @param <K> the table's key
 * @param <V> the table's rows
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

    /**
     * Starts a lookup join of a stream to a table.
     *
     * @param facts the stream whose rows look for a row of the table
     * @param table the table to look in
     * @param <F> the facts
     * @param <K> the table's key
     * @param <V> the table's rows
     * @return a builder that needs a uid, and a way to find the row such as {@link #on}
     */
    public static <F, K, V> LookupJoin<F, K, V> of(DataStream<F> facts, ChangelogTable<K, V> table) {
        return new LookupJoin<>(facts, table);
    }

    /**
     * Makes a watermark strategy for a table's input, by which the table has loaded after the first row that meets a
     * condition. It announces no event time. Every partition of the input must have such a row. If there are several,
     * let the condition hold for all later rows too, because Flink starts a strategy afresh at a restore.
     *
     * @param condition recognizes the last row of the load
     * @param <T> the rows of the table's input
     * @return the strategy, for the source of the table's rows
     */
    public static <T> WatermarkStrategy<T> loadedWhen(FilterFunction<T> condition) {
        return Loading.signalledBy(Objects.requireNonNull(condition, "condition"));
    }

    /**
     * Keeps the whole table on the heap of every subtask, so that facts are not shuffled and no key is hot. By default
     * the table is partitioned by key. The joiner cannot use keyed state, and this choice cannot change across a
     * restore.
     *
     * @param maxRows the most rows that the table may have. The job stops if it outgrows that
     * @return this builder
     * @throws IllegalArgumentException if the cap is not positive
     */
    public LookupJoin<F, K, V> broadcast(long maxRows) {
        if (maxRows < 1) {
            throw new IllegalArgumentException("The broadcast cap " + maxRows + " is not positive; use 1 row or more");
        }
        broadcastCap = maxRows;
        return this;
    }

    /**
     * Holds the facts back until the table's watermark has reached a time. By default a table has loaded at its end if
     * all its sources are bounded, and otherwise at its first watermark.
     *
     * @param watermark the time at which the table counts as loaded
     * @return this builder
     */
    public LookupJoin<F, K, V> loadedAt(Instant watermark) {
        loadedAt = Math.max(watermark.toEpochMilli(), Loading.ANY_WATERMARK);
        return this;
    }

    /**
     * Holds the facts back only until the table's first watermark, even if its sources are bounded. By default a table
     * has loaded at its end if all its sources are bounded, and otherwise at its first watermark.
     *
     * @return this builder
     */
    public LookupJoin<F, K, V> loadedAtFirstWatermark() {
        loadedAt = Loading.ANY_WATERMARK;
        return this;
    }

    /**
     * Holds the facts back until the table's input has ended, for a source that ends without declaring itself bounded.
     * By default a table has loaded at its end if all its sources are bounded, and otherwise at its first watermark.
     *
     * @return this builder
     */
    public LookupJoin<F, K, V> loadedAtEnd() {
        loadedAt = Times.END;
        return this;
    }

    /**
     * Answers facts that are behind the watermark too, and stamps their results with the first time that is still open.
     * They are still counted as late. By default such a fact goes to the late output, or stops the job. The join does
     * not build with this and {@link #dropLate} or {@link #failOnLate}.
     *
     * @return this builder
     */
    public LookupJoin<F, K, V> acceptLate() {
        acceptsLate = true;
        return this;
    }

    /**
     * Answers facts that are behind the watermark too, and lets their results keep the facts' own times. A window or a
     * join downstream then judges them by its own grace. By default such a fact goes to the late output, or stops the
     * job. The join builds with this only if it goes by {@link #on}, and has none of {@link #broadcast},
     * {@link #validAt}, {@link #dropLate} and {@link #failOnLate}.
     *
     * @return this builder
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
