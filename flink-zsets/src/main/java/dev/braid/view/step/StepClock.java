package dev.braid.view.step;

import dev.braid.common.Times;
import dev.braid.engine.operator.OperatorBuilder;
import dev.braid.view.ZStream;
import dev.braid.view.internal.ClockOperatorBuilder;
import dev.braid.view.internal.ClockPlan;
import java.time.Duration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/**
 * Cuts the transactions of a job's inputs into one sequence of steps. A plain record is a transaction of its own. A
 * tick of the clock or a count ends a step, whichever comes first; no step but the first is ever empty.
 *
 * <p>The clock is one operator of parallelism 1, which holds no record back. Its outputs keep the order of each source
 * subtask, so decode before it, and put no parallel operator between it and {@link ZStream#fromChanges}.
 */
public final class StepClock {
    private final StreamExecutionEnvironment env;
    private final String uid;
    private long tickMillis = 100;
    private long mostTransactions = 10_000;
    private @Nullable ClockOperatorBuilder builder;

    private StepClock(StreamExecutionEnvironment env, String uid) {
        this.env = env;
        this.uid = OperatorBuilder.requireUid(uid, "step clock");
    }

    public static StepClock create(StreamExecutionEnvironment env, String uid) {
        return new StepClock(env, uid);
    }

    /** The longest that a transaction waits for its step to close: 100 ms unless set. */
    public StepClock every(Duration tick) {
        requireUnused();
        tickMillis = Times.positiveMillis(tick, "The tick");
        return this;
    }

    /** Only the count and the end of input close a step, so one bounded file gives the same steps in every run. */
    public StepClock byCountOnly() {
        requireUnused();
        tickMillis = 0;
        return this;
    }

    /** The most transactions in a step: 10,000 unless set. */
    public StepClock atMost(long transactions) {
        requireUnused();
        if (transactions < 1) {
            throw new IllegalArgumentException("A step of at most " + transactions + " transactions; use 1 or more");
        }
        mostTransactions = transactions;
        return this;
    }

    /** The same records with their steps as timestamps, and watermarks that close the steps. */
    public <T> DataStream<T> stamp(DataStream<T> plain) {
        return add(plain, ClockPlan.Role.PLAIN);
    }

    /**
     * The same for a table that loads. The first step, whatever its size, stays open until the input sends a watermark,
     * goes idle or ends, so no view shows part of the table.
     */
    public <T> DataStream<T> stampTable(DataStream<T> loading) {
        return add(loading, ClockPlan.Role.TABLE);
    }

    /**
     * The same for records that each stand for a transaction whose rows travel apart, in commit order. They leave the
     * first step to their source's snapshot, unless a table is still loading.
     */
    public <T> DataStream<T> stampMarkers(DataStream<T> markers) {
        return add(markers, ClockPlan.Role.MARKERS);
    }

    private <T> DataStream<T> add(DataStream<T> input, ClockPlan.Role role) {
        if (builder == null) {
            builder = new ClockOperatorBuilder(env, uid, tickMillis, mostTransactions);
        }
        return builder.add(input, role);
    }

    private void requireUnused() {
        if (builder != null) {
            throw new IllegalStateException("The clock \"" + uid + "\" already has an input; set it before stamp()");
        }
    }
}
