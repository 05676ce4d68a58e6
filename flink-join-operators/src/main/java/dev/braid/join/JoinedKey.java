package dev.braid.join;

import dev.braid.join.internal.table.JoinedKeyType;
import java.util.Arrays;
import java.util.Objects;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/**
 * The key of a result of a right or full foreign-key {@link TableJoin}. It holds the left row's key or, for a right row
 * that nothing refers to, that row's key.
 *
 * @param <L> the left table's key
 * @param <R> the right table's key
 */
public final class JoinedKey<L, R> {
    private final @Nullable L left;
    private final @Nullable R right;

    private JoinedKey(@Nullable L left, @Nullable R right) {
        this.left = left;
        this.right = right;
    }

    /**
     * Makes the key of a result that has a left row.
     *
     * @param key the left row's key, which is not null
     * @param <L> the left table's key
     * @param <R> the right table's key
     * @return the result's key
     */
    public static <L, R> JoinedKey<L, R> ofLeft(L key) {
        return new JoinedKey<>(Objects.requireNonNull(key, "key"), null);
    }

    /**
     * Makes the key of the result for a right row that nothing refers to.
     *
     * @param key the right row's key, which is not null
     * @param <L> the left table's key
     * @param <R> the right table's key
     * @return the result's key
     */
    public static <L, R> JoinedKey<L, R> ofRight(R key) {
        return new JoinedKey<>(null, Objects.requireNonNull(key, "key"));
    }

    /**
     * Makes Flink's type for joined keys, for a stream whose type has to be stated.
     *
     * @param left the type of the left table's key
     * @param right the type of the right table's key
     * @param <L> the left table's key
     * @param <R> the right table's key
     * @return the type
     */
    public static <L, R> TypeInformation<JoinedKey<L, R>> type(TypeInformation<L> left, TypeInformation<R> right) {
        return new JoinedKeyType<>(left, right);
    }

    /** {@return true if this holds a left row's key, and false if it holds an unmatched right row's} */
    public boolean isLeft() {
        return left != null;
    }

    /**
     * {@return the left row's key}
     *
     * @throws IllegalStateException if this holds a right row's key
     */
    public L left() {
        if (left == null) {
            throw new IllegalStateException(this + " names an unmatched right row");
        }
        return left;
    }

    /**
     * {@return the unmatched right row's key}
     *
     * @throws IllegalStateException if this holds a left row's key
     */
    public R right() {
        if (right == null) {
            throw new IllegalStateException(this + " names a left row");
        }
        return right;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof JoinedKey<?, ?> that
                && Objects.deepEquals(left, that.left)
                && Objects.deepEquals(right, that.right);
    }

    @Override
    public int hashCode() {
        return Arrays.deepHashCode(new Object[] {left, right});
    }

    @Override
    public String toString() {
        return isLeft() ? "left(" + left + ")" : "right(" + right + ")";
    }
}
