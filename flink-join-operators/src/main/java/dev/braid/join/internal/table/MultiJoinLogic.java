package dev.braid.join.internal.table;

import dev.braid.join.internal.table.MultiJoinResults.Filling;
import dev.braid.join.internal.table.MultiJoinResults.Step;
import dev.braid.table.spi.Edit;
import dev.braid.table.spi.EditType;
import dev.braid.table.spi.Lane;
import dev.braid.table.spi.Marks;
import dev.braid.table.spi.Members;
import dev.braid.table.spi.TableLogic;
import dev.braid.common.Times;
import dev.braid.engine.keys.Key;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.state.Shelf;
import dev.braid.engine.index.Chunk;
import dev.braid.engine.index.Timeline;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/**
 * The multi-join. An edit is combined with the other inputs' rows, and stored only then. One with many combinations
 * waits in its key group's queue and runs a chunk at a time, and that group's later edits wait behind it, so the rows
 * hold still and a count of the combinations done is all that a checkpoint needs.
 */
final class MultiJoinLogic<O> extends TableLogic {
    private static final int AT_ONCE = 64;

    private final Lane<Edit<O>> lane;
    private final List<MultiJoinPlan.Part> parts;
    private final List<Members<Object>> inputs = new ArrayList<>();
    private final MultiJoinResults<O> results;
    private final Shelf<Edit<Row>> waiting;

    /** Edits by the first time that was open when they came. The marks are their time, input and combinations done. */
    private final Timeline<Edit<Row>> queue;

    private @Nullable Running running;

    /** The edit at the head of a queue, and how far it has come. */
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
    MultiJoinLogic(Lane<Edit<O>> lane, MultiJoinPlan<O> plan) throws Exception {
        super(lane);
        this.lane = lane;
        parts = plan.parts();
        for (MultiJoinPlan.Part part : parts) {
            inputs.add(new Members<>(lane, part.label(), (TypeInformation<Object>) part.type()));
        }
        results = new MultiJoinResults<>(lane, plan);
        TypeInformation<Row> anyRow =
                Types.ROW(parts.stream().map(MultiJoinPlan.Part::type).toArray(TypeInformation<?>[]::new));
        waiting = lane.shelf("queue", EditType.stored(anyRow));
        queue = new Timeline<>(waiting, 0);
        lane.meters().of("queue").held(waiting);
    }

    @Override
    public Inlet<Edit<Object>> inlet(int input) {
        // A row with a null key matches nothing, so it has a result only if no other input is needed.
        boolean standsAlone = parts.get(input).required()
                && parts.stream().filter(MultiJoinPlan.Part::required).count() == 1;
        return (route, edit, time) -> {
            if (standsAlone || !route.isNull()) {
                accept(input, edit, time);
            }
        };
    }

    @Override
    public boolean work(Chunk chunk) throws Exception {
        while (running != null || queue.earliestGroup() >= 0) {
            if (chunk.isSpent()) {
                return false;
            }
            Running head = running != null ? running : resume(queue.earliestGroup());
            lane.resume(head.group);
            for (Combinations others = head.next; others != null && !chunk.isSpent(); others = head.next) {
                chunk.visited();
                results.emit(head.step, others);
                head.moveOn(others);
            }
            chunk.visited();
            running = head.next == null ? null : head;
            record(head);
        }
        return true;
    }

    @Override
    public long workingFrom() {
        return queue.earliest();
    }

    private void accept(int input, Edit<Object> edit, long time) throws Exception {
        int group = lane.groups().of(edit.route());
        double combinations = combinations(input, edit.route());
        if (combinations > AT_ONCE || hasQueue(group)) {
            enqueue(group, input, edit, time);
            return;
        }
        if (combinations > 0) {
            Step step = stepOf(input, edit, time);
            Combinations others = new Combinations(inputs, edit.route(), input);
            do {
                results.emit(step, others);
            } while (others.next());
        }
        inputs.get(input).apply(edit, time);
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

    private Step stepOf(int input, Edit<Object> edit, long time) throws IOException {
        Members<Object> rows = inputs.get(input);
        Members.Member old = rows.find(edit.route(), edit.key());
        boolean alone = rows.size(edit.route()) == (old == null ? 0 : 1);
        Filling none = alone && !parts.get(input).required() ? Filling.NULLS : null;
        return new Step(
                input,
                edit,
                time,
                old == null ? none : new Filling(edit.key(), rows.decode(old.row())),
                edit.isUpsert() ? new Filling(edit.key(), edit.row()) : none);
    }

    private boolean hasQueue(int group) throws IOException {
        if (queue.earliest() == Times.END) {
            return false;
        }
        try (Cursor<Edit<Row>> entries = queue.open(group)) {
            return entries.size() > 0;
        }
    }

    private void enqueue(int group, int input, Edit<Object> edit, long time) throws IOException {
        Row row = new Row(parts.size());
        row.setField(input, edit.value());
        long from = Times.plus(lane.reached(group), 1);
        queue.append(
                edit.route(),
                from,
                0,
                Marks.pack(time),
                input,
                waiting.encode(edit.withValue(edit.isUpsert() ? row : null)));
        lane.core().advanceSoon();
    }

    private Running resume(int group) throws IOException {
        try (Cursor<Edit<Row>> head = queue.open(group)) {
            head.first();
            int input = (int) head.mark(1);
            Edit<Row> stored = head.row();
            Edit<Object> edit =
                    stored.withValue(stored.isUpsert() ? stored.row().getField(input) : null);
            Running resumed = new Running(
                    group,
                    stepOf(input, edit, Marks.unpack(head.mark(0))),
                    combinations(input, edit.route()) > 0 ? new Combinations(inputs, edit.route(), input) : null);
            while (resumed.done < head.mark(2)) {
                resumed.moveOn(Objects.requireNonNull(resumed.next));
            }
            return resumed;
        }
    }

    /** Stores how far an edit has come or, once it is through, the edit itself. */
    private void record(Running head) throws IOException {
        try (Cursor<Edit<Row>> entry = queue.open(head.group)) {
            entry.first();
            if (head.next == null) {
                entry.remove();
                inputs.get(head.step.input()).apply(head.step.edit(), head.step.time());
            } else {
                entry.put(entry.order(), entry.id(), 0, entry.mark(0), entry.mark(1), head.done, entry.rowBytes());
            }
        }
    }
}
