package dev.braid.flinksql;

import java.util.Optional;

/**
 * Says whether one join of a Flink SQL statement runs on Braid's operator, and if not, why. {@link BraidJoins#report}
 * returns one for each join.
 *
 * @param name Flink's name for the operator, such as {@code IntervalJoin[5]}. In the running job, a replaced operator
 *     has "Braid" before this name
 * @param kind the kind of join, by which {@link FlinkSqlOptions#SKIP} can name it
 * @param description the join as Flink's plan describes it, with its condition
 * @param whyNot the reason that the join stays on Flink's operator, or empty if it runs on Braid's
 */
public record JoinReport(String name, SqlJoinKind kind, String description, Optional<String> whyNot) {
    /** {@return true if the join runs on Braid's operator, and false if it stays on Flink's} */
    public boolean isReplaced() {
        return whyNot.isEmpty();
    }

    /**
     * {@return the line that {@code EXPLAIN} and the log show for the join, with its name and any reason that it stays}
     */
    @Override
    public String toString() {
        return name
                + whyNot.map(reason -> " stays on Flink's operator: " + reason).orElse(" runs on Braid's operator");
    }
}
