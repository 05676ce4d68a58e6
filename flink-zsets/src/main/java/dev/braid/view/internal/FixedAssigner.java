package dev.braid.view.internal;

import dev.braid.common.Times;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;

/**
 * Tumbling and hopping windows. Those that a turn touches stay on the heap until it ends, so its budget bounds them.
 */
final class FixedAssigner<T> extends WindowAssigner<T> {
    private final Map<Long, Touched> touched = new HashMap<>();

    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    private record Touched(StoredWindow window, GroupValues[] values) {}

    FixedAssigner(WindowLogic<?, T, ?> logic, StepSlice slice, byte[] key, long watermark) {
        super(logic, slice, key, watermark);
    }

    @Override
    boolean add(T row, long time, long weight) throws Exception {
        long start = spec.lastStart(time);
        for (; Times.plus(start, spec.size()) > time; start = Times.minus(start, spec.advance())) {
            long end = Times.plus(start, spec.size());
            if (start == Times.START || spec.closesAt(end) <= watermark) {
                return false;
            }
            Touched open = touch(start, end);
            logic.aggregates.add(open.window.openAccumulators(), open.values, row, weight);
            slice.budget().visited();
        }
        return true;
    }

    @Override
    Collection<Long> store() throws IOException {
        for (Touched open : touched.values()) {
            open.window.store(logic, slice);
        }
        return touched.keySet();
    }

    private Touched touch(long start, long end) throws IOException {
        Touched open = touched.get(start);
        if (open == null) {
            StoredWindow window = StoredWindow.find(slice, key, start);
            if (window == null) {
                window = logic.create(slice, key, start, end);
            }
            open = new Touched(window, logic.aggregates.values(slice, window.prefix()));
            touched.put(start, open);
        }
        return open;
    }
}
