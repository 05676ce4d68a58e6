package dev.braid.flinksql.internal.regular;

import dev.braid.common.Times;
import dev.braid.engine.index.TimeIndex;
import dev.braid.engine.index.WorkBudget;
import dev.braid.engine.keys.Key;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.state.KeyGroupCounter;
import dev.braid.engine.state.PagedState;
import java.io.IOException;

/**
 * Frees the rows that have outlived Flink's state TTL. They are unseen from that moment, so this only decides for how
 * long they take room. A key with rows that can expire has one place in an index, which its tree's tag repeats. Places
 * are rounded up to a quarter of the TTL, so a key is swept at most four times in one.
 */
final class RowExpiry {
    private static final int SWEEPS_PER_TTL = 4;

    private final OperatorContext<?> context;
    private final PagedState<?> state;
    private final SideRows left;
    private final SideRows right;
    private final TimeIndex<?> due;
    private final boolean hasTtl;

    RowExpiry(OperatorContext<?> context, PagedState<?> state, SideRows left, SideRows right) throws Exception {
        this.context = context;
        this.state = state;
        this.left = left;
        this.right = right;
        this.due = new TimeIndex<>(state, 0);
        this.hasTtl = left.plan.ttl() != 0 || right.plan.ttl() != 0;
        adoptTtl(left);
        adoptTtl(right);
    }

    /** The clock, which a join without a TTL need not read. */
    long now() {
        return hasTtl ? context.clock() : 0;
    }

    /** To be called when the key's tree has got a row of this side. */
    void schedule(Key key, Cursor<?> tree, SideRows side, long written) throws IOException {
        long place = placeOf(side, written);
        if (place != Times.END && (tree.tag() == 0 || place < tree.tag())) {
            due.put(key, place, 0, 0, null);
            tree.setTag(place);
            context.advanceAt(place);
        }
    }

    /** Returns whether nothing is due any more. */
    boolean expire(WorkBudget budget) throws Exception {
        if (due.earliest() == Times.END) {
            return true;
        }
        long now = context.clock();
        boolean done = due.drain(now, budget, place -> sweep(Key.of(place.id()), place.order(), now, budget));
        if (done) {
            context.advanceAt(due.earliest());
        }
        return done;
    }

    /** Returns the key's next place. One that the tag no longer repeats has been left behind, and is just dropped. */
    private long sweep(Key key, long place, long now, WorkBudget budget) throws IOException {
        try (Cursor<?> at = state.open(key)) {
            if (at.tag() != place) {
                return TimeIndex.DONE;
            }
            long next = Times.END;
            for (boolean more = at.first(); more; budget.visited()) {
                SideRows side = left.owns(at) ? left : right;
                if (side.isAlive(at, now)) {
                    next = Math.min(next, placeOf(side, SideRows.written(at)));
                    more = at.next();
                } else {
                    more = side.removeDead(key, at);
                }
            }
            if (at.size() > 0) {
                at.setTag(next == Times.END ? 0 : next);
            }
            return next;
        }
    }

    private static long placeOf(SideRows side, long written) {
        long death = side.deathOf(written);
        long step = Math.max(1, side.plan.ttl() / SWEEPS_PER_TTL);
        return Times.floor(Times.plus(death, step - 1), step);
    }

    /**
     * Follows a change of the TTL at a restore. Rows that had none start theirs now, as in Flink, and rows with a
     * shorter one need an earlier place.
     */
    private void adoptTtl(SideRows side) throws Exception {
        KeyGroupCounter stored = context.storage().counters().counter(side.label + ".ttl", 0);
        long ttl = side.plan.ttl();
        boolean isNew = stored.max() == 0;
        if (ttl != 0 && (isNew || ttl < stored.max()) && state.rowsHeld() > 0) {
            long now = context.clock();
            state.forEachKey(key -> {
                try (Cursor<?> at = state.open(key)) {
                    for (boolean more = at.first(); more; more = at.next()) {
                        if (side.owns(at)) {
                            side.rewrite(at, SideRows.partners(at), isNew ? now : SideRows.written(at));
                            schedule(key, at, side, SideRows.written(at));
                        }
                    }
                }
            });
        }
        stored.fill(ttl);
    }
}
