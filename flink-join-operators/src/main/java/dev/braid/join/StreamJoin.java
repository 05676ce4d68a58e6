package dev.braid.join;

import dev.braid.common.Times;
import dev.braid.engine.operator.OperatorBuilder;
import dev.braid.engine.operator.UserCode;
import dev.braid.engine.state.StateSignature;
import dev.braid.join.internal.JoinSide;
import dev.braid.join.internal.OnLate;
import dev.braid.join.internal.functions.StreamJoinPlan;
import dev.braid.join.internal.host.HostBuilder;
import dev.braid.join.spi.JoinKeys;
import dev.braid.join.spi.JoinerTypes;
import java.time.Duration;
import java.util.Objects;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.jspecify.annotations.Nullable;

/**
 * What every join of two streams can be told. {@link #on} and {@link #uid} are required.
 *
 * @param <S> the join's own class, so that calls chain in any order
 */
public abstract class StreamJoin<L, R, S extends StreamJoin<L, R, S>> {
    final DataStream<L> left;
    final DataStream<R> right;
    private final String kind;
    private @Nullable JoinKeys<L, R> keys;
    private @Nullable JoinPredicate<L, R> predicate;
    private @Nullable String uid;
    private @Nullable String name;
    private long grace;
    private boolean oneToOne;
    private OnLate late = OnLate.STOP_UNLESS_READ;
    private long maxRowsPerKey = StreamJoinPlan.NO_CAP;
    private Overflow overflow = Overflow.FAIL;

    StreamJoin(String kind, DataStream<L> left, DataStream<R> right) {
        this.kind = kind;
        this.left = Objects.requireNonNull(left, "left");
        this.right = Objects.requireNonNull(right, "right");
    }

    /**
     * Rows match when their keys are equal: numbers by value, whatever their class and scale, and text by its
     * characters. A null key matches nothing, and neither does one with a null part.
     *
     * @throws IllegalArgumentException if the two keys could never be equal, or are of a class that Kryo serializes
     */
    public final <K> S on(KeySelector<L, K> leftKey, KeySelector<R, K> rightKey) {
        return on(leftKey, rightKey, JoinKeys.commonType(left.getType(), leftKey, right.getType(), rightKey));
    }

    /** As {@link #on(KeySelector, KeySelector)}, for a key whose type Flink cannot infer. */
    public final <K> S on(KeySelector<L, K> leftKey, KeySelector<R, K> rightKey, TypeInformation<K> keyType) {
        keys = JoinKeys.of(left, leftKey, right, rightKey, keyType);
        return self();
    }

    /** Adds a condition that a pair must meet as well. */
    public final S where(JoinPredicate<L, R> condition) {
        if (predicate != null) {
            throw new IllegalStateException("where() was called twice; put both conditions in one predicate");
        }
        predicate = UserCode.shippable(condition, "predicate", left);
        return self();
    }

    /** Accepts rows this far behind the watermark. State is held, and the output watermark trails, as much longer. */
    public final S grace(Duration duration) {
        grace = Times.nonNegativeMillis(duration, "grace");
        return self();
    }

    /**
     * Says that counting late rows is enough. Without this call a late row stops the job, unless the job reads the late
     * output. The count is the metric {@code rowsLate}.
     */
    public final S dropLate() {
        late = late.then(OnLate.DROP);
        return self();
    }

    /** Stops the job at a late row even if the job reads the late output. */
    public final S failOnLate() {
        late = late.then(OnLate.FAIL);
        return self();
    }

    /**
     * Declares that a row has at most one partner, so both are freed as soon as they match. If a row has several
     * after all, it pairs with one of them, and which one is not defined; the others go on waiting for a partner.
     */
    public final S oneToOne() {
        oneToOne = true;
        return self();
    }

    /** Caps the rows that one key holds on each side. A row that is settled on arrival needs no room. */
    public final S maxRowsPerKey(long rows, Overflow action) {
        if (rows < 1) {
            throw new IllegalArgumentException("maxRowsPerKey " + rows + " is not positive; use 1 or more");
        }
        maxRowsPerKey = rows;
        overflow = Objects.requireNonNull(action, "action");
        return self();
    }

    /** The operator's uid, under which savepoints keep its state. */
    public final S uid(String id) {
        uid = OperatorBuilder.requireUid(id, kind);
        return self();
    }

    /** The operator's name in Flink's UI and metrics; by default its kind and its uid. */
    public final S name(String text) {
        name = Objects.requireNonNull(text, "name");
        return self();
    }

    /** A result for each pair, as soon as its second row arrives. */
    public final <O> JoinResult<L, R, O> inner(Joiner<L, R, O> joiner) {
        return join(JoinType.INNER, joiner);
    }

    final <O> JoinResult<L, R, O> join(JoinType type, Joiner<L, R, O> joiner) {
        UserCode.shippable(joiner, "joiner", left);
        return join(type, joiner, JoinerTypes.resultType(joiner, left.getType(), right.getType(), kind));
    }

    final <O> JoinResult<L, R, O> join(JoinType type, Joiner<L, R, O> joiner, TypeInformation<O> resultType) {
        if (keys == null) {
            throw new IllegalStateException("This " + kind + " has no keys. Call on(leftKey, rightKey)");
        }
        String id = OperatorBuilder.requireUid(uid, kind);
        var function = function(new StreamJoinPlan<>(type, predicate, joiner, oneToOne, maxRowsPerKey, overflow));
        SingleOutputStreamOperator<O> output = new HostBuilder(
                        id, new StateSignature(kind, 1, fixedSettings(type)), grace, late)
                .ofStreams(left, right, keys, function, resultType);
        return result(type, name == null ? output : output.name(name));
    }

    <O> JoinResult<L, R, O> result(JoinType type, SingleOutputStreamOperator<O> output) {
        return new JoinResult<>(output, JoinSide.left(left), JoinSide.right(right));
    }

    /** Checks the subclass's own settings, and must not capture the builder. */
    abstract <O> KeyedJoinFunction<?, L, R, O> function(StreamJoinPlan<L, R, O> plan);

    /** See {@link StateSignature}. */
    abstract String fixedSettings(JoinType type);

    @SuppressWarnings("unchecked") // Each subclass gives itself as S.
    final S self() {
        return (S) this;
    }
}
