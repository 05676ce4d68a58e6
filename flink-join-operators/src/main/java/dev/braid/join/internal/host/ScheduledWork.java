package dev.braid.join.internal.host;

import dev.braid.engine.index.WorkBudget;
import dev.braid.join.RowSchedule;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Runs the due work of a function's schedules, one piece at a time and a budget at a time. A piece stays in its index
 * until its last step, so a restore starts it again, and its progress needs no state.
 */
final class ScheduledWork {
    private final HostedRuntime<?, ?, ?> runtime;
    private final List<HostedSchedule<?>> handled = new ArrayList<>();
    private final List<HostedSchedule<?>> unhandled = new ArrayList<>();
    private @Nullable Piece current;

    ScheduledWork(HostedRuntime<?, ?, ?> runtime) {
        this.runtime = runtime;
    }

    void add(HostedSchedule<?> schedule) {
        (schedule.hasHandler() ? handled : unhandled).add(schedule);
    }

    /** The given closed time or, if work is due by then, the time just before that work. */
    long holdBack(long closed) {
        long done = closed;
        for (HostedSchedule<?> schedule : handled) {
            if (schedule.index.mayHaveDue(done)) {
                done = schedule.index.earliest() - 1;
            }
        }
        return done;
    }

    boolean mayHaveDue(long closed) {
        long through = released(closed);
        return holdBack(through) != through;
    }

    /** Works until nothing is due or the budget is spent. */
    void run(long closed, WorkBudget budget) throws Exception {
        long through = released(closed);
        while (!budget.isSpent()) {
            Piece piece = current == null ? next(through) : current;
            if (piece == null) {
                return;
            }
            current = piece.run(through, budget) ? piece : null;
        }
        handled.forEach(schedule -> schedule.index.refresh());
    }

    /** Frees the due rows that no handler awaits, and returns whether none is left. All other work must be done. */
    boolean cleanUp(long closed, WorkBudget budget) throws IOException {
        long through = released(closed);
        for (HostedSchedule<?> schedule : unhandled) {
            for (var due = schedule.index.next(through); due != null; due = schedule.index.next(through)) {
                if (budget.isSpent()) {
                    return false;
                }
                budget.visited();
                schedule.drop(due);
            }
        }
        return true;
    }

    private long released(long closed) {
        long through = closed;
        for (RowHold<?> hold : runtime.holds) {
            through = hold.closed(through);
        }
        return through;
    }

    private @Nullable Piece next(long through) throws IOException {
        for (HostedSchedule<?> schedule : handled) {
            DueIndex.Due due = schedule.index.next(through);
            if (due != null) {
                return new Piece(schedule, due);
            }
        }
        return null;
    }

    /** The work for one due row or wake-up. */
    private final class Piece {
        private final HostedSchedule<?> schedule;
        private final DueIndex.Due due;
        private RowSchedule.@Nullable Work work;
        private boolean hasMore = true;

        Piece(HostedSchedule<?> schedule, DueIndex.Due due) {
            this.schedule = schedule;
            this.due = due;
        }

        /** Returns whether there is more to do. */
        boolean run(long through, WorkBudget budget) throws Exception {
            int group = runtime.context.storage().groups().of(due.key());
            // After a rescale a group may be ahead of the subtask, and its work done as far.
            boolean nothingWaits = through == runtime.context.time().through();
            long closed = nothingWaits ? runtime.context.time().through(group) : through;
            Call call = runtime.call(due.key(), group, due.at(), closed, due.at());
            runtime.hosted.run(call, () -> {
                RowSchedule.Work steps = work == null ? schedule.start(due) : work;
                work = steps;
                do {
                    budget.visited();
                    hasMore = steps.step();
                } while (hasMore && !budget.isSpent());
            });
            return hasMore;
        }
    }
}
