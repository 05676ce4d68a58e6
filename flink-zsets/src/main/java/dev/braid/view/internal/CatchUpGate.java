package dev.braid.view.internal;

import dev.braid.common.Times;
import dev.braid.engine.operator.CatchUp;
import dev.braid.engine.operator.MultipleInputFactory;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.MultipleConnectedStreams;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.operators.AbstractInput;
import org.apache.flink.streaming.api.operators.AbstractStreamOperatorV2;
import org.apache.flink.streaming.api.operators.Input;
import org.apache.flink.streaming.api.operators.MultipleInputStreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.streaming.api.transformations.MultipleInputTransformation;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Passes on a view's records, and withholds its watermarks until it has closed the step in which the last of some
 * inputs of the clock caught up. It has no state, since those inputs catch up anew in every run.
 */
@SuppressWarnings("serial") // Its factory is what is serialized.
final class CatchUpGate<T> extends AbstractStreamOperatorV2<T> implements MultipleInputStreamOperator<T> {
    private final List<Input<?>> inputs = new ArrayList<>();
    private int behind;
    private long caughtUpIn = Times.START;
    private long closed = Times.START;
    private long sent = Times.START;

    /** The watermarks of an input of the clock. It has caught up at its first or, if it is bounded, at its last. */
    record Awaited(DataStream<Long> watermarks, boolean bounded) {}

    private CatchUpGate(StreamOperatorParameters<T> parameters, List<Boolean> bounded) {
        super(parameters, 1 + bounded.size());
        inputs.add(new Records());
        bounded.forEach(untilEnd -> inputs.add(new Progress(inputs.size() + 1, untilEnd)));
        behind = bounded.size();
    }

    static <T> DataStream<T> add(DataStream<T> stepped, List<Awaited> awaited, String uid) {
        StreamExecutionEnvironment env = stepped.getExecutionEnvironment();
        var factory = new Factory<T>(awaited.stream().map(Awaited::bounded).toList());
        var gate = new MultipleInputTransformation<>(
                "catch-up " + uid, factory, stepped.getType(), stepped.getParallelism());
        gate.setParallelism(
                stepped.getParallelism(), stepped.getTransformation().isParallelismConfigured());
        gate.addInput(stepped.forward().getTransformation());
        awaited.forEach(input -> gate.addInput(input.watermarks.broadcast().getTransformation()));
        return new MultipleConnectedStreams(env).transform(gate).uid(uid);
    }

    @Override
    @SuppressWarnings("rawtypes") // Flink's signature.
    public List<Input> getInputs() {
        return List.copyOf(inputs);
    }

    private void release() {
        if (closed > sent && (closed == Times.END || (behind == 0 && closed >= caughtUpIn))) {
            sent = closed;
            output.emitWatermark(new Watermark(closed));
        }
    }

    @SuppressWarnings("unchecked") // Inherited from AbstractInput's own signature.
    private final class Records extends AbstractInput<T, T> {
        Records() {
            super(CatchUpGate.this, 1);
        }

        @Override
        public void processElement(StreamRecord<T> record) {
            output.collect(record);
        }

        @Override
        public void processWatermark(Watermark mark) {
            closed = mark.getTimestamp();
            release();
        }
    }

    @SuppressWarnings("unchecked") // Inherited from AbstractInput's own signature.
    private final class Progress extends AbstractInput<Long, T> {
        private final boolean untilEnd;
        private boolean caughtUp;

        Progress(int inputId, boolean untilEnd) {
            super(CatchUpGate.this, inputId);
            this.untilEnd = untilEnd;
        }

        @Override
        public void processElement(StreamRecord<Long> watermark) {
            if (!caughtUp && (!untilEnd || watermark.getValue() == Times.END)) {
                caughtUp = true;
                behind--;
                caughtUpIn = Math.max(caughtUpIn, watermark.getTimestamp());
                release();
            }
        }

        /** The clock's own watermarks run ahead of the view's. */
        @Override
        public void processWatermark(Watermark mark) {}
    }

    private static final class Factory<T> extends MultipleInputFactory<T> implements CatchUp.Announcer {
        private static final long serialVersionUID = 1L;

        private final List<Boolean> bounded;

        Factory(List<Boolean> bounded) {
            super(CatchUpGate.class);
            this.bounded = bounded;
        }

        @Override
        public boolean announcesCatchUp() {
            return true;
        }

        @Override
        protected MultipleInputStreamOperator<T> create(StreamOperatorParameters<T> parameters) {
            return new CatchUpGate<>(parameters, bounded);
        }
    }
}
