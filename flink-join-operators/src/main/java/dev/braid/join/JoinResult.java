package dev.braid.join;

import dev.braid.join.internal.JoinSide;
import dev.braid.join.internal.functions.UnmatchedSide;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.jspecify.annotations.Nullable;

/** The streams that come out of a join: its results, and the rows that it could not take. */
public final class JoinResult<L, R, O> {
    private final SingleOutputStreamOperator<O> output;
    private final JoinSide<L> left;
    private final JoinSide<R> right;
    private final @Nullable UnmatchedSide<L, R> explainedLeft;
    private final @Nullable UnmatchedSide<R, L> explainedRight;

    JoinResult(SingleOutputStreamOperator<O> output, JoinSide<L> left, JoinSide<R> right) {
        this(output, left, right, null, null);
    }

    JoinResult(
            SingleOutputStreamOperator<O> output,
            JoinSide<L> left,
            JoinSide<R> right,
            @Nullable UnmatchedSide<L, R> explainedLeft,
            @Nullable UnmatchedSide<R, L> explainedRight) {
        this.explainedLeft = explainedLeft;
        this.explainedRight = explainedRight;
        this.output = output;
        this.left = left;
        this.right = right;
    }

    /** The results. This is the join's operator, so it also sets parallelism and gives the side outputs. */
    public SingleOutputStreamOperator<O> output() {
        return output;
    }

    /** States the results' type where Flink cannot infer it, as for a lambda that returns a generic class. */
    public JoinResult<L, R, O> returns(TypeInformation<O> type) {
        output.returns(type);
        return this;
    }

    /**
     * Left rows that came when their time was already closed. They are in no result. Unless the job reads
     * this stream, or the join has {@code dropLate()}, such a row stops the job.
     */
    public DataStream<L> lateLeft() {
        return output.getSideOutput(left.late());
    }

    /**
     * Right rows that came when their time was already closed. They are in no result. Unless the job reads
     * this stream, or the join has {@code dropLate()}, such a row stops the job.
     */
    public DataStream<R> lateRight() {
        return output.getSideOutput(right.late());
    }

    /** Left rows that a cap on rows for each key diverted. They are in no result. */
    public DataStream<L> overflowLeft() {
        return output.getSideOutput(left.overflow());
    }

    /** Right rows that a cap on rows for each key diverted. */
    public DataStream<R> overflowRight() {
        return output.getSideOutput(right.overflow());
    }

    /**
     * A {@link NearMiss} for each unmatched left row. Its timestamp is the end of the row's margin, or the row's own
     * time if that is later or the row has no key.
     *
     * @throws IllegalStateException unless the join {@linkplain TimeBoundedJoin#explain explains} its left rows
     */
    public DataStream<NearMiss<L, R>> nearMissesLeft() {
        return nearMisses(explainedLeft, "left");
    }

    /**
     * A {@link NearMiss} for each unmatched right row, with a left row as its partner.
     *
     * @throws IllegalStateException unless this is a right or a full join with {@link TimeBoundedJoin#explain}
     */
    public DataStream<NearMiss<R, L>> nearMissesRight() {
        return nearMisses(explainedRight, "right");
    }

    private <A, B> DataStream<NearMiss<A, B>> nearMisses(@Nullable UnmatchedSide<A, B> side, String label) {
        if (side == null || !side.isExplained()) {
            throw new IllegalStateException("This join does not explain its " + label + " rows. Call explain(margin) on"
                    + " an interval or window join of a type that finds unmatched " + label + " rows, such as "
                    + label + "() or full()");
        }
        return output.getSideOutput(side.output());
    }
}
