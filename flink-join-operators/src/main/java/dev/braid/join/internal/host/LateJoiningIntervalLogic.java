package dev.braid.join.internal.host;

import dev.braid.engine.index.TimedRows;
import dev.braid.engine.keys.Key;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.join.JoinPredicate;
import dev.braid.join.Joiner;
import dev.braid.join.OutputTime;
import dev.braid.join.Overflow;
import dev.braid.join.internal.JoinSide;
import dev.braid.join.internal.OnLate;
import dev.braid.join.internal.functions.BoundedJoinFunction;
import dev.braid.join.internal.functions.StreamJoinPlan;
import dev.braid.join.internal.functions.UnmatchedSide;
import dev.braid.join.spi.HostedIntervalJoin;
import java.io.IOException;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/** Runs the interval join's function with late rows let through, and with its results left to the host to emit. */
public final class LateJoiningIntervalLogic<T, O> extends JoinFunctionLogic<Object, T, T, O>
        implements HostedIntervalJoin<T> {
    @SuppressWarnings("unchecked") // The function never asks for its key.
    public LateJoiningIntervalLogic(
            OperatorContext<O> context, Shape<T> shape, @Nullable JoinPredicate<T, T> predicate, Results<T> results)
            throws Exception {
        super(
                context,
                function(shape, predicate, results),
                (TypeInformation<Object>) shape.keys(),
                input("left", shape.left()),
                input("right", shape.right()));
    }

    @Override
    @SuppressWarnings("unchecked") // Both buffers hold the host's type of row.
    public void hold(String input, Key key, T row, long time, boolean matched) throws IOException {
        var rows = (TimedRows<T>) bufferOf(input).rows;
        rows.add(key, time, matched ? HostedBuffer.MARKED : 0, 0, rows.state().encode(row));
    }

    /** Results that are stamped with their deadline hold no watermark back, which leaves that to the host. */
    private static <T, O> BoundedJoinFunction<Object, T, T, O> function(
            Shape<T> shape, @Nullable JoinPredicate<T, T> predicate, Results<T> results) {
        Joiner<T, T, O> joiner = (left, right) -> {
            results.accept(left, right);
            return null;
        };
        return new BoundedJoinFunction<>(
                new StreamJoinPlan<>(shape.type(), predicate, joiner, false, StreamJoinPlan.NO_CAP, Overflow.FAIL),
                shape.bounds(),
                OutputTime.DEADLINE,
                new UnmatchedSide<>("left", shape.left(), shape.right(), UnmatchedSide.OFF),
                new UnmatchedSide<>("right", shape.right(), shape.left(), UnmatchedSide.OFF));
    }

    /** Only rows that wait for a table to load are keyed again, and none does here. */
    private static <T> StreamInput.Plan<T> input(String label, TypeInformation<T> type) {
        return new StreamInput.Plan<>(new JoinSide<>(label, type), row -> Key.ofNull(0), OnLate.JOIN);
    }
}
