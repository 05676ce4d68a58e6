package dev.braid.join.spi;

import dev.braid.engine.keys.Key;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.operator.OperatorLogic;
import dev.braid.join.JoinBounds;
import dev.braid.join.JoinPredicate;
import dev.braid.join.JoinType;
import dev.braid.join.internal.host.LateJoiningIntervalLogic;
import java.io.IOException;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/**
 * The logic of {@code IntervalJoin} in one subtask, for a host that has its own rules for timestamps and the watermark.
 * A late row is joined with the rows that are left. {@link #watermark} is the time through which all work is done.
 */
public interface HostedIntervalJoin<T> extends OperatorLogic {
    /** What to join. The bounds are those of the left rows. */
    record Shape<T>(
            JoinType type,
            JoinBounds bounds,
            TypeInformation<?> keys,
            TypeInformation<T> left,
            TypeInformation<T> right) {}

    /** Takes the pairs, and the unmatched rows with null for their partner. */
    @FunctionalInterface
    interface Results<T> {
        void accept(@Nullable T left, @Nullable T right);
    }

    /** Opens the join's state. It emits nothing itself. */
    static <T, O> HostedIntervalJoin<T> open(
            OperatorContext<O> context, Shape<T> shape, @Nullable JoinPredicate<T, T> predicate, Results<T> results)
            throws Exception {
        return new LateJoiningIntervalLogic<>(context, shape, predicate, results);
    }

    /** The time before the earliest at which a row that is held may come out unmatched, or {@code Times.END}. */
    long toldThrough();

    /** Holds a row of the input "left" or "right" that has already met the rows of the other. */
    void hold(String input, Key key, T row, long time, boolean matched) throws IOException;
}
