package dev.braid.join;

import dev.braid.engine.takeover.TakeoverPlan;
import java.io.IOException;
import java.util.Objects;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * Resumes a job on Braid from a savepoint that it took on Flink's own operators. An inner {@link IntervalJoin} takes
 * over the rows of {@code intervalJoin}, and a {@link CoProcessJoin} the state and timers of
 * {@code connect().process()}. Every other operator keeps its state, whether or not it has a uid. Replace the join, and
 * add this line just before {@code env.execute()}:
 *
 * <pre>{@code
 * StateTakeover.prepare(env);
 * }</pre>
 */
public final class StateTakeover {
    private StateTakeover() {}

    /**
     * Has the job take over the state of Flink's own join operators in the savepoint that it is started from, as by
     * {@code flink run -s}. Call it when the job is complete, just before {@code execute}.
     *
     * <p>It adds one metadata file to the savepoint's folder and changes no other, so the old job can still resume from
     * there. The joins read their state on the cluster as they start, and need the savepoint until the first checkpoint
     * is complete. A job that starts from no savepoint, or from one of its own, is left as it is.
     *
     * @param env the environment that holds the whole job
     * @throws IllegalStateException if the savepoint is not canonical, if some state in it would go to no operator, or
     *     if the state of one of Flink's operators would go to a join that cannot take it
     * @throws IOException if the savepoint cannot be read
     */
    public static void prepare(StreamExecutionEnvironment env) throws IOException {
        TakeoverPlan.apply(Objects.requireNonNull(env, "env"));
    }
}
