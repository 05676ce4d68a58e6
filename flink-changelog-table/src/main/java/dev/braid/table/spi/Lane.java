package dev.braid.table.spi;

import dev.braid.engine.keys.KeyGroups;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.operator.OperatorMetrics;
import dev.braid.engine.state.KeyGroupCounter;
import dev.braid.engine.state.PagedState;
import dev.braid.table.internal.LaneState;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/**
 * A table operator's state, time and output. An operator has a live lane, in which changes apply as they arrive, or a
 * {@code HistoryLane}, in which they apply in the order of their times, or both. This class is the live one.
 */
public class Lane<O> {
    private final OperatorContext<O> context;
    private final LaneState state;

    public Lane(OperatorContext<O> context) {
        this(context, LaneState.main(context));
    }

    public Lane(OperatorContext<O> context, LaneState state) {
        this.context = context;
        this.state = state;
    }

    /** For what the lanes of an operator share. State, metrics and results go through the lane. */
    public final OperatorContext<O> context() {
        return context;
    }

    public final KeyGroups groups() {
        return context.storage().groups();
    }

    public final <T> PagedState<T> pagedState(String name, TypeInformation<T> type) throws Exception {
        return state.pagedState(name, type);
    }

    public final <H, B> PagedState.Headed<H, B> headedState(
            String headName, TypeInformation<H> heads, String name, TypeInformation<B> body) throws Exception {
        return state.headedState(headName, heads, name, body);
    }

    public final KeyGroupCounter counter(String name, long initial) {
        return state.counter(name, initial);
    }

    public final OperatorMetrics metrics() {
        return state.metrics();
    }

    /** The name under which the lane stores something. */
    final String name(String name) {
        return state.name(name);
    }

    public void emit(O result, long time) {
        context.emit(result, time);
    }

    /** The time for the results of a change of the given time. */
    public long resultTime(int group, long time) {
        return context.time().unsent(group, time);
    }

    /** Says that the results to come are those of work that an earlier change left in the key group. */
    public void resume(int group) {}

    /** How far time has come, not counting the end of the input. */
    public long reached(int group) {
        return context.time().reached(group);
    }

    public long reached() {
        return context.time().reached();
    }

    /** As {@link #resultTime}, for a change that no change has caused, such as an expiry. */
    public long beginOwnChange(int group, long time) {
        return resultTime(group, time);
    }

    /** The time from which a row ages when a change replaces one that was written at another. */
    public long writeTime(long time, long earlierWrite) {
        return Math.max(time, earlierWrite);
    }

    /** The time from which a row without one ages. */
    public long startOfUntimed() {
        return reached();
    }

    public boolean isLate(int group, long time) {
        return context.time().isLate(group, time);
    }
}
