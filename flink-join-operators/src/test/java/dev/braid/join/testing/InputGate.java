package dev.braid.join.testing;

import org.apache.flink.runtime.event.WatermarkEvent;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.io.PushingAsyncDataInput.DataOutput;
import org.apache.flink.streaming.runtime.streamrecord.LatencyMarker;
import org.apache.flink.streaming.runtime.streamrecord.RecordAttributes;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.StatusWatermarkValve;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;

/** One input of one subtask: merges its channels' watermarks, idleness and ends with Flink's own valve. */
final class InputGate {

    /** What lies behind a gate. */
    interface Receiver {
        void row(StreamRecord<Object> row, long channelWatermark) throws Exception;

        void watermark(Watermark watermark) throws Exception;

        void status(WatermarkStatus status) throws Exception;

        void end() throws Exception;
    }

    private final Receiver receiver;
    private final DataOutput<Object> merged = new Merged();
    private StatusWatermarkValve valve;
    private int channels;
    private int endedChannels;

    InputGate(Receiver receiver) {
        this.receiver = receiver;
    }

    /** Returns the new channel's index. All channels are added before anything is delivered. */
    int addChannel() {
        valve = new StatusWatermarkValve(channels + 1);
        return channels++;
    }

    void row(StreamRecord<Object> row, long channelWatermark) throws Exception {
        receiver.row(row, channelWatermark);
    }

    void watermark(Watermark watermark, int channel) throws Exception {
        valve.inputWatermark(watermark, channel, merged);
    }

    void status(WatermarkStatus status, int channel) throws Exception {
        valve.inputWatermarkStatus(status, channel, merged);
    }

    void endChannel() throws Exception {
        if (++endedChannels == channels) {
            receiver.end();
        }
    }

    private final class Merged implements DataOutput<Object> {
        @Override
        public void emitWatermark(Watermark watermark) throws Exception {
            receiver.watermark(watermark);
        }

        @Override
        public void emitWatermarkStatus(WatermarkStatus status) throws Exception {
            receiver.status(status);
        }

        @Override
        public void emitRecord(StreamRecord<Object> row) {
            throw neverFromValve();
        }

        @Override
        public void emitLatencyMarker(LatencyMarker marker) {
            throw neverFromValve();
        }

        @Override
        public void emitRecordAttributes(RecordAttributes attributes) {
            throw neverFromValve();
        }

        @Override
        public void emitWatermark(WatermarkEvent event) {
            throw neverFromValve();
        }

        private IllegalStateException neverFromValve() {
            return new IllegalStateException("A valve emits only watermarks and idleness");
        }
    }
}
