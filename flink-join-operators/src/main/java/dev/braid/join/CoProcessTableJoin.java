package dev.braid.join;

import dev.braid.common.Times;
import dev.braid.engine.keys.Key;
import dev.braid.engine.operator.OperatorBuilder;
import dev.braid.engine.operator.UserCode;
import dev.braid.engine.state.StateSignature;
import dev.braid.join.internal.JoinSide;
import dev.braid.join.internal.OnLate;
import dev.braid.join.internal.host.HostBuilder;
import dev.braid.join.spi.JoinKeys;
import dev.braid.table.ChangelogTable;
import dev.braid.table.spi.ChangeFeedTable;
import java.time.Duration;
import java.util.Objects;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/**
 * Runs a {@link KeyedJoinFunction} on a stream of facts and a table, as {@link TemporalJoin} and {@link LookupJoin} run
 * theirs. Facts go to {@code processElement1}, and the table's changes to {@code processElement2}.
 */
public final class CoProcessTableJoin<K, F, V> {
    private static final String KIND = "co-process table join";

    private final DataStream<F> facts;
    private final ChangeFeedTable<K, V> table;
    private final boolean readsHistory;
    private @Nullable KeySelector<F, Key> keys;
    private @Nullable String uid;
    private long grace;
    private OnLate late = OnLate.STOP_UNLESS_READ;

    private CoProcessTableJoin(DataStream<F> facts, ChangelogTable<K, V> table, boolean readsHistory) {
        this.facts = Objects.requireNonNull(facts, "facts");
        this.table = ChangeFeedTable.of(table);
        this.readsHistory = readsHistory;
    }

    /**
     * For a function that asks what the table held at an event time, through {@link JoinRuntime#versionsOf}.
     *
     * @throws IllegalArgumentException if the table's rows expire by the clock or by access
     */
    public static <K, F, V> CoProcessTableJoin<K, F, V> ofHistory(DataStream<F> facts, ChangelogTable<K, V> table) {
        HostBuilder.requireHistory(ChangeFeedTable.of(table), "ofLatest(facts, table)");
        return new CoProcessTableJoin<>(facts, table, true);
    }

    /** For a function that asks what the table holds now, through {@link JoinRuntime#latestRowsOf}. */
    public static <K, F, V> CoProcessTableJoin<K, F, V> ofLatest(DataStream<F> facts, ChangelogTable<K, V> table) {
        return new CoProcessTableJoin<>(facts, table, false);
    }

    /** Gives a fact's key in the table. Required. */
    public CoProcessTableJoin<K, F, V> on(KeySelector<F, K> key) {
        keys = JoinKeys.selector(facts, key, table.keyType());
        return this;
    }

    /**
     * Accepts rows this far behind the watermark. Time closes, and the output watermark trails, as much later.
     */
    public CoProcessTableJoin<K, F, V> grace(Duration duration) {
        grace = Times.nonNegativeMillis(duration, "grace");
        return this;
    }

    /**
     * Says that counting late rows is enough. Without this call a late row stops the job, unless the job reads the late
     * output.
     */
    public CoProcessTableJoin<K, F, V> dropLate() {
        late = late.then(OnLate.DROP);
        return this;
    }

    /** The operator's uid, under which savepoints keep its state. Required. */
    public CoProcessTableJoin<K, F, V> uid(String id) {
        uid = OperatorBuilder.requireUid(id, KIND);
        return this;
    }

    /**
     * Adds the operator to the job.
     *
     * @throws IllegalStateException if there is no key or no uid, or the job is in BATCH mode
     */
    public <O> EnrichmentResult<F, O> process(KeyedJoinFunction<K, F, TableChange<V>, O> function) {
        if (keys == null) {
            throw new IllegalStateException("This " + KIND + " has no key. Call on(key)");
        }
        UserCode.shippable(function, "function", facts);
        var signature = new StateSignature(KIND, 1, readsHistory ? "history" : "latest");
        var host = new HostBuilder(OperatorBuilder.requireUid(uid, KIND), signature, grace, late);
        TypeInformation<O> type = HostBuilder.resultType(function, facts.getType(), null);
        return new EnrichmentResult<>(
                readsHistory
                        ? host.ofHistory(facts, keys, table, 0, function, type)
                        : host.ofLatest(facts, keys, table, function, type),
                JoinSide.fact(facts));
    }
}
