package dev.braid.join.internal;

/** The six types, as what each side's rows do. The names are stored with the state. */
public enum JoinType {
    INNER(true, false, false),
    LEFT(true, true, false),
    RIGHT(true, false, true),
    FULL(true, true, true),
    SEMI(false, false, false),
    ANTI(false, true, false);

    public final boolean emitsPairs;
    public final boolean emitsUnmatchedLeft;
    public final boolean emitsUnmatchedRight;

    JoinType(boolean emitsPairs, boolean emitsUnmatchedLeft, boolean emitsUnmatchedRight) {
        this.emitsPairs = emitsPairs;
        this.emitsUnmatchedLeft = emitsUnmatchedLeft;
        this.emitsUnmatchedRight = emitsUnmatchedRight;
    }
}
