package dev.braid.view;

import dev.braid.engine.operator.OperatorBuilder;
import dev.braid.join.JoinPredicate;
import dev.braid.join.JoinType;
import dev.braid.join.Joiner;
import dev.braid.join.spi.JoinKeys;
import dev.braid.join.spi.JoinerTypes;
import dev.braid.view.internal.GroupKeys;
import dev.braid.view.internal.PartitionedChanges;
import org.apache.flink.api.common.functions.InvalidTypesException;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.api.java.typeutils.MissingTypeInfo;
import org.jspecify.annotations.Nullable;

/**
 * Builds a join of two collections. Rows match if their keys are equal and the condition holds; a pair's weight is the
 * product of theirs. A null key, or one with a null part, matches nothing. Without {@link #on} all rows share one key,
 * and one subtask. The join type is the last call. A joiner may return null for no result; a rich one has its life
 * cycle, but no {@code context()}.
 */
public final class ZJoin<L, R> {
    private final ZStream<L> left;
    private final ZStream<R> right;
    private Keys<L, R, ?> keys = new Keys<>(row -> true, row -> true, Types.BOOLEAN);
    private boolean nullKeysMatch;
    private @Nullable JoinPredicate<L, R> condition;
    private @Nullable TypeInformation<?> resultType;
    private @Nullable String uid;

    ZJoin(ZStream<L> left, ZStream<R> right) {
        this.left = left;
        this.right = right;
    }

    private record Keys<L, R, K>(KeySelector<L, K> left, KeySelector<R, K> right, TypeInformation<K> type) {}

    public <K> ZJoin<L, R> on(KeySelector<L, K> leftKey, KeySelector<R, K> rightKey) {
        return on(leftKey, rightKey, JoinKeys.commonType(left.rowType(), leftKey, right.rowType(), rightKey));
    }

    public <K> ZJoin<L, R> on(KeySelector<L, K> leftKey, KeySelector<R, K> rightKey, TypeInformation<K> keyType) {
        keys = new Keys<>(
                left.shippable(leftKey, "left key selector"), left.shippable(rightKey, "right key selector"), keyType);
        return this;
    }

    /** Compares keys as {@code IS NOT DISTINCT FROM} does. */
    public ZJoin<L, R> nullKeysMatch() {
        nullKeysMatch = true;
        return this;
    }

    /** It is tried on every pair of rows with one key and, as in SQL's {@code ON}, decides which are unmatched. */
    public ZJoin<L, R> where(JoinPredicate<L, R> predicate) {
        if (condition != null) {
            throw new IllegalStateException("This join already has a condition; combine the two in one where()");
        }
        condition = left.shippable(predicate, "condition");
        return this;
    }

    /** States the type of the joiner's results, where Flink cannot infer it. */
    public ZJoin<L, R> returns(TypeInformation<?> type) {
        resultType = type;
        return this;
    }

    public ZJoin<L, R> uid(String id) {
        uid = id;
        return this;
    }

    public <O> ZStream<O> inner(Joiner<L, R, O> joiner) {
        return pairs(JoinType.INNER, joiner);
    }

    /** The joiner gets null for the partner of an unmatched left row. */
    public <O> ZStream<O> left(Joiner<L, @Nullable R, O> joiner) {
        return pairs(JoinType.LEFT, joiner);
    }

    public <O> ZStream<O> right(Joiner<@Nullable L, R, O> joiner) {
        return pairs(JoinType.RIGHT, joiner);
    }

    public <O> ZStream<O> full(Joiner<@Nullable L, @Nullable R, O> joiner) {
        return pairs(JoinType.FULL, joiner);
    }

    /** The left rows that have a partner, each with its own weight. */
    public ZStream<L> semi() {
        return build(keys, JoinType.SEMI, (row, none) -> row, left.rowType());
    }

    /** The left rows that have none. */
    public ZStream<L> anti() {
        return build(keys, JoinType.ANTI, (row, none) -> row, left.rowType());
    }

    @SuppressWarnings("unchecked") // The user has stated it.
    private <O> ZStream<O> pairs(JoinType kind, Joiner<L, R, O> joiner) {
        TypeInformation<O> type = resultType == null ? inferred(joiner) : (TypeInformation<O>) resultType;
        return build(keys, kind, left.shippable(joiner, "joiner"), type);
    }

    private <O> TypeInformation<O> inferred(Joiner<L, R, O> joiner) {
        TypeInformation<O> type = JoinerTypes.resultType(joiner, left.rowType(), right.rowType(), "view join");
        if (type instanceof MissingTypeInfo missing) {
            throw new InvalidTypesException(
                    "The type of the joiner's result cannot be inferred; state it with returns(type)",
                    missing.getTypeException());
        }
        return type;
    }

    private <K, O> ZStream<O> build(Keys<L, R, K> on, JoinType kind, Joiner<L, R, O> joiner, TypeInformation<O> type) {
        return keyed(left, on.left(), on.type())
                .join(keyed(right, on.right(), on.type()), kind, nullKeysMatch, condition, joiner, type)
                .insertsOnly(
                        left.insertsOnly() && right.insertsOnly() && (kind == JoinType.INNER || kind == JoinType.SEMI));
    }

    private <T, K> PartitionedChanges<T> keyed(ZStream<T> side, KeySelector<T, K> key, TypeInformation<K> type) {
        return new PartitionedChanges<>(
                side,
                nullKeysMatch ? new GroupKeys<>(side, key, type) : PartitionedChanges.joinKeys(side, key, type),
                type,
                OperatorBuilder.requireUid(uid, "view join"));
    }
}
