package dev.braid.common;

import java.time.Duration;
import java.time.Instant;

/**
 * Arithmetic on timestamps in epoch milliseconds that never overflows. Flink uses the least and the greatest
 * {@code long} as watermarks, so plain {@code +} and {@code -} on a watermark can wrap round. These methods stop at
 * {@link #START} and {@link #END} instead.
 */
public final class Times {
    /**
     * The time before every row, {@code Long.MIN_VALUE}. It stands for a missing timestamp, and for no watermark yet.
     */
    public static final long START = Long.MIN_VALUE;

    /** The time after every row, {@code Long.MAX_VALUE}. It is the watermark of an input that has ended. */
    public static final long END = Long.MAX_VALUE;

    /**
     * The watermark with which a table says that its initial rows have loaded, when it has no event time to announce.
     * It is after {@link #START} and before any real time.
     */
    public static final long LOADED = Long.MIN_VALUE / 2;

    /** How far ahead of the clock a live row may be stamped by default, which is one hour. */
    public static final Duration MAX_AHEAD = Duration.ofHours(1);

    private Times() {}

    /**
     * Adds a span to a time without overflowing.
     *
     * @param time a time in epoch milliseconds
     * @param millis the span to add, which may be negative
     * @return the sum, or {@link #START} or {@link #END} if a {@code long} cannot hold it
     */
    public static long plus(long time, long millis) {
        long sum = time + millis;
        boolean overflowed = ((time ^ sum) & (millis ^ sum)) < 0;
        return overflowed ? (time < 0 ? START : END) : sum;
    }

    /**
     * Subtracts a span from a time without overflowing.
     *
     * @param time a time in epoch milliseconds
     * @param millis the span to subtract, which may be negative
     * @return the difference, or {@link #START} or {@link #END} if a {@code long} cannot hold it
     */
    public static long minus(long time, long millis) {
        long difference = time - millis;
        boolean overflowed = ((time ^ millis) & (time ^ difference)) < 0;
        return overflowed ? (time < 0 ? START : END) : difference;
    }

    /**
     * Rounds a time down to a multiple of a step, such as the start of its window.
     *
     * @param time a time in epoch milliseconds
     * @param step a positive number of milliseconds
     * @return the greatest multiple of the step at or before the time; {@link #END} stays as it is
     * @throws ArithmeticException if the step is zero
     */
    public static long floor(long time, long step) {
        return time == END ? END : minus(time, Math.floorMod(time, step));
    }

    /**
     * Converts a duration, which may be negative, to milliseconds.
     *
     * @param duration the duration to convert
     * @param name what the user calls the duration, for the error message
     * @return the milliseconds, or the least or greatest {@code long} if they do not fit
     * @throws IllegalArgumentException if the duration is not a whole number of milliseconds
     */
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

    /**
     * Converts a duration that must be zero or more to milliseconds.
     *
     * @param duration the duration to convert
     * @param name what the user calls the duration, for the error message
     * @return the milliseconds, or the greatest {@code long} if they do not fit
     * @throws IllegalArgumentException if the duration is negative, or not a whole number of milliseconds
     */
    public static long nonNegativeMillis(Duration duration, String name) {
        long millis = millis(duration, name);
        if (millis < 0) {
            throw new IllegalArgumentException(name + " " + span(millis) + " is negative; use zero or more");
        }
        return millis;
    }

    /**
     * Converts a duration that must be above zero to milliseconds.
     *
     * @param duration the duration to convert
     * @param name what the user calls the duration, for the error message
     * @return the milliseconds, or the greatest {@code long} if they do not fit
     * @throws IllegalArgumentException if the duration is zero or negative, or not a whole number of milliseconds
     */
    public static long positiveMillis(Duration duration, String name) {
        long millis = millis(duration, name);
        if (millis <= 0) {
            throw new IllegalArgumentException(name + " " + span(millis) + " is not positive; use 1ms or more");
        }
        return millis;
    }

    /**
     * Writes a span for a message, in the largest unit that holds it exactly.
     *
     * @param millis the span in milliseconds
     * @return text such as {@code 90s}, {@code -2h} or {@code 1500ms}
     */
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

    /**
     * Writes a time for a message.
     *
     * @param time a time in epoch milliseconds
     * @return text such as {@code 2026-03-01T09:00:00Z}, or "the start of time" for {@link #START} and "the end of
     *     time" for {@link #END}
     */
    public static String instant(long time) {
        if (time == START) {
            return "the start of time";
        }
        return time == END ? "the end of time" : Instant.ofEpochMilli(time).toString();
    }
}
