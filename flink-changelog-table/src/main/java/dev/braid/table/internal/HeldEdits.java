package dev.braid.table.internal;

import dev.braid.table.spi.Edit;
import dev.braid.table.spi.EditType;
import dev.braid.table.spi.Marks;

import dev.braid.common.Times;
import dev.braid.engine.operator.Core;
import dev.braid.engine.keys.Key;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.state.GroupTrees;
import dev.braid.engine.state.Shelf;
import dev.braid.engine.state.ShelfCopy;
import dev.braid.engine.index.Timeline;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.types.Row;
import org.apache.flink.util.function.ThrowingConsumer;
import org.jspecify.annotations.Nullable;

/** The edits of an operator's inputs that wait for their turn: by time and, of equal times, by arrival. */
final class HeldEdits {
    private static final int LATE = 1;
    private static final int ENDS_IN_DELETE = 1;

    private final Core<?> core;
    private final List<TableNode.Port> ports;
    private final Shelf<Edit<Row>> shelf;

    /** The marks are an edit's own time and its input. */
    private final Timeline<Edit<Row>> edits;

    private final Shelf<Boolean> spanShelf;

    /** A {@link Span} for each key of a source table that has edits here. */
    private final GroupTrees<Boolean> spans;

    /**
     * An edit and its place.
     *
     * @param turn the time at which it applies, {@code Times.START} for one that holds from the start of time
     * @param time its own time
     */
    record Held(int input, Edit<?> edit, long turn, long time, boolean late) {}

    /** The first and last turns that a key has had since it last had none. */
    record Span(long first, long last, boolean endsInDelete) {}

    HeldEdits(Core<?> core, List<TableNode.Port> ports) throws Exception {
        this.core = core;
        this.ports = ports;
        TypeInformation<Row> anyRow =
                Types.ROW(ports.stream().map(TableNode.Port::type).toArray(TypeInformation<?>[]::new));
        shelf = core.storage().shelf("held", core.serializer(EditType.stored(anyRow)));
        edits = new Timeline<>(shelf, 0);
        spanShelf = core.storage().shelf("held.keys", core.serializer(Types.BOOLEAN));
        spans = new GroupTrees<>(spanShelf, 0);
        core.meters().of("held").held(shelf);
        core.growth().watch(shelf::rowsHeld);
        core.waits().forTime(shelf::rowsHeld, "changes that a temporal join needs in order");
    }

    void add(Held held) throws IOException {
        Edit<?> edit = held.edit();
        Row row = new Row(ports.size());
        row.setField(held.input(), edit.value());
        edits.append(
                edit.route(),
                held.turn(),
                held.late() ? LATE : 0,
                Marks.pack(held.time()),
                held.input(),
                shelf.encode(edit.withValue(edit.isUpsert() ? row : null)));
        if (hasSpan(held)) {
            widenSpan(held);
        }
    }

    /** The earliest turn, or {@code Times.END}. */
    long earliest() {
        return edits.earliest();
    }

    /** The group's last turn, or {@code Times.START}. */
    long latest(int group) throws IOException {
        try (Cursor<Edit<Row>> last = edits.open(group)) {
            return last.seekBefore(Times.END, Cursor.NO_ID) ? last.order() : Times.START;
        }
    }

    /** The key group that has the earliest turn, or -1. It makes {@link #earliest} exact. */
    int earliestGroup() throws IOException {
        return edits.earliestGroup();
    }

    /** Removes and returns the group's first edit, if it has the given turn. */
    @Nullable
    Held take(int group, long turn) throws IOException {
        Held held;
        try (Cursor<Edit<Row>> first = edits.open(group)) {
            if (!first.first() || first.order() != turn) {
                return null;
            }
            held = read(first);
            first.remove();
        }
        if (hasSpan(held)) {
            Key key = held.edit().key();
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
        try (Cursor<Boolean> span = spans.open(core.storage().groups().of(key))) {
            return span.find(key.place(), idOf(input, key))
                    ? new Span(span.mark(0), span.mark(1), span.flags() == ENDS_IN_DELETE)
                    : null;
        }
    }

    /** Shows every edit to the receiver, each key group's in order. */
    void forEach(ThrowingConsumer<Held, Exception> receiver) throws Exception {
        for (int group = 0; group < core.storage().groups().count(); group++) {
            try (Cursor<Edit<Row>> entry = edits.open(group)) {
                for (boolean more = entry.first(); more; more = entry.next()) {
                    receiver.accept(read(entry));
                }
            }
        }
    }

    void clear() throws Exception {
        ShelfCopy.clear(shelf);
        ShelfCopy.clear(spanShelf);
    }

    private void widenSpan(Held held) throws IOException {
        Key key = held.edit().key();
        Span old = spanOf(held.input(), key);
        boolean isLast = old == null || held.turn() >= old.last();
        boolean endsInDelete = (old == null || isLast) ? !held.edit().isUpsert() : old.endsInDelete();
        try (Cursor<Boolean> span = spans.open(core.storage().groups().of(key))) {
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
                && held.edit().op() != Edit.Op.TRUNCATE;
    }

    private static Held read(Cursor<Edit<Row>> entry) throws IOException {
        int input = (int) entry.mark(1);
        Edit<Row> stored = entry.row();
        Edit<?> edit = stored.withValue(stored.isUpsert() ? stored.row().getField(input) : null);
        return new Held(input, edit, entry.order(), Marks.unpack(entry.mark(0)), entry.flags() == LATE);
    }

    /** Only an operator with one or two inputs reads source tables, so a byte tells them apart. */
    private static byte[] idOf(int input, Key key) {
        byte[] id = Arrays.copyOf(key.bytes(), key.bytes().length + 1);
        id[id.length - 1] = (byte) input;
        return id;
    }
}
