package dev.braid.join;

import dev.braid.common.JobStoppedException;
import dev.braid.common.Times;
import org.apache.flink.metrics.Counter;
import org.apache.flink.util.OutputTag;

/**
 * Where the results and the counts of a {@link KeyedJoinFunction} go. It is the part of {@link JoinRuntime} that code
 * which only emits needs. Braid alone implements it.
 *
 * @param <O> the results
 */
public interface JoinOutput<O> {
    /**
     * Emits a result with a timestamp of your choosing. To use an earlier time than the current row's, hold the
     * watermark back in {@link KeyedJoinFunction#outputWatermark}. A late row that was accepted may give its result its
     * own time.
     *
     * @param result the result
     * @param time its timestamp in epoch milliseconds, or {@link Times#START} for none
     * @throws JobStoppedException if a watermark that has gone out covers the time, since the next operator would take
     *     the result for late
     */
    void emit(O result, long time);

    /**
     * Sends a value to a side output, with a timestamp of your choosing.
     *
     * @param output names the side output
     * @param value the value to send
     * @param time its timestamp in epoch milliseconds
     * @param <X> the side output's values
     */
    <X> void emit(OutputTag<X> output, X value, long time);

    /**
     * Declares a metric in the group {@code braid} whose count is checkpointed, so that its sum over subtasks survives
     * a restore. Ask once for each name, in {@code open}.
     *
     * @param name the metric's name, with a dot after each group, such as {@code left.rowsMatched}
     * @return the counter
     */
    Counter counter(String name);

    /**
     * Opens a rich or checkpointed function that yours calls, and runs the rest of its life cycle. Its keyed state is
     * in Flink's backend, under the current key. Any other object is left as it is.
     *
     * @param function the function to open
     * @param <F> the function's class
     * @return the same object
     * @throws Exception if the function fails to restore or to open
     */
    <F> F adopt(F function) throws Exception;
}
