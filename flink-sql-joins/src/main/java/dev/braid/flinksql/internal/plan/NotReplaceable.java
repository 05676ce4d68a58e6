package dev.braid.flinksql.internal.plan;

/** Why a join must stay on Flink's operator. The message goes on from "stays on Flink's operator: ". */
final class NotReplaceable extends Exception {
    private static final long serialVersionUID = 1L;

    NotReplaceable(String reason) {
        super(reason);
    }
}
