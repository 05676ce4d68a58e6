package dev.braid.join;

import dev.braid.common.JobStoppedException;
import dev.braid.common.Times;
import org.apache.flink.metrics.Counter;
import org.apache.flink.util.OutputTag;

/** Where the results and the counts of a {@link KeyedJoinFunction} go. Braid alone implements it. */
public interface JoinOutput<O> {
    /**
     * Emits a result with a timestamp of your choosing or, at {@link Times#START}, with none.
     *
     * @throws JobStoppedException if a watermark that has gone out covers the time, since the next operator would drop
     *     the result. {@link KeyedJoinFunction#outputWatermark} holds the watermark back. A late row that was
     *     accepted may give its result its own time
     */
    void emit(O result, long time);

    /** Sends a value to a side output, with a timestamp of your choosing. */
    <X> void emit(OutputTag<X> output, X value, long time);

    /**
     * A metric under {@code braid} whose count is checkpointed, so that its sum over subtasks survives a restore. Ask
     * once for each name, in {@code open}.
     *
     * @param name with a dot after each group, such as {@code left.rowsMatched}
     */
    Counter counter(String name);

    /**
     * Opens a rich or checkpointed function that yours calls, and runs the rest of its life cycle. Its keyed state is
     * in Flink's backend, under the current key. Any other object is returned as it is.
     */
    <F> F adopt(F function) throws Exception;
}
