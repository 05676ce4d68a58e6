package dev.braid.view.internal;

/** Which results a join of Z-sets has. The names are stored. */
public enum JoinKind {
    INNER,
    LEFT,
    RIGHT,
    FULL,
    SEMI,
    ANTI;

    boolean hasPairs() {
        return this != SEMI && this != ANTI;
    }

    /** Whether a row of this side has a result of its own that depends on whether it has a partner. */
    boolean watches(boolean left) {
        return this == FULL || (this != INNER && left == (this != RIGHT));
    }

    /** Whether a watched row has that result. */
    boolean shows(boolean unmatched) {
        return unmatched != (this == SEMI);
    }
}
