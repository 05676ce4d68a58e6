package dev.braid.join.internal;

/** What the user has said of a join's late rows, beside reading its late output or not. */
public enum OnLate {
    STOP_UNLESS_READ,
    DROP,
    FAIL,

    /** Flink SQL's rule: a late row is joined with the rows that are left. */
    JOIN;

    /** The policy after a further call on a join's builder. */
    public OnLate then(OnLate asked) {
        if (this != STOP_UNLESS_READ && this != asked) {
            throw new IllegalStateException("dropLate() and failOnLate() contradict each other; keep one");
        }
        return asked;
    }
}
