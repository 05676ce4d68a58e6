package dev.braid.engine.state;

import java.util.function.LongSupplier;

/**
 * How much may stay unwritten. A high cap saves writes, and a low one shortens the wait at a barrier. So the cap falls
 * as the next barrier comes due, going by the gap between the last two. It falls gradually, or meeting it would be as
 * long a pause. A barrier that comes unforeseen meets the high cap. docs/performance.md says how long flushes take.
 */
final class DirtyCap {
    static final long HIGH = 48L << 20;
    static final long LOW = 24L << 20;

    /** Shares of the gap. The fall ends early, because barriers do not keep exact time. */
    private static final double FALLS_FROM = 0.87;

    private static final double FALLS_UNTIL = 0.95;

    /** It is asked several times for each row, and the clock costs more than the rest of the question. */
    private static final int QUESTIONS_TO_A_READING = 64;

    private final LongSupplier nanos;
    private long lastBarrier;
    private double gap = Double.POSITIVE_INFINITY;
    private long cap = HIGH;
    private int questions;

    DirtyCap(LongSupplier nanos) {
        this.nanos = nanos;
        this.lastBarrier = nanos.getAsLong();
    }

    void barrierArrived() {
        long now = nanos.getAsLong();
        gap = Math.max(1, now - lastBarrier);
        lastBarrier = now;
        cap = HIGH;
    }

    boolean isExceededBy(long cost) {
        if (cost > LOW && ++questions % QUESTIONS_TO_A_READING == 0) {
            double passed = (nanos.getAsLong() - lastBarrier) / gap;
            double fallen = Math.min(1, Math.max(0, (passed - FALLS_FROM) / (FALLS_UNTIL - FALLS_FROM)));
            cap = HIGH - (long) (fallen * (HIGH - LOW));
        }
        return cost > cap;
    }
}
