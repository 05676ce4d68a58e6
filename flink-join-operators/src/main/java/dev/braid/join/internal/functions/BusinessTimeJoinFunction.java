package dev.braid.join.internal.functions;

import dev.braid.common.Times;
import dev.braid.join.Found;
import dev.braid.join.JoinRuntime;
import dev.braid.join.KeyedJoinFunction;
import dev.braid.join.Miss;
import dev.braid.join.TableChange;
import dev.braid.join.ValidVersions;
import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/**
 * A temporal or a lookup join that pairs a fact with the version that is valid at a business time in it. A fact that
 * asks for versions which are no longer kept, or were never read, is set aside.
 */
@SuppressWarnings("NullAway.Init") // open() fills the fields.
public final class BusinessTimeJoinFunction<K, F, V, O> extends KeyedJoinFunction<K, F, TableChange<V>, O> {
    private static final long serialVersionUID = 1L;

    /** How a lookup's facts wait. The table has loaded once its watermark is at least {@code loadedAt}. */
    public record AsLookup(long loadedAt, boolean acceptsLate) implements Serializable {}

    private final EnrichmentPlan<F, V, O> plan;
    private final BusinessTimes<F, V> times;
    private final long lookBack;
    private final @Nullable Duration maxAge;
    private final @Nullable AsLookup lookup;
    private transient ValidVersions<V> versions;
    private transient Answers<F, V, O> answers;

    /** Without {@code lookup} it is a temporal join. */
    public BusinessTimeJoinFunction(
            EnrichmentPlan<F, V, O> plan,
            BusinessTimes<F, V> times,
            @Nullable Duration maxAge,
            @Nullable AsLookup lookup) {
        this.plan = plan;
        this.times = times;
        this.lookBack = Times.nonNegativeMillis(times.lookBack(), "lookBack");
        this.maxAge = maxAge;
        this.lookup = lookup;
    }

    @Override
    protected void open(JoinRuntime<F, TableChange<V>, O> join) throws Exception {
        if (lookup == null) {
            join.left().holdUntilClosed(join.right());
        } else {
            join.left().holdUntilLoaded(join.right(), lookup.loadedAt());
            if (lookup.acceptsLate()) {
                join.left().acceptLate();
            }
        }
        versions = join.validVersionsOf(join.right(), times::ofRow, times.lookBack(), maxAge, plan.rememberDeletes());
        answers = new Answers<>(join, plan);
    }

    @Override
    public void processElement1(F fact, Context context, Collector<O> out) throws Exception {
        Instant asked = times.ofFact(fact);
        if (asked == null) {
            processKeyless1(fact, out);
            return;
        }
        if (lookBack != Long.MAX_VALUE && BusinessTimes.millis(asked) < Times.minus(join().resultTime(), lookBack)) {
            String fault = "asks for the business time " + asked + ", which is more than the look back of "
                    + Times.span(lookBack) + " before it";
            join().left().setAside(fact, fault, "A join with a longer look back keeps older versions");
            return;
        }
        Found<V> found = versions.validAt(asked);
        if (found == null) {
            String fault = "asks for the business time " + asked + ", whose version compaction may have removed";
            String advice = "To have the history, keep it in the table's topic with min.compaction.lag.ms; to take"
                    + " what the topic holds for all of it, start afresh with loadAsSnapshot()";
            join().left().setAside(fact, fault, advice);
        } else {
            answers.give(fact, join().time(), found, join().resultTime());
        }
    }

    @Override
    public void processKeyless1(F fact, Collector<O> out) throws Exception {
        answers.give(fact, join().time(), Found.none(Miss.NULL_KEY), join().resultTime());
    }

    @Override
    public void processElement2(TableChange<V> change, Context context, Collector<O> out) throws Exception {
        versions.apply(change);
    }
}
