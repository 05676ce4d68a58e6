package dev.braid.view.internal;

import dev.braid.common.Times;
import java.io.Serializable;

/**
 * The arithmetic of windows, in milliseconds. Each deadline is the least watermark at which something happens.
 *
 * @param size a session's gap
 * @param advance zero for sessions
 */
public record WindowSpec(long size, long advance, long grace, long retention, boolean emitsFinal)
        implements Serializable {
    public static final long FOR_EVER = Long.MAX_VALUE;

    public boolean isSessions() {
        return advance == 0;
    }

    /** Grace and retention are left out, since they may change at a restore. */
    String describe() {
        return (isSessions() ? "sessions with a gap of " + size : "windows of " + size + " every " + advance)
                + (emitsFinal ? ", final" : "");
    }

    /** The start of the last fixed window that holds a time. */
    long lastStart(long time) {
        return Times.minus(time, Math.floorMod(time, advance));
    }

    /** A row at the watermark is on time, and a session takes one that is exactly a gap after its end. */
    long closesAt(long end) {
        return Times.plus(isSessions() ? Times.plus(end, Times.plus(size, 1)) : end, grace);
    }

    long expiresAt(long start, long end) {
        return retention == FOR_EVER ? Times.END : Times.plus(isSessions() ? Times.plus(end, 1) : start, retention);
    }

    /** Until then a row within a gap of a closed session would be on time by itself, so its bounds are kept. */
    long forgottenAt(long end) {
        return isSessions() ? closesAt(Times.plus(end, size)) : Times.START;
    }
}
