package dev.braid.join;

/**
 * Which results a join has. A builder's last call, such as {@code left(joiner)}, chooses it. Savepoints hold these
 * names.
 */
public enum JoinType {
    /** Each pair of rows that match. */
    INNER,
    /** Each pair, and each left row that has no partner. */
    LEFT,
    /** Each pair, and each right row that has no partner. */
    RIGHT,
    /** Each pair, and each row of either side that has no partner. */
    FULL,
    /** Each left row that has a partner, once. */
    SEMI,
    /** Each left row that has no partner. */
    ANTI;

    /** {@return whether two rows that match give a result together} */
    public boolean emitsPairs() {
        return this != SEMI && this != ANTI;
    }

    /** {@return whether a left row without a partner gives a result} */
    public boolean emitsUnmatchedLeft() {
        return this == LEFT || this == FULL || this == ANTI;
    }

    /** {@return whether a right row without a partner gives a result} */
    public boolean emitsUnmatchedRight() {
        return this == RIGHT || this == FULL;
    }
}
