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
 * Pairs a fact with the newest version of its key at or before its time. Of equal times the greater version wins if
 * the table is ordered by versions, and otherwise the later arrival. A deleted key is no match. Snapshot rows hold from
 * the start of time.
 *
 * <p>A fact waits until the table's time is closed through its own, so without late rows the results do not depend on
 * which input runs ahead. A version is kept until a newer one is closed, plus {@link #history}.
 *
 * <p>A table that is made from others, by re-keying, an aggregate or a join, has the versions that their times imply.
 */
public final class TemporalJoin<F, K, V> extends Enrichment<F, K, V, TemporalJoin<F, K, V>> {
    private static final String KIND = "temporal join";

    private @Nullable Duration maxAge;
    private long history;

    private TemporalJoin(DataStream<F> facts, ChangelogTable<K, V> table) {
        super(KIND, facts, table);
        HostBuilder.requireHistory(this.table, "a LookupJoin");
    }

    /** Facts and upserts need timestamps; snapshot rows and deletes do not. */
    public static <F, K, V> TemporalJoin<F, K, V> of(DataStream<F> facts, ChangelogTable<K, V> table) {
        return new TemporalJoin<>(facts, table);
    }

    /** Takes a version that is more than this before the fact for a miss, {@link Miss#TOO_OLD}. */
    public TemporalJoin<F, K, V> maxAge(Duration age) {
        Times.nonNegativeMillis(age, "maxAge");
        maxAge = age;
        return this;
    }

    /** Grace for facts alone: old versions are kept this much longer, and the output watermark trails by as much. */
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
