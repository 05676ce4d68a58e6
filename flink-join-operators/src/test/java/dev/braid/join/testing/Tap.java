package dev.braid.join.testing;

import java.util.ArrayList;
import java.util.List;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;

/** Keeps what reaches an output until the test takes it. It outlives restores, as a real sink's reader does. */
final class Tap implements InputGate.Receiver {
    private List<Emitted<Object>> unread = new ArrayList<>();
    private long watermark = Long.MIN_VALUE;
    private boolean idle;

    @Override
    public void row(StreamRecord<Object> row, long channelWatermark) {
        unread.add(new Emitted<>(row.getValue(), row.getTimestamp(), Math.max(watermark, channelWatermark)));
    }

    @Override
    public void watermark(Watermark next) {
        watermark = Math.max(watermark, next.getTimestamp());
    }

    @Override
    public void status(WatermarkStatus status) {
        idle = status.isIdle();
    }

    @Override
    public void end() {}

    @SuppressWarnings("unchecked") // The caller holds the outlet or the tag that the rows were sent to.
    <T> List<Emitted<T>> take() {
        List<?> taken = unread;
        unread = new ArrayList<>();
        return (List<Emitted<T>>) taken;
    }

    long greatestWatermark() {
        return watermark;
    }

    boolean isIdle() {
        return idle;
    }
}
