package dev.braid.view.internal;

import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** What one aggregate of one group keeps beside its accumulator. */
public final class GroupValues {
    private static final int SORTED = 0;
    private static final int COUNTED = 1;
    private static final int INNER = 2;

    private final StepLogic<?> logic;
    private final StepSlice slice;
    private final int slot;
    private final byte[] prefix;

    GroupValues(StepLogic<?> logic, StepSlice slice, int slot, byte[] prefix) {
        this.logic = logic;
        this.slice = slice;
        this.slot = slot;
        this.prefix = prefix;
    }

    void add(byte[] place, Object value, long weight) throws IOException {
        logic.weightedRows.add(slice, Ids.plus(Ids.plus(prefix, SORTED), place), logic.encode(slot, value), weight);
    }

    /** Keeps one value: the earliest to come at the least place. */
    void keepLeast(byte[] place, Object value) throws IOException {
        byte[] sorted = Ids.plus(prefix, SORTED);
        byte[] id = Ids.plus(sorted, place);
        if (slice.seekRow(sorted, sorted)) {
            if (Arrays.compareUnsigned(slice.rows().id(), id) <= 0) {
                return;
            }
            slice.rows().remove();
        }
        slice.rows().put(StepSlice.ROWS, id, 0, 1, logic.encode(slot, value));
    }

    /** Offers {@link #keepLeast} the value that another group has kept. */
    void keepLeastOf(GroupValues other) throws IOException {
        byte[] sorted = Ids.plus(other.prefix, SORTED);
        if (slice.seekRow(sorted, sorted)) {
            keepLeast(
                    Ids.from(slice.rows().id(), sorted.length),
                    slice.rows().row().value());
        }
    }

    /** Counts every value that another group has counted, and returns how many have appeared. */
    long countAllOf(GroupValues other) throws IOException {
        byte[] counted = Ids.plus(other.prefix, COUNTED);
        long appeared = 0;
        while (slice.seekRow(counted, counted)) {
            byte[] value = Ids.from(slice.rows().id(), counted.length);
            long weight = slice.rows().mark();
            slice.rows().remove();
            slice.budget().visited();
            appeared += count(value, weight);
        }
        return appeared;
    }

    /** The value at the least place. */
    @Nullable
    Object first() throws IOException {
        byte[] sorted = Ids.plus(prefix, SORTED);
        if (!slice.seekRow(sorted, sorted)) {
            return null;
        }
        Object value = slice.rows().row().value();
        if (slice.rows().mark() < 0) {
            throw logic.retractedTooMuch(slice.step(), "one with the value " + value);
        }
        return value;
    }

    /** Counts a value, and returns 1 if it has appeared, -1 if it has gone, and otherwise 0. */
    int count(byte[] value, long weight) throws IOException {
        byte[] id = Ids.plus(Ids.plus(prefix, COUNTED), value);
        long before = slice.count(id);
        long after = Math.addExact(before, weight);
        slice.setCount(id, after);
        return (after > 0 ? 1 : 0) - (before > 0 ? 1 : 0);
    }

    /** For an aggregate that another wraps. */
    GroupValues inner() {
        return new GroupValues(logic, slice, slot, Ids.plus(prefix, INNER));
    }
}
