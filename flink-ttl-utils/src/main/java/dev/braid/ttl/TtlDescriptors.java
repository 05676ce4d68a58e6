package dev.braid.ttl;

import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.api.common.functions.ReduceFunction;
import org.apache.flink.api.common.state.AggregatingStateDescriptor;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ReducingStateDescriptor;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.common.state.StateTtlConfig;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/**
 * Makes Flink's own state descriptors with a processing-time TTL, for any keyed function. Use them in {@code open}:
 *
 * <pre>{@code
 * order = getRuntimeContext().getState(TtlDescriptors.value("order", Types.POJO(Order.class), retention));
 * }</pre>
 *
 * <p>An expired entry is never returned, and is removed in the background, on RocksDB and on the heap.
 * {@link Retention#forever()} gives a descriptor without a TTL, so a setting can switch the TTL off. For state that
 * expires by event time, see {@link EventTimeTtl}.
 */
public final class TtlDescriptors {
    /** Above the one entry that a row usually adds, so that the sweep gains on the writes. */
    private static final int HEAP_ENTRIES_CHECKED_PER_ROW = 5;

    private TtlDescriptors() {}

    /**
     * Describes a value for each key that expires by processing time.
     *
     * @param <T> the type of the value
     * @param name the state's name, which is unique within the function and must stay the same across savepoints
     * @param type the type of the value
     * @param retention a processing-time TTL, or {@link Retention#forever()} for a descriptor without a TTL
     * @return the descriptor, to be passed to the function's {@code RuntimeContext}
     * @throws IllegalArgumentException if the retention goes by event time, which needs {@link EventTimeTtl}
     */
    public static <T> ValueStateDescriptor<T> value(String name, TypeInformation<T> type, Retention retention) {
        return expiring(new ValueStateDescriptor<>(name, type), retention);
    }

    /**
     * Describes a list for each key whose elements expire one by one, by processing time.
     *
     * @param <T> the type of the elements
     * @param name the state's name, which is unique within the function and must stay the same across savepoints
     * @param elementType the type of the elements
     * @param retention a processing-time TTL, or {@link Retention#forever()} for a descriptor without a TTL
     * @return the descriptor, to be passed to the function's {@code RuntimeContext}
     * @throws IllegalArgumentException if the retention goes by event time, which needs {@link EventTimeTtl}
     */
    public static <T> ListStateDescriptor<T> list(String name, TypeInformation<T> elementType, Retention retention) {
        return expiring(new ListStateDescriptor<>(name, elementType), retention);
    }

    /**
     * Describes a map for each key whose entries expire one by one, by processing time. Flink's
     * {@code MapState.isEmpty()} counts expired entries until they are removed, so ask {@code iterator().hasNext()}
     * instead.
     *
     * @param <K> the type of the map's keys
     * @param <V> the type of the map's values
     * @param name the state's name, which is unique within the function and must stay the same across savepoints
     * @param keyType the type of the map's keys
     * @param valueType the type of the map's values
     * @param retention a processing-time TTL, or {@link Retention#forever()} for a descriptor without a TTL
     * @return the descriptor, to be passed to the function's {@code RuntimeContext}
     * @throws IllegalArgumentException if the retention goes by event time, which needs {@link EventTimeTtl}
     */
    public static <K, V> MapStateDescriptor<K, V> map(
            String name, TypeInformation<K> keyType, TypeInformation<V> valueType, Retention retention) {
        return expiring(new MapStateDescriptor<>(name, keyType, valueType), retention);
    }

    /**
     * Describes a reduced value for each key that expires as a whole, by processing time.
     *
     * @param <T> the type of the values
     * @param name the state's name, which is unique within the function and must stay the same across savepoints
     * @param function combines the stored value with each one that is added
     * @param type the type of the values
     * @param retention a processing-time TTL, or {@link Retention#forever()} for a descriptor without a TTL
     * @return the descriptor, to be passed to the function's {@code RuntimeContext}
     * @throws IllegalArgumentException if the retention goes by event time, which needs {@link EventTimeTtl}
     */
    public static <T> ReducingStateDescriptor<T> reducing(
            String name, ReduceFunction<T> function, TypeInformation<T> type, Retention retention) {
        return expiring(new ReducingStateDescriptor<>(name, function, type), retention);
    }

    /**
     * Describes an aggregate for each key whose accumulator expires as a whole, by processing time.
     *
     * @param <I> the type of the values that are added
     * @param <A> the type of the accumulator
     * @param <O> the type of the result
     * @param name the state's name, which is unique within the function and must stay the same across savepoints
     * @param function adds values to the accumulator, and gives its result
     * @param accumulatorType the type of the accumulator, which is what is stored
     * @param retention a processing-time TTL, or {@link Retention#forever()} for a descriptor without a TTL
     * @return the descriptor, to be passed to the function's {@code RuntimeContext}
     * @throws IllegalArgumentException if the retention goes by event time, which needs {@link EventTimeTtl}
     */
    public static <I, A, O> AggregatingStateDescriptor<I, A, O> aggregating(
            String name, AggregateFunction<I, A, O> function, TypeInformation<A> accumulatorType, Retention retention) {
        return expiring(new AggregatingStateDescriptor<>(name, function, accumulatorType), retention);
    }

    private static <D extends StateDescriptor<?, ?>> D expiring(D descriptor, Retention retention) {
        if (retention.clock() == Retention.Clock.EVENT_TIME) {
            throw new IllegalArgumentException("State \"" + descriptor.getName() + "\" is given the retention \""
                    + retention + "\", but a descriptor expires only by processing time; use EventTimeTtl for it");
        }
        if (retention.clock() == Retention.Clock.PROCESSING_TIME) {
            // RocksDB's compaction filter is on by default. Naming it here would override the cluster's settings.
            descriptor.enableTimeToLive(StateTtlConfig.newBuilder(retention.ttl())
                    .setUpdateType(
                            retention.refreshesOnAccess()
                                    ? StateTtlConfig.UpdateType.OnReadAndWrite
                                    : StateTtlConfig.UpdateType.OnCreateAndWrite)
                    .neverReturnExpired()
                    .cleanupIncrementally(HEAP_ENTRIES_CHECKED_PER_ROW, /* runCleanupForEveryRecord= */ true)
                    .cleanupFullSnapshot()
                    .build());
        }
        return descriptor;
    }
}
