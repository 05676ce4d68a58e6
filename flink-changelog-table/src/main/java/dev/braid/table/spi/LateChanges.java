package dev.braid.table.spi;

import dev.braid.common.Times;
import dev.braid.engine.operator.OperatorContext;

/** Reports the changes to a table that come after a temporal join may have needed them. They are still applied. */
public final class LateChanges {
    private final OperatorContext<?> context;
    private long count;

    public LateChanges(OperatorContext<?> context) {
        this.context = context;
    }

    public void report(long closed) {
        count++;
        context.warnings()
                .affectsResults(
                        "late change",
                        () -> "a change to the table is late (" + count + " in this run of the subtask): its time is"
                                + " closed through " + Times.instant(closed) + ", so facts may have been answered"
                                + " without it. It holds for the facts to come. To have facts wait longer, "
                                + context.wording().pick("add grace to the temporal join", "raise --disorder"));
    }
}
