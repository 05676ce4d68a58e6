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
    private final Turn turn;
    private final int slot;
    private final byte[] prefix;

    GroupValues(StepLogic<?> logic, Turn turn, int slot, byte[] prefix) {
        this.logic = logic;
        this.turn = turn;
        this.slot = slot;
        this.prefix = prefix;
    }

    void add(byte[] place, Object value, long weight) throws IOException {
        logic.bags.add(turn, Ids.plus(Ids.plus(prefix, SORTED), place), logic.encode(slot, value), weight);
    }

    /** Keeps one value: the earliest to come at the least place. */
    void keepLeast(byte[] place, Object value) throws IOException {
        byte[] sorted = Ids.plus(prefix, SORTED);
        byte[] id = Ids.plus(sorted, place);
        if (turn.seekRow(sorted, sorted)) {
            if (Arrays.compareUnsigned(turn.rows().id(), id) <= 0) {
                return;
            }
            turn.rows().remove();
        }
        turn.rows().put(Turn.ROWS, id, 0, 1, logic.encode(slot, value));
    }

    /** The value at the least place. */
    @Nullable
    Object first() throws IOException {
        byte[] sorted = Ids.plus(prefix, SORTED);
        if (!turn.seekRow(sorted, sorted)) {
            return null;
        }
        Object value = turn.rows().row().value();
        if (turn.rows().mark() < 0) {
            throw logic.retractedTooMuch(turn.step(), "one with the value " + value);
        }
        return value;
    }

    /** Counts a value, and returns 1 if it has appeared, -1 if it has gone, and otherwise 0. */
    int count(byte[] value, long weight) throws IOException {
        byte[] id = Ids.plus(Ids.plus(prefix, COUNTED), value);
        long before = turn.count(id);
        long after = Math.addExact(before, weight);
        turn.setCount(id, after);
        return (after > 0 ? 1 : 0) - (before > 0 ? 1 : 0);
    }

    /** For an aggregate that another wraps. */
    GroupValues inner() {
        return new GroupValues(logic, turn, slot, Ids.plus(prefix, INNER));
    }
}
