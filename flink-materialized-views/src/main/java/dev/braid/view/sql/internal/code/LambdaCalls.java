package dev.braid.view.sql.internal.code;

import dev.braid.common.JobStoppedException;
import dev.braid.connect.InputException;
import dev.braid.connect.spi.ColumnType;
import dev.braid.view.sql.SqlRow;
import dev.braid.view.sql.internal.NestedValues;
import dev.braid.view.sql.internal.scalar.ComputedSizes;
import dev.braid.view.sql.internal.scalar.Conversions;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Runs TRANSFORM, FILTER and REDUCE, for generated code. A lambda's body is a method of the program, and reads a longer
 * row: after the columns, each lambda around it has added the count of steps and its own parameters.
 */
public final class LambdaCalls {
    /** About a second. It is a count and not a time, so that a row always fares alike. */
    private static final long MOST_STEPS = 1_000_000_000;

    enum Verb {
        TRANSFORM,
        FILTER,
        REDUCE
    }

    record Body(int method, ColumnType type) implements Serializable {}

    /** {@code outer} is how far from the row's end the count of steps is, or zero outside any lambda. */
    @SuppressWarnings("serial") // The list is immutable.
    record Loop(Verb verb, List<Body> bodies, ColumnType type, int outer, boolean exact) implements Serializable {}

    private final Loop loop;
    private final Code code;
    private final Object[] constants;
    private final @Nullable Object[] values;
    private final SqlRow row;
    private final long[] steps;
    private long size;

    private LambdaCalls(Loop loop, Code code, SqlRow in, Object[] constants, int parameters) {
        this.loop = loop;
        this.code = code;
        this.constants = constants;
        this.values = in.values().toArray(new Object[in.size() + 1 + parameters]);
        this.row = SqlRow.of(values);
        this.steps = loop.outer == 0 ? new long[1] : (long[]) Objects.requireNonNull(in.get(in.size() - loop.outer));
        values[in.size()] = steps;
    }

    public static @Nullable Object exactParameter(Object distance, SqlRow in) {
        return in.get(in.size() - (Integer) distance);
    }

    public static @Nullable Object internalParameter(Object distance, SqlRow in) {
        return Functions.internal(exactParameter(distance, in));
    }

    /** TRANSFORM or FILTER. */
    public static @Nullable Object run(Code code, SqlRow in, Object[] constants, Object how, @Nullable Object source) {
        if (source instanceof List<?> array) {
            return new LambdaCalls((Loop) how, code, in, constants, 1).over(array);
        }
        return source == null ? null : new LambdaCalls((Loop) how, code, in, constants, 2).over((Map<?, ?>) source);
    }

    /** REDUCE. */
    public static @Nullable Object run(
            Code code, SqlRow in, Object[] constants, Object how, @Nullable Object source, @Nullable Object initial) {
        Loop loop = (Loop) how;
        Object state = Functions.external(initial, loop.type);
        if (state != null && source instanceof List<?> array) {
            LambdaCalls calls = new LambdaCalls(loop, code, in, constants, 2);
            for (Object element : array) {
                state = calls.next(state, element);
            }
        } else if (state != null && source instanceof Map<?, ?> map) {
            LambdaCalls calls = new LambdaCalls(loop, code, in, constants, 3);
            for (Map.Entry<?, ?> entry : NestedValues.sorted(map).entrySet()) {
                state = calls.next(state, entry.getKey(), entry.getValue());
            }
        }
        return loop.exact ? state : Functions.internal(state);
    }

    private Object over(List<?> array) {
        List<@Nullable Object> result = new ArrayList<>();
        for (Object element : array) {
            Object value = call(0, new Object[] {element});
            if (loop.verb == Verb.TRANSFORM) {
                result.add(value);
            } else if (Boolean.TRUE.equals(value)) {
                result.add(element);
            }
        }
        return Collections.unmodifiableList(result);
    }

    private Object over(Map<?, ?> map) {
        Map<@Nullable Object, @Nullable Object> result = NestedValues.newMap();
        for (Map.Entry<?, ?> entry : map.entrySet()) {
            Object first = call(0, entry.getKey(), entry.getValue());
            if (loop.verb == Verb.FILTER) {
                if (Boolean.TRUE.equals(first)) {
                    result.put(entry.getKey(), entry.getValue());
                }
            } else if (result.containsKey(first)) {
                throw new InputException("two entries get the key " + JobStoppedException.quote(String.valueOf(first)));
            } else {
                result.put(first, call(1, entry.getKey(), entry.getValue()));
            }
        }
        return result;
    }

    private @Nullable Object next(@Nullable Object... parameters) {
        return Conversions.cast(call(0, parameters), loop.bodies.get(0).type, loop.type);
    }

    private @Nullable Object call(int lambda, @Nullable Object... parameters) {
        System.arraycopy(parameters, 0, values, values.length - parameters.length, parameters.length);
        Body body = loop.bodies.get(lambda);
        Object value = Functions.external(code.evaluate(body.method, row, constants), body.type);
        // Only TRANSFORM keeps every result.
        long before = loop.verb == Verb.TRANSFORM ? size : 0;
        size = ComputedSizes.add(before, value);
        steps[0] += size - before;
        if (steps[0] > MOST_STEPS) {
            throw new InputException(
                    "a lambda, with those in it, may give " + MOST_STEPS + " characters in all its calls");
        }
        return value;
    }
}
