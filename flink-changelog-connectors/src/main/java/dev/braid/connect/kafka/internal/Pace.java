package dev.braid.connect.kafka.internal;

import java.io.Serializable;

/** How an input's watermarks move. Spans are milliseconds. */
public record Pace(boolean loadFirst, boolean bounded, long disorder, Silence silence, long period)
        implements Serializable {

    /** What a partition does once it is caught up and silent. */
    public enum Silence {
        WAIT,
        FOLLOW_CLOCK,
        GO_IDLE
    }

    /** A bounded partition that is caught up has ended. */
    boolean watchesEnds() {
        return silence != Silence.WAIT && !bounded;
    }

    /** A quiet period is spent half on silence and at most a quarter on waiting for the next look at the broker. */
    long silentFor() {
        return silence == Silence.FOLLOW_CLOCK ? period / 2 : period;
    }

    long lookEvery() {
        return Math.max(10, Math.min(1000, period / 4));
    }

    long behindClock() {
        return Math.max(disorder, period / 2);
    }
}
