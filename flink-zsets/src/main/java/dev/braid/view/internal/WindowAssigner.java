package dev.braid.view.internal;

import java.io.IOException;
import java.util.Collection;

/** Adds some rows of one group to their windows, in the order of their times. It lasts for one turn of work. */
abstract class WindowAssigner<T> {
    final WindowLogic<?, T, ?> logic;
    final WindowSpec spec;
    final StepSlice slice;
    final byte[] key;

    /** The one by which windows have closed. */
    final long watermark;

    WindowAssigner(WindowLogic<?, T, ?> logic, StepSlice slice, byte[] key, long watermark) {
        this.logic = logic;
        this.spec = logic.plan.spec();
        this.slice = slice;
        this.key = key;
        this.watermark = watermark;
    }

    /** Returns false if the row belongs in a window that has closed. */
    abstract boolean add(T row, long time, long weight) throws Exception;

    /** Writes the windows back, and returns the names of those that have changed or gone. */
    abstract Collection<Long> store() throws IOException;
}
