package dev.braid.connect.debezium.internal;

import static dev.braid.connect.debezium.internal.LargeValues.NOTHING;

import dev.braid.common.Times;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.debezium.internal.Relay.Half;
import dev.braid.connect.debezium.internal.Relay.Parcel;
import dev.braid.connect.debezium.spi.ChangeEvent;
import dev.braid.connect.debezium.spi.TableSpec;
import dev.braid.engine.types.InferredTypes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.TimerService;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.util.Collector;

/**
 * Carries large values from a row's old primary key to its new one. It is one subtask, so it can follow a row through
 * any number of key changes; and it sees only rows that changed key, until they are whole again.
 *
 * <p>The delete and the create come through different partitions in either order. A create with gaps waits for its
 * delete, and the later changes of its key wait behind it.
 */
public final class KeyChangeMatcher extends KeyedProcessFunction<Integer, Relay.Parcel, ChangeEvent> {
    private static final long serialVersionUID = 1L;
    private static final long TIMER_STEP = 60_000;
    private static final long SENT_WITHIN_MILLIS = 1_000;

    private final TableSpec spec;
    private final long patience;
    private transient MapState<String, JsonRecord> values;
    private transient MapState<String, List<Parcel>> queues;
    private transient MapState<Long, Half> halves;

    public KeyChangeMatcher(TableSpec spec, long patience) {
        this.spec = spec;
        this.patience = patience;
    }

    @Override
    public void open(OpenContext context) {
        RuntimeContext runtime = getRuntimeContext();
        values =
                runtime.getMapState(new MapStateDescriptor<>("braid.debezium.moved.v1", Types.STRING, JsonRecord.TYPE));
        queues = runtime.getMapState(new MapStateDescriptor<>(
                "braid.debezium.queues.v1", Types.STRING, Types.LIST(InferredTypes.of(Parcel.class))));
        halves = runtime.getMapState(
                new MapStateDescriptor<>("braid.debezium.halves.v1", Types.LONG, InferredTypes.of(Half.class)));
    }

    @Override
    public void processElement(Parcel parcel, Context context, Collector<ChangeEvent> out) throws Exception {
        String key = parcel.event().keyText();
        List<Parcel> queue = queues.get(key);
        boolean waiting = queue != null;
        queue = waiting ? queue : new ArrayList<>();
        queue.add(parcel);
        queues.put(key, queue);
        if (!waiting) {
            drain(key, context.timerService(), out);
        }
    }

    /** The other half will not come: the topic's retention or compaction has taken it. */
    @Override
    public void onTimer(long time, OnTimerContext context, Collector<ChangeEvent> out) throws Exception {
        // Earliest first, as a later key change of the same row is freed by an earlier one.
        NavigableMap<Long, Half> due = new TreeMap<>();
        for (Map.Entry<Long, Half> half : halves.entries()) {
            if (half.getValue().deadline() <= time) {
                due.put(half.getKey(), half.getValue());
            }
        }
        for (Long pair : due.keySet()) {
            Half half = halves.get(pair);
            halves.remove(pair);
            if (half != null && half.waiter() != null) {
                halves.put(pair, new Half(NOTHING, null, time, true, half.time()));
                drain(half.waiter(), context.timerService(), out);
            }
        }
    }

    private void drain(String first, TimerService timers, Collector<ChangeEvent> out) throws Exception {
        Deque<String> free = new ArrayDeque<>(List.of(first));
        while (!free.isEmpty()) {
            String key = free.remove();
            List<Parcel> queue = queues.get(key);
            int done = 0;
            while (done < queue.size() && pass(key, queue.get(done), free, timers, out)) {
                done++;
            }
            if (done == queue.size()) {
                queues.remove(key);
            } else {
                queues.put(key, new ArrayList<>(queue.subList(done, queue.size())));
            }
        }
    }

    /** False if the parcel has to wait. Keys whose wait it ends are added to {@code free}. */
    private boolean pass(String key, Parcel parcel, Deque<String> free, TimerService timers, Collector<ChangeEvent> out)
            throws Exception {
        Event event = (Event) parcel.event();
        if (event.order() == Relay.RELEASE) {
            values.remove(key);
            return true;
        }
        JsonRecord row = event.row();
        JsonRecord own =
                parcel.values() != null ? parcel.values() : Objects.requireNonNullElse(values.get(key), NOTHING);
        JsonRecord known = own;
        boolean lacks = event.incomplete() || NullArrays.anyDeclared(event.unsure(), spec);
        if (event.keyChange() && row == null) {
            delete(event, own, free, timers);
        } else if (event.keyChange()) {
            Half other = halves.get(event.pairId());
            if (other == null || isStale(other, event)) {
                JsonRecord unsure = lacks ? null : event.unsure();
                halves.put(
                        event.pairId(),
                        new Half(unsure, lacks ? key : null, deadline(event, timers), false, event.time()));
                if (lacks) {
                    return false;
                }
            } else {
                if (!(event.isPairedByKeys() && isApart(event.time(), other.time()))) {
                    halves.remove(event.pairId());
                }
                // Where the delete had none, this is a repeat, and the new key has them.
                known = Gaps.merged(own, Objects.requireNonNullElse(other.values(), NOTHING));
            }
        }
        JsonRecord filled = row == null ? null : NullArrays.settle(Gaps.fill(row, known), event.unsure(), known, spec);
        if (filled != null && lacks) {
            values.put(key, Gaps.stillKept(filled, known, spec.large()));
        } else if (row != null || !event.isPairedByKeys()) {
            values.remove(key);
        }
        out.collect(filled == null ? event : event.withRow(filled));
        return true;
    }

    private void delete(Event event, JsonRecord own, Deque<String> free, TimerService timers) throws Exception {
        Half other = halves.get(event.pairId());
        boolean passed = other != null && other.waiter() == null && !other.ofDelete();
        if (other != null && passed && !(event.isPairedByKeys() && isApart(other.time(), event.time()))) {
            halves.remove(event.pairId());
            // The create has gone on, and all that is left is to refuse a null of it that has two readings.
            NullArrays.settle(NOTHING, other.values(), own, spec);
            return;
        }
        halves.put(event.pairId(), new Half(own, null, deadline(event, timers), true, event.time()));
        if (other != null && other.waiter() != null) {
            free.add(other.waiter());
        }
    }

    /** Whether a create has found another create, or a delete that a restart of the connector has left without one. */
    private boolean isStale(Half other, Event create) {
        return other.time() != 0
                && (!other.ofDelete() || (create.isPairedByKeys() && isApart(other.time(), create.time())));
    }

    /** The halves of one key change are sent at once. Rows that have times of their own do not show when. */
    private boolean isApart(long earlier, long later) {
        return spec.time() == null && earlier != Times.START && later > Times.plus(earlier, SENT_WITHIN_MILLIS);
    }

    private long deadline(ChangeEvent event, TimerService timers) {
        long deadline = Times.plus(Math.max(event.time(), timers.currentWatermark()), patience);
        if (deadline != Times.END) {
            deadline = Times.plus(Times.floor(deadline, TIMER_STEP), TIMER_STEP);
        }
        timers.registerEventTimeTimer(deadline);
        return deadline;
    }
}
