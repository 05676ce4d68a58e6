package dev.braid.engine.operator;

import org.apache.flink.streaming.api.operators.Input;
import org.apache.flink.streaming.api.operators.KeyContextHandler;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.LatencyMarker;
import org.apache.flink.streaming.runtime.streamrecord.RecordAttributes;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;

/** Braid's operator as a task of two inputs calls it, so that it can stand where one of Flink's was planned. */
@SuppressWarnings("serial") // Its factory is what is serialized.
final class TwoInputBraidOperator<O> extends BraidOperator<O>
        implements TwoInputStreamOperator<Object, Object, O>, KeyContextHandler {
    private final Input<Object> first;
    private final Input<Object> second;

    @SuppressWarnings("unchecked") // The task hands each input the rows of its own type.
    TwoInputBraidOperator(StreamOperatorParameters<O> parameters, OperatorSpec<O> spec) {
        super(parameters, spec);
        first = getInputs().get(0);
        second = getInputs().get(1);
    }

    @Override
    public void processElement1(StreamRecord<Object> element) throws Exception {
        first.processElement(element);
    }

    @Override
    public void processElement2(StreamRecord<Object> element) throws Exception {
        second.processElement(element);
    }

    @Override
    public void processWatermark1(Watermark mark) throws Exception {
        first.processWatermark(mark);
    }

    @Override
    public void processWatermark2(Watermark mark) throws Exception {
        second.processWatermark(mark);
    }

    @Override
    public void processWatermarkStatus1(WatermarkStatus status) throws Exception {
        first.processWatermarkStatus(status);
    }

    @Override
    public void processWatermarkStatus2(WatermarkStatus status) throws Exception {
        second.processWatermarkStatus(status);
    }

    @Override
    public void processLatencyMarker1(LatencyMarker marker) throws Exception {
        first.processLatencyMarker(marker);
    }

    @Override
    public void processLatencyMarker2(LatencyMarker marker) throws Exception {
        second.processLatencyMarker(marker);
    }

    @Override
    public void processRecordAttributes1(RecordAttributes attributes) throws Exception {
        first.processRecordAttributes(attributes);
    }

    @Override
    public void processRecordAttributes2(RecordAttributes attributes) throws Exception {
        second.processRecordAttributes(attributes);
    }

    /** The engine sets Flink's current key only when it goes to the backend. */
    @Override
    public boolean hasKeyContext1() {
        return false;
    }

    @Override
    public boolean hasKeyContext2() {
        return false;
    }

    @Override
    public void setKeyContextElement1(StreamRecord<?> record) {}

    @Override
    public void setKeyContextElement2(StreamRecord<?> record) {}
}
