package dev.braid.view;

import dev.braid.engine.operator.OperatorBuilder;
import dev.braid.join.JoinPredicate;
import dev.braid.join.JoinType;
import dev.braid.join.Joiner;
import dev.braid.join.spi.JoinKeys;
import dev.braid.join.spi.JoinerTypes;
import dev.braid.view.internal.GroupKeys;
import dev.braid.view.internal.PartitionedChanges;
import org.apache.flink.api.common.InvalidProgramException;
import org.apache.flink.api.common.functions.InvalidTypesException;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.api.java.typeutils.MissingTypeInfo;
import org.jspecify.annotations.Nullable;

/**
 * Builds a join of two collections, which follows the changes to both and keeps both in state. Get it from {@link
 * ZStream#join}. The type of the join is the last call.
 *
 * <pre>{@code
 * ZStream<Statement> statements = ledger.join(owners)
 *         .on(Entry::account, Owner::account)
 *         .uid("statements")
 *         .inner((entry, owner) -> new Statement(owner.name(), entry.cents()));
 * }</pre>
 *
 * <p>Rows match if their keys are equal and the condition holds, and a pair's weight is the product of theirs. A null
 * key, or one with a null part, matches nothing. Without {@link #on}, all rows share one key and one subtask. A rich
 * joiner is opened and closed, but has no {@code context()}.
 *
 * @param <L> the type of the left rows
 * @param <R> the type of the right rows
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

    /**
     * Sets the keys on which rows match, and infers their type. Without keys, every left row meets every right row.
     *
     * @param <K> the type of the keys
     * @param leftKey gives a left row's key, or null if it is to match nothing
     * @param rightKey gives a right row's key, or null if it is to match nothing
     * @return this builder
     * @throws IllegalArgumentException if the two keys have types that could never be equal
     * @throws InvalidTypesException if a key's type cannot be inferred; then call {@link #on(KeySelector, KeySelector,
     *     TypeInformation)}
     * @throws InvalidProgramException if a selector cannot be serialized
     */
    public <K> ZJoin<L, R> on(KeySelector<L, K> leftKey, KeySelector<R, K> rightKey) {
        return on(leftKey, rightKey, JoinKeys.commonType(left.rowType(), leftKey, right.rowType(), rightKey));
    }

    /**
     * Sets the keys on which rows match, with a type that you state. Without keys, every left row meets every right
     * row.
     *
     * @param <K> the type of the keys
     * @param leftKey gives a left row's key, or null if it is to match nothing
     * @param rightKey gives a right row's key, or null if it is to match nothing
     * @param keyType the type of both keys, which cannot change across a restore
     * @return this builder
     * @throws InvalidProgramException if a selector cannot be serialized
     */
    public <K> ZJoin<L, R> on(KeySelector<L, K> leftKey, KeySelector<R, K> rightKey, TypeInformation<K> keyType) {
        keys = new Keys<>(
                left.shippable(leftKey, "left key selector"), left.shippable(rightKey, "right key selector"), keyType);
        return this;
    }

    /**
     * Lets a null key match another null key, as {@code IS NOT DISTINCT FROM} does. By default it matches nothing.
     *
     * @return this builder
     */
    public ZJoin<L, R> nullKeysMatch() {
        nullKeysMatch = true;
        return this;
    }

    /**
     * Adds a condition that two rows with equal keys must also meet. As in SQL's {@code ON}, a row that meets it with
     * no partner counts as unmatched.
     *
     * @param predicate is tried on every pair of rows with one key, and must always give the same answer for the same
     *     pair
     * @return this builder
     * @throws IllegalStateException if the join already has a condition
     * @throws InvalidProgramException if the predicate cannot be serialized
     */
    public ZJoin<L, R> where(JoinPredicate<L, R> predicate) {
        if (condition != null) {
            throw new IllegalStateException("This join already has a condition; combine the two in one where()");
        }
        condition = left.shippable(predicate, "condition");
        return this;
    }

    /**
     * States the type of the joiner's results. By default Flink infers it, which fails for a lambda with a generic
     * result.
     *
     * @param type the type of the results
     * @return this builder
     */
    public ZJoin<L, R> returns(TypeInformation<?> type) {
        resultType = type;
        return this;
    }

    /**
     * Names the join's operator, which every join must do. Keep the uid from one version of the job to the next.
     *
     * @param id the operator's uid, under which savepoints keep its state
     * @return this builder
     */
    public ZJoin<L, R> uid(String id) {
        uid = id;
        return this;
    }

    /**
     * Adds an inner join to the job, which has a result for each pair of matching rows.
     *
     * @param <O> the type of the results
     * @param joiner makes the result of a pair, or returns null to give none
     * @return the collection of the results
     * @throws IllegalStateException if the join has no uid
     * @throws InvalidTypesException if the results' type cannot be inferred; then state it with {@link #returns}
     * @throws InvalidProgramException if the joiner cannot be serialized
     */
    public <O> ZStream<O> inner(Joiner<L, R, O> joiner) {
        return pairs(JoinType.INNER, joiner);
    }

    /**
     * Adds a left outer join to the job, which has a result for each pair and for each left row without a partner. When
     * such a row gets a partner, its result is taken back.
     *
     * @param <O> the type of the results
     * @param joiner makes a result, with null for a missing right row, or returns null to give none
     * @return the collection of the results
     * @throws IllegalStateException if the join has no uid
     * @throws InvalidTypesException if the results' type cannot be inferred; then state it with {@link #returns}
     * @throws InvalidProgramException if the joiner cannot be serialized
     */
    public <O> ZStream<O> left(Joiner<L, @Nullable R, O> joiner) {
        return pairs(JoinType.LEFT, joiner);
    }

    /**
     * Adds a right outer join to the job, which has a result for each pair and for each right row without a partner.
     * When such a row gets a partner, its result is taken back.
     *
     * @param <O> the type of the results
     * @param joiner makes a result, with null for a missing left row, or returns null to give none
     * @return the collection of the results
     * @throws IllegalStateException if the join has no uid
     * @throws InvalidTypesException if the results' type cannot be inferred; then state it with {@link #returns}
     * @throws InvalidProgramException if the joiner cannot be serialized
     */
    public <O> ZStream<O> right(Joiner<@Nullable L, R, O> joiner) {
        return pairs(JoinType.RIGHT, joiner);
    }

    /**
     * Adds a full outer join to the job, which has a result for each pair and for each row of either side without a
     * partner. When such a row gets a partner, its result is taken back.
     *
     * @param <O> the type of the results
     * @param joiner makes a result, with null for the missing row, or returns null to give none
     * @return the collection of the results
     * @throws IllegalStateException if the join has no uid
     * @throws InvalidTypesException if the results' type cannot be inferred; then state it with {@link #returns}
     * @throws InvalidProgramException if the joiner cannot be serialized
     */
    public <O> ZStream<O> full(Joiner<@Nullable L, @Nullable R, O> joiner) {
        return pairs(JoinType.FULL, joiner);
    }

    /**
     * Adds a semi join to the job, which keeps the left rows that have a partner, as SQL's {@code EXISTS} does.
     *
     * @return those left rows, each with its own weight, however many partners it has
     * @throws IllegalStateException if the join has no uid
     */
    public ZStream<L> semi() {
        return build(keys, JoinType.SEMI, (row, none) -> row, left.rowType());
    }

    /**
     * Adds an anti join to the job, which keeps the left rows that have no partner, as SQL's {@code NOT EXISTS} does.
     *
     * @return those left rows, each with its own weight
     * @throws IllegalStateException if the join has no uid
     */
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
