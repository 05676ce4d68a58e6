package dev.braid.flinksql;

import java.util.Optional;

/**
 * What became of one join of a Flink SQL statement.
 *
 * @param name Flink's name for the operator, such as {@code IntervalJoin[5]}. A replaced one runs with "Braid" in front
 * @param kind the kind of join
 * @param description the join as Flink's plan describes it, with its condition
 * @param whyNot why the join stays on Flink's operator, or empty if it runs on Braid's
 */
public record JoinReport(String name, SqlJoinKind kind, String description, Optional<String> whyNot) {
    /** Whether the join runs on Braid's operator. */
    public boolean isReplaced() {
        return whyNot.isEmpty();
    }

    /** The line that is logged for the join, and that {@code EXPLAIN} shows. */
    @Override
    public String toString() {
        return name
                + whyNot.map(reason -> " stays on Flink's operator: " + reason).orElse(" runs on Braid's operator");
    }
}
