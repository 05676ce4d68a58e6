package dev.braid.view.internal;

import dev.braid.engine.keys.Key;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.state.KeyAudit;
import dev.braid.engine.state.KeyGroupCounter;
import dev.braid.engine.state.RowBytes;
import dev.braid.join.JoinPredicate;
import dev.braid.join.JoinType;
import dev.braid.join.Joiner;
import dev.braid.view.Weighted;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.jspecify.annotations.Nullable;

/**
 * A join of Z-sets. Each change meets the other side as it then stands, and then enters its own, which sums to ΔA⋈B +
 * (A+ΔA)⋈ΔB in any order. A key's retractions go first, so every pair is of the old answer or of the new one.
 *
 * <p>A watched row keeps the number of its partners, and a flag for whether the output has it as unmatched. One that
 * loses its last partner may find another later in the step, so it is looked at again when the key is done.
 */
final class JoinLogic<L, R, O> extends StepLogic<Weighted<O>> {
    private static final int LEFT = 0;
    private static final int RIGHT = 1;

    // What follows the key in a waiting entry's id.
    private static final int RETRACT_LEFT = 0;
    private static final int RETRACT_RIGHT = 1;
    private static final int INSERT_RIGHT = 2;
    private static final int INSERT_LEFT = 3;
    private static final int REVIEW = 4;

    private static final int UNMATCHED = 1;
    private static final Object COUNTED_ROW = true;

    private final JoinType kind;
    private final @Nullable JoinPredicate<L, R> condition;
    private final Joiner<L, R, O> joiner;

    /** Only whether a key has right rows matters, so they are kept as one entry that counts them. */
    private final boolean countsOnly;

    /** By side. */
    private final KeyGroupCounter[] rowsHeld;

    JoinLogic(
            OperatorContext<Weighted<O>> context,
            JoinType kind,
            TypeInformation<L> leftType,
            TypeInformation<R> rightType,
            @Nullable JoinPredicate<L, R> condition,
            Joiner<L, R, O> joiner)
            throws Exception {
        super(context, List.of(leftType, countsOnly(kind, condition) ? Types.BOOLEAN : rightType));
        this.kind = kind;
        this.condition = condition == null ? null : context.adopt(condition);
        this.joiner = context.adopt(joiner);
        this.countsOnly = countsOnly(kind, condition);
        this.rowsHeld = new KeyGroupCounter[] {
            context.metrics().of("left").count("rowsHeld"),
            context.metrics().of("right").count("rowsHeld")
        };
    }

    /** Whether a row of this side has a result of its own that depends on whether it has a partner. */
    private boolean watches(boolean left) {
        return left ? kind.emitsUnmatchedLeft() || kind == JoinType.SEMI : kind.emitsUnmatchedRight();
    }

    /** Whether a watched row has that result. */
    private boolean shows(boolean unmatched) {
        return unmatched != (kind == JoinType.SEMI);
    }

    private static boolean countsOnly(JoinType kind, @Nullable Object condition) {
        return !kind.emitsPairs() && condition == null;
    }

    @Override
    KeyAudit.@Nullable InputRow inputRow(Cell cell) {
        return cell.slot() == RIGHT && countsOnly
                ? null
                : new KeyAudit.InputRow(cell.slot() == LEFT ? "left" : "right", Weighted.of(cell.value(), 1));
    }

    @Override
    public RowReceiver<Weighted<?>> receiver(int side) {
        return (key, change, step) -> {
            int group = admit(key, step);
            if (key.isNull()) {
                relay(side, key, change, step);
                return;
            }
            open.add(
                    group,
                    step,
                    Ids.of(key),
                    side == LEFT ? RETRACT_LEFT : RETRACT_RIGHT,
                    side == LEFT ? INSERT_LEFT : INSERT_RIGHT,
                    encode(side, side == RIGHT && countsOnly ? COUNTED_ROW : change.row()),
                    change.weight());
        };
    }

    @Override
    void work(StepSlice slice) throws Exception {
        Cursor<Cell> due = slice.due();
        byte[] id = due.id();
        byte[] key = Ids.keyPart(id);
        int phase = id[key.length];
        if (phase == REVIEW) {
            due.remove();
            review(slice, Ids.plus(key, Ids.from(id, key.length + 1)), id[key.length + 1]);
            return;
        }
        Arrival arrival = new Arrival(key, phase == RETRACT_LEFT || phase == INSERT_LEFT ? LEFT : RIGHT, due);
        long resumeAt = due.mark(1);
        boolean moreOfKey = slice.nextDue(key);
        long weight = weightForPartners(slice, arrival);
        long pausedAt = weight == 0 ? 0 : meetPartners(slice, arrival, weight, resumeAt);
        if (pausedAt != 0) {
            due.put(slice.step(), id, 0, arrival.weight, pausedAt, arrival.partners, arrival.bytes);
        } else {
            store(slice, arrival, moreOfKey);
        }
    }

    /** How much the change means to the other side's rows; zero if they need not be visited. */
    private long weightForPartners(StepSlice slice, Arrival arrival) throws IOException {
        if (kind.emitsPairs()) {
            return arrival.weight;
        }
        if (arrival.side == LEFT) {
            return weightedRows.find(slice, arrival.prefix, arrival.bytes)
                            && slice.rows().mark() + arrival.weight >= 0
                    ? 0
                    : arrival.weight;
        }
        if (!countsOnly) {
            return arrival.weight;
        }
        long held = slice.seekRow(arrival.prefix, arrival.prefix) ? slice.rows().mark() : 0;
        return presence(held + arrival.weight) - presence(held);
    }

    /** Returns zero when done, or the sequence number of the partner at which to go on in the next turn. */
    private long meetPartners(StepSlice slice, Arrival arrival, long weight, long resumeAt) throws Exception {
        Cursor<Cell> rows = slice.rows();
        int other = 1 - arrival.side;
        byte[] prefix = Ids.plus(arrival.key, other);
        boolean more = slice.seekRow(resumeAt == 0 ? prefix : Ids.place(prefix, resumeAt), prefix);
        while (more) {
            slice.budget().visited();
            if (countsOnly || meet(slice, arrival, weight)) {
                arrival.partners += countsOnly ? presence(rows.mark()) : rows.mark();
                if (watches(other == LEFT)) {
                    countPartner(slice, arrival.key, other, weight);
                }
            }
            more = slice.nextRow(prefix);
            if (more && slice.budget().isSpent()) {
                return Ids.sequence(rows.id());
            }
        }
        return 0;
    }

    /** Whether the arrival matches the row under the cursor. If so their pair is emitted. */
    private boolean meet(StepSlice slice, Arrival arrival, long weight) throws Exception {
        Cell partner = slice.rows().row();
        L left = (arrival.side == LEFT ? arrival.row() : partner).get();
        R right = (arrival.side == LEFT ? partner : arrival.row()).get();
        if (condition != null && !condition.test(left, right)) {
            return false;
        }
        if (kind.emitsPairs()) {
            long product = Math.multiplyExact(weight, slice.rows().mark());
            emit(joiner.join(left, right), product, slice.step());
        }
        return true;
    }

    /** Leaves the cursor on the same row. */
    private void countPartner(StepSlice slice, byte[] key, int side, long change) throws Exception {
        Cursor<Cell> rows = slice.rows();
        byte[] id = rows.id();
        long partners = Math.addExact(rows.mark(1), change);
        if (isUnmatched(rows) && partners > 0) {
            flip(slice, side);
        } else if (!isUnmatched(rows) && partners <= 0) {
            deferReview(slice, key, id);
        }
        weightedRows.update(slice, rows.mark(), partners, 0);
        rows.find(StepSlice.ROWS, id);
    }

    private void store(StepSlice slice, Arrival arrival, boolean moreOfKey) throws Exception {
        Cursor<Cell> rows = slice.rows();
        boolean watched = watches(arrival.side == LEFT);
        long left = arrival.weight;
        while (left != 0 && weightedRows.find(slice, arrival.prefix, arrival.bytes)) {
            long held = rows.mark();
            long part = WeightedRows.portion(held, left);
            if (watched && shows(isUnmatched(rows))) {
                emitAlone(arrival.side, arrival.row().value(), part, slice.step());
            }
            weightedRows.update(slice, Math.addExact(held, part), rows.mark(1), 0);
            rowsHeld[arrival.side].add(slice.group(), held + part == 0 ? -1 : 0);
            left -= part;
        }
        if (left == 0) {
            return;
        }
        boolean alone = watched && arrival.partners <= 0;
        boolean undecided = alone && arrival.side == RIGHT && moreOfKey;
        boolean unmatched = alone && !undecided;
        byte[] id = weightedRows.insert(
                slice, arrival.prefix, arrival.bytes, unmatched ? UNMATCHED : 0, left, watched ? arrival.partners : 0);
        rowsHeld[arrival.side].add(slice.group(), 1);
        if (undecided) {
            deferReview(slice, arrival.key, id);
        } else if (watched && shows(unmatched)) {
            emitAlone(arrival.side, arrival.row().value(), left, slice.step());
        }
    }

    /** A row whose key is null matches nothing, and is not kept. */
    @Override
    void relay(int side, Key key, Object row, long time) throws Exception {
        if (key.isNull() && watches(side == LEFT) && shows(true)) {
            Weighted<?> change = (Weighted<?>) row;
            emitAlone(side, change.row(), change.weight(), time);
        }
    }

    /** A left row stands for its pairs too. */
    @Override
    long replay(StepSlice slice, long mark, long resumeAt) throws Exception {
        Cursor<Cell> rows = slice.rows();
        byte[] id = rows.id();
        byte[] key = Ids.keyPart(id);
        int side = id[key.length];
        long weight = rows.mark();
        if (resumeAt == 0 && watches(side == LEFT) && shows(isUnmatched(rows))) {
            emitAlone(side, rows.row().value(), weight, mark);
        }
        if (side == RIGHT || !kind.emitsPairs()) {
            return 0;
        }
        L left = rows.row().get();
        byte[] prefix = Ids.plus(key, RIGHT);
        long pausedAt = 0;
        boolean more = slice.seekRow(resumeAt == 0 ? prefix : Ids.place(prefix, resumeAt), prefix);
        while (more && pausedAt == 0) {
            slice.budget().visited();
            R right = rows.row().get();
            if (condition == null || condition.test(left, right)) {
                emit(joiner.join(left, right), Math.multiplyExact(weight, rows.mark()), mark);
            }
            more = slice.nextRow(prefix);
            pausedAt = more && slice.budget().isSpent() ? Ids.sequence(rows.id()) : 0;
        }
        rows.find(StepSlice.ROWS, id);
        return pausedAt;
    }

    private static void deferReview(StepSlice slice, byte[] key, byte[] rowId) throws IOException {
        slice.defer(Ids.plus(Ids.plus(key, REVIEW), Ids.from(rowId, key.length)));
    }

    private void review(StepSlice slice, byte[] rowId, int side) throws Exception {
        Cursor<Cell> rows = slice.rows();
        if (rows.find(StepSlice.ROWS, rowId) && isUnmatched(rows) != (rows.mark(1) <= 0)) {
            flip(slice, side);
        }
    }

    /** Changes the row under the cursor from matched to unmatched, or back. */
    private void flip(StepSlice slice, int side) throws Exception {
        Cursor<Cell> rows = slice.rows();
        rows.setFlags(rows.flags() ^ UNMATCHED);
        emitAlone(side, rows.row().value(), shows(isUnmatched(rows)) ? rows.mark() : -rows.mark(), slice.step());
    }

    @SuppressWarnings({"unchecked", "NullAway"}) // The side says the row's type, and the kind allows the null.
    private void emitAlone(int side, Object row, long weight, long step) throws Exception {
        emit(side == LEFT ? joiner.join((L) row, null) : joiner.join(null, (R) row), weight, step);
    }

    private void emit(@Nullable O result, long weight, long step) {
        if (result != null) {
            context.emit(Weighted.of(result, weight), step);
        }
    }

    private static boolean isUnmatched(Cursor<Cell> row) {
        return (row.flags() & UNMATCHED) != 0;
    }

    private static long presence(long weight) {
        return weight > 0 ? 1 : 0;
    }

    /** The change being worked on. Its row is decoded only if a result needs it. */
    private final class Arrival {
        final byte[] key;
        final int side;
        final byte[] prefix;
        final RowBytes bytes;
        final long weight;
        long partners;
        private @Nullable Cell row;

        Arrival(byte[] key, int side, Cursor<Cell> entry) {
            this.key = key;
            this.side = side;
            this.prefix = Ids.plus(key, side);
            this.bytes = entry.rowBytes();
            this.weight = entry.mark();
            this.partners = entry.mark(2);
        }

        Cell row() throws IOException {
            if (row == null) {
                row = new Cell(side, decode(bytes));
            }
            return row;
        }
    }
}
