package dev.braid.view.internal;

import java.io.IOException;
import java.util.Collection;

/** Adds some rows of one group to their windows, in the order of their times. It lasts for one turn of work. */
interface WindowAssigner<T> {
    /** Returns false if the row belongs in a window that has closed. */
    boolean add(T row, long time, long weight) throws Exception;

    /** Writes the windows back, and returns the names of those that have changed or gone. */
    Collection<Long> store() throws IOException;
}
