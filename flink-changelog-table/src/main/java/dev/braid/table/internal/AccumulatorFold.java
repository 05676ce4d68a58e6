package dev.braid.table.internal;

import dev.braid.engine.keys.Key;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.state.PagedState;
import dev.braid.table.Aggregator;
import dev.braid.table.spi.Lane;
import dev.braid.table.spi.RowsByRoute;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/** Runs an {@link Aggregator}, with one accumulator for each group that has rows. */
final class AccumulatorFold<X, A, R> implements Fold<X, R> {
    private final RowsByRoute<X> members;
    private final Aggregator<X, A, R> aggregator;
    private final PagedState<A> accumulators;

    AccumulatorFold(Lane<?> lane, RowsByRoute<X> members, Aggregator<X, A, R> aggregator, TypeInformation<A> type)
            throws Exception {
        this.members = members;
        this.aggregator = lane.context().adopt(aggregator);
        this.accumulators = lane.pagedState("accumulators", type);
        lane.metrics().of("accumulators").held(accumulators);
    }

    @Override
    public @Nullable R update(Key group, Key member, RowsByRoute.Swap swap) throws Exception {
        try (Cursor<A> stored = accumulators.open(group)) {
            boolean exists = stored.first();
            if (swap.size() == 0) {
                stored.remove();
                return null;
            }
            A accumulator = exists ? stored.row() : aggregator.create();
            if (swap.old() != null) {
                accumulator = aggregator.retract(accumulator, members.decode(swap.old()));
            }
            if (swap.now() != null) {
                accumulator = aggregator.add(accumulator, members.decode(swap.now()));
            }
            stored.put(0, Cursor.NO_ID, 0, 0, accumulators.encode(accumulator));
            return aggregator.result(accumulator);
        }
    }
}
