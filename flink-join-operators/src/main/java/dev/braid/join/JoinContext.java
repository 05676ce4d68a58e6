package dev.braid.join;

import java.util.Optional;
import java.util.OptionalLong;
import org.apache.flink.util.OutputTag;

/** What a {@link RichJoiner} knows about the result that it is making. Braid alone implements it. */
public interface JoinContext {
    /** The time that the result will carry, or {@code Long.MIN_VALUE} if it has none. */
    long timestamp();

    /** Empty if the left row is missing or has no time. */
    OptionalLong leftTime();

    /** Empty if the right row is missing or has no time. */
    OptionalLong rightTime();

    /** Why a temporal or a lookup join found no row for the fact. Empty for a match, and in every other join. */
    Optional<Miss> miss();

    /** Why an interval or a window join has no partner for the row. Empty for a pair, and in every other join. */
    default Optional<UnmatchedReason> unmatched() {
        return Optional.empty();
    }

    /** Sends a value to a side output of {@link JoinResult#output()}, at the result's time. */
    <X> void output(OutputTag<X> tag, X value);
}
