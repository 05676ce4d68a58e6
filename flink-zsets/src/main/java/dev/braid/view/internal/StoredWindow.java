package dev.braid.view.internal;

import dev.braid.engine.index.WorkBudget;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.state.RowBytes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/**
 * One window of one group, read from state to be changed. Its name is its start or, for a session, the time of one of
 * its rows. That never changes as a session grows, and sorts a group's sessions by time, since they do not overlap.
 *
 * <p>A group's windows lie side by side as heads, each with its bounds and accumulators. A window's result and values
 * lie apart, under its {@link #prefix}.
 */
final class StoredWindow {
    private static final int HEADS = 0;
    private static final int DATA = 1;

    final byte[] key;
    final long name;
    long start;
    long end;
    long rows;

    /** Null once it has closed. */
    @Nullable
    Row accumulators;

    StoredWindow(byte[] key, long name, long start, long end, @Nullable Row accumulators) {
        this.key = key;
        this.name = name;
        this.start = start;
        this.end = end;
        this.accumulators = accumulators;
    }

    static @Nullable StoredWindow find(StepSlice slice, byte[] key, long name) throws IOException {
        return slice.rows().find(StepSlice.ROWS, id(key, HEADS, name)) ? read(slice.rows(), key) : null;
    }

    /** The group's window with the greatest name that is no later than a time. */
    static @Nullable StoredWindow atOrBefore(StepSlice slice, byte[] key, long time) throws IOException {
        Cursor<Cell> heads = slice.rows();
        return heads.seekBefore(StepSlice.ROWS, id(key, HEADS, time + 1)) && heads.idStartsWith(Ids.plus(key, HEADS))
                ? read(heads, key)
                : null;
    }

    /** The group's window with the least name that is later than a time. */
    static @Nullable StoredWindow after(StepSlice slice, byte[] key, long time) throws IOException {
        return slice.seekRow(id(key, HEADS, time + 1), Ids.plus(key, HEADS)) ? read(slice.rows(), key) : null;
    }

    /** An id that sorts by the time within one key and kind. */
    static byte[] id(byte[] key, int kind, long time) {
        return Ids.plus(Ids.plus(key, kind), time ^ Long.MIN_VALUE, Long.BYTES);
    }

    /** The time in an id that starts as {@link #id} made it. */
    static long timeIn(byte[] id, byte[] key) {
        return ByteBuffer.wrap(id).getLong(key.length + 1) ^ Long.MIN_VALUE;
    }

    static byte[] prefix(byte[] key, long name) {
        return id(key, DATA, name);
    }

    byte[] prefix() {
        return prefix(key, name);
    }

    boolean isClosed() {
        return accumulators == null;
    }

    Row openAccumulators() {
        return Objects.requireNonNull(accumulators);
    }

    void store(StepLogic<?> logic, StepSlice slice) throws IOException {
        RowBytes row = accumulators == null ? null : logic.encode(GroupAggregates.ACCUMULATORS, accumulators);
        slice.rows().put(StepSlice.ROWS, id(key, HEADS, name), 0, name - start, end - name, rows, row);
    }

    void removeHead(StepSlice slice) throws IOException {
        if (slice.rows().find(StepSlice.ROWS, id(key, HEADS, name))) {
            slice.rows().remove();
        }
    }

    /** Removes the values of its aggregates, and returns false if the budget ran out first. */
    boolean removeValues(StepSlice slice, WorkBudget budget) throws IOException {
        byte[] values = Ids.plus(prefix(), GroupAggregates.FIRST_VALUES);
        boolean more = slice.seekRow(values, values);
        while (more) {
            budget.visited();
            more = slice.rows().remove() && slice.rows().idStartsWith(values);
            if (more && budget.isSpent()) {
                return false;
            }
        }
        return true;
    }

    /** If it has, the cursor is then on that. */
    static boolean hasResult(StepSlice slice, byte[] key, long name) throws IOException {
        return slice.rows().find(StepSlice.ROWS, Ids.plus(prefix(key, name), GroupAggregates.RESULT));
    }

    private static StoredWindow read(Cursor<Cell> head, byte[] key) throws IOException {
        long name = timeIn(head.id(), key);
        StoredWindow window = new StoredWindow(
                key,
                name,
                name - head.mark(0),
                name + head.mark(1),
                head.hasRow() ? head.row().get() : null);
        window.rows = head.mark(2);
        return window;
    }
}
