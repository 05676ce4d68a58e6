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
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.functions.co.KeyedCoProcessFunction;
import org.jspecify.annotations.Nullable;

/**
 * Runs a {@link KeyedCoProcessFunction} on Braid's operator, in place of {@code keyBy}, {@code connect} and {@code
 * process}.
 *
 * <pre>{@code
 * DataStream<Receipt> receipts = CoProcessJoin.of(orders, payments)
 *         .on(Order::id, Payment::orderId)
 *         .uid("receipts")
 *         .process(new Receipts())
 *         .output();
 * }</pre>
 *
 * <p>Any such function runs unchanged. Its keyed state, timers, side outputs and metrics behave as on Flink's operator
 * with RocksDB, and its state and timers live in Braid's cache and pages. One that extends {@link KeyedJoinFunction}
 * also gets what Braid's own joins are made of. {@link StateTakeover} resumes it from a savepoint of {@code
 * connect().process()}.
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

    /** The left stream goes to {@code processElement1}, and the right one to {@code processElement2}. */
    public static <L, R> Streams<L, R> of(DataStream<L> left, DataStream<R> right) {
        return new Streams<>(Objects.requireNonNull(left, "left"), Objects.requireNonNull(right, "right"));
    }

    /** Two streams that have yet to be given their keys. */
    public static final class Streams<L, R> {
        private final DataStream<L> left;
        private final DataStream<R> right;

        private Streams(DataStream<L> left, DataStream<R> right) {
            this.left = left;
            this.right = right;
        }

        /**
         * Rows share state when their keys are equal: numbers by value, whatever their class and scale, and text by its
         * characters.
         *
         * @throws IllegalArgumentException if the two keys could never be equal, or are of a class that Kryo serializes
         */
        public <K> CoProcessJoin<K, L, R> on(KeySelector<L, K> leftKey, KeySelector<R, K> rightKey) {
            return on(leftKey, rightKey, JoinKeys.commonType(left.getType(), leftKey, right.getType(), rightKey));
        }

        /** As {@link #on(KeySelector, KeySelector)}, for a key whose type Flink cannot infer. */
        public <K> CoProcessJoin<K, L, R> on(
                KeySelector<L, K> leftKey, KeySelector<R, K> rightKey, TypeInformation<K> keyType) {
            return new CoProcessJoin<>(this, leftKey, rightKey, keyType);
        }
    }

    /**
     * Accepts rows this far behind the watermark. Time closes, and the output watermark trails, as much later. It is
     * for a {@link KeyedJoinFunction}.
     */
    public CoProcessJoin<K, L, R> grace(Duration duration) {
        grace = Times.nonNegativeMillis(duration, "grace");
        return this;
    }

    /**
     * Says that counting late rows is enough. Without this call a late row stops the job, unless the job reads the late
     * output. It is for a {@link KeyedJoinFunction}.
     */
    public CoProcessJoin<K, L, R> dropLate() {
        late = late.then(OnLate.DROP);
        return this;
    }

    /** The operator's uid, under which savepoints keep its state. Required. */
    public CoProcessJoin<K, L, R> uid(String id) {
        uid = OperatorBuilder.requireUid(id, KIND);
        return this;
    }

    /**
     * Adds the operator to the job. If Flink cannot infer the results' type, state it with {@link JoinResult#returns}.
     *
     * @throws IllegalStateException if there is no uid, the job is in BATCH mode, or a setting for late rows was given
     *     and the function is not a {@link KeyedJoinFunction}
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
