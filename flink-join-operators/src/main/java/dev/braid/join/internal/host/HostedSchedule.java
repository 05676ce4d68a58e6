package dev.braid.join.internal.host;

import dev.braid.common.Times;
import dev.braid.engine.keys.Key;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.state.PagedState;
import dev.braid.engine.state.RowBytes;
import dev.braid.join.RowSchedule;
import dev.braid.join.internal.JoinSide;
import java.io.IOException;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A {@link RowSchedule}. A row lies in its key's tree in order of its time, and has one entry in the {@link DueIndex}.
 * No cursor is open while the function runs, so it may use any schedule at any point.
 */
final class HostedSchedule<T> implements RowSchedule<T> {
    /** The first mark stays zero, since a buffer adds it to the order to give a row's time. */
    private static final int DUE_MARK = 1;

    private static final int NOTE_MARK = 2;
    private static final byte[] AFTER_EVERY_ID = {(byte) 0x7F};

    final DueIndex index;
    private final HostedRuntime<?, ?, ?> runtime;
    private final OperatorContext<?> context;
    private final String name;
    private final PagedState<T> state;
    private final @Nullable Handler<T> handler;

    HostedSchedule(HostedRuntime<?, ?, ?> runtime, JoinSide<T> side, String name, @Nullable Handler<T> handler)
            throws Exception {
        this.runtime = runtime;
        this.context = runtime.context;
        this.name = name;
        this.handler = handler;
        state = context.storage()
                .pagedState(name, context.serializer(side.type()))
                .holdingRowsOf(side.label());
        index = new DueIndex(state);
        context.metrics().of(name).held(state);
        context.growth().watch(state::rowsHeld);
        if (handler != null) {
            context.waits().forTime(state::rowsHeld, "rows in \"" + name + "\"");
        }
    }

    boolean hasHandler() {
        return handler != null;
    }

    @Override
    public void add(T row, long time, long due, long note) throws IOException {
        Key key = runtime.hosted.key();
        if (time == Times.START || time == Times.END) {
            throw runtime.refusal("a row is added to the schedule \"" + name + "\" at " + Times.instant(time));
        }
        RowBytes bytes = state.encode(Objects.requireNonNull(row, "row"));
        byte[] id;
        long ofKey;
        try (Cursor<T> rows = state.open(key)) {
            id = rows.nextId();
            rows.put(time, id, 0, 0, closable(due), note, bytes);
            ofKey = rows.size();
        }
        context.growth().keyHolds(name, key, ofKey, state::rowsHeld);
        await(new DueIndex.Due(key, closable(due), id, time));
    }

    @Override
    public void wakeAt(long time) throws IOException {
        if (handler == null) {
            throw runtime.refusal("wakeAt is called on the schedule \"" + name + "\", which has no handler");
        }
        await(DueIndex.Due.wakeUp(runtime.hosted.key(), closable(time)));
    }

    /** The ends of time mean "none" to the index. */
    private static long closable(long time) {
        return Math.max(Times.START + 1, Math.min(time, Times.END - 1));
    }

    private void await(DueIndex.Due due) throws IOException {
        index.add(due);
        if (due.at() <= context.time().through()) {
            context.advanceSoon();
        }
    }

    @Override
    public @Nullable Held<T> first(long from, long through) throws IOException {
        return atOrAfter(runtime.hosted.key(), from, Cursor.NO_ID, through);
    }

    @Override
    public @Nullable Held<T> last(long from, long through) throws IOException {
        return before(runtime.hosted.key(), through, AFTER_EVERY_ID, from);
    }

    private @Nullable Stored atOrAfter(Key key, long time, byte[] id, long through) throws IOException {
        try (Cursor<T> rows = state.open(key)) {
            return rows.seek(time, id) && rows.order() <= through ? new Stored(key, rows) : null;
        }
    }

    private @Nullable Stored before(Key key, long time, byte[] id, long from) throws IOException {
        try (Cursor<T> rows = state.open(key)) {
            return rows.seekBefore(time, id) && rows.order() >= from ? new Stored(key, rows) : null;
        }
    }

    /** The work for an entry of the index. Its last step takes the entry out, so no checkpoint comes between them. */
    Work start(DueIndex.Due due) throws Exception {
        Handler<T> told = Objects.requireNonNull(handler);
        Stored row = due.isWakeUp() ? null : stored(due);
        Work work = row == null ? told.woken(due.at()) : told.due(row);
        return () -> {
            if (work.step()) {
                return true;
            }
            if (row == null) {
                index.remove(due);
            } else if (!row.rescheduled) {
                row.remove();
            }
            return false;
        };
    }

    /** Takes an entry of the index out, with its row, and tells nobody. */
    void drop(DueIndex.Due due) throws IOException {
        if (due.isWakeUp()) {
            index.remove(due);
        } else {
            stored(due).remove();
        }
    }

    private Stored stored(DueIndex.Due due) throws IOException {
        try (Cursor<T> rows = state.open(due.key())) {
            if (!rows.find(due.rowTime(), due.rowId())) {
                throw new IOException("A due row of \"" + context.uid() + "\" is missing from \"" + name + "\"");
            }
            return new Stored(due.key(), rows);
        }
    }

    /** A copy of a row's entry, which finds its place again by time and id. */
    private final class Stored implements Held<T> {
        private final Key key;
        private final long time;
        private final byte[] id;
        private final RowBytes bytes;
        private long note;
        private boolean rescheduled;
        private boolean removed;

        Stored(Key key, Cursor<T> at) {
            this.key = key;
            time = at.order();
            id = at.id();
            bytes = at.rowBytes();
            note = at.mark(NOTE_MARK);
        }

        @Override
        public T row() throws IOException {
            return state.decode(bytes);
        }

        @Override
        public long time() {
            return time;
        }

        @Override
        public long note() {
            return note;
        }

        @Override
        public @Nullable Held<T> next(long through) throws IOException {
            return atOrAfter(key, time, Arrays.copyOf(id, id.length + 1), through);
        }

        @Override
        public @Nullable Held<T> previous(long from) throws IOException {
            return before(key, time, id, from);
        }

        @Override
        public void reschedule(long due, long newNote) throws IOException {
            long oldDue;
            try (Cursor<T> rows = state.open(key)) {
                if (removed || !rows.find(time, id)) {
                    throw runtime.refusal("a row of \"" + name + "\" is rescheduled after its removal; add it again");
                }
                oldDue = rows.mark(DUE_MARK);
                rows.replace(0, closable(due), newNote, bytes);
            }
            index.remove(new DueIndex.Due(key, oldDue, id, time));
            await(new DueIndex.Due(key, closable(due), id, time));
            note = newNote;
            rescheduled = true;
        }

        @Override
        public void remove() throws IOException {
            long due;
            try (Cursor<T> rows = state.open(key)) {
                if (removed || !rows.find(time, id)) {
                    return;
                }
                due = rows.mark(DUE_MARK);
                rows.remove();
            }
            index.remove(new DueIndex.Due(key, due, id, time));
            removed = true;
        }
    }
}
