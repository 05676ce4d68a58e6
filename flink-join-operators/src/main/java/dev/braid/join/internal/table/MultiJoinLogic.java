package dev.braid.join.internal.table;

import dev.braid.common.Times;
import dev.braid.engine.index.TimeIndex;
import dev.braid.engine.index.WorkBudget;
import dev.braid.engine.keys.Key;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.state.PagedState;
import dev.braid.join.internal.table.MultiJoinResults.Filling;
import dev.braid.join.internal.table.MultiJoinResults.Step;
import dev.braid.table.spi.KeyedChange;
import dev.braid.table.spi.KeyedChangeType;
import dev.braid.table.spi.Lane;
import dev.braid.table.spi.Marks;
import dev.braid.table.spi.RowsByRoute;
import dev.braid.table.spi.TableLogic;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/**
 * The multi-join. A change is combined with the other inputs' rows, and stored only then. One with many combinations
 * waits in its key group's queue and runs a budget at a time, and that group's later changes wait behind it, so the
 * rows hold still and a count of the combinations done is all that a checkpoint needs.
 */
final class MultiJoinLogic<O> extends TableLogic {
    private static final int AT_ONCE = 64;

    private final Lane<KeyedChange<O>> lane;
    private final List<MultiJoinPlan.Part> parts;
    private final List<RowsByRoute<Object>> inputs = new ArrayList<>();
    private final MultiJoinResults<O> results;
    private final PagedState<KeyedChange<Row>> waiting;

    /**
     * Changes by the first time that was open when they came. The marks are their time, input and combinations done.
     */
    private final TimeIndex<KeyedChange<Row>> queue;

    private @Nullable Running running;

    /** The change at the head of a queue, and how far it has come. */
    private static final class Running {
        final int group;
        final Step step;

        @Nullable
        Combinations next;

        long done;

        Running(int group, Step step, @Nullable Combinations next) {
            this.group = group;
            this.step = step;
            this.next = next;
        }

        void moveOn(Combinations current) throws IOException {
            next = current.next() ? current : null;
            done++;
        }
    }

    @SuppressWarnings("unchecked") // An input's rows only ever meet that input's serializer.
    MultiJoinLogic(Lane<KeyedChange<O>> lane, MultiJoinPlan<O> plan) throws Exception {
        super(lane);
        this.lane = lane;
        parts = plan.parts();
        for (MultiJoinPlan.Part part : parts) {
            inputs.add(new RowsByRoute<>(lane, part.label(), (TypeInformation<Object>) part.type()));
        }
        results = new MultiJoinResults<>(lane, plan);
        TypeInformation<Row> anyRow =
                Types.ROW(parts.stream().map(MultiJoinPlan.Part::type).toArray(TypeInformation<?>[]::new));
        waiting = lane.pagedState("queue", KeyedChangeType.stored(anyRow));
        queue = new TimeIndex<>(waiting, 0);
        lane.metrics().of("queue").held(waiting);
    }

    @Override
    public RowReceiver<KeyedChange<Object>> receiver(int input) {
        // A row with a null key matches nothing, so it has a result only if no other input is needed.
        boolean standsAlone = parts.get(input).required()
                && parts.stream().filter(MultiJoinPlan.Part::required).count() == 1;
        return (route, change, time) -> {
            if (standsAlone || !route.isNull()) {
                accept(input, change, time);
            }
        };
    }

    @Override
    public boolean work(WorkBudget budget) throws Exception {
        while (running != null || queue.earliestGroup() >= 0) {
            if (budget.isSpent()) {
                return false;
            }
            Running head = running != null ? running : resume(queue.earliestGroup());
            lane.resume(head.group);
            for (Combinations others = head.next; others != null && !budget.isSpent(); others = head.next) {
                budget.visited();
                results.emit(head.step, others);
                head.moveOn(others);
            }
            budget.visited();
            running = head.next == null ? null : head;
            record(head);
        }
        return true;
    }

    @Override
    public long workingFrom() {
        return queue.earliest();
    }

    private void accept(int input, KeyedChange<Object> change, long time) throws Exception {
        int group = lane.groups().of(change.route());
        double combinations = combinations(input, change.route());
        if (combinations > AT_ONCE || hasQueue(group)) {
            enqueue(group, input, change, time);
            return;
        }
        if (combinations > 0) {
            Step step = stepOf(input, change, time);
            Combinations others = new Combinations(inputs, change.route(), input);
            do {
                results.emit(step, others);
            } while (others.next());
        }
        inputs.get(input).apply(change, time);
    }

    /** A double, as the product can overflow a long. */
    private double combinations(int changed, Key route) throws IOException {
        double product = 1;
        for (int input = 0; input < inputs.size(); input++) {
            if (input != changed) {
                product *= (double)
                        Math.max(inputs.get(input).size(route), parts.get(input).required() ? 0 : 1);
            }
        }
        return product;
    }

    private Step stepOf(int input, KeyedChange<Object> change, long time) throws IOException {
        RowsByRoute<Object> rows = inputs.get(input);
        RowsByRoute.Member old = rows.find(change.route(), change.key());
        boolean alone = rows.size(change.route()) == (old == null ? 0 : 1);
        Filling none = alone && !parts.get(input).required() ? Filling.NULLS : null;
        return new Step(
                input,
                change,
                time,
                old == null ? none : new Filling(change.key(), rows.decode(old.row())),
                change.isUpsert() ? new Filling(change.key(), change.row()) : none);
    }

    private boolean hasQueue(int group) throws IOException {
        if (queue.earliest() == Times.END) {
            return false;
        }
        try (Cursor<KeyedChange<Row>> entries = queue.open(group)) {
            return entries.size() > 0;
        }
    }

    private void enqueue(int group, int input, KeyedChange<Object> change, long time) throws IOException {
        Row row = new Row(parts.size());
        row.setField(input, change.value());
        long from = Times.plus(lane.reached(group), 1);
        queue.append(
                change.route(),
                from,
                0,
                Marks.pack(time),
                input,
                waiting.encode(change.withValue(change.isUpsert() ? row : null)));
        lane.context().advanceSoon();
    }

    private Running resume(int group) throws IOException {
        try (Cursor<KeyedChange<Row>> head = queue.open(group)) {
            head.first();
            int input = (int) head.mark(1);
            KeyedChange<Row> stored = head.row();
            KeyedChange<Object> change =
                    stored.withValue(stored.isUpsert() ? stored.row().getField(input) : null);
            Running resumed = new Running(
                    group,
                    stepOf(input, change, Marks.unpack(head.mark(0))),
                    combinations(input, change.route()) > 0 ? new Combinations(inputs, change.route(), input) : null);
            while (resumed.done < head.mark(2)) {
                resumed.moveOn(Objects.requireNonNull(resumed.next));
            }
            return resumed;
        }
    }

    /** Stores how far a change has come or, once it is through, the change itself. */
    private void record(Running head) throws IOException {
        try (Cursor<KeyedChange<Row>> entry = queue.open(head.group)) {
            entry.first();
            if (head.next == null) {
                entry.remove();
                inputs.get(head.step.input()).apply(head.step.change(), head.step.time());
            } else {
                entry.put(entry.order(), entry.id(), 0, entry.mark(0), entry.mark(1), head.done, entry.rowBytes());
            }
        }
    }
}
