package dev.braid.join.internal.table;

import dev.braid.common.Times;
import dev.braid.engine.index.TimeIndex;
import dev.braid.engine.index.WorkBudget;
import dev.braid.engine.keys.Key;
import dev.braid.engine.state.Cursor;
import dev.braid.table.spi.Lane;
import dev.braid.table.spi.Marks;
import dev.braid.table.spi.RowsByRoute;
import java.io.IOException;
import org.apache.flink.api.common.typeinfo.Types;

/**
 * Answers every row that refers to a changed one. A few are answered at once. More are answered a budget at a time from
 * a checkpointed position, and if the row changes again meanwhile, one more pass follows, however often it does.
 */
final class FanOuts<L> {
    private static final int AT_ONCE = 64;
    private static final long FIRST = Times.START;
    private static final int UNTIMED = 1;
    private static final int AGAIN = 2;
    private static final int AGAIN_UNTIMED = 4;

    private final Lane<?> lane;
    private final RowsByRoute<L> members;
    private final Passes passes;

    /**
     * A route's pass, at the time of its change. The first mark is its position, and the second the time of the pass to
     * follow. The tag of the route's members is the time of its entry here.
     */
    private final TimeIndex<Boolean> pending;

    /** Answers members from the referred row as it is now. */
    @FunctionalInterface
    interface Passes {
        Pass over(Key route, long time) throws Exception;
    }

    @FunctionalInterface
    interface Pass {
        void answer(RowsByRoute.Member member) throws Exception;
    }

    private record Pending(Key route, long time, int flags, long position, long again) {}

    FanOuts(Lane<?> lane, RowsByRoute<L> members, Passes passes) throws Exception {
        this.lane = lane;
        this.members = members;
        this.passes = passes;
        this.pending = new TimeIndex<>(lane.pagedState("fan-outs", Types.BOOLEAN), 0);
    }

    void start(Key route, long time) throws Exception {
        long size = members.size(route);
        if (size > AT_ONCE) {
            defer(route, time);
        } else if (size > 0) {
            run(route, time, FIRST, WorkBudget.unlimited());
        }
    }

    /** Returns whether no pass is left. */
    boolean work(WorkBudget budget) throws Exception {
        for (int group = pending.earliestGroup(); group >= 0; group = pending.earliestGroup()) {
            if (budget.isSpent()) {
                return false;
            }
            lane.resume(group);
            Pending pass;
            try (Cursor<Boolean> at = pending.open(group)) {
                at.first();
                pass = new Pending(Key.of(at.id()), at.order(), at.flags(), at.mark(0), at.mark(1));
            }
            long next = run(
                    pass.route(), (pass.flags() & UNTIMED) != 0 ? Times.START : pass.time(), pass.position(), budget);
            if (next == Times.END) {
                finish(pass);
            } else {
                try (Cursor<Boolean> at = pending.open(group)) {
                    at.put(pass.time(), pass.route().bytes(), pass.flags(), next, pass.again(), 0, null);
                }
            }
        }
        return true;
    }

    long earliest() {
        return pending.earliest();
    }

    /** A change without a time holds the watermark back too, because a first watermark says that a table has loaded. */
    private void defer(Key route, long time) throws IOException {
        int group = lane.groups().of(route);
        boolean untimed = time == Times.START;
        long from = untimed ? Times.plus(lane.reached(group), 1) : time;
        long running;
        try (Cursor<L> at = members.open(route)) {
            running = Marks.unpack(at.tag());
        }
        try (Cursor<Boolean> at = pending.open(group)) {
            if (running != Times.START && at.find(running, route.bytes())) {
                if (at.mark(0) != FIRST && (at.flags() & AGAIN) == 0) {
                    int flags = at.flags() | AGAIN | (untimed ? AGAIN_UNTIMED : 0);
                    at.put(running, route.bytes(), flags, at.mark(0), Math.max(running, from), 0, null);
                }
                return;
            }
        }
        queue(route, from, untimed);
        lane.context().advanceSoon();
    }

    private void queue(Key route, long time, boolean untimed) throws IOException {
        pending.put(route, time, untimed ? UNTIMED : 0, FIRST, null);
        try (Cursor<L> at = members.open(route)) {
            if (at.size() > 0) {
                at.setTag(Marks.pack(time));
            }
        }
    }

    /** The tag may be left behind: it counts only while its entry exists. */
    private void finish(Pending pass) throws IOException {
        pending.remove(pass.route(), pass.time());
        if ((pass.flags() & AGAIN) != 0) {
            queue(pass.route(), pass.again(), (pass.flags() & AGAIN_UNTIMED) != 0);
        }
    }

    /** Returns the position to go on from, or {@code Times.END}. Members with one place are never parted. */
    private long run(Key route, long time, long from, WorkBudget budget) throws Exception {
        Pass pass = passes.over(route, time);
        try (Cursor<L> at = members.open(route)) {
            long last = from;
            for (boolean more = at.seek(from, Cursor.NO_ID); more; more = at.next()) {
                if (budget.isSpent() && at.order() != last) {
                    return at.order();
                }
                last = at.order();
                budget.visited();
                pass.answer(RowsByRoute.Member.at(at));
            }
        }
        return Times.END;
    }
}
