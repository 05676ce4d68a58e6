package dev.braid.table.internal;

import dev.braid.common.Times;
import dev.braid.engine.index.TimeIndex;
import dev.braid.engine.keys.Key;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.state.GroupTrees;
import dev.braid.engine.state.PagedState;
import dev.braid.engine.state.PagedStateCopy;
import dev.braid.table.spi.KeyedChange;
import dev.braid.table.spi.KeyedChangeType;
import dev.braid.table.spi.Marks;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.types.Row;
import org.apache.flink.util.function.ThrowingConsumer;
import org.jspecify.annotations.Nullable;

/** The changes of an operator's inputs that wait for their turn: by time and, of equal times, by arrival. */
final class PendingChanges {
    private static final int LATE = 1;
    private static final int ENDS_IN_DELETE = 1;

    private final OperatorContext<?> context;
    private final List<TableNode.Port> ports;
    private final PagedState<KeyedChange<Row>> state;

    /** The marks are a change's own time and its input. */
    private final TimeIndex<KeyedChange<Row>> byTurn;

    private final PagedState<Boolean> spanState;

    /** A {@link Span} for each key of a source table that has changes here. */
    private final GroupTrees<Boolean> spans;

    /**
     * A change and its place.
     *
     * @param turn the time at which it applies, {@code Times.START} for one that holds from the start of time
     * @param time its own time
     */
    record Held(int input, KeyedChange<?> change, long turn, long time, boolean late) {}

    /** The first and last turns that a key has had since it last had none. */
    record Span(long first, long last, boolean endsInDelete) {}

    PendingChanges(OperatorContext<?> context, List<TableNode.Port> ports) throws Exception {
        this.context = context;
        this.ports = ports;
        TypeInformation<Row> anyRow =
                Types.ROW(ports.stream().map(TableNode.Port::type).toArray(TypeInformation<?>[]::new));
        state = context.storage().pagedState("held", context.serializer(KeyedChangeType.stored(anyRow)));
        byTurn = new TimeIndex<>(state, 0);
        spanState = context.storage().pagedState("held.keys", context.serializer(Types.BOOLEAN));
        spans = new GroupTrees<>(spanState, 0);
        context.metrics().of("held").held(state);
        context.growth().watch(state::rowsHeld);
        context.waits().forTime(state::rowsHeld, "changes that a temporal join needs in order");
    }

    void add(Held held) throws IOException {
        KeyedChange<?> change = held.change();
        Row row = new Row(ports.size());
        row.setField(held.input(), change.value());
        byTurn.append(
                change.route(),
                held.turn(),
                held.late() ? LATE : 0,
                Marks.pack(held.time()),
                held.input(),
                state.encode(change.withValue(change.isUpsert() ? row : null)));
        if (hasSpan(held)) {
            widenSpan(held);
        }
    }

    /** The earliest turn, or {@code Times.END}. */
    long earliest() {
        return byTurn.earliest();
    }

    /** The group's last turn, or {@code Times.START}. */
    long latest(int group) throws IOException {
        try (Cursor<KeyedChange<Row>> last = byTurn.open(group)) {
            return last.seekBefore(Times.END, Cursor.NO_ID) ? last.order() : Times.START;
        }
    }

    /** The key group that has the earliest turn, or -1. It makes {@link #earliest} exact. */
    int earliestGroup() throws IOException {
        return byTurn.earliestGroup();
    }

    /** Removes and returns the group's first change, if it has the given turn. */
    @Nullable
    Held take(int group, long turn) throws IOException {
        Held held;
        try (Cursor<KeyedChange<Row>> first = byTurn.open(group)) {
            if (!first.first() || first.order() != turn) {
                return null;
            }
            held = read(first);
            first.remove();
        }
        if (hasSpan(held)) {
            Key key = held.change().key();
            try (Cursor<Boolean> span = spans.open(group)) {
                if (span.find(key.place(), idOf(held.input(), key)) && span.mark(1) <= turn) {
                    span.remove();
                }
            }
        }
        return held;
    }

    @Nullable
    Span spanOf(int input, Key key) throws IOException {
        try (Cursor<Boolean> span = spans.open(context.storage().groups().of(key))) {
            return span.find(key.place(), idOf(input, key))
                    ? new Span(span.mark(0), span.mark(1), span.flags() == ENDS_IN_DELETE)
                    : null;
        }
    }

    /** Shows every change to the receiver, each key group's in order. */
    void forEach(ThrowingConsumer<Held, Exception> receiver) throws Exception {
        for (int group = 0; group < context.storage().groups().count(); group++) {
            try (Cursor<KeyedChange<Row>> entry = byTurn.open(group)) {
                for (boolean more = entry.first(); more; more = entry.next()) {
                    receiver.accept(read(entry));
                }
            }
        }
    }

    void clear() throws Exception {
        PagedStateCopy.clear(state);
        PagedStateCopy.clear(spanState);
    }

    private void widenSpan(Held held) throws IOException {
        Key key = held.change().key();
        Span old = spanOf(held.input(), key);
        boolean isLast = old == null || held.turn() >= old.last();
        boolean endsInDelete = (old == null || isLast) ? !held.change().isUpsert() : old.endsInDelete();
        try (Cursor<Boolean> span = spans.open(context.storage().groups().of(key))) {
            span.put(
                    key.place(),
                    idOf(held.input(), key),
                    endsInDelete ? ENDS_IN_DELETE : 0,
                    old == null ? held.turn() : Math.min(old.first(), held.turn()),
                    old == null ? held.turn() : Math.max(old.last(), held.turn()),
                    0,
                    null);
        }
    }

    private boolean hasSpan(Held held) {
        return ports.get(held.input()).isSource()
                && held.turn() != Times.START
                && held.change().op() != KeyedChange.Op.TRUNCATE;
    }

    private static Held read(Cursor<KeyedChange<Row>> entry) throws IOException {
        int input = (int) entry.mark(1);
        KeyedChange<Row> stored = entry.row();
        KeyedChange<?> change =
                stored.withValue(stored.isUpsert() ? stored.row().getField(input) : null);
        return new Held(input, change, entry.order(), Marks.unpack(entry.mark(0)), entry.flags() == LATE);
    }

    /** Only an operator with one or two inputs reads source tables, so a byte tells them apart. */
    private static byte[] idOf(int input, Key key) {
        byte[] id = Arrays.copyOf(key.bytes(), key.bytes().length + 1);
        id[id.length - 1] = (byte) input;
        return id;
    }
}
