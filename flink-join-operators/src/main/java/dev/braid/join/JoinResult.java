package dev.braid.join;

import dev.braid.join.internal.JoinSide;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;

/** The streams that come out of a join: its results, and the rows that it could not take. */
public final class JoinResult<L, R, O> {
    private final SingleOutputStreamOperator<O> output;
    private final JoinSide<L> left;
    private final JoinSide<R> right;

    JoinResult(SingleOutputStreamOperator<O> output, JoinSide<L> left, JoinSide<R> right) {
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
}
