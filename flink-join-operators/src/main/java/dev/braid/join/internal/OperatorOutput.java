package dev.braid.join.internal;

import dev.braid.common.JobStoppedException;
import dev.braid.common.Times;
import dev.braid.engine.keys.Key;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.operator.OperatorMetrics;
import dev.braid.engine.state.KeyGroupCounter;
import dev.braid.join.JoinOutput;
import org.apache.flink.api.common.functions.RichFunction;
import org.apache.flink.metrics.Counter;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.util.OutputTag;

/** A {@link JoinOutput} on any of Braid's operators. */
public class OperatorOutput<O> implements JoinOutput<O> {
    private final OperatorContext<O> context;
    private boolean selectsKeys;
    private int group;

    public OperatorOutput(OperatorContext<O> context) {
        this.context = context;
    }

    /** Makes a key current for counts, and for the keyed state of adopted functions. */
    public final void enter(Key key, int keyGroup) {
        group = keyGroup;
        if (selectsKeys) {
            context.select(key);
        }
    }

    @Override
    public final void emit(O result, long time) {
        long sent = context.time().sent();
        if (time <= sent && time != Times.START && time != Times.END && !isOfLateRow(time)) {
            throw new JobStoppedException("\"" + context.uid() + "\" has stamped the result "
                    + JobStoppedException.quote(result) + " with " + Times.instant(time) + ", and has already sent a"
                    + " watermark of " + Times.instant(sent) + ", so the next operator would take it for late. Give it"
                    + " a later time, or hold the watermark back in the function's outputWatermark");
        }
        context.emit(result, time);
    }

    /** Whether this is the time of the late row that is being answered, whose result may be as late as it was. */
    protected boolean isOfLateRow(long time) {
        return false;
    }

    @Override
    public final <X> void emit(OutputTag<X> output, X value, long time) {
        context.emit(output, value, time);
    }

    @Override
    public final Counter counter(String name) {
        String[] path = name.split("\\.", -1);
        OperatorMetrics metrics = context.metrics();
        for (int i = 0; i < path.length - 1; i++) {
            metrics = metrics.of(path[i]);
        }
        return new StoredCounter(metrics.count(path[path.length - 1]));
    }

    @Override
    public final <F> F adopt(F function) throws Exception {
        selectsKeys |= function instanceof RichFunction || function instanceof CheckpointedFunction;
        return context.adopt(function);
    }

    private final class StoredCounter implements Counter {
        private final KeyGroupCounter stored;

        StoredCounter(KeyGroupCounter stored) {
            this.stored = stored;
        }

        @Override
        public void inc() {
            inc(1);
        }

        @Override
        public void inc(long change) {
            stored.add(group, change);
        }

        @Override
        public void dec() {
            inc(-1);
        }

        @Override
        public void dec(long change) {
            inc(-change);
        }

        @Override
        public long getCount() {
            return stored.sum();
        }
    }
}
