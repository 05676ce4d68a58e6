package dev.braid.engine.operator;

import dev.braid.common.Times;
import dev.braid.engine.keys.Key;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;

/** Names the cause when state grows for one of the two usual reasons: a stuck watermark, or one heavy key. */
public final class GrowthMonitor {
    private static final int ROWS_BETWEEN_LOOKS = 256;
    private static final long STUCK_MILLIS = 60_000;
    private static final long NOTABLE_GROWTH = 1_000;
    private static final long HEAVY_KEY_ROWS = 10_000;

    private final ClosedTime time;
    private final Warnings warnings;
    private final LongSupplier clock;
    private final List<LongSupplier> waitingRows = new ArrayList<>();
    private int rowsUntilLook = 1;
    private boolean looked;
    private long closedAtLook;
    private long unchangedSince;
    private long heldThen;

    GrowthMonitor(ClosedTime time, Warnings warnings, LongSupplier clock) {
        this.time = time;
        this.warnings = warnings;
        this.clock = clock;
    }

    /** Registers rows that only a watermark can free. */
    public void watch(LongSupplier rowsHeld) {
        waitingRows.add(rowsHeld);
    }

    /** Reports the number of rows that a key now has on one side. The key is logged by hash: it is the user's data. */
    public void keyHolds(String side, Key key, long rows, LongSupplier rowsOfAllKeys) {
        if (rows >= HEAVY_KEY_ROWS && rows % 1_000 == 0 && 2 * rows > rowsOfAllKeys.getAsLong()) {
            warnings.warn(
                    "heavy key " + side,
                    () -> "one key (hash " + Integer.toHexString(key.hashCode()) + ") holds " + rows + " of the "
                            + rowsOfAllKeys.getAsLong() + " " + side + " rows in this subtask. If it stands for"
                            + " \"unknown\", have the key selector return null for it; otherwise consider a cap on"
                            + " rows for each key");
        }
    }

    void rowArrived() {
        if (--rowsUntilLook == 0) {
            rowsUntilLook = ROWS_BETWEEN_LOOKS;
            look();
        }
    }

    private void look() {
        long now = clock.getAsLong();
        if (!looked || time.through() != closedAtLook) {
            looked = true;
            closedAtLook = time.through();
            unchangedSince = now;
            heldThen = held();
        } else if (now - unchangedSince >= STUCK_MILLIS && held() - heldThen >= NOTABLE_GROWTH) {
            for (InputTime input : time.inputs()) {
                if (input.holdsTime() && input.closed() <= closedAtLook) {
                    warnings.warn("stuck " + input.label, () -> stuck(input, now));
                }
            }
        }
    }

    private String stuck(InputTime input, long now) {
        return "state has grown by " + (held() - heldThen) + " rows in " + (now - unchangedSince) / 1000
                + " s because the " + input.label + " input's watermark is stuck"
                + (input.hasWatermark() ? " at " + Times.instant(input.watermark) : ": it has sent none")
                + ". Check that input's watermark strategy, and let it go idle or follow the clock when it is quiet";
    }

    private long held() {
        return waitingRows.stream().mapToLong(LongSupplier::getAsLong).sum();
    }
}
