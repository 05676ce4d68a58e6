package dev.braid.view.internal;

import dev.braid.common.JobStoppedException;
import dev.braid.view.ZStream;

/**
 * The fill step at which a reader starts, which decides the {@linkplain FillStamps marked} rows that are for it: the
 * whole of its inputs as of that step, and the changes of later steps.
 *
 * @param step zero if the reader has been there from the job's first step
 */
record FillStart(long step) {
    static final FillStart FROM_THE_BEGINNING = new FillStart(0);

    /** A new reader that has had no notice yet. It starts at the latest fill step, whichever that is. */
    static final FillStart UNKNOWN = new FillStart(-1);

    /** For a new reader. Zero stands for no notice. */
    static FillStart at(long notice) {
        long step = FillStamps.step(notice);
        return step > ZStream.FIRST_STEP ? new FillStart(step) : FROM_THE_BEGINNING;
    }

    boolean isKnown() {
        return step >= 0;
    }

    boolean takes(long mark, String reader) {
        FillStamps.Kind kind = FillStamps.kind(mark);
        long marked = FillStamps.step(mark);
        if (kind == FillStamps.Kind.CHANGE) {
            return isKnown() && marked > step;
        } else if (!isKnown()) {
            return FillStamps.isLatest(mark);
        } else if (kind == FillStamps.Kind.FIRST && marked > step) {
            throw new JobStoppedException(reader + " has kept its state, but one of its inputs starts again, as when a"
                    + " table is read in another way than before. Declare that table under a new name, or start the"
                    + " job afresh");
        }
        return marked == step;
    }
}
