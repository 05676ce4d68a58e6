package dev.braid.flinksql.internal.regular;

import dev.braid.engine.index.WorkBudget;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.operator.OperatorLogic;
import dev.braid.flinksql.internal.common.Residual;
import dev.braid.join.JoinType;
import java.util.List;
import org.apache.flink.table.data.RowData;

/** Flink SQL's regular join. It hands each change to the join at once or in a mini-batch, and passes watermarks on. */
final class SqlRegularLogic implements OperatorLogic {
    private final OperatorContext<RowData> context;
    private final SqlRegularJoin plan;
    private final RowExpiry expiry;
    private final List<ChangelogHalf> halves;
    private final List<MiniBatch> batches;
    private long batched;

    SqlRegularLogic(OperatorContext<RowData> context, SqlRegularJoin plan) throws Exception {
        this.context = context;
        this.plan = plan;
        context.time().follow(context.time()::combinedWatermark);
        KeyTrees trees = new KeyTrees(context, plan);
        expiry = trees.expiry;
        var residual = Residual.open(context, plan.condition());
        var results = new ChangelogResults(context, plan);
        halves = List.of(
                new ChangelogHalf(trees, trees.left, trees.right, residual, results),
                new ChangelogHalf(trees, trees.right, trees.left, residual, results));
        batches = halves.stream().map(MiniBatch::new).toList();
        StockChangelogs.takeOver(context, plan, trees, results);
    }

    @Override
    public RowReceiver<RowData> receiver(int input) {
        ChangelogHalf half = halves.get(input);
        MiniBatch batch = batches.get(input);
        if (plan.batchSize() == 0) {
            return (key, row, unstamped) -> half.apply(key, RowChange.takenFrom(row));
        }
        return (key, row, unstamped) -> {
            batch.add(key, RowChange.takenFrom(row));
            if (++batched >= plan.batchSize()) {
                flush();
            }
        };
    }

    @Override
    public void timeMoved() throws Exception {
        flush();
    }

    @Override
    public void beforeBarrier() throws Exception {
        flush();
    }

    @Override
    public boolean advance(WorkBudget budget) throws Exception {
        return expiry.expire(budget);
    }

    @Override
    public long watermark() {
        return context.time().followedWatermark();
    }

    /** An outer side goes last, so that a row whose partner is in the same batch is never sent alone. */
    private void flush() throws Exception {
        int first = plan.type() == JoinType.RIGHT ? 0 : 1;
        batches.get(first).flush();
        batches.get(1 - first).flush();
        batched = 0;
    }
}
