package dev.braid.join.testing;

/**
 * A row that has reached an output of a test driver, with its timestamp and the watermark before it.
 *
 * @param value the row
 * @param timestamp the row's time, or {@code Long.MIN_VALUE} if it has none
 * @param watermark the greatest watermark that came before the row, from the subtask that sent it or from the output as
 *     a whole, in this run or before a restore; {@code Long.MIN_VALUE} if none did
 * @param <T> the output's rows
 */
public record Emitted<T>(T value, long timestamp, long watermark) {

    /** {@return whether a watermark had already covered this row, so that a window downstream would drop it} */
    public boolean trailsWatermark() {
        return watermark != Long.MIN_VALUE && timestamp <= watermark;
    }
}
