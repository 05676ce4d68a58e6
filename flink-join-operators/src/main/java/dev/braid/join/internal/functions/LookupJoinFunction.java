package dev.braid.join.internal.functions;

import dev.braid.join.Found;
import dev.braid.join.JoinRuntime;
import dev.braid.join.KeyedJoinFunction;
import dev.braid.join.LatestRows;
import dev.braid.join.Miss;
import dev.braid.join.TableChange;
import org.apache.flink.util.Collector;

/** The partitioned lookup join. Facts wait until the table has loaded, and then pair with their key's row of now. */
@SuppressWarnings("NullAway.Init") // open() fills the fields.
public final class LookupJoinFunction<K, F, V, O> extends KeyedJoinFunction<K, F, TableChange<V>, O> {
    private static final long serialVersionUID = 1L;

    private final EnrichmentPlan<F, V, O> plan;
    private final long loadedAt;
    private final boolean acceptsLate;
    private final boolean keepsLateTimes;
    private transient LatestRows<V> rows;
    private transient Answers<F, V, O> answers;

    /** The table has loaded once its watermark is at least {@code loadedAt}. */
    public LookupJoinFunction(
            EnrichmentPlan<F, V, O> plan, long loadedAt, boolean acceptsLate, boolean keepsLateTimes) {
        this.plan = plan;
        this.loadedAt = loadedAt;
        this.acceptsLate = acceptsLate;
        this.keepsLateTimes = keepsLateTimes;
    }

    @Override
    protected void open(JoinRuntime<F, TableChange<V>, O> join) throws Exception {
        join.left().acceptUntimed();
        if (acceptsLate) {
            join.left().acceptLate();
        }
        join.left().holdUntilLoaded(join.right(), loadedAt);
        rows = join.latestRowsOf(join.right(), plan.rememberDeletes());
        answers = new Answers<>(join, plan);
    }

    @Override
    public void processElement1(F fact, Context context, Collector<O> out) throws Exception {
        answers.give(fact, join().time(), rows.find(), resultTime());
    }

    @Override
    public void processKeyless1(F fact, Collector<O> out) throws Exception {
        answers.give(fact, join().time(), Found.none(Miss.NULL_KEY), resultTime());
    }

    @Override
    public void processElement2(TableChange<V> change, Context context, Collector<O> out) throws Exception {
        rows.apply(change);
    }

    private long resultTime() {
        return keepsLateTimes ? join().time() : join().resultTime();
    }
}
