package dev.braid.flinksql.internal.temporal;

import dev.braid.common.Times;
import dev.braid.engine.index.WorkBudget;
import dev.braid.engine.keys.Key;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.operator.OperatorLogic;
import dev.braid.engine.operator.OperatorMetrics;
import dev.braid.engine.state.KeyGroupCounter;
import dev.braid.engine.takeover.StockEntry;
import dev.braid.engine.takeover.StockState;
import dev.braid.flinksql.internal.common.JoinedRows;
import dev.braid.flinksql.internal.common.Residual;
import dev.braid.flinksql.internal.common.StockRows;
import dev.braid.join.JoinType;
import java.io.IOException;
import java.util.Set;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.util.RowDataUtil;
import org.apache.flink.table.runtime.generated.JoinCondition;
import org.apache.flink.util.function.BiConsumerWithException;
import org.jspecify.annotations.Nullable;

/**
 * Flink SQL's temporal join. Each advance of the watermark starts a round, in which the facts at or before it pair with
 * the newest version at or before their own time, and old versions then go. A late fact waits for the next round. A
 * result has its fact's kind of change.
 */
final class SqlTemporalLogic implements OperatorLogic {
    private final OperatorContext<RowData> context;
    private final SqlTemporalJoin plan;
    private final @Nullable JoinCondition residual;
    private final JoinedRows results;
    private final WaitingFacts facts;
    private final SqlVersions versions;
    private final IdleKeys idleKeys;
    private final KeyGroupCounter matched;
    private final KeyGroupCounter unmatched;
    private final KeyGroupCounter lateFacts;
    private final KeyGroupCounter lateVersions;

    /** The watermarks of the latest round that has started, and of the latest that has finished. */
    private long started = Times.START;

    private long finished = Times.START;

    SqlTemporalLogic(OperatorContext<RowData> context, SqlTemporalJoin plan) throws Exception {
        this.context = context;
        this.plan = plan;
        context.time().follow(context.time()::combinedWatermark);
        residual = Residual.open(context, plan.condition());
        results = new JoinedRows(context, plan.types());
        facts = new WaitingFacts(context, plan.types().left());
        versions = new SqlVersions(context, plan.types().right());
        idleKeys = new IdleKeys(context, plan.minRetention(), plan.maxRetention());
        OperatorMetrics ofFacts = context.metrics().of(SqlTemporalJoin.FACT);
        matched = ofFacts.count("rowsMatched");
        unmatched = ofFacts.count("rowsUnmatched");
        lateFacts = ofFacts.count("rowsLate");
        lateVersions = context.metrics().of(SqlTemporalJoin.TABLE).count("rowsLate");
        StockRows.takeOver(context, Set.of("next-index", "timer", "cleanup-timestamp"), this::stockRows);
    }

    @Override
    public RowReceiver<RowData> receiver(int input) {
        return input == 0
                ? (key, fact, unstamped) -> addFact(key, fact, facts.nextNumber(key))
                : (key, change, unstamped) -> addVersion(key, change);
    }

    private void addFact(Key key, RowData fact, long number) throws IOException {
        long time = fact.getLong(plan.factTime());
        countIfLate(lateFacts, key, time);
        facts.add(key, fact, time, number);
        idleKeys.touch(key, time);
    }

    private void addVersion(Key key, RowData change) throws IOException {
        long time = change.getLong(plan.versionTime());
        countIfLate(lateVersions, key, time);
        versions.put(key, time, RowDataUtil.isAccumulateMsg(change) ? change : null);
        idleKeys.touch(key, Times.START);
    }

    private void countIfLate(KeyGroupCounter late, Key key, long time) {
        if (time <= started) {
            late.add(groupOf(key), 1);
        }
    }

    @Override
    public boolean advance(WorkBudget budget) throws Exception {
        long watermark = context.time().followedWatermark();
        // No advance can follow the final watermark, so there every turn is a round.
        for (boolean ends = watermark == Times.END; ends || finished < watermark; ends = false) {
            if (finished == started) {
                started = watermark;
            }
            if (!facts.release(started, budget, this::join)
                    || !versions.prune(started, budget, key -> idleKeys.touch(key, Times.START))) {
                return false;
            }
            finished = started;
        }
        // The rest of a round that a restore has cut short needs its versions, and waits for the next watermark.
        return facts.isReleasing() || idleKeys.expire(facts.earliest(), budget, versions::clear);
    }

    @Override
    public long watermark() {
        return finished;
    }

    private void join(Key key, RowData fact) throws IOException {
        RowData version = versions.asOf(key, fact.getLong(plan.factTime()));
        boolean matches = version != null && (residual == null || residual.apply(fact, version));
        (matches ? matched : unmatched).add(groupOf(key), 1);
        idleKeys.release(key, started, versions);
        if (matches || plan.type() == JoinType.LEFT) {
            results.emit(fact.getRowKind(), fact, matches ? version : null);
        }
    }

    private int groupOf(Key key) {
        return context.storage().groups().of(key);
    }

    /** Flink maps a fact's number among those of its key to the fact, and a version's time to the version. */
    private StockEntry.@Nullable Reader stockRows(StockState.Declaration state, StockRows stock) {
        return switch (state.name()) {
            case "left" ->
                reader(
                        stock.rows(0, state.type().part(1), plan.types().left()),
                        (entry, fact) ->
                                addFact(entry.key(), fact, entry.mapKey().readLong()));
            case "right" ->
                reader(
                        stock.rows(1, state.type().part(1), plan.types().right()),
                        (entry, change) -> addVersion(entry.key(), change));
            default -> null;
        };
    }

    private static StockEntry.Reader reader(
            StockRows.StoredRows rows, BiConsumerWithException<StockEntry, RowData, IOException> add) {
        return entry -> {
            boolean isNull = entry.value().readBoolean();
            if (!isNull) {
                add.accept(entry, rows.read(entry, entry.value()));
            }
        };
    }
}
