package dev.braid.view;

import dev.braid.engine.operator.UserCode;
import dev.braid.view.internal.Accumulation;
import dev.braid.view.internal.GroupKeys;
import dev.braid.view.internal.PartitionedChanges;
import dev.braid.view.internal.WindowPlan;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.functions.Function;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.jspecify.annotations.Nullable;

/**
 * Events in groups and windows, ready to be aggregated. A row for a window that has closed is late. It stops the job,
 * unless the job reads {@link #late()} or {@link #dropLate()} is set.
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

    /** Makes a window's row. */
    @FunctionalInterface
    public interface WindowFunction<K, R> extends Function {
        /** Returns null if the window is to have no row. The bounds are in milliseconds since 1970. */
        @Nullable
        R apply(K key, long start, long end, Aggregate.Results results) throws Exception;
    }

    /** Only counts late rows, in the metric {@code rowsLate}. */
    public ZWindows<K, T> dropLate() {
        dropsLate = true;
        return this;
    }

    /** Says what the message about a late row shows of it. By default that is the row's own text. */
    public ZWindows<K, T> describeRows(MapFunction<T, Object> shown) {
        description = keyed.rows().shippable(shown, "description");
        return this;
    }

    /**
     * Returns one row for each group and window that has events.
     *
     * @throws IllegalArgumentException if the windows are sessions, and an aggregate cannot merge two of them. All can
     *     but a distinct one other than a count, and a fold that is no {@link Aggregate.MergingFold}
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
     * Returns the late rows. One that is late for only some of its hopping windows still counts in the others.
     *
     * @throws IllegalStateException before {@link #aggregate}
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
