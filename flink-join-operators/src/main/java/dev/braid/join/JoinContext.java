package dev.braid.join;

import java.util.Optional;
import java.util.OptionalLong;
import org.apache.flink.util.OutputTag;

/** What a {@link RichJoiner} knows about the result that it is making, beside its two rows. Braid implements it. */
public interface JoinContext {
    /** {@return the time that the result will carry, or {@code Long.MIN_VALUE} if it has none} */
    long timestamp();

    /** {@return the left row's event time, or empty if that row is missing or has no time} */
    OptionalLong leftTime();

    /** {@return the right row's event time, or empty if that row is missing or has no time} */
    OptionalLong rightTime();

    /**
     * {@return why a temporal or a lookup join has found no row of the table, or empty for a match and in every other
     * join}
     */
    Optional<Miss> miss();

    /**
     * {@return why an interval or a window join has no partner for the row, or empty for a pair and in every other
     * join}
     */
    default Optional<UnmatchedReason> unmatched() {
        return Optional.empty();
    }

    /**
     * Sends a value to a side output of {@link JoinResult#output()}, stamped with the result's time. Joins of two
     * tables have no side outputs.
     *
     * @param tag names the side output
     * @param value the value to send
     * @param <X> the side output's values
     */
    <X> void output(OutputTag<X> tag, X value);
}
