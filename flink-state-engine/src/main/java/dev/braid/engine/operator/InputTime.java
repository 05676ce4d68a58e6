package dev.braid.engine.operator;

import dev.braid.common.Times;

/** How far one input has come since the operator started. */
public final class InputTime {
    final String label;
    private final long grace;
    private final boolean announcesCatchUp;
    long watermark = Times.START;
    boolean idle;
    boolean ignored;
    /**
     * The final watermark has come ahead of the input's end. Flink sends none after it, so the input counts as idle.
     */
    boolean cutOff;

    InputTime(String label, long grace, boolean announcesCatchUp) {
        this.announcesCatchUp = announcesCatchUp;
        this.label = label;
        this.grace = grace;
    }

    /** A row stamped exactly at the watermark is still on time. */
    public long closed() {
        return hasEnded() ? Times.END : Times.minus(Times.minus(watermark, grace), 1);
    }

    public boolean hasWatermark() {
        return watermark != Times.START;
    }

    /** Whether the input's sources are known to be reading a backlog still: see {@link CatchUp}. */
    public boolean isCatchingUp() {
        return announcesCatchUp && !hasWatermark();
    }

    public boolean hasReached(long wanted) {
        return watermark >= wanted;
    }

    public boolean hasEnded() {
        return watermark == Times.END;
    }

    /** Takes the input out of the operator's closed time and idleness until it ends. */
    public void ignore() {
        ignored = true;
    }

    /** Whether the operator's closed time waits for this input. */
    public boolean holdsTime() {
        return !idle && !cutOff && !ignored && !hasEnded();
    }

    String describe() {
        String input = "the " + label + " input";
        if (cutOff) {
            return input + " has had no watermarks since one of its sources ended while the others were idle";
        } else if (idle) {
            return input + " is idle";
        } else if (watermark <= Times.LOADED) {
            return input + " has sent no watermark";
        }
        return input + "'s watermark is at " + Times.instant(watermark);
    }
}
