package dev.braid.e2e.streams;

import org.jspecify.annotations.Nullable;

/** A record of the left or the right topic. A null value is a tombstone. */
public record Write(
        boolean isLeft, @Nullable String key, @Nullable String value, long time) {
    static Write left(@Nullable String key, @Nullable String value, long time) {
        return new Write(true, key, value, time);
    }

    static Write right(String key, @Nullable String value, long time) {
        return new Write(false, key, value, time);
    }

    /** The joiner of both engines. */
    static String pair(@Nullable String left, @Nullable String right) {
        return left + "+" + right;
    }
}
