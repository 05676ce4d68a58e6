package dev.braid.view;

import dev.braid.view.internal.WeightedType;
import java.util.Arrays;
import java.util.Objects;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/** A row and the number of its copies that are added or, if the weight is negative, taken away. */
public final class Weighted<T> {
    private final T row;
    private final long weight;

    private Weighted(T row, long weight) {
        this.row = row;
        this.weight = weight;
    }

    public static <T> Weighted<T> of(T row, long weight) {
        return new Weighted<>(Objects.requireNonNull(row, "A row of a view cannot be null"), weight);
    }

    /** The type of a stream of weighted rows, which Flink cannot infer. */
    public static <T> TypeInformation<Weighted<T>> type(TypeInformation<T> rowType) {
        return new WeightedType<>(rowType);
    }

    public T row() {
        return row;
    }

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
