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
 * Flink's state descriptors with a processing-time TTL, for any keyed function. An expired entry is never returned,
 * and is removed in the background on RocksDB and on the heap. {@link Retention#forever()} gives a descriptor with no
 * TTL, so a setting can switch it off. For event time, see {@link EventTimeTtl}.
 */
public final class TtlDescriptors {
    /** Above the one entry that a row usually adds, so that the sweep gains on the writes. */
    private static final int HEAP_ENTRIES_CHECKED_PER_ROW = 5;

    private TtlDescriptors() {}

    public static <T> ValueStateDescriptor<T> value(String name, TypeInformation<T> type, Retention retention) {
        return expiring(new ValueStateDescriptor<>(name, type), retention);
    }

    /** Each element expires on its own. */
    public static <T> ListStateDescriptor<T> list(String name, TypeInformation<T> elementType, Retention retention) {
        return expiring(new ListStateDescriptor<>(name, elementType), retention);
    }

    /** Each entry expires on its own. Flink's {@code isEmpty()} counts expired entries until they are removed. */
    public static <K, V> MapStateDescriptor<K, V> map(
            String name, TypeInformation<K> keyType, TypeInformation<V> valueType, Retention retention) {
        return expiring(new MapStateDescriptor<>(name, keyType, valueType), retention);
    }

    /** The reduced value expires as a whole. */
    public static <T> ReducingStateDescriptor<T> reducing(
            String name, ReduceFunction<T> function, TypeInformation<T> type, Retention retention) {
        return expiring(new ReducingStateDescriptor<>(name, function, type), retention);
    }

    /** The accumulator expires as a whole. */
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
