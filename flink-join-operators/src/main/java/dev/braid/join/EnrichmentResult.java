package dev.braid.join;

import dev.braid.join.internal.JoinSide;
import java.util.function.Supplier;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;

/**
 * The streams that come out of a join of a stream to one or more tables: its results, and the stream's rows, called
 * facts, that came too late.
 *
 * @param <F> the facts
 * @param <O> the results
 */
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
     * Returns the results. For one table this is the join's operator, so it also sets the parallelism and gives a
     * joiner's side outputs. For several tables it is the step that makes the results, and
     * {@link MultiEnrichment#parallelism} sets the parallelism of the joins.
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
    public EnrichmentResult<F, O> returns(TypeInformation<O> type) {
        output.returns(type);
        return this;
    }

    /**
     * Returns the facts that came when the watermark, less any grace, had already passed their time. Unless the job
     * reads this stream, or the join has {@code dropLate()}, such a fact stops the job. A late change to the table is
     * not among them: it is applied and counted.
     *
     * @return the late facts, as they came
     */
    public DataStream<F> late() {
        return late.get();
    }
}
