package dev.braid.join;

import dev.braid.join.internal.JoinSide;
import java.util.function.Supplier;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;

/** The streams that come out of a temporal join, a lookup join or a {@link MultiEnrichment}. */
public final class EnrichmentResult<F, O> {
    private final SingleOutputStreamOperator<O> output;
    private final Supplier<DataStream<F>> late;

    EnrichmentResult(SingleOutputStreamOperator<O> output, JoinSide<F> facts) {
        this(output, () -> output.getSideOutput(facts.late()));
    }

    EnrichmentResult(SingleOutputStreamOperator<O> output, Supplier<DataStream<F>> late) {
        this.output = output;
        this.late = late;
    }

    /**
     * The results. For one table this is the join's operator, so it also sets parallelism and gives a joiner's side
     * outputs. For several it is the step that makes the results; see {@link MultiEnrichment#parallelism}.
     */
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
        return late.get();
    }
}
