package dev.braid.view.sql.internal.scalar;

import dev.braid.connect.spi.ColumnType;
import dev.braid.view.sql.internal.NestedValues;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The arguments of one call, each of its parameter's type. A getter of a class is for one that is not null. */
public final class ScalarArguments {
    private final @Nullable Object[] values;
    private final ColumnType[] types;

    ScalarArguments(@Nullable Object[] values, ColumnType[] types) {
        this.values = values;
        this.types = types;
    }

    /** All of them, in order. */
    public List<@Nullable Object> all() {
        return Arrays.asList(values);
    }

    int size() {
        return values.length;
    }

    ColumnType type(int index) {
        return types[index];
    }

    @Nullable
    Object get(int index) {
        return values[index];
    }

    boolean isNull(int index) {
        return values[index] == null;
    }

    <T> T get(int index, Class<T> type) {
        return type.cast(Objects.requireNonNull(values[index]));
    }

    String text(int index) {
        return get(index, String.class);
    }

    String text(int index, String ifLeftOut) {
        return index < values.length ? text(index) : ifLeftOut;
    }

    long whole(int index) {
        return get(index, Number.class).longValue();
    }

    long whole(int index, long ifLeftOut) {
        return index < values.length ? whole(index) : ifLeftOut;
    }

    double real(int index) {
        return get(index, Number.class).doubleValue();
    }

    byte[] bytes(int index) {
        return get(index, byte[].class);
    }

    List<?> array(int index) {
        return get(index, List.class);
    }

    /** In the order of its keys. */
    Map<?, ?> map(int index) {
        return NestedValues.sorted(get(index, Map.class));
    }
}
