package dev.braid.view.step;

import dev.braid.common.Times;
import dev.braid.engine.operator.OperatorBuilder;
import dev.braid.engine.operator.UserCode;
import dev.braid.view.ZStream;
import dev.braid.view.internal.ClockOperatorBuilder;
import dev.braid.view.internal.ClockPlan;
import java.time.Duration;
import org.apache.flink.api.common.InvalidProgramException;
import org.apache.flink.api.common.functions.Function;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/**
 * Cuts the inputs of a job's views into one sequence of steps, each of which holds whole transactions. A plain record
 * is a transaction of its own. Views that read each other must share one clock.
 *
 * <pre>{@code
 * StepClock clock = StepClock.create(env, "clock").every(Duration.ofMillis(50));
 * ZStream<Entry> ledger = ZStream.inserts(clock.stamp(entries));
 * }</pre>
 *
 * <p>A step ends after 100 ms or 10,000 transactions by default, whichever comes first. No step but the first is ever
 * empty, unless it reports a {@linkplain #stampWatermarks watermark}.
 *
 * <p>The clock is one operator of parallelism 1, which holds no record back. So do costly work, such as decoding,
 * before it. Its outputs keep the order of each source subtask; to keep a key's changes in that order, put no parallel
 * operator between the clock and {@link ZStream#fromChanges}.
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

    /**
     * Makes a clock that ends a step after 100 ms or 10,000 transactions. Its operator joins the job with its first
     * input.
     *
     * @param env the job's environment
     * @param uid the operator's uid, under which savepoints keep its state
     * @return a clock without inputs
     * @throws IllegalStateException if the uid is blank
     */
    public static StepClock create(StreamExecutionEnvironment env, String uid) {
        return new StepClock(env, uid);
    }

    /**
     * Makes a row of a record as it reaches the clock, for {@link StepClock#stampArrivals}.
     *
     * @param <T> the type of the records
     * @param <R> the type of the rows
     */
    @FunctionalInterface
    public interface ArrivalFunction<T, R> extends Function {
        /**
         * Makes the row that stands for a record in its step.
         *
         * @param record the record
         * @param time the record's event time, or {@code Long.MIN_VALUE} if it has none
         * @param sequence a number greater than that of every record before it, also after a restore
         * @return the row
         * @throws Exception to fail the job
         */
        R apply(T record, long time, long sequence) throws Exception;
    }

    /**
     * Makes a second clock with this one's settings and steps of its own. It is for streams that were computed from
     * this clock's views, and so cannot enter this clock again.
     *
     * @param otherUid the uid of the new clock's operator
     * @return a clock without inputs
     * @throws IllegalStateException if the uid is blank
     */
    public StepClock another(String otherUid) {
        StepClock other = new StepClock(env, otherUid);
        other.tickMillis = tickMillis;
        other.mostTransactions = mostTransactions;
        return other;
    }

    /**
     * Sets the longest time that a transaction waits for the clock to end its step. The default is 100 ms.
     *
     * @param tick the time, by the wall clock
     * @return this clock
     * @throws IllegalArgumentException if the time is not positive, or not a whole number of milliseconds
     * @throws IllegalStateException if the clock already has an input
     */
    public StepClock every(Duration tick) {
        requireUnused();
        tickMillis = Times.positiveMillis(tick, "The tick");
        return this;
    }

    /**
     * Ends a step only by its {@linkplain #atMost count of transactions} or at the end of the input, and never by time.
     * One bounded file then gives the same steps in every run.
     *
     * @return this clock
     * @throws IllegalStateException if the clock already has an input
     */
    public StepClock byCountOnly() {
        requireUnused();
        tickMillis = 0;
        return this;
    }

    /**
     * Sets the most transactions in one step. The default is 10,000.
     *
     * @param transactions the count at which a step ends
     * @return this clock
     * @throws IllegalArgumentException if the count is less than 1
     * @throws IllegalStateException if the clock already has an input
     */
    public StepClock atMost(long transactions) {
        requireUnused();
        if (transactions < 1) {
            throw new IllegalArgumentException("A step of at most " + transactions + " transactions; use 1 or more");
        }
        mostTransactions = transactions;
        return this;
    }

    /**
     * Gives each record of a stream a step, as a transaction of its own. Pass the result to {@link ZStream#inserts}.
     *
     * @param <T> the type of the records
     * @param plain the records, whose own timestamps and watermarks are replaced
     * @return the same records with their steps as timestamps, and with watermarks that close the steps
     * @throws IllegalArgumentException if the stream belongs to another environment, or was computed from this clock's
     *     output
     * @throws IllegalStateException if the clock already has 64 inputs
     */
    public <T> DataStream<T> stamp(DataStream<T> plain) {
        return add(plain, ClockPlan.Role.PLAIN);
    }

    /**
     * Gives each change of a table a step, and puts all that the table loads at the job's first start into the first
     * step. That step stays open until the input sends a watermark, goes idle or ends, so no view shows part of the
     * table. Pass the result to {@link ZStream#fromChanges}.
     *
     * @param <T> the type of the changes
     * @param loading the changes, with no watermark until the table has loaded
     * @return the same changes with their steps as timestamps, and with watermarks that close the steps
     * @throws IllegalArgumentException if the stream belongs to another environment, or was computed from this clock's
     *     output
     * @throws IllegalStateException if the clock already has 64 inputs
     */
    public <T> DataStream<T> stampTable(DataStream<T> loading) {
        return add(loading, ClockPlan.Role.TABLE);
    }

    /**
     * Gives a step to each commit marker of a source whose rows travel apart from their markers. You then give each
     * transaction's rows the step of its marker, and hold the watermark back until they have all come. Markers leave
     * the first step to their source's snapshot, unless a table is still loading.
     *
     * @param <T> the type of the markers
     * @param markers one record for each transaction, in commit order
     * @return the same markers with their steps as timestamps, and with watermarks that close the steps
     * @throws IllegalArgumentException if the stream belongs to another environment, or was computed from this clock's
     *     output
     * @throws IllegalStateException if the clock already has 64 inputs
     */
    public <T> DataStream<T> stampMarkers(DataStream<T> markers) {
        return add(markers, ClockPlan.Role.MARKERS);
    }

    /**
     * Gives each record of a stream a step, and lets you keep in its row what the step would replace: the record's
     * event time, and its place in the order of arrival. If the stream also goes to {@link #stamp}, a record has the
     * same step in both.
     *
     * @param <T> the type of the records
     * @param <R> the type of the rows
     * @param plain the records
     * @param function makes each record's row, in the clock's one subtask
     * @param type the type of the rows
     * @return the rows with their steps as timestamps, and with watermarks that close the steps
     * @throws IllegalArgumentException if the stream belongs to another environment, or was computed from this clock's
     *     output
     * @throws IllegalStateException if the clock already has 64 inputs
     * @throws InvalidProgramException if the function cannot be serialized
     */
    public <T, R> DataStream<R> stampArrivals(
            DataStream<T> plain, ArrivalFunction<T, R> function, TypeInformation<R> type) {
        return builder().addArrivals(plain, UserCode.shippable(function, "arrival function", plain), type);
    }

    /**
     * Turns a stream's watermarks into records with steps, by which {@linkplain dev.braid.view.ZGroups#window windows}
     * close. Each is in the step of the last record that came before it, or in a later one.
     *
     * @param plain the stream whose rows go into the windows, before it enters the clock
     * @return the watermarks, in milliseconds since 1970
     * @throws IllegalArgumentException if the stream belongs to another environment, or was computed from this clock's
     *     output
     * @throws IllegalStateException if the clock already has 64 inputs
     */
    public DataStream<Long> stampWatermarks(DataStream<?> plain) {
        return builder().addWatermarks(plain);
    }

    /**
     * Withholds the watermarks of a view's output until the view has taken in its inputs' backlog. A lookup in the view
     * then waits for that, at the first start and after a restart. The inputs that are waited for are the bounded ones,
     * and Kafka inputs that load first.
     *
     * @param <T> the type of the records
     * @param stepped the output of one of this clock's views, such as {@link dev.braid.view.ZGroups#toChanges} gives
     * @param gateUid the uid of the operator that withholds the watermarks
     * @return the same records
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
