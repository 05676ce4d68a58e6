package dev.braid.join;

import dev.braid.common.Times;
import dev.braid.engine.operator.OperatorBuilder;
import dev.braid.engine.operator.UserCode;
import dev.braid.engine.state.StateSignature;
import dev.braid.join.internal.JoinSide;
import dev.braid.join.internal.OnLate;
import dev.braid.join.internal.host.HostBuilder;
import dev.braid.join.spi.JoinKeys;
import java.time.Duration;
import java.util.Objects;
import org.apache.flink.api.common.InvalidProgramException;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.functions.co.KeyedCoProcessFunction;
import org.jspecify.annotations.Nullable;

/**
 * Runs a {@link KeyedCoProcessFunction} on Braid's operator, in place of {@code keyBy}, {@code connect} and
 * {@code process}.
 *
 * <pre>{@code
 * DataStream<Receipt> receipts = CoProcessJoin.of(orders, payments)
 *         .on(Order::id, Payment::orderId)
 *         .uid("receipts")
 *         .process(new Receipts(retention))
 *         .output();
 * }</pre>
 *
 * <p>Any such function runs unchanged. Its keyed state, timers, side outputs and metrics behave as on Flink's operator
 * with RocksDB, but its state and timers live in Braid's cache and pages. One that extends {@link KeyedJoinFunction}
 * also gets buffers that expire, and the handling of late rows. To resume from a savepoint of
 * {@code connect().process()}, use {@link StateTakeover}.
 *
 * @param <K> the key
 * @param <L> the left rows
 * @param <R> the right rows
 */
public final class CoProcessJoin<K, L, R> {
    private static final String KIND = "co-process join";

    private final DataStream<L> left;
    private final DataStream<R> right;
    private final KeySelector<L, K> leftKey;
    private final KeySelector<R, K> rightKey;
    private final JoinKeys<L, R> keys;
    private final TypeInformation<K> keyType;
    private @Nullable String uid;
    private long grace;
    private OnLate late = OnLate.STOP_UNLESS_READ;

    private CoProcessJoin(
            Streams<L, R> streams, KeySelector<L, K> leftKey, KeySelector<R, K> rightKey, TypeInformation<K> keyType) {
        this.left = streams.left;
        this.right = streams.right;
        this.leftKey = leftKey;
        this.rightKey = rightKey;
        this.keyType = keyType;
        this.keys = JoinKeys.of(left, leftKey, right, rightKey, keyType);
    }

    /**
     * Starts a join of two streams by a function of your own.
     *
     * @param left the stream whose rows go to {@code processElement1}
     * @param right the stream whose rows go to {@code processElement2}
     * @param <L> the left rows
     * @param <R> the right rows
     * @return a builder that needs the keys next
     */
    public static <L, R> Streams<L, R> of(DataStream<L> left, DataStream<R> right) {
        return new Streams<>(Objects.requireNonNull(left, "left"), Objects.requireNonNull(right, "right"));
    }

    /**
     * The two streams of a {@link CoProcessJoin}, which have yet to be given their keys.
     *
     * @param <L> the left rows
     * @param <R> the right rows
     */
    public static final class Streams<L, R> {
        private final DataStream<L> left;
        private final DataStream<R> right;

        private Streams(DataStream<L> left, DataStream<R> right) {
            this.left = left;
            this.right = right;
        }

        /**
         * Sets the keys by which rows share state. Keys are equal by value: numbers whatever their class and scale, and
         * text by its characters.
         *
         * @param leftKey gives a left row's key
         * @param rightKey gives a right row's key
         * @param <K> the key
         * @return a builder that needs a uid and the function
         * @throws IllegalArgumentException if the two keys could never be equal, or are of a class that Kryo serializes
         * @throws InvalidProgramException if a selector cannot be serialized
         */
        public <K> CoProcessJoin<K, L, R> on(KeySelector<L, K> leftKey, KeySelector<R, K> rightKey) {
            return on(leftKey, rightKey, JoinKeys.commonType(left.getType(), leftKey, right.getType(), rightKey));
        }

        /**
         * Sets the keys by which rows share state, with their type, where Flink cannot infer that. Keys are equal by
         * value: numbers whatever their class and scale, and text by its characters.
         *
         * @param leftKey gives a left row's key
         * @param rightKey gives a right row's key
         * @param keyType the type of both keys
         * @param <K> the key
         * @return a builder that needs a uid and the function
         * @throws IllegalArgumentException if the key is of a class that Kryo serializes
         * @throws InvalidProgramException if a selector cannot be serialized
         */
        public <K> CoProcessJoin<K, L, R> on(
                KeySelector<L, K> leftKey, KeySelector<R, K> rightKey, TypeInformation<K> keyType) {
            return new CoProcessJoin<>(this, leftKey, rightKey, keyType);
        }
    }

    /**
     * Lets a {@link KeyedJoinFunction} get rows that are up to this far behind the watermark, and would otherwise be
     * late. Its timers, the expiry of its rows and the output watermark all come that much later. The default is zero.
     * A plain function gets every row anyway, so {@link #process} refuses this setting for one.
     *
     * @param duration how far behind the watermark a row may be
     * @return this builder
     * @throws IllegalArgumentException if the duration is negative, or finer than a millisecond
     */
    public CoProcessJoin<K, L, R> grace(Duration duration) {
        grace = Times.nonNegativeMillis(duration, "grace");
        return this;
    }

    /**
     * Drops the rows that are late for a {@link KeyedJoinFunction}, and only counts them in the metric
     * {@code rowsLate}. By default a late row stops the job, unless the job reads the late output. A plain function
     * gets every row anyway, so {@link #process} refuses this setting for one.
     *
     * @return this builder
     */
    public CoProcessJoin<K, L, R> dropLate() {
        late = late.then(OnLate.DROP);
        return this;
    }

    /**
     * Sets the operator's uid, under which savepoints keep its state. It is required.
     *
     * @param id a name that is unique in the job, and stays the same in later versions of it
     * @return this builder
     * @throws IllegalStateException if the uid is blank
     */
    public CoProcessJoin<K, L, R> uid(String id) {
        uid = OperatorBuilder.requireUid(id, KIND);
        return this;
    }

    /**
     * Adds the operator that runs the function to the job. If Flink cannot infer the results' type, state it with
     * {@link JoinResult#returns}.
     *
     * @param function the function to run
     * @param <O> the results
     * @return the join's output streams
     * @throws IllegalStateException if there is no uid, if the job is in BATCH mode, or if a setting for late rows was
     *     given and the function is not a {@link KeyedJoinFunction}
     * @throws InvalidProgramException if the function cannot be serialized
     */
    public <O> JoinResult<L, R, O> process(KeyedCoProcessFunction<K, L, R, O> function) {
        UserCode.shippable(function, "function", left);
        var host = new HostBuilder(OperatorBuilder.requireUid(uid, KIND), new StateSignature(KIND, 1, ""), grace, late);
        TypeInformation<O> type = HostBuilder.resultType(function, left.getType(), right.getType());
        SingleOutputStreamOperator<O> output;
        if (function instanceof KeyedJoinFunction<K, L, R, O> join) {
            output = host.ofStreams(left, right, keys, join, type);
        } else if (grace != 0 || late != OnLate.STOP_UNLESS_READ) {
            throw new IllegalStateException((grace != 0 ? "grace(…)" : "dropLate()") + " would have no effect: a plain"
                    + " KeyedCoProcessFunction gets every row, late or not. Remove the call, or extend"
                    + " KeyedJoinFunction");
        } else {
            output = host.ofPlainFunction(left, leftKey, right, rightKey, keyType, function, type);
        }
        return new JoinResult<>(output, JoinSide.left(left), JoinSide.right(right));
    }
}
