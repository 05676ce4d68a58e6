package dev.braid.view.internal;

import dev.braid.engine.operator.Core;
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

    TopLogic(Core<Weighted<O>> core, TypeInformation<T> rowType, Top<T> top, ZGroups.RankFunction<T, O> result)
            throws Exception {
        super(core, List.of(rowType));
        this.limit = top.limit();
        this.order = top.order();
        this.ranked = top.ranked();
        this.insertsOnly = top.insertsOnly();
        this.result = core.adopt(result);
        order.open(core);
    }

    @Override
    public Inlet<Weighted<T>> inlet(int input) {
        return (key, change, step) -> {
            byte[] prefix = Ids.plus(Ids.plus(Ids.of(key), CHANGE), order.bytes(change.row()));
            open.add(admit(key, step), step, prefix, encode(0, change.row()), change.weight());
        };
    }

    @Override
    void work(Turn turn) throws Exception {
        Cursor<Cell> due = turn.due();
        byte[] id = due.id();
        byte[] key = Ids.keyPart(id);
        if (id[key.length] == RENUMBER) {
            due.remove();
            renumber(turn, key, Ids.plus(key, Ids.from(id, key.length + 1)));
            return;
        }
        RowBytes row = id[key.length] == CHANGE ? due.rowBytes() : null;
        long weight = due.mark();
        boolean moreChanges = turn.nextDue(Ids.plus(key, CHANGE));
        if (row != null) {
            byte[] place = Arrays.copyOfRange(id, key.length + 1, OpenSteps.prefixLength(id));
            if (insertsOnly) {
                compete(turn, key, place, row, weight);
            } else {
                apply(turn, key, place, row, weight);
            }
        }
        if (!moreChanges && !insertsOnly) {
            balance(turn, key);
        }
    }

    /** Shows the copies that are among the first. The step's later rows are no better, so they stay. */
    private void compete(Turn turn, byte[] key, byte[] place, RowBytes row, long copies) throws Exception {
        byte[] count = Ids.plus(key, SHOWN_COUNT);
        long shown = turn.count(count);
        long entering = Math.min(copies, limit - shown);
        if (entering > 0) {
            turn.setCount(count, shown + entering);
        }
        while (entering < copies && lastIsWorse(turn, key, place)) {
            long displaced = Math.min(copies - entering, turn.rows().mark());
            hide(turn, key, displaced);
            entering += displaced;
        }
        if (entering > 0) {
            show(turn, key, place, row, entering);
        }
    }

    /** An insertion enters the reserve. A retraction takes from the reserve first, which disturbs no result. */
    private void apply(Turn turn, byte[] key, byte[] place, RowBytes row, long weight) throws Exception {
        byte[] reserve = Ids.plus(Ids.plus(key, RESERVE), place);
        long left = weight;
        while (left < 0 && bags.find(turn, reserve, row) && turn.rows().mark() > 0) {
            long taken = Math.min(-left, turn.rows().mark());
            bags.update(turn, turn.rows().mark() - taken, 0, 0);
            left += taken;
        }
        while (left < 0 && bags.find(turn, Ids.plus(Ids.plus(key, SHOWN), place), row)) {
            long taken = Math.min(-left, turn.rows().mark());
            hide(turn, key, taken);
            byte[] count = Ids.plus(key, SHOWN_COUNT);
            turn.setCount(count, turn.count(count) - taken);
            left += taken;
        }
        bags.add(turn, reserve, row, left);
    }

    private void balance(Turn turn, byte[] key) throws Exception {
        Cursor<Cell> rows = turn.rows();
        byte[] count = Ids.plus(key, SHOWN_COUNT);
        byte[] reserve = Ids.plus(key, RESERVE);
        long before = turn.count(count);
        long shown = before;
        while (turn.seekRow(reserve, reserve)) {
            byte[] best = rows.id();
            long moved = rows.mark();
            if (moved < 0) {
                throw retractedTooMuch(turn.step(), String.valueOf(rows.row().value()));
            }
            if (shown < limit) {
                moved = Math.min(moved, limit - shown);
                shown += moved;
            } else {
                moved = displaceLast(turn, key, placeOf(key, best), moved);
                if (moved == 0) {
                    break;
                }
                rows.find(Turn.ROWS, best);
            }
            RowBytes row = rows.rowBytes();
            bags.update(turn, rows.mark() - moved, 0, 0);
            show(turn, key, placeOf(key, best), row, moved);
            turn.chunk().visited();
            if (turn.chunk().isSpent()) {
                turn.defer(Ids.plus(key, BALANCE));
                break;
            }
        }
        if (shown != before) {
            turn.setCount(count, shown);
        }
    }

    /** Moves to the last row of the result, and says whether a rival comes before it. */
    private static boolean lastIsWorse(Turn turn, byte[] key, byte[] rival) throws IOException {
        Cursor<Cell> rows = turn.rows();
        return rows.seekBefore(Turn.ROWS, Ids.plus(key, RESERVE))
                && rows.idStartsWith(Ids.plus(key, SHOWN))
                && Arrays.compareUnsigned(placeOf(key, rows.id()), rival) > 0;
    }

    /** Returns copies of the last result to the reserve, if it is worse than the rival. */
    private long displaceLast(Turn turn, byte[] key, byte[] rival, long most) throws Exception {
        if (!lastIsWorse(turn, key, rival)) {
            return 0;
        }
        Cursor<Cell> rows = turn.rows();
        byte[] place = placeOf(key, rows.id());
        RowBytes row = rows.rowBytes();
        long moved = Math.min(most, rows.mark());
        hide(turn, key, moved);
        bags.add(turn, Ids.plus(Ids.plus(key, RESERVE), place), row, moved);
        return moved;
    }

    private void show(Turn turn, byte[] key, byte[] place, RowBytes row, long copies) throws Exception {
        Cursor<Cell> rows = turn.rows();
        byte[] prefix = Ids.plus(Ids.plus(key, SHOWN), place);
        byte[] id;
        if (bags.find(turn, prefix, row)) {
            id = rows.id();
            bags.update(turn, rows.mark() + copies, rows.mark(1), rows.mark(2));
        } else {
            id = bags.insert(turn, prefix, row, 0, copies, 0);
        }
        if (ranked) {
            deferRenumbering(turn, key, id);
        } else {
            emit(turn, row, 0, copies);
        }
    }

    /** Takes copies of the row under the cursor out of the result. */
    private void hide(Turn turn, byte[] key, long copies) throws Exception {
        Cursor<Cell> rows = turn.rows();
        long kept = rows.mark() - copies;
        long first = rows.mark(1);
        long numbered = rows.mark(2);
        if (ranked) {
            emitRanks(turn, rows.rowView(), first + kept, first + numbered, -1);
            deferRenumbering(turn, key, rows.id());
        } else {
            emit(turn, rows.rowView(), 0, -copies);
        }
        bags.update(turn, kept, first, Math.min(kept, numbered));
    }

    /** Mends the ranks from a changed place on, until they are right again. Earlier places have been mended. */
    private void renumber(Turn turn, byte[] key, byte[] from) throws Exception {
        Cursor<Cell> rows = turn.rows();
        byte[] zone = Ids.plus(key, SHOWN);
        long rank = rows.seekBefore(Turn.ROWS, from) && rows.idStartsWith(zone) ? rows.mark(1) + rows.mark() : 1;
        boolean more = turn.seekRow(from, zone);
        // The row at the place itself may have lost copies, which leaves its own ranks right and the next row's wrong.
        for (boolean first = true; more && (first || rows.mark(1) != rank); first = false) {
            byte[] id = rows.id();
            long end = rank + rows.mark();
            long oldFirst = rows.mark(1);
            long oldEnd = oldFirst + rows.mark(2);
            emitRanks(turn, rows.rowView(), oldFirst, Math.min(oldEnd, rank), -1);
            emitRanks(turn, rows.rowView(), Math.max(oldFirst, end), oldEnd, -1);
            emitRanks(turn, rows.rowView(), rank, Math.min(end, oldFirst), 1);
            emitRanks(turn, rows.rowView(), Math.max(rank, oldEnd), end, 1);
            bags.update(turn, rows.mark(), rank, rows.mark());
            rank = end;
            more = rows.find(Turn.ROWS, id) && turn.nextRow(zone);
            if (more && turn.chunk().isSpent()) {
                deferRenumbering(turn, key, rows.id());
                return;
            }
        }
    }

    private static void deferRenumbering(Turn turn, byte[] key, byte[] rowId) throws IOException {
        turn.defer(Ids.plus(Ids.plus(key, RENUMBER), Ids.from(rowId, key.length)));
    }

    private static byte[] placeOf(byte[] key, byte[] rowId) {
        return Arrays.copyOfRange(rowId, key.length + 1, Ids.prefixLength(rowId));
    }

    private void emitRanks(Turn turn, RowBytes row, long from, long until, long weight) throws Exception {
        for (long rank = from; rank < until; rank++) {
            emit(turn, row, rank, weight);
        }
    }

    private void emit(Turn turn, RowBytes row, long rank, long weight) throws Exception {
        core.emit(Weighted.of(result.apply(decode(row), rank), weight), turn.step());
    }
}
