package dev.braid.view;

import dev.braid.engine.operator.UserCode;
import dev.braid.view.internal.Accumulation;
import dev.braid.view.internal.GroupKeys;
import dev.braid.view.internal.PartitionedChanges;
import dev.braid.view.internal.WindowPlan;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.InvalidProgramException;
import org.apache.flink.api.common.functions.Function;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.jspecify.annotations.Nullable;

/**
 * Events in groups and windows, ready to be aggregated. Get it from {@link ZGroups#window}.
 *
 * <pre>{@code
 * ZStream<Paid> hourly = hours.aggregate(
 *         List.of(Aggregate.sumLong(Paid::cents)),
 *         (account, start, end, sums) -> new Paid(account, start, (Long) sums.get(0)),
 *         type);
 * }</pre>
 *
 * <p>A row for a window that has closed is late. It stops the job, unless the job reads {@link #late()} or you have
 * called {@link #dropLate()}.
 *
 * @param <K> the type of the groups' keys
 * @param <T> the type of the events
 */
public final class ZWindows<K, T> {
    private final PartitionedChanges<T> keyed;
    private final GroupKeys<T, K> keys;
    private final Windows windows;
    private final KeySelector<T, Long> time;
    private final DataStream<Long> watermarks;
    private boolean dropsLate;
    private MapFunction<T, Object> description = row -> row;
    private @Nullable DataStream<T> late;

    ZWindows(
            PartitionedChanges<T> keyed,
            GroupKeys<T, K> keys,
            Windows windows,
            KeySelector<T, Long> time,
            DataStream<Long> watermarks) {
        this.keyed = keyed;
        this.keys = keys;
        this.windows = windows;
        this.time = time;
        this.watermarks = watermarks;
    }

    /**
     * Makes a window's row from its key, its bounds and its aggregates.
     *
     * @param <K> the type of the groups' keys
     * @param <R> the type of the result
     */
    @FunctionalInterface
    public interface WindowFunction<K, R> extends Function {
        /**
         * Makes a window's row. It must always give the same result for the same arguments.
         *
         * @param key the group's key, which is null for the group of rows with null keys
         * @param start the window's first time, in milliseconds since 1970
         * @param end the first time that is not in the window, or for a session the time of its last event
         * @param results the values of the aggregates
         * @return the row, or null if the window is to have none
         * @throws Exception to fail the job
         */
        @Nullable
        R apply(K key, long start, long end, Aggregate.Results results) throws Exception;
    }

    /**
     * Drops rows whose window has closed, and counts them in the metric {@code rowsLate}. By default the first of them
     * stops the job, unless the job reads {@link #late()}. Call this before {@link #aggregate}.
     *
     * @return these windows
     */
    public ZWindows<K, T> dropLate() {
        dropsLate = true;
        return this;
    }

    /**
     * Chooses what the message about a late row shows of that row. By default it shows the row's {@code toString()}.
     * Call this before {@link #aggregate}.
     *
     * @param shown gives the object whose text stands for the row
     * @return these windows
     * @throws InvalidProgramException if the function cannot be serialized
     */
    public ZWindows<K, T> describeRows(MapFunction<T, Object> shown) {
        description = keyed.rows().shippable(shown, "description");
        return this;
    }

    /**
     * Computes aggregates for each group and window that has events, and adds the operator to the job.
     *
     * @param <R> the type of the result
     * @param aggregates what to compute
     * @param result makes a window's row
     * @param resultType the type of those rows
     * @return a collection with one row for each group and window
     * @throws IllegalArgumentException if the windows are sessions, and an aggregate cannot merge two of them. That is
     *     so for a distinct aggregate other than a count, and for a fold that is no {@link Aggregate.MergingFold}
     * @throws InvalidProgramException if an aggregate or the function cannot be serialized
     */
    public <R> ZStream<R> aggregate(
            List<? extends Aggregate<T, ?>> aggregates, WindowFunction<K, R> result, TypeInformation<R> resultType) {
        List<Aggregate<T, ?>> all = List.copyOf(aggregates);
        List<Accumulation<T, ?, ?>> parts = new ArrayList<>();
        all.forEach(aggregate -> parts.add(aggregate.accumulation().ofInserts()));
        UserCode.requireSerializable(parts, "aggregate");
        for (Accumulation<T, ?, ?> part : parts) {
            if (windows.spec().isSessions() && !part.merges()) {
                throw new IllegalArgumentException("Two sessions may become one, and the aggregate \"" + part.kind()
                        + "\" of \"" + keyed.uid() + "\" cannot merge them");
            }
        }
        var plan = new WindowPlan<>(
                windows.spec(),
                keys,
                time,
                parts,
                new Finishing<>(all, keyed.rows().shippable(result, "window function")),
                keyed.rows().rowType(),
                dropsLate,
                description);
        SingleOutputStreamOperator<Weighted<R>> output = plan.addTo(keyed, watermarks, resultType);
        late = output.getSideOutput(plan.late());
        return ZStream.of(output);
    }

    /**
     * Returns the rows that came after their window had closed. Give them a sink, or the first of them stops the job. A
     * row that is late for only some of its hopping windows still counts in the others.
     *
     * @return the late rows
     * @throws IllegalStateException if {@link #aggregate} has not been called yet
     */
    public DataStream<T> late() {
        if (late == null) {
            throw new IllegalStateException("The windows of \"" + keyed.uid() + "\" have no aggregate yet");
        }
        return late;
    }

    private record Finishing<K, R>(List<? extends Aggregate<?, ?>> aggregates, WindowFunction<K, R> function)
            implements WindowPlan.Result<K, R> {
        @Override
        @SuppressWarnings("NullAway") // A null key is a key like any other.
        public @Nullable R apply(@Nullable K key, long start, long end, List<@Nullable Object> results)
                throws Exception {
            return function.apply(key, start, end, new Aggregate.Results(aggregates, results));
        }
    }
}
