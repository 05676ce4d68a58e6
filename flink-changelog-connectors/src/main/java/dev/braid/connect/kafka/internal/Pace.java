package dev.braid.connect.kafka.internal;

import java.io.Serializable;

/**
 * How an input's watermarks move. Spans are milliseconds.
 *
 * @param maxAhead how far ahead of the clock a row may be stamped
 */
public record Pace(boolean loadFirst, boolean bounded, long disorder, Silence silence, long period, long maxAhead)
        implements Serializable {

    public static final long DISORDER = 5_000;
    public static final long PERIOD = 10_000;

    /** What a partition does once it is caught up and silent. */
    public enum Silence {
        /** It follows the clock if its rows have been seen to keep up with it, and goes idle otherwise. */
        BY_ITS_ROWS,
        WAIT,
        FOLLOW_CLOCK,
        GO_IDLE,
        /** Its rows have no times, so it holds nothing back. */
        UNTIMED
    }

    /** A quiet period is spent half on silence and at most a quarter on waiting for the next look at the broker. */
    long silentFor() {
        return silence == Silence.FOLLOW_CLOCK ? period / 2 : period;
    }

    /** Whether each run's first watermark waits for what had been committed when the run began. */
    boolean announcesCatchUp() {
        return loadFirst && silence != Silence.UNTIMED;
    }

    long lookEvery() {
        return Math.max(10, Math.min(500, period / 4));
    }

    long behindClock() {
        return Math.max(disorder, silentFor());
    }

    /** Long enough for every reader to have looked at the broker, and to have heard from the enumerator. */
    long wakingFor() {
        return 4 * lookEvery();
    }

    /** Whether time stops at the clock. It does unless the user has said that times have nothing to do with it. */
    boolean stopsAtClock() {
        return silence != Silence.GO_IDLE;
    }
}
