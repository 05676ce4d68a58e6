package dev.braid.join;

import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.Tag;

/** Picks, reasons and near misses against a nested loop, through disorder, restores and rescaling. */
@PropertyDefaults(shrinking = ShrinkingMode.OFF, edgeCases = EdgeCasesMode.NONE)
class PickPropertiesTest {
    private static final int STEPS = 120;

    @Property(tries = 18, seed = "1")
    void aPickComesOutJustWhenClosedTimeSettlesIt(@ForAll Pick pick, @ForAll long seed) {
        new PickRun(seed, pick).check(STEPS, false, false);
    }

    @Property(tries = 10, seed = "2")
    void everyUnmatchedRowHasItsReasonAndItsNearestPartner(@ForAll long seed) {
        new PickRun(seed, null).check(STEPS, false, false);
    }

    @Property(tries = 4, seed = "3")
    void turningExplainOnAndOffChangesNoResultAndLeavesNoState(@ForAll boolean picks, @ForAll long seed) {
        new PickRun(seed, picks ? Pick.NEAREST : null).check(STEPS, true, false);
    }

    @Tag("long")
    @Property(tries = 90, seed = "4")
    void soItIsInManyMoreRunsAndOnRocksDb(@ForAll Pick pick, @ForAll long seed) {
        new PickRun(seed, pick).check(STEPS, false, seed % 30 == 0);
        new PickRun(seed, null).check(STEPS, seed % 4 == 0, seed % 30 == 1);
    }
}
