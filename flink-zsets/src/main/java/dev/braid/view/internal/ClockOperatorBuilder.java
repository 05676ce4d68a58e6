package dev.braid.view.internal;

import dev.braid.engine.operator.CatchUp;
import dev.braid.engine.operator.MultipleInputFactory;
import dev.braid.engine.operator.OrderedShuffles;
import dev.braid.engine.operator.Upstream;
import dev.braid.view.spi.Lineage;
import dev.braid.view.step.StepClock;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.MultipleConnectedStreams;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.operators.MultipleInputStreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.streaming.api.transformations.MultipleInputTransformation;
import org.apache.flink.streaming.api.transformations.SideOutputTransformation;
import org.apache.flink.util.OutputTag;

/** Adds a {@link ClockOperator} to a job, and then inputs to it one by one. */
public final class ClockOperatorBuilder {
    /** Flink's limit for one operator. */
    private static final int MOST_INPUTS = 64;

    private final StreamExecutionEnvironment env;
    private final String uid;
    private final ClockPlan plan;
    private final ReaderWatch watch = new ReaderWatch();

    /** The stream of each of the plan's inputs. */
    private final List<DataStream<?>> streams = new ArrayList<>();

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
        return output(input, port(input, role).tag());
    }

    public <T, R> DataStream<R> addArrivals(
            DataStream<T> input, StepClock.ArrivalFunction<T, R> function, TypeInformation<R> type) {
        ClockPlan.Input<T> port = port(input, ClockPlan.Role.PLAIN);
        var tag = new OutputTag<>(
                port.tag().getId() + "-arrivals-" + port.arrivals().size(), type);
        port.arrivals().add(new ClockPlan.Arrivals<>(function, tag));
        return output(input, tag);
    }

    public DataStream<Long> addWatermarks(DataStream<?> input) {
        return watermarks(input, port(input, ClockPlan.Role.PLAIN));
    }

    /** Withholds a stream's watermarks until the inputs that it comes from have caught up, of those that say so. */
    public <T> DataStream<T> afterCatchUp(DataStream<T> stepped, String gateUid) {
        Set<String> read = new HashSet<>();
        findOutputs(stepped.getTransformation(), new HashSet<>(), read);
        List<CatchUpGate.Awaited> awaited = new ArrayList<>();
        for (int i = 0; i < streams.size(); i++) {
            DataStream<?> input = streams.get(i);
            ClockPlan.Input<?> port = plan.inputs().get(i);
            boolean bounded = Upstream.isBounded(input);
            if (port.role() != ClockPlan.Role.MARKERS
                    && (bounded || CatchUp.isAnnouncedBy(input))
                    && (read.contains(port.tag().getId())
                            || port.arrivals().stream()
                                    .anyMatch(each -> read.contains(each.tag().getId())))) {
                awaited.add(new CatchUpGate.Awaited(watermarks(input, port), bounded));
            }
        }
        return awaited.isEmpty() ? stepped : CatchUpGate.add(stepped, awaited, gateUid);
    }

    private void findOutputs(Transformation<?> from, Set<Integer> seen, Set<String> tags) {
        if (from instanceof SideOutputTransformation<?> side
                && side.getInputs().get(0).getId() == transformation.getId()) {
            tags.add(side.getOutputTag().getId());
        } else if (seen.add(from.getId())) {
            from.getInputs().forEach(input -> findOutputs(input, seen, tags));
        }
    }

    private DataStream<Long> watermarks(DataStream<?> input, ClockPlan.Input<?> port) {
        if (port.watermarks().isEmpty()) {
            port.watermarks().add(new OutputTag<>(port.tag().getId() + "-watermarks", Types.LONG));
        }
        return output(input, port.watermarks().get(0));
    }

    private <R> DataStream<R> output(DataStream<?> input, OutputTag<R> tag) {
        DataStream<R> stamped = operator.getSideOutput(tag);
        Lineage.stamped(input, stamped, watch);
        return stamped;
    }

    /** A stream enters once, so that a record has one step in all the outputs. */
    @SuppressWarnings("unchecked") // The input was made for this stream.
    private <T> ClockPlan.Input<T> port(DataStream<T> input, ClockPlan.Role role) {
        for (int i = 0; i < streams.size(); i++) {
            if (streams.get(i).getId() == input.getId() && plan.inputs().get(i).role() == role) {
                return (ClockPlan.Input<T>) plan.inputs().get(i);
            }
        }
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
        var port = new ClockPlan.Input<>(role, tag, new ArrayList<>(), new ArrayList<>());
        plan.inputs().add(port);
        streams.add(input);
        transformation.addInput(OrderedShuffles.toOneSubtask(input).getTransformation());
        return port;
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
