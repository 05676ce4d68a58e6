package dev.braid.join.internal.functions;

import dev.braid.common.Times;
import dev.braid.common.Wording;
import dev.braid.join.Found;
import dev.braid.join.JoinRuntime;
import dev.braid.join.KeyedJoinFunction;
import dev.braid.join.Miss;
import dev.braid.join.TableChange;
import dev.braid.join.VersionedRows;
import java.time.Duration;
import java.util.OptionalLong;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/**
 * The temporal join. A fact waits until the table's time is closed through its own, and then pairs with the newest
 * version at or before that time. If that version may have been lost before it was read, the fact is set aside.
 */
@SuppressWarnings("NullAway.Init") // open() fills the fields.
public final class TemporalJoinFunction<K, F, V, O> extends KeyedJoinFunction<K, F, TableChange<V>, O> {
    private static final long serialVersionUID = 1L;

    private final EnrichmentPlan<F, V, O> plan;
    private final @Nullable Duration maxAge;
    private final Wording wording;
    private transient VersionedRows<V> versions;
    private transient Answers<F, V, O> answers;

    public TemporalJoinFunction(EnrichmentPlan<F, V, O> plan, @Nullable Duration maxAge, Wording wording) {
        this.plan = plan;
        this.maxAge = maxAge;
        this.wording = wording;
    }

    @Override
    protected void open(JoinRuntime<F, TableChange<V>, O> join) throws Exception {
        join.left().holdUntilClosed(join.right());
        versions = join.versionsOf(join.right(), maxAge, plan.rememberDeletes());
        answers = new Answers<>(join, plan);
    }

    @Override
    public void processElement1(F fact, Context context, Collector<O> out) throws Exception {
        long time = join().time();
        Found<V> found = versions.asOf(time);
        OptionalLong oldest = found.miss() == Miss.NO_VERSION_YET ? versions.unknownUntil(time) : OptionalLong.empty();
        if (oldest.isEmpty()) {
            answers.give(fact, time, found, time);
        } else {
            setAside(fact, oldest.getAsLong());
        }
    }

    @Override
    public void processKeyless1(F fact, Collector<O> out) throws Exception {
        answers.give(fact, join().time(), Found.none(Miss.NULL_KEY), join().time());
    }

    @Override
    public void processElement2(TableChange<V> change, Context context, Collector<O> out) throws Exception {
        versions.apply(change);
    }

    private void setAside(F fact, long oldestVersion) {
        String fault = "is older than its key's oldest record in the table, from " + Times.instant(oldestVersion)
                + ", and compaction may have removed the row of that time";
        String advice = "To have the history, keep it in the table's topic with min.compaction.lag.ms; to join old"
                + " facts to what the topic holds now, "
                + wording.pick("start afresh with a LookupJoin or with loadAsSnapshot()", "use a lookup join");
        join().left().setAside(fact, fault, advice);
    }
}
