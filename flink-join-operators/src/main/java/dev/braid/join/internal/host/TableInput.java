package dev.braid.join.internal.host;

import dev.braid.common.JobStoppedException;
import dev.braid.engine.operator.OperatorLogic;
import dev.braid.join.Found;
import dev.braid.join.JoinBounds;
import dev.braid.join.JoinInput;
import dev.braid.join.LatestRows;
import dev.braid.join.Miss;
import dev.braid.join.RowBuffer;
import dev.braid.join.TableChange;
import dev.braid.join.ValidVersions;
import dev.braid.join.VersionedRows;
import dev.braid.join.internal.JoinSide;
import dev.braid.join.internal.enrich.Ages;
import dev.braid.join.internal.enrich.LookupTable;
import dev.braid.join.internal.enrich.PartitionedRows;
import dev.braid.join.internal.enrich.Versions;
import dev.braid.join.internal.enrich.VersionsByValidity;
import dev.braid.table.spi.FoldRules;
import dev.braid.table.spi.KeyedChange;
import dev.braid.ttl.Retention;
import java.time.Instant;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.jspecify.annotations.Nullable;

/** The way from a table to a join function. No change is set aside: a late one is still applied. */
final class TableInput<V> extends HostedInput<TableChange<V>> {
    private final Plan<V> plan;

    /**
     * What the builder knows of the table.
     *
     * @param derived whether its changes are both its history and, for other readers, the same as they came
     * @param loadedAt the watermark at which it has loaded, unless the function names another
     */
    record Plan<V>(TypeInformation<V> type, FoldRules rules, boolean readsHistory, boolean derived, long loadedAt)
            implements Factory<TableChange<V>> {
        @Override
        public HostedInput<TableChange<V>> create(
                HostedRuntime<?, ?, ?> runtime, int index, Delivery<TableChange<V>> function) {
            return new TableInput<>(runtime, this, index, function);
        }
    }

    /** The one implementation of a change. */
    record Received<V>(KeyedChange<V> change, long time) implements TableChange<V> {
        @Override
        public @Nullable V row() {
            return change.value();
        }
    }

    private TableInput(HostedRuntime<?, ?, ?> runtime, Plan<V> plan, int index, Delivery<TableChange<V>> function) {
        super(runtime, JoinSide.TABLE, index, function);
        this.plan = plan;
    }

    @Override
    OperatorLogic.RowReceiver<KeyedChange<V>> receiver() {
        return (key, change, time) -> {
            if (plan.readsHistory() ? !plan.derived() || change.isHistory() : !change.isHistory()) {
                int group = context.storage().groups().of(key);
                Call call = runtime.call(key, group, time, context.time().through(group), time);
                function.deliver(new Received<>(change, time), call);
            }
        };
    }

    boolean readsHistory() {
        return plan.readsHistory();
    }

    long loadedAt() {
        return plan.loadedAt();
    }

    VersionedRows<V> history(long maxAge, Retention rememberDeletes) throws Exception {
        if (!plan.readsHistory()) {
            throw runtime.refusal("versionsOf needs the table's history; build the join with ofHistory(facts, table)");
        }
        Ages ages = Ages.of(plan.rules(), rememberDeletes, maxAge);
        context.metrics().of(label).gauge("closedTime", this::closedInAllGroups);
        return new HostedVersions<>(this, new Versions<>(context, label, plan.type(), plan.rules(), ages));
    }

    ValidVersions<V> byValidity(
            KeySelector<V, Instant> validFrom, long lookBack, long maxAge, Retention rememberDeletes) throws Exception {
        if (HostBuilder.dependsOnTheRun(plan.rules().retention())) {
            throw runtime.refusal("validVersionsOf needs a table with keepForever() or expireAfter(ttl)");
        }
        Ages ages = Ages.of(plan.rules(), rememberDeletes, maxAge);
        var versions = new VersionsByValidity<>(
                context,
                new VersionsByValidity.Settings<>(
                        plan.type(), plan.rules(), validFrom, ages, lookBack, !plan.readsHistory()));
        runtime.tables.add(versions::prune);
        return new ValidVersions<>() {
            @Override
            public void apply(TableChange<V> change) throws Exception {
                var received = (Received<V>) change;
                versions.add(received.change(), received.time(), closedTime());
            }

            @Override
            public @Nullable Found<V> validAt(Instant businessTime) throws Exception {
                Call call = runtime.hosted.call();
                return call.key.isNull()
                        ? Found.none(Miss.NULL_KEY)
                        : versions.validAt(call.key, call.time, businessTime);
            }
        };
    }

    LatestRows<V> latest(Retention rememberDeletes) throws Exception {
        if (plan.readsHistory()) {
            throw runtime.refusal(
                    "latestRowsOf needs changes as they come; build the join with ofLatest(facts, table)");
        }
        var table = new LookupTable<>(PartitionedRows.home(context), plan.type(), plan.rules(), rememberDeletes);
        runtime.tables.add((watermark, budget) -> table.expire(budget));
        return new LatestRows<>() {
            @Override
            public void apply(TableChange<V> change) throws Exception {
                var received = (Received<V>) change;
                table.apply(received.change(), received.time());
            }

            @Override
            public Found<V> find() throws Exception {
                Call call = runtime.hosted.call();
                return table.find(call.key, call.time);
            }
        };
    }

    @Override
    public RowBuffer<TableChange<V>> buffer(JoinBounds bounds) {
        throw forStreams("buffer");
    }

    @Override
    public RowBuffer<TableChange<V>> buffer(JoinBounds bounds, RowBuffer.ExpiryListener<TableChange<V>> listener) {
        throw forStreams("buffer");
    }

    @Override
    public RowBuffer<TableChange<V>> buffer(Retention retention) {
        throw forStreams("buffer");
    }

    @Override
    public VersionedRows<TableChange<V>> versions() {
        throw forStreams("versions");
    }

    @Override
    public void holdUntilClosed(JoinInput<?> other) {
        throw forStreams("holdUntilClosed");
    }

    @Override
    public void holdUntilLoaded(JoinInput<? extends TableChange<?>> table) {
        throw forStreams("holdUntilLoaded");
    }

    @Override
    public void holdUntilLoaded(JoinInput<? extends TableChange<?>> table, long watermark) {
        throw forStreams("holdUntilLoaded");
    }

    @Override
    public void acceptLate() {
        throw forStreams("acceptLate");
    }

    @Override
    public void acceptUntimed() {
        throw forStreams("acceptUntimed");
    }

    @Override
    public void setAside(TableChange<V> row, String fault, String advice) {
        throw forStreams("setAside");
    }

    private JobStoppedException forStreams(String call) {
        return runtime.refusal(call + " is for a stream's input. A table's rows go in versionsOf or latestRowsOf");
    }
}
