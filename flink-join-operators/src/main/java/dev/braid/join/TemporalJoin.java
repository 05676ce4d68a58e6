package dev.braid.join;

import dev.braid.common.Times;
import dev.braid.common.Wording;
import dev.braid.engine.keys.Key;
import dev.braid.join.internal.enrich.Ages;
import dev.braid.join.internal.functions.BusinessTimeJoinFunction;
import dev.braid.join.internal.functions.EnrichmentPlan;
import dev.braid.join.internal.functions.TemporalJoinFunction;
import dev.braid.join.internal.host.HostBuilder;
import dev.braid.table.ChangelogTable;
import java.time.Duration;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.jspecify.annotations.Nullable;

/**
 * Gives each row of a stream, called a fact, the version of a table's row that held at the fact's time.
 *
 * <pre>{@code
 * EnrichmentResult<Order, String> priced = TemporalJoin.of(orders, rates)
 *         .on(Order::currency)
 *         .uid("pricing")
 *         .left((order, rate) -> order.id() + (rate == null ? " has no rate" : " at " + rate.euros()));
 * }</pre>
 *
 * <p>A fact gets the newest version of its key at or before its time. Of equal times the greater version wins if the
 * table is ordered by versions, and otherwise the later arrival. A deleted key is no match. Snapshot rows hold from the
 * start of time.
 *
 * <p>A fact waits until the table's watermark has passed its time, so without late rows the results do not depend on
 * which input runs ahead. A version is kept until the watermarks have passed a newer one, plus {@link #history}.
 *
 * <p>A table that is made from others, by re-keying, an aggregate or a join, has the versions that their times imply.
 *
 * @param <F> the facts
 * @param <K> the table's key
 * @param <V> the table's rows
 */
public final class TemporalJoin<F, K, V> extends Enrichment<F, K, V, TemporalJoin<F, K, V>> {
    private static final String KIND = "temporal join";

    private @Nullable Duration maxAge;
    private long history;

    private TemporalJoin(DataStream<F> facts, ChangelogTable<K, V> table) {
        super(KIND, facts, table);
        HostBuilder.requireHistory(this.table, "a LookupJoin");
    }

    /**
     * Starts a temporal join of a stream to a table. Facts and upserts need timestamps, but snapshot rows and deletes
     * do not.
     *
     * @param facts the stream whose rows look for a row of the table
     * @param table the table to look in
     * @param <F> the facts
     * @param <K> the table's key
     * @param <V> the table's rows
     * @return a builder that needs a uid, and a way to find the row such as {@link #on}
     * @throws IllegalArgumentException if the table's rows expire by the clock or by access, since results would then
     *     depend on when the job ran
     */
    public static <F, K, V> TemporalJoin<F, K, V> of(DataStream<F> facts, ChangelogTable<K, V> table) {
        return new TemporalJoin<>(facts, table);
    }

    /**
     * Refuses versions that are too old: a fact whose version is more than this before it gets no row, and the reason
     * {@link Miss#TOO_OLD}. By default there is no limit.
     *
     * @param age the greatest age of a version, in event time
     * @return this builder
     * @throws IllegalArgumentException if the duration is negative, or finer than a millisecond
     */
    public TemporalJoin<F, K, V> maxAge(Duration age) {
        Times.nonNegativeMillis(age, "maxAge");
        maxAge = age;
        return this;
    }

    /**
     * Accepts facts that are this much further behind their watermark, without waiting any longer for the table. Old
     * versions are kept that much longer, and the output watermark trails by as much. The default is zero.
     *
     * @param duration the further grace for facts
     * @return this builder
     * @throws IllegalArgumentException if the duration is negative, or finer than a millisecond
     */
    public TemporalJoin<F, K, V> history(Duration duration) {
        history = Times.nonNegativeMillis(duration, "history");
        return this;
    }

    @Override
    <O> SingleOutputStreamOperator<O> build(
            HostBuilder host, KeySelector<F, Key> keys, EnrichmentPlan<F, V, O> plan, TypeInformation<O> type) {
        if (businessTimes != null) {
            var valid = new BusinessTimeJoinFunction<K, F, V, O>(plan, businessTimes, maxAge, null);
            return host.ofHistory(facts, keys, table, history, valid, type);
        }
        var function = new TemporalJoinFunction<K, F, V, O>(plan, maxAge, Wording.of(facts.getExecutionEnvironment()));
        return host.ofHistory(facts, keys, table, history, function, type);
    }

    @Override
    <O> SingleOutputStreamOperator<O> buildSearch(
            HostBuilder host, EnrichmentPlan<F, V, O> plan, TypeInformation<O> type) {
        return search.temporal(host, plan, type, history, Ages.limitOf(maxAge));
    }

    @Override
    String fixedSettings() {
        return "";
    }
}
