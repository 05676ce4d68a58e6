package dev.braid.view.internal;

import dev.braid.engine.operator.MultipleInputFactory;
import dev.braid.engine.operator.OrderedShuffles;
import dev.braid.view.spi.Lineage;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Set;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.MultipleConnectedStreams;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.operators.MultipleInputStreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.streaming.api.transformations.MultipleInputTransformation;
import org.apache.flink.util.OutputTag;

/** Adds a {@link ClockOperator} to a job, and then inputs to it one by one. */
public final class ClockOperatorBuilder {
    /** Flink's limit for one operator. */
    private static final int MOST_INPUTS = 64;

    private final StreamExecutionEnvironment env;
    private final String uid;
    private final ClockPlan plan;
    private final ReaderWatch watch = new ReaderWatch();
    private final MultipleInputTransformation<Void> transformation;
    private final SingleOutputStreamOperator<Void> operator;

    public ClockOperatorBuilder(StreamExecutionEnvironment env, String uid, long tickMillis, long mostTransactions) {
        this.env = env;
        this.uid = uid;
        plan = new ClockPlan(tickMillis, mostTransactions, new ArrayList<>());
        transformation =
                new MultipleInputTransformation<>("step clock " + uid, new Factory(plan, watch), Types.VOID, 1, true);
        operator = new MultipleConnectedStreams(env)
                .transform(transformation)
                .uid(uid)
                .forceNonParallel();
    }

    public <T> DataStream<T> add(DataStream<T> input, ClockPlan.Role role) {
        if (input.getExecutionEnvironment() != env) {
            throw new IllegalArgumentException(
                    "The stream and the clock \"" + uid + "\" belong to different environments");
        }
        if (derivesFromClock(input.getTransformation(), new HashSet<>())) {
            throw new IllegalArgumentException("This stream already has its steps from the clock \"" + uid + "\", and"
                    + " cannot enter it again. Use it as it is");
        }
        if (plan.inputs().size() == MOST_INPUTS) {
            throw new IllegalStateException("The clock \"" + uid + "\" has " + MOST_INPUTS + " inputs, the most that"
                    + " Flink gives an operator. Unite streams of one type before they enter it");
        }
        OutputTag<T> tag = new OutputTag<>("stepped-" + plan.inputs().size(), input.getType());
        plan.inputs().add(new ClockPlan.Input<>(role, tag));
        transformation.addInput(OrderedShuffles.toOneSubtask(input).getTransformation());
        DataStream<T> stamped = operator.getSideOutput(tag);
        Lineage.stamped(input, stamped, watch);
        return stamped;
    }

    /** Flink's own search for predecessors caches its answer, which later inputs would make wrong. */
    private boolean derivesFromClock(Transformation<?> from, Set<Integer> seen) {
        return from.getId() == transformation.getId()
                || (seen.add(from.getId())
                        && from.getInputs().stream().anyMatch(input -> derivesFromClock(input, seen)));
    }

    private static final class Factory extends MultipleInputFactory<Void> {
        private static final long serialVersionUID = 1L;

        private final ClockPlan plan;
        private final ReaderWatch watch;

        Factory(ClockPlan plan, ReaderWatch watch) {
            super(ClockOperator.class);
            this.plan = plan;
            this.watch = watch;
        }

        @Override
        protected MultipleInputStreamOperator<Void> create(StreamOperatorParameters<Void> parameters) {
            return new ClockOperator(parameters, plan, watch);
        }
    }
}
