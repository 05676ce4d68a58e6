package dev.braid.inspect;

import java.util.List;
import java.util.OptionalLong;

/**
 * What one of Braid's operators holds.
 *
 * @param kind the kind of operator, such as "interval join"
 * @param format the number of the way in which that kind stores its state
 * @param settings the settings that a restore must keep, or an empty string
 * @param closedThrough the time, in epoch milliseconds, through which every key had closed. It is empty if none had,
 *     and {@code Long.MAX_VALUE} after a drain. In a view it is a step
 * @param sides the operator's stores of rows, in the order of their names
 * @param indexBytes the size of what holds no rows, such as timers and the order of expiry, before compression
 */
public record OperatorSummary(
        String kind,
        int format,
        String settings,
        OptionalLong closedThrough,
        List<SideSummary> sides,
        long indexBytes) {
    /** Copies the list. */
    public OperatorSummary {
        sides = List.copyOf(sides);
    }

    /**
     * Returns the side with this name.
     *
     * @throws IllegalArgumentException if there is none; the message lists those that there are
     */
    public SideSummary side(String name) {
        return sides.stream()
                .filter(side -> side.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("there is no side \"" + name + "\"; choose from "
                        + sides.stream().map(SideSummary::name).toList()));
    }
}
