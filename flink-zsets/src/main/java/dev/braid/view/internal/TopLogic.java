package dev.braid.view.internal;

import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.state.RowBytes;
import dev.braid.view.Weighted;
import dev.braid.view.ZGroups;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/**
 * The first rows of each group in an order. A group's rows are in two sorted zones, those in the result and the
 * reserve, and after a step's changes rows cross until the first holds the least. So the cost of a change depends
 * neither on the size of the group nor on the limit, but for the ranks that it shifts. Input without retractions needs
 * no reserve.
 */
final class TopLogic<T, O> extends StepLogic<Weighted<O>> {
    // What follows the key in a lasting entry's id. A row's marks are its weight, its first rank, and the number of
    // its copies that have been emitted with ranks.
    private static final int SHOWN_COUNT = 0;
    private static final int SHOWN = 1;
    private static final int RESERVE = 2;

    // What follows the key in a waiting entry's id. Changes wait in the order of their rows.
    private static final int CHANGE = 0;
    private static final int BALANCE = 1;
    private static final int RENUMBER = 2;

    private final long limit;
    private final Ordering<T> order;
    private final boolean ranked;
    private final boolean insertsOnly;
    private final ZGroups.RankFunction<T, O> result;

    TopLogic(
            OperatorContext<Weighted<O>> context,
            TypeInformation<T> rowType,
            Top<T> top,
            ZGroups.RankFunction<T, O> result)
            throws Exception {
        super(context, List.of(rowType));
        this.limit = top.limit();
        this.order = top.order();
        this.ranked = top.ranked();
        this.insertsOnly = top.insertsOnly();
        this.result = context.adopt(result);
        order.open(context);
    }

    @Override
    public RowReceiver<Weighted<T>> receiver(int input) {
        return (key, change, step) -> {
            byte[] prefix = Ids.plus(Ids.plus(Ids.of(key), CHANGE), order.bytes(change.row()));
            open.add(admit(key, step), step, prefix, encode(0, change.row()), change.weight());
        };
    }

    @Override
    void work(StepSlice slice) throws Exception {
        Cursor<Cell> due = slice.due();
        byte[] id = due.id();
        byte[] key = Ids.keyPart(id);
        if (id[key.length] == RENUMBER) {
            due.remove();
            renumber(slice, key, Ids.plus(key, Ids.from(id, key.length + 1)));
            return;
        }
        RowBytes row = id[key.length] == CHANGE ? due.rowBytes() : null;
        long weight = due.mark();
        boolean moreChanges = slice.nextDue(Ids.plus(key, CHANGE));
        if (row != null) {
            byte[] place = Arrays.copyOfRange(id, key.length + 1, OpenSteps.prefixLength(id));
            if (insertsOnly) {
                compete(slice, key, place, row, weight);
            } else {
                apply(slice, key, place, row, weight);
            }
        }
        if (!moreChanges && !insertsOnly) {
            balance(slice, key);
        }
    }

    /** Shows the copies that are among the first. The step's later rows are no better, so they stay. */
    private void compete(StepSlice slice, byte[] key, byte[] place, RowBytes row, long copies) throws Exception {
        byte[] count = Ids.plus(key, SHOWN_COUNT);
        long shown = slice.count(count);
        long entering = Math.min(copies, limit - shown);
        if (entering > 0) {
            slice.setCount(count, shown + entering);
        }
        while (entering < copies && lastIsWorse(slice, key, place)) {
            long displaced = Math.min(copies - entering, slice.rows().mark());
            hide(slice, key, displaced);
            entering += displaced;
        }
        if (entering > 0) {
            show(slice, key, place, row, entering);
        }
    }

    /** An insertion enters the reserve. A retraction takes from the reserve first, which disturbs no result. */
    private void apply(StepSlice slice, byte[] key, byte[] place, RowBytes row, long weight) throws Exception {
        byte[] reserve = Ids.plus(Ids.plus(key, RESERVE), place);
        long left = weight;
        while (left < 0
                && weightedRows.find(slice, reserve, row)
                && slice.rows().mark() > 0) {
            long taken = Math.min(-left, slice.rows().mark());
            weightedRows.update(slice, slice.rows().mark() - taken, 0, 0);
            left += taken;
        }
        while (left < 0 && weightedRows.find(slice, Ids.plus(Ids.plus(key, SHOWN), place), row)) {
            long taken = Math.min(-left, slice.rows().mark());
            hide(slice, key, taken);
            byte[] count = Ids.plus(key, SHOWN_COUNT);
            slice.setCount(count, slice.count(count) - taken);
            left += taken;
        }
        weightedRows.add(slice, reserve, row, left);
    }

    private void balance(StepSlice slice, byte[] key) throws Exception {
        Cursor<Cell> rows = slice.rows();
        byte[] count = Ids.plus(key, SHOWN_COUNT);
        byte[] reserve = Ids.plus(key, RESERVE);
        long before = slice.count(count);
        long shown = before;
        while (slice.seekRow(reserve, reserve)) {
            byte[] best = rows.id();
            long moved = rows.mark();
            if (moved < 0) {
                throw retractedTooMuch(slice.step(), String.valueOf(rows.row().value()));
            }
            if (shown < limit) {
                moved = Math.min(moved, limit - shown);
                shown += moved;
            } else {
                moved = displaceLast(slice, key, placeOf(key, best), moved);
                if (moved == 0) {
                    break;
                }
                rows.find(StepSlice.ROWS, best);
            }
            RowBytes row = rows.rowBytes();
            weightedRows.update(slice, rows.mark() - moved, 0, 0);
            show(slice, key, placeOf(key, best), row, moved);
            slice.budget().visited();
            if (slice.budget().isSpent()) {
                slice.defer(Ids.plus(key, BALANCE));
                break;
            }
        }
        if (shown != before) {
            slice.setCount(count, shown);
        }
    }

    /** Moves to the last row of the result, and says whether a rival comes before it. */
    private static boolean lastIsWorse(StepSlice slice, byte[] key, byte[] rival) throws IOException {
        Cursor<Cell> rows = slice.rows();
        return rows.seekBefore(StepSlice.ROWS, Ids.plus(key, RESERVE))
                && rows.idStartsWith(Ids.plus(key, SHOWN))
                && Arrays.compareUnsigned(placeOf(key, rows.id()), rival) > 0;
    }

    /** Returns copies of the last result to the reserve, if it is worse than the rival. */
    private long displaceLast(StepSlice slice, byte[] key, byte[] rival, long most) throws Exception {
        if (!lastIsWorse(slice, key, rival)) {
            return 0;
        }
        Cursor<Cell> rows = slice.rows();
        byte[] place = placeOf(key, rows.id());
        RowBytes row = rows.rowBytes();
        long moved = Math.min(most, rows.mark());
        hide(slice, key, moved);
        weightedRows.add(slice, Ids.plus(Ids.plus(key, RESERVE), place), row, moved);
        return moved;
    }

    private void show(StepSlice slice, byte[] key, byte[] place, RowBytes row, long copies) throws Exception {
        Cursor<Cell> rows = slice.rows();
        byte[] prefix = Ids.plus(Ids.plus(key, SHOWN), place);
        byte[] id;
        if (weightedRows.find(slice, prefix, row)) {
            id = rows.id();
            weightedRows.update(slice, rows.mark() + copies, rows.mark(1), rows.mark(2));
        } else {
            id = weightedRows.insert(slice, prefix, row, 0, copies, 0);
        }
        if (ranked) {
            deferRenumbering(slice, key, id);
        } else {
            emit(slice, row, 0, copies);
        }
    }

    /** Takes copies of the row under the cursor out of the result. */
    private void hide(StepSlice slice, byte[] key, long copies) throws Exception {
        Cursor<Cell> rows = slice.rows();
        long kept = rows.mark() - copies;
        long first = rows.mark(1);
        long numbered = rows.mark(2);
        if (ranked) {
            emitRanks(slice, rows.rowView(), first + kept, first + numbered, -1);
            deferRenumbering(slice, key, rows.id());
        } else {
            emit(slice, rows.rowView(), 0, -copies);
        }
        weightedRows.update(slice, kept, first, Math.min(kept, numbered));
    }

    /** Mends the ranks from a changed place on, until they are right again. Earlier places have been mended. */
    private void renumber(StepSlice slice, byte[] key, byte[] from) throws Exception {
        Cursor<Cell> rows = slice.rows();
        byte[] zone = Ids.plus(key, SHOWN);
        long rank = rows.seekBefore(StepSlice.ROWS, from) && rows.idStartsWith(zone) ? rows.mark(1) + rows.mark() : 1;
        boolean more = slice.seekRow(from, zone);
        // The row at the place itself may have lost copies, which leaves its own ranks right and the next row's wrong.
        for (boolean first = true; more && (first || rows.mark(1) != rank); first = false) {
            byte[] id = rows.id();
            long end = rank + rows.mark();
            long oldFirst = rows.mark(1);
            long oldEnd = oldFirst + rows.mark(2);
            emitRanks(slice, rows.rowView(), oldFirst, Math.min(oldEnd, rank), -1);
            emitRanks(slice, rows.rowView(), Math.max(oldFirst, end), oldEnd, -1);
            emitRanks(slice, rows.rowView(), rank, Math.min(end, oldFirst), 1);
            emitRanks(slice, rows.rowView(), Math.max(rank, oldEnd), end, 1);
            weightedRows.update(slice, rows.mark(), rank, rows.mark());
            rank = end;
            more = rows.find(StepSlice.ROWS, id) && slice.nextRow(zone);
            if (more && slice.budget().isSpent()) {
                deferRenumbering(slice, key, rows.id());
                return;
            }
        }
    }

    @Override
    long replay(StepSlice slice, long mark, long resumeAt) throws Exception {
        Cursor<Cell> rows = slice.rows();
        byte[] id = rows.id();
        if (id[Ids.keyPart(id).length] != SHOWN) {
            return 0;
        }
        RowBytes row = rows.rowBytes();
        if (!ranked) {
            context.emit(Weighted.of(result.apply(decode(row), 0), rows.mark()), mark);
            return 0;
        }
        long end = rows.mark(1) + rows.mark(2);
        long rank = Math.max(resumeAt, rows.mark(1));
        for (boolean first = true; rank < end && (first || !slice.budget().isSpent()); first = false) {
            context.emit(Weighted.of(result.apply(decode(row), rank++), 1), mark);
        }
        return rank < end ? rank : 0;
    }

    private static void deferRenumbering(StepSlice slice, byte[] key, byte[] rowId) throws IOException {
        slice.defer(Ids.plus(Ids.plus(key, RENUMBER), Ids.from(rowId, key.length)));
    }

    private static byte[] placeOf(byte[] key, byte[] rowId) {
        return Arrays.copyOfRange(rowId, key.length + 1, Ids.prefixLength(rowId));
    }

    private void emitRanks(StepSlice slice, RowBytes row, long from, long until, long weight) throws Exception {
        for (long rank = from; rank < until; rank++) {
            emit(slice, row, rank, weight);
        }
    }

    private void emit(StepSlice slice, RowBytes row, long rank, long weight) throws Exception {
        context.emit(Weighted.of(result.apply(decode(row), rank), weight), slice.step());
    }
}
