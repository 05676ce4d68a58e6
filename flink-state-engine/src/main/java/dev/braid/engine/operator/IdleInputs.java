package dev.braid.engine.operator;

import org.apache.flink.api.common.eventtime.IndexedCombinedWatermarkStatus;

/** What the running version of Flink does with an operator's watermark once all of its inputs are idle. */
final class IdleInputs {
    /**
     * Whether the watermark then goes on to the greatest among them, as in 2.2 and 2.3. In 1.20 it stays. Flink's own
     * class is asked, and not its version, since a patch release or a vendor's build may have the newer rule.
     */
    static final boolean ADVANCE_TIME = advanceTime();

    private IdleInputs() {}

    private static boolean advanceTime() {
        var combined = IndexedCombinedWatermarkStatus.forInputsCount(2);
        combined.updateWatermark(0, 2);
        combined.updateWatermark(1, 1);
        combined.updateStatus(0, true);
        return combined.updateStatus(1, true);
    }
}
