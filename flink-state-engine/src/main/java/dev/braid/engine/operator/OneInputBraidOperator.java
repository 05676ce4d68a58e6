package dev.braid.engine.operator;

import org.apache.flink.streaming.api.operators.Input;
import org.apache.flink.streaming.api.operators.KeyContextHandler;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.LatencyMarker;
import org.apache.flink.streaming.runtime.streamrecord.RecordAttributes;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;

/** Braid's operator as a task of one input calls it, so that it can stand where one of Flink's was planned. */
@SuppressWarnings("serial") // Its factory is what is serialized.
final class OneInputBraidOperator<O> extends BraidOperator<O>
        implements OneInputStreamOperator<Object, O>, KeyContextHandler {
    private final Input<Object> input;

    @SuppressWarnings("unchecked") // The task hands the input rows of its own type.
    OneInputBraidOperator(StreamOperatorParameters<O> parameters, OperatorSpec<O> spec) {
        super(parameters, spec);
        input = getInputs().get(0);
    }

    @Override
    public void processElement(StreamRecord<Object> element) throws Exception {
        input.processElement(element);
    }

    @Override
    public void processWatermark(Watermark mark) throws Exception {
        input.processWatermark(mark);
    }

    @Override
    public void processWatermarkStatus(WatermarkStatus status) throws Exception {
        input.processWatermarkStatus(status);
    }

    @Override
    public void processLatencyMarker(LatencyMarker marker) throws Exception {
        input.processLatencyMarker(marker);
    }

    @Override
    public void processRecordAttributes(RecordAttributes attributes) throws Exception {
        input.processRecordAttributes(attributes);
    }

    /** The engine sets Flink's current key only when it goes to the backend. */
    @Override
    public boolean hasKeyContext() {
        return false;
    }

    @Override
    public void setKeyContextElement1(StreamRecord<?> record) {}
}
