package dev.braid.inspect;

import java.util.List;
import java.util.OptionalLong;

/**
 * What one of Braid's operators holds in a savepoint, from {@link StoredOperator#summary}.
 *
 * @param kind the kind of operator, such as "interval join"
 * @param format the version of the format in which that kind stores its state
 * @param settings the operator's settings that a restore must keep, or an empty string
 * @param closedThrough the event time, in epoch milliseconds, up to which the operator expected no more rows of any
 *     key. It is empty if no time had closed, and {@code Long.MAX_VALUE} after a stop with {@code --drain}. For a view
 *     it is the number of a step
 * @param sides the operator's stores of rows, such as "left" and "right", in the order of their names
 * @param indexBytes the size in bytes of what holds no rows, such as timers and the order of expiry, before compression
 */
public record OperatorSummary(
        String kind,
        int format,
        String settings,
        OptionalLong closedThrough,
        List<SideSummary> sides,
        long indexBytes) {
    /**
     * Creates a summary with its own copy of the list of sides.
     *
     * @param kind the kind of operator
     * @param format the version of its stored format
     * @param settings the settings that a restore must keep
     * @param closedThrough the event time up to which it expected no more rows, if any
     * @param sides its stores of rows
     * @param indexBytes the size in bytes of what holds no rows
     */
    public OperatorSummary {
        sides = List.copyOf(sides);
    }

    /**
     * Finds one of the operator's stores of rows by its name.
     *
     * @param name such as "left", "right" or "table"
     * @return what that side holds
     * @throws IllegalArgumentException if there is no such side; the message lists those that there are
     */
    public SideSummary side(String name) {
        return sides.stream()
                .filter(side -> side.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("there is no side \"" + name + "\"; choose from "
                        + sides.stream().map(SideSummary::name).toList()));
    }
}
