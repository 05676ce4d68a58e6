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
import org.apache.flink.api.common.InvalidProgramException;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.jspecify.annotations.Nullable;

/**
 * The settings that {@link IntervalJoin}, {@link WindowJoin} and {@link UnboundedJoin} share. {@link #on} and
 * {@link #uid} are required, and the last call, such as {@link #inner}, adds the join to the job.
 *
 * @param <L> the left rows
 * @param <R> the right rows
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
     * Sets the keys by which rows match. It is required. Keys are equal by value: numbers whatever their class and
     * scale, and text by its characters. A null key matches nothing, and neither does one with a null part.
     *
     * @param leftKey gives a left row's key
     * @param rightKey gives a right row's key
     * @param <K> the key
     * @return this builder
     * @throws IllegalArgumentException if the two keys could never be equal, or are of a class that Kryo serializes
     * @throws InvalidProgramException if a selector cannot be serialized
     */
    public final <K> S on(KeySelector<L, K> leftKey, KeySelector<R, K> rightKey) {
        return on(leftKey, rightKey, JoinKeys.commonType(left.getType(), leftKey, right.getType(), rightKey));
    }

    /**
     * Sets the keys by which rows match, with their type, where Flink cannot infer that. Keys are equal by value:
     * numbers whatever their class and scale, and text by its characters. A null key matches nothing, and neither does
     * one with a null part.
     *
     * @param leftKey gives a left row's key
     * @param rightKey gives a right row's key
     * @param keyType the type of both keys
     * @param <K> the key
     * @return this builder
     * @throws IllegalArgumentException if the key is of a class that Kryo serializes
     * @throws InvalidProgramException if a selector cannot be serialized
     */
    public final <K> S on(KeySelector<L, K> leftKey, KeySelector<R, K> rightKey, TypeInformation<K> keyType) {
        keys = JoinKeys.of(left, leftKey, right, rightKey, keyType);
        return self();
    }

    /**
     * Adds a condition that a pair must meet as well. It acts as in SQL's {@code ON}: a row that fails it with every
     * partner is unmatched. By default there is none.
     *
     * @param condition tests a left and a right row
     * @return this builder
     * @throws IllegalStateException if the join has a condition already
     * @throws InvalidProgramException if the condition cannot be serialized
     */
    public final S where(JoinPredicate<L, R> condition) {
        if (predicate != null) {
            throw new IllegalStateException("where() was called twice; put both conditions in one predicate");
        }
        predicate = UserCode.shippable(condition, "predicate", left);
        return self();
    }

    /**
     * Accepts rows that are up to this far behind the watermark, and would otherwise be late. The output watermark
     * trails by as much, and state is held that much longer. The default is zero.
     *
     * @param duration how far behind the watermark a row may be
     * @return this builder
     * @throws IllegalArgumentException if the duration is negative, or finer than a millisecond
     */
    public final S grace(Duration duration) {
        grace = Times.nonNegativeMillis(duration, "grace");
        return self();
    }

    /**
     * Drops late rows, and only counts them in the metric {@code rowsLate}. A row is late if the watermarks, less any
     * grace, had already passed its time. By default such a row stops the job, unless the job reads the join's late
     * output.
     *
     * @return this builder
     * @throws IllegalStateException if {@link #failOnLate()} has been called
     */
    public final S dropLate() {
        late = late.then(OnLate.DROP);
        return self();
    }

    /**
     * Stops the job at a late row, even if the job reads the join's late output. By default a late row stops the job
     * only if nothing reads that output.
     *
     * @return this builder
     * @throws IllegalStateException if {@link #dropLate()} has been called
     */
    public final S failOnLate() {
        late = late.then(OnLate.FAIL);
        return self();
    }

    /**
     * Declares that a row has at most one partner, so that both are freed as soon as they match. If a row has several
     * after all, it pairs with one of them, and which one is not defined. The others go on waiting for a partner. By
     * default a row pairs with all its partners.
     *
     * @return this builder
     */
    public final S oneToOne() {
        oneToOne = true;
        return self();
    }

    /**
     * Caps the rows that one key holds on each side, so that no key can fill the state. By default there is no cap. A
     * row that is settled on arrival needs no room, and is joined even if its key is full.
     *
     * @param rows the most rows that a key may hold on one side
     * @param action what becomes of a row over the cap
     * @return this builder
     * @throws IllegalArgumentException if the cap is not positive
     */
    public final S maxRowsPerKey(long rows, Overflow action) {
        if (rows < 1) {
            throw new IllegalArgumentException("maxRowsPerKey " + rows + " is not positive; use 1 or more");
        }
        maxRowsPerKey = rows;
        overflow = Objects.requireNonNull(action, "action");
        return self();
    }

    /**
     * Sets the operator's uid, under which savepoints keep its state. It is required.
     *
     * @param id a name that is unique in the job, and stays the same in later versions of it
     * @return this builder
     * @throws IllegalStateException if the uid is blank
     */
    public final S uid(String id) {
        uid = OperatorBuilder.requireUid(id, kind);
        return self();
    }

    /**
     * Sets the operator's name in Flink's UI and metrics. The default is the kind of join and its uid.
     *
     * @param text the name to show
     * @return this builder
     */
    public final S name(String text) {
        name = Objects.requireNonNull(text, "name");
        return self();
    }

    /**
     * Adds an inner join to the job, with a result for each pair as soon as its second row arrives.
     *
     * @param joiner makes each result, or returns null for none
     * @param <O> the results
     * @return the join's output streams
     * @throws IllegalStateException if a required setting is missing, if settings contradict each other or the type of
     *     join, or if the job is in BATCH mode
     * @throws InvalidProgramException if the joiner cannot be serialized
     */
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
