package dev.braid.ttl.internal.core;

import dev.braid.ttl.internal.Times;

/** How far one input has come since the operator started. */
public final class InputTime {
    final String label;
    private final long grace;
    long watermark = Times.START;
    boolean idle;
    boolean ignored;

    InputTime(String label, long grace) {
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

    boolean holdsTime() {
        return !idle && !ignored && !hasEnded();
    }
}
