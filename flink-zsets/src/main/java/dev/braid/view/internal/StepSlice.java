package dev.braid.view.internal;

import dev.braid.engine.index.WorkBudget;
import dev.braid.engine.state.Cursor;
import java.io.IOException;

/**
 * One key group's share of one closed step.
 *
 * @param due the group's waiting entries
 * @param rows the group's lasting entries, all of the order {@link #ROWS}
 */
record StepSlice(int group, long step, Cursor<Cell> due, Cursor<Cell> rows, WorkBudget budget) {
    static final long ROWS = 0;

    /** Removes the current waiting entry, and says whether the next is in this step and has the prefix. */
    boolean nextDue(byte[] prefix) throws IOException {
        budget.visited();
        return due.remove() && due.order() == step && due.idStartsWith(prefix);
    }

    /** Leaves a note for later in this step, or for after a checkpoint. */
    void defer(byte[] id) throws IOException {
        due.put(step, id, 0, 0, null);
    }

    /** Moves to the first lasting entry at or after a place, if it has the prefix. */
    boolean seekRow(byte[] from, byte[] prefix) throws IOException {
        return rows.seek(ROWS, from) && rows.idStartsWith(prefix);
    }

    boolean nextRow(byte[] prefix) throws IOException {
        return rows.next() && rows.idStartsWith(prefix);
    }

    /** The mark of a lasting entry without a row, or zero if there is none. */
    long count(byte[] id) throws IOException {
        return rows.find(ROWS, id) ? rows.mark() : 0;
    }

    void setCount(byte[] id, long count) throws IOException {
        if (count != 0) {
            rows.put(ROWS, id, 0, count, null);
        } else if (rows.find(ROWS, id)) {
            rows.remove();
        }
    }
}
