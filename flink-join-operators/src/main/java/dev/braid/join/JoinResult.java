package dev.braid.join;

import dev.braid.join.internal.JoinSide;
import dev.braid.join.internal.functions.UnmatchedSide;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.jspecify.annotations.Nullable;

/**
 * The streams that come out of a join of two streams: its results, and the rows that it could not take.
 *
 * @param <L> the left rows
 * @param <R> the right rows
 * @param <O> the results
 */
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

    /**
     * Returns the results. This is the join's operator, so it also sets the parallelism and gives the side outputs.
     *
     * @return the stream of results
     */
    public SingleOutputStreamOperator<O> output() {
        return output;
    }

    /**
     * States the results' type where Flink cannot infer it, as for a lambda that returns a generic class. Call it
     * before the output is used.
     *
     * @param type the results' type
     * @return this object
     */
    public JoinResult<L, R, O> returns(TypeInformation<O> type) {
        output.returns(type);
        return this;
    }

    /**
     * Returns the left rows that came when the watermarks, less any grace, had already passed their time. They are in
     * no result. Unless the job reads this stream, or the join has {@code dropLate()}, such a row stops the job.
     *
     * @return the late rows, as they came
     */
    public DataStream<L> lateLeft() {
        return output.getSideOutput(left.late());
    }

    /**
     * Returns the right rows that came when the watermarks, less any grace, had already passed their time. They are in
     * no result. Unless the job reads this stream, or the join has {@code dropLate()}, such a row stops the job.
     *
     * @return the late rows, as they came
     */
    public DataStream<R> lateRight() {
        return output.getSideOutput(right.late());
    }

    /**
     * Returns the left rows whose key already held as many rows as {@link StreamJoin#maxRowsPerKey} allows. They are in
     * no result. Under {@link Overflow#DIVERT}, such a row stops the job unless the job reads this stream.
     *
     * @return the diverted rows, as they came
     */
    public DataStream<L> overflowLeft() {
        return output.getSideOutput(left.overflow());
    }

    /**
     * Returns the right rows whose key already held as many rows as {@link StreamJoin#maxRowsPerKey} allows. They are
     * in no result. Under {@link Overflow#DIVERT}, such a row stops the job unless the job reads this stream.
     *
     * @return the diverted rows, as they came
     */
    public DataStream<R> overflowRight() {
        return output.getSideOutput(right.overflow());
    }

    /**
     * Returns a {@link NearMiss} for each unmatched left row, which says why it is unmatched and which right row came
     * nearest. Its timestamp is the end of the row's margin, or the row's own time if that is later or the row has no
     * key.
     *
     * @return the stream of near misses
     * @throws IllegalStateException unless the join has {@link TimeBoundedJoin#explain}, and is of a type that finds
     *     unmatched left rows
     */
    public DataStream<NearMiss<L, R>> nearMissesLeft() {
        return nearMisses(explainedLeft, "left");
    }

    /**
     * Returns a {@link NearMiss} for each unmatched right row, which says why it is unmatched and which left row came
     * nearest. Its timestamp is the end of the row's margin, or the row's own time if that is later or the row has no
     * key.
     *
     * @return the stream of near misses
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
