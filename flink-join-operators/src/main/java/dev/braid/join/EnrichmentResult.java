package dev.braid.join;

import dev.braid.join.internal.JoinSide;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;

/** The streams that come out of a temporal or a lookup join. */
public final class EnrichmentResult<F, O> {
    private final SingleOutputStreamOperator<O> output;
    private final JoinSide<F> facts;

    EnrichmentResult(SingleOutputStreamOperator<O> output, JoinSide<F> facts) {
        this.output = output;
        this.facts = facts;
    }

    /** The results. This is the join's operator, so it also sets parallelism and gives a joiner's side outputs. */
    public SingleOutputStreamOperator<O> output() {
        return output;
    }

    /** States the results' type where Flink cannot infer it, as for a lambda that returns a generic class. */
    public EnrichmentResult<F, O> returns(TypeInformation<O> type) {
        output.returns(type);
        return this;
    }

    /**
     * Facts that came when their time was already closed. Unless the job reads this stream, or the join has {@code
     * dropLate()}, such a fact stops the job. A late change to the table is applied and counted.
     */
    public DataStream<F> late() {
        return output.getSideOutput(facts.late());
    }
}
