package dev.braid.table.internal;

import dev.braid.common.Times;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.state.KeyGroupCounter;
import dev.braid.table.spi.KeyedChange;
import dev.braid.table.spi.Lane;

/**
 * The lane in which a table operator makes its result's history. It goes in steps, each one change or one expiry, and
 * every result has the time of its step. A key group's steps never go back in time, so the order of a key's results is
 * also that of their times. The steps of a snapshot come before all time, and their results are snapshot rows.
 */
final class HistoryLane<V> extends Lane<KeyedChange<V>> {
    private final KeyGroupCounter stepTime;
    private final KeyGroupCounter stepFlags;

    /** The time through which all results have been emitted. */
    private final KeyGroupCounter complete;

    private int current;
    private boolean late;
    private long reached = Times.START;
    private long startOfUntimed = Times.END - 1;

    HistoryLane(OperatorContext<KeyedChange<V>> context, LaneState state, boolean isNew) {
        super(context, state);
        stepTime = context.time().stored("step.time");
        stepFlags = context.storage().counters().counter("step.flags", 0);
        complete = context.time().stored("step.complete");
        for (int group = 0; isNew && group < groups().count(); group++) {
            complete.set(group, context.time().reached(group));
        }
    }

    /** The least time that a step of the group can have: {@code Times.START} for as long as none but those has come. */
    long firstOpen(int group) {
        long done = complete.get(group);
        return Math.max(stepTime.get(group), done > Times.LOADED ? done + 1 : Times.START);
    }

    /** Starts the step of a change, at the given time if that is still open. */
    void begin(int group, long time, boolean afterGap, boolean isLate) {
        stepTime.set(group, Math.max(time, firstOpen(group)));
        stepFlags.set(group, afterGap ? KeyedChange.AFTER_GAP : 0);
        current = group;
        late = isLate;
    }

    /** Sets the time by which rows expire. */
    void reach(long time) {
        reached = time;
    }

    void ageUntimedFrom(long time) {
        startOfUntimed = time;
    }

    void completeThrough(long time) {
        complete.raise(time);
    }

    @Override
    public void emit(KeyedChange<V> result, long time) {
        long step = stepTime.get(current);
        KeyedChange<V> change = result.with(KeyedChange.HISTORY, true)
                .withSnapshot(step == Times.START)
                .withAfterGap(stepFlags.get(current) == KeyedChange.AFTER_GAP);
        context().emit(change, resultTime(current, time));
    }

    /** A snapshot row keeps its own time, from which it ages. */
    @Override
    public long resultTime(int group, long time) {
        return stepTime.get(group) == Times.START ? time : stepTime.get(group);
    }

    @Override
    public void resume(int group) {
        stepTime.set(group, firstOpen(group));
        current = group;
    }

    @Override
    public long reached(int group) {
        return reached;
    }

    @Override
    public long reached() {
        return reached;
    }

    @Override
    public long beginOwnChange(int group, long time) {
        begin(group, time, false, false);
        return resultTime(group, time);
    }

    @Override
    public long writeTime(long time, long earlierWrite) {
        return time == Times.START ? earlierWrite : time;
    }

    @Override
    public long startOfUntimed() {
        return startOfUntimed;
    }

    @Override
    public boolean isLate(int group, long time) {
        return late;
    }
}
