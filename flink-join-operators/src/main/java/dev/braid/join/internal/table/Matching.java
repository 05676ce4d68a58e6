package dev.braid.join.internal.table;

import dev.braid.common.Times;
import dev.braid.engine.keys.Key;
import dev.braid.engine.state.KeyGroupCounter;
import dev.braid.join.JoinType;
import dev.braid.join.Joiner;
import dev.braid.join.internal.OperatorOutput;
import dev.braid.join.internal.functions.JoinerCall;
import dev.braid.table.spi.KeyedChange;
import dev.braid.table.spi.Lane;
import dev.braid.table.spi.TableStore;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The result, by the join's type, for a left row, a right row, both or neither. */
final class Matching<L, R, O> {
    private final Lane<?> lane;
    private final JoinType type;
    private final OperatorOutput<?> output;
    private final JoinerCall<L, R, O> joiner;
    private final KeyGroupCounter pairs;
    private final KeyGroupCounter unmatchedLeft;
    private final KeyGroupCounter unmatchedRight;

    /** A decoded row and its event time, if it has one. */
    record Timed<V>(V row, long time) {
        static <V> @Nullable Timed<V> of(KeyedChange<V> change, long time) {
            return change.isUpsert() ? new Timed<>(change.row(), time) : null;
        }

        static <V> @Nullable Timed<V> read(TableStore<V> store, Key key, long time) throws IOException {
            TableStore.Held held = store.read(key, time);
            return held == null ? null : new Timed<>(store.decode(held.row()), held.time());
        }
    }

    Matching(Lane<?> lane, JoinType type, Joiner<L, R, O> joiner) throws Exception {
        this.lane = lane;
        this.type = type;
        this.output = new OperatorOutput<>(lane.context());
        this.joiner = new JoinerCall<>(output, joiner);
        pairs = lane.metrics().count("pairs");
        unmatchedLeft = lane.metrics().of("left").count("rowsUnmatched");
        unmatchedRight = lane.metrics().of("right").count("rowsUnmatched");
    }

    /** The time of a result: that of the change behind it, unless one of its rows is later. */
    static long timeOf(long change, @Nullable Timed<?> left, @Nullable Timed<?> right) {
        return change == Times.START ? change : Math.max(change, Math.max(timeOf(left), timeOf(right)));
    }

    @Nullable
    O result(Key key, @Nullable Timed<L> left, @Nullable Timed<R> right, long time) throws Exception {
        if (left == null && right == null) {
            return null;
        }
        KeyGroupCounter count = left == null ? unmatchedRight : right == null ? unmatchedLeft : pairs;
        int group = lane.groups().of(key);
        count.add(group, 1);
        boolean wanted = left == null
                ? type.emitsUnmatchedRight()
                : right == null ? type.emitsUnmatchedLeft() : type != JoinType.ANTI;
        if (!wanted) {
            return null;
        }
        output.enter(key, group);
        return joiner.join(
                left == null ? null : left.row(),
                timeOf(left),
                right == null ? null : right.row(),
                timeOf(right),
                time);
    }

    private static long timeOf(@Nullable Timed<?> row) {
        return row == null ? Times.START : row.time();
    }
}
