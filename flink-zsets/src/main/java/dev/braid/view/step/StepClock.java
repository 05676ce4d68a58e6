package dev.braid.view.step;

import dev.braid.common.Times;
import dev.braid.engine.operator.OperatorBuilder;
import dev.braid.engine.operator.UserCode;
import dev.braid.view.ZStream;
import dev.braid.view.internal.ClockOperatorBuilder;
import dev.braid.view.internal.ClockPlan;
import java.time.Duration;
import org.apache.flink.api.common.functions.Function;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/**
 * Cuts the transactions of a job's inputs into one sequence of steps. A plain record is a transaction of its own. A
 * tick of the clock or a count ends a step, whichever comes first; no step but the first is ever empty, unless it
 * reports a {@linkplain #stampWatermarks watermark}.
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

    /** Makes a row of a record as it reaches the clock. */
    @FunctionalInterface
    public interface ArrivalFunction<T, R> extends Function {
        /**
         * Returns the row that stands for the record in its step.
         *
         * @param time the record's event time, or {@code Long.MIN_VALUE} if it has none
         * @param sequence greater than that of every record before it, also after a restore
         */
        R apply(T record, long time, long sequence) throws Exception;
    }

    /**
     * Returns a clock with this one's settings and steps of its own. It is for streams that were computed from this
     * clock's views, and so cannot enter it again.
     */
    public StepClock another(String otherUid) {
        StepClock other = new StepClock(env, otherUid);
        other.tickMillis = tickMillis;
        other.mostTransactions = mostTransactions;
        return other;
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

    /**
     * Gives records their steps as {@link #stamp} does, and keeps what a step would lose: each record's event time and
     * its place in the order of arrival. A record has the same step in both.
     */
    public <T, R> DataStream<R> stampArrivals(
            DataStream<T> plain, ArrivalFunction<T, R> function, TypeInformation<R> type) {
        return builder().addArrivals(plain, UserCode.shippable(function, "arrival function", plain), type);
    }

    /**
     * Returns the watermarks of a stream as records with steps, by which {@linkplain dev.braid.view.Windows windows}
     * close. Each is in the step of the last record that came before it, or in a later one.
     */
    public DataStream<Long> stampWatermarks(DataStream<?> plain) {
        return builder().addWatermarks(plain);
    }

    /**
     * Returns the same records of a view, with no watermark until the view has taken in its inputs' backlog. A lookup
     * in the view then waits for that, at the first start and after a restart. An input is waited for if it is bounded,
     * or if it is a Kafka input that loads first.
     */
    public <T> DataStream<T> afterCatchUp(DataStream<T> stepped, String gateUid) {
        return builder == null ? stepped : builder.afterCatchUp(stepped, gateUid);
    }

    private <T> DataStream<T> add(DataStream<T> input, ClockPlan.Role role) {
        return builder().add(input, role);
    }

    private ClockOperatorBuilder builder() {
        if (builder == null) {
            builder = new ClockOperatorBuilder(env, uid, tickMillis, mostTransactions);
        }
        return builder;
    }

    private void requireUnused() {
        if (builder != null) {
            throw new IllegalStateException("The clock \"" + uid + "\" already has an input; set it before stamp()");
        }
    }
}
