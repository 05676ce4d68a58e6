package dev.braid.view;

import dev.braid.view.internal.WeightedType;
import java.util.Arrays;
import java.util.Objects;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/**
 * One change to a view: a row, and the number of its copies that are added or, if the weight is negative, taken away.
 * An update is two of these, the old row with -1 and the new one with +1.
 *
 * @param <T> the type of the row
 */
public final class Weighted<T> {
    private final T row;
    private final long weight;

    private Weighted(T row, long weight) {
        this.row = row;
        this.weight = weight;
    }

    /**
     * Gives a row a weight.
     *
     * @param <T> the type of the row
     * @param row the row
     * @param weight the number of copies to add, or to take away if it is negative
     * @return the change
     * @throws NullPointerException if the row is null
     */
    public static <T> Weighted<T> of(T row, long weight) {
        return new Weighted<>(Objects.requireNonNull(row, "A row of a view cannot be null"), weight);
    }

    /**
     * Makes the type of a stream of weighted rows, which Flink cannot infer.
     *
     * @param <T> the type of the rows
     * @param rowType the type of the rows without their weights
     * @return the type to give to {@code returns} or to a source
     */
    public static <T> TypeInformation<Weighted<T>> type(TypeInformation<T> rowType) {
        return new WeightedType<>(rowType);
    }

    /** {@return the row that is added or taken away} */
    public T row() {
        return row;
    }

    /** {@return the number of copies that are added, or taken away if it is negative} */
    public long weight() {
        return weight;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Weighted<?> that && weight == that.weight && Objects.deepEquals(row, that.row);
    }

    @Override
    public int hashCode() {
        return Arrays.deepHashCode(new Object[] {row, weight});
    }

    @Override
    public String toString() {
        return (weight > 0 ? "+" : "") + weight + " " + row;
    }
}
