package dev.braid.common;

import java.time.Duration;
import java.time.Instant;

/** Arithmetic on epoch milliseconds that clamps where it would overflow. */
public final class Times {
    /** Before every row: no time has closed yet. */
    public static final long START = Long.MIN_VALUE;

    /** After every row: the final watermark. */
    public static final long END = Long.MAX_VALUE;

    /** The watermark of a table that has loaded and has no event time to announce. It is before any real time. */
    public static final long LOADED = Long.MIN_VALUE / 2;

    /** How far ahead of the clock a live row may be stamped, unless the user states more. */
    public static final Duration MAX_AHEAD = Duration.ofHours(1);

    private Times() {}

    public static long plus(long time, long millis) {
        long sum = time + millis;
        boolean overflowed = ((time ^ sum) & (millis ^ sum)) < 0;
        return overflowed ? (time < 0 ? START : END) : sum;
    }

    public static long minus(long time, long millis) {
        long difference = time - millis;
        boolean overflowed = ((time ^ millis) & (time ^ difference)) < 0;
        return overflowed ? (time < 0 ? START : END) : difference;
    }

    /** The greatest multiple of {@code step} at or before {@code time}. The end of time stays the end. */
    public static long floor(long time, long step) {
        return time == END ? END : minus(time, Math.floorMod(time, step));
    }

    /** A signed duration in milliseconds, clamped to the range of a long. {@code name} is for error messages. */
    public static long millis(Duration duration, String name) {
        if (duration.toNanosPart() % 1_000_000 != 0) {
            throw new IllegalArgumentException(
                    name + " " + duration + " is finer than Flink's time; use a whole number of milliseconds");
        }
        try {
            return duration.toMillis();
        } catch (ArithmeticException tooLong) {
            return duration.isNegative() ? Long.MIN_VALUE : Long.MAX_VALUE;
        }
    }

    public static long nonNegativeMillis(Duration duration, String name) {
        long millis = millis(duration, name);
        if (millis < 0) {
            throw new IllegalArgumentException(name + " " + span(millis) + " is negative; use zero or more");
        }
        return millis;
    }

    public static long positiveMillis(Duration duration, String name) {
        long millis = millis(duration, name);
        if (millis <= 0) {
            throw new IllegalArgumentException(name + " " + span(millis) + " is not positive; use 1ms or more");
        }
        return millis;
    }

    /** A duration in the largest unit that holds it exactly, such as {@code 90s} or {@code -2h}. */
    public static String span(long millis) {
        long[] sizes = {86_400_000, 3_600_000, 60_000, 1_000};
        String[] units = {"d", "h", "m", "s"};
        for (int i = 0; i < sizes.length; i++) {
            if (millis != 0 && millis % sizes[i] == 0) {
                return millis / sizes[i] + units[i];
            }
        }
        return millis + "ms";
    }

    public static String instant(long time) {
        if (time == START) {
            return "the start of time";
        }
        return time == END ? "the end of time" : Instant.ofEpochMilli(time).toString();
    }
}
