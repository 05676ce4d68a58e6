package dev.braid.join;

import dev.braid.join.internal.OnLate;
import dev.braid.join.internal.enrich.EnrichmentPlan;
import dev.braid.join.internal.enrich.Loading;
import dev.braid.join.internal.enrich.LookupLogic;
import dev.braid.table.ChangelogTable;
import dev.braid.table.spi.KeyedChange;
import dev.braid.common.Times;
import dev.braid.engine.operator.Upstream;
import dev.braid.engine.operator.OperatorBuilder;
import dev.braid.engine.state.StateSignature;
import java.time.Instant;
import java.util.Objects;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.FilterFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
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

    private long broadcastCap = LookupLogic.PARTITIONED;
    private long loadedAt;
    private boolean acceptsLate;

    private LookupJoin(DataStream<F> facts, ChangelogTable<K, V> table) {
        super(KIND, facts, table);
        loadedAt = Upstream.isBounded(this.table.keyedChanges()) ? Times.END : Loading.ANY_WATERMARK;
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

    @Override
    <O> SingleOutputStreamOperator<O> wire(String id, EnrichmentPlan<F, V, O> plan, TypeInformation<O> type) {
        if (acceptsLate && late != OnLate.STOP_UNLESS_READ) {
            throw new IllegalStateException("acceptLate() and " + (late == OnLate.FAIL ? "failOnLate()" : "dropLate()")
                    + " contradict each other; keep one");
        }
        boolean partitioned = broadcastCap == LookupLogic.PARTITIONED;
        OperatorBuilder wiring = new OperatorBuilder(id, new StateSignature(KIND, 1, partitioned ? "partitioned" : "broadcast"), table.keyType());
        if (partitioned) {
            wiring.input(EnrichmentPlan.FACT, facts, plan.keys(), grace)
                    .orderedInput(EnrichmentPlan.TABLE, table.keyedChanges(), KeyedChange::key, 0);
        } else {
            wiring.unkeyedInput(EnrichmentPlan.FACT, facts, grace)
                    .unkeyedInput(EnrichmentPlan.TABLE, table.keyedChanges().broadcast());
        }
        var settings = new LookupLogic.Settings(broadcastCap, loadedAt, acceptsLate);
        return wiring.build(type, context -> new LookupLogic<>(context, plan, settings));
    }
}
