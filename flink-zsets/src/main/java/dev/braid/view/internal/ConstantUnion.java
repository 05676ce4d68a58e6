package dev.braid.view.internal;

import dev.braid.common.Times;
import dev.braid.engine.operator.ChainedOperator;
import dev.braid.view.Weighted;
import dev.braid.view.ZStream;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Unites rows that follow a script's clock, the first input, with a query's constants. A plain union would lose the
 * clock's {@linkplain FillStamps notice}, which the constants never send. They wait for it, as it says their step.
 */
final class ConstantUnion<T> extends ChainedOperator<Weighted<T>>
        implements TwoInputStreamOperator<Weighted<T>, Weighted<T>, Weighted<T>> {
    private static final long serialVersionUID = 1L;

    private final ArrayList<StreamRecord<Weighted<T>>> waiting = new ArrayList<>();
    private boolean heard;
    private long notice;
    private long ofClock = Times.START;
    private long ofConstants = Times.START;
    private long sent = ZStream.FIRST_STEP - 1;

    @Override
    public void processElement1(StreamRecord<Weighted<T>> change) {
        output.collect(change);
    }

    @Override
    public void processElement2(StreamRecord<Weighted<T>> constant) {
        waiting.add(constant.copy(constant.getValue()));
        if (heard) {
            release();
        }
    }

    @Override
    public void processWatermark1(Watermark watermark) {
        heard = true;
        if (FillStamps.isOfFill(watermark.getTimestamp())) {
            notice = watermark.getTimestamp();
            output.emitWatermark(watermark);
        }
        release();
        ofClock = watermark.getTimestamp();
        advance();
    }

    @Override
    public void processWatermark2(Watermark watermark) {
        ofConstants = watermark.getTimestamp();
        advance();
    }

    /** The notice comes before any aligned barrier, so the rows need no state. */
    @Override
    public void prepareSnapshotPreBarrier(long checkpointId) {
        release();
    }

    private void release() {
        long fillStep = FillStart.at(notice).step();
        for (StreamRecord<Weighted<T>> constant : List.copyOf(waiting)) {
            if (fillStep > 0 && constant.getTimestamp() == ZStream.FIRST_STEP) {
                constant.setTimestamp(FillStamps.mark(FillStamps.Kind.FIRST, fillStep, notice));
            }
            output.collect(constant);
        }
        waiting.clear();
    }

    private void advance() {
        if (Math.min(ofClock, ofConstants) > sent) {
            sent = Math.min(ofClock, ofConstants);
            output.emitWatermark(new Watermark(sent));
        }
    }
}
