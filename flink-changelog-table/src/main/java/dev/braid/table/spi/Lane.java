package dev.braid.table.spi;

import dev.braid.table.internal.LaneState;

import dev.braid.engine.operator.Core;
import dev.braid.engine.operator.Meters;
import dev.braid.engine.keys.KeyGroups;
import dev.braid.engine.state.Column;
import dev.braid.engine.state.Shelf;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/**
 * A table operator's state, time and output. An operator has a live lane, in which edits apply as they arrive, or a
 * {@code HistoryLane}, in which they apply in the order of their times, or both. This class is the live one.
 */
public class Lane<O> {
    private final Core<O> core;
    private final LaneState state;

    public Lane(Core<O> core) {
        this(core, LaneState.main(core));
    }

    public Lane(Core<O> core, LaneState state) {
        this.core = core;
        this.state = state;
    }

    /** For what the lanes of an operator share. State, metrics and results go through the lane. */
    public final Core<O> core() {
        return core;
    }

    public final KeyGroups groups() {
        return core.storage().groups();
    }

    public final <T> Shelf<T> shelf(String name, TypeInformation<T> type) throws Exception {
        return state.shelf(name, type);
    }

    public final <H, B> Shelf.Headed<H, B> headedShelf(
            String headName, TypeInformation<H> heads, String name, TypeInformation<B> body) throws Exception {
        return state.headedShelf(headName, heads, name, body);
    }

    public final Column column(String name, long initial) {
        return state.column(name, initial);
    }

    public final Meters meters() {
        return state.meters();
    }

    /** The name under which the lane stores something. */
    final String name(String name) {
        return state.name(name);
    }

    public void emit(O result, long time) {
        core.emit(result, time);
    }

    /** The time for the results of a change of the given time. */
    public long resultTime(int group, long time) {
        return core.time().unsent(group, time);
    }

    /** Says that the results to come are those of work that an earlier change left in the key group. */
    public void resume(int group) {}

    /** How far time has come, not counting the end of the input. */
    public long reached(int group) {
        return core.time().reached(group);
    }

    public long reached() {
        return core.time().reached();
    }

    /** As {@link #resultTime}, for a change that no edit has caused, such as an expiry. */
    public long beginOwnChange(int group, long time) {
        return resultTime(group, time);
    }

    /** The time from which a row ages when an edit replaces one that was written at another. */
    public long writeTime(long time, long earlierWrite) {
        return Math.max(time, earlierWrite);
    }

    /** The time from which a row without one ages. */
    public long startOfUntimed() {
        return reached();
    }

    public boolean isLate(int group, long time) {
        return core.time().isLate(group, time);
    }
}
