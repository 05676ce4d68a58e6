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
import org.apache.flink.api.common.InvalidProgramException;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/**
 * Runs a {@link KeyedJoinFunction} on a stream and a table, for a rule that neither {@link TemporalJoin} nor
 * {@link LookupJoin} has. The stream's rows, called facts, go to {@code processElement1}, and the table's changes go to
 * {@code processElement2}.
 *
 * <pre>{@code
 * EnrichmentResult<Sale, String> priced = CoProcessTableJoin.ofHistory(sales, prices)
 *         .on(Sale::product)
 *         .uid("pricing")
 *         .process(new Pricing());
 * }</pre>
 *
 * @param <K> the key
 * @param <F> the facts
 * @param <V> the table's rows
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
     * Starts a join whose function asks what the table held at an event time. The function calls
     * {@link JoinInput#holdUntilClosed} and {@link JoinRuntime#versionsOf} in {@code open}.
     *
     * @param facts the stream whose rows look for a row of the table
     * @param table the table to look in
     * @param <K> the key
     * @param <F> the facts
     * @param <V> the table's rows
     * @return a builder that needs a key, a uid and the function
     * @throws IllegalArgumentException if the table's rows expire by the clock or by access
     */
    public static <K, F, V> CoProcessTableJoin<K, F, V> ofHistory(DataStream<F> facts, ChangelogTable<K, V> table) {
        HostBuilder.requireHistory(ChangeFeedTable.of(table), "ofLatest(facts, table)");
        return new CoProcessTableJoin<>(facts, table, true);
    }

    /**
     * Starts a join whose function asks what the table holds now. The function calls
     * {@link JoinInput#holdUntilLoaded(JoinInput)} and {@link JoinRuntime#latestRowsOf} in {@code open}.
     *
     * @param facts the stream whose rows look for a row of the table
     * @param table the table to look in
     * @param <K> the key
     * @param <F> the facts
     * @param <V> the table's rows
     * @return a builder that needs a key, a uid and the function
     */
    public static <K, F, V> CoProcessTableJoin<K, F, V> ofLatest(DataStream<F> facts, ChangelogTable<K, V> table) {
        return new CoProcessTableJoin<>(facts, table, false);
    }

    /**
     * Sets how a fact gives its key in the table. It is required.
     *
     * @param key gives a fact's key
     * @return this builder
     * @throws InvalidProgramException if the selector cannot be serialized
     */
    public CoProcessTableJoin<K, F, V> on(KeySelector<F, K> key) {
        keys = JoinKeys.selector(facts, key, table.keyType());
        return this;
    }

    /**
     * Accepts rows that are up to this far behind the watermark, and would otherwise be late. The output watermark
     * trails by as much, and state is held that much longer. The default is zero.
     *
     * @param duration how far behind the watermark a row may be
     * @return this builder
     * @throws IllegalArgumentException if the duration is negative, or finer than a millisecond
     */
    public CoProcessTableJoin<K, F, V> grace(Duration duration) {
        grace = Times.nonNegativeMillis(duration, "grace");
        return this;
    }

    /**
     * Drops late rows, and only counts them in the metric {@code rowsLate}. A row is late if the watermarks, less any
     * grace, had already passed its time. By default such a row stops the job, unless the job reads the join's late
     * output.
     *
     * @return this builder
     */
    public CoProcessTableJoin<K, F, V> dropLate() {
        late = late.then(OnLate.DROP);
        return this;
    }

    /**
     * Sets the operator's uid, under which savepoints keep its state. It is required.
     *
     * @param id a name that is unique in the job, and stays the same in later versions of it
     * @return this builder
     * @throws IllegalStateException if the uid is blank
     */
    public CoProcessTableJoin<K, F, V> uid(String id) {
        uid = OperatorBuilder.requireUid(id, KIND);
        return this;
    }

    /**
     * Adds the operator that runs the function to the job.
     *
     * @param function the function to run
     * @param <O> the results
     * @return the join's output streams
     * @throws IllegalStateException if there is no key or no uid, or the job is in BATCH mode
     * @throws InvalidProgramException if the function cannot be serialized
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
