package dev.braid.join;

import dev.braid.join.internal.table.JoinedKeyType;
import java.util.Arrays;
import java.util.Objects;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/**
 * The key of a right or full foreign-key join's result: its left row's key or, if it has no left row, its right row's.
 */
public final class JoinedKey<L, R> {
    private final @Nullable L left;
    private final @Nullable R right;

    private JoinedKey(@Nullable L left, @Nullable R right) {
        this.left = left;
        this.right = right;
    }

    public static <L, R> JoinedKey<L, R> ofLeft(L key) {
        return new JoinedKey<>(Objects.requireNonNull(key, "key"), null);
    }

    public static <L, R> JoinedKey<L, R> ofRight(R key) {
        return new JoinedKey<>(null, Objects.requireNonNull(key, "key"));
    }

    public static <L, R> TypeInformation<JoinedKey<L, R>> type(TypeInformation<L> left, TypeInformation<R> right) {
        return new JoinedKeyType<>(left, right);
    }

    public boolean isLeft() {
        return left != null;
    }

    /** Throws unless {@link #isLeft}. */
    public L left() {
        if (left == null) {
            throw new IllegalStateException(this + " names an unmatched right row");
        }
        return left;
    }

    /** Throws if {@link #isLeft}. */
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
