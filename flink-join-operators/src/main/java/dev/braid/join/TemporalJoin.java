package dev.braid.join;

import dev.braid.join.internal.enrich.EnrichmentPlan;
import dev.braid.join.internal.enrich.TemporalLogic;
import dev.braid.table.ChangelogTable;
import dev.braid.table.spi.KeyedChange;
import dev.braid.table.spi.TemporalReader;
import dev.braid.ttl.Retention;
import dev.braid.common.Times;
import dev.braid.engine.operator.OperatorBuilder;
import dev.braid.engine.state.StateSignature;
import java.time.Duration;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;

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

    private long maxAge = Long.MAX_VALUE;
    private long history;

    private TemporalJoin(DataStream<F> facts, ChangelogTable<K, V> table) {
        super(KIND, facts, table);
        Retention retention = this.table.rules().retention();
        if (retention.clock() == Retention.Clock.PROCESSING_TIME || retention.refreshesOnAccess()) {
            throw new IllegalArgumentException("Table \"" + this.table.uid() + "\" has the retention \"" + retention
                    + "\", so what it held at an event time would depend on when the job ran. Give it keepForever() or"
                    + " expireAfter(ttl), or use a LookupJoin");
        }
    }

    /** Facts and upserts need timestamps; snapshot rows and deletes do not. */
    public static <F, K, V> TemporalJoin<F, K, V> of(DataStream<F> facts, ChangelogTable<K, V> table) {
        return new TemporalJoin<>(facts, table);
    }

    /** Takes a version that is more than this before the fact for a miss, {@link Miss#TOO_OLD}. */
    public TemporalJoin<F, K, V> maxAge(Duration age) {
        maxAge = Times.nonNegativeMillis(age, "maxAge");
        return this;
    }

    /** Grace for facts alone: old versions are kept this much longer, and the output watermark trails by as much. */
    public TemporalJoin<F, K, V> history(Duration duration) {
        history = Times.nonNegativeMillis(duration, "history");
        return this;
    }

    @Override
    <O> SingleOutputStreamOperator<O> wire(String id, EnrichmentPlan<F, V, O> plan, TypeInformation<O> type) {
        long oldest = maxAge;
        boolean derived = table.feed().isDerived();
        var changes = table.feed().history(new TemporalReader(facts, grace, history));
        // The operators that make a derived table have given its sources their grace already.
        return new OperatorBuilder(id, new StateSignature(KIND, 1, ""), table.keyType())
                .input(EnrichmentPlan.FACT, facts, plan.keys(), Times.plus(grace, history))
                .orderedInput(EnrichmentPlan.TABLE, changes, KeyedChange::key, derived ? 0 : grace)
                .build(type, context -> new TemporalLogic<>(context, plan, oldest, derived));
    }
}
