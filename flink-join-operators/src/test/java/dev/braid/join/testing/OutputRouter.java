package dev.braid.join.testing;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.flink.runtime.event.WatermarkEvent;
import org.apache.flink.runtime.plugable.SerializationDelegate;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.partitioner.RebalancePartitioner;
import org.apache.flink.streaming.runtime.partitioner.ShufflePartitioner;
import org.apache.flink.streaming.runtime.partitioner.StreamPartitioner;
import org.apache.flink.streaming.runtime.streamrecord.LatencyMarker;
import org.apache.flink.streaming.runtime.streamrecord.RecordAttributes;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.apache.flink.util.OutputTag;

/** The output of one subtask or inlet: partitions rows over its channels, and sends all else to every one. */
final class OutputRouter implements Output<StreamRecord<Object>> {

    /** Sees every side output, whether or not the job reads it. */
    interface SideListener {
        <X> void emitted(OutputTag<X> tag, StreamRecord<X> row, long watermark);
    }

    private final List<Edge> edges = new ArrayList<>();
    private final SideListener sideListener;
    private long sentWatermark = Long.MIN_VALUE;
    private WatermarkStatus sentStatus = WatermarkStatus.ACTIVE;

    OutputRouter(SideListener sideListener) {
        this.sideListener = sideListener;
    }

    /** A null tag stands for the main output. */
    void connect(OutputTag<?> tag, StreamPartitioner<Object> partitioner, List<Channel> channels) {
        partitioner.setup(channels.size());
        edges.add(new Edge(tag, partitioner, channels));
    }

    @Override
    public void collect(StreamRecord<Object> row) {
        route(null, row);
    }

    @Override
    public <X> void collect(OutputTag<X> tag, StreamRecord<X> row) {
        sideListener.emitted(tag, row, sentWatermark);
        route(tag, withValue(row, row.getValue()));
    }

    @Override
    public void emitWatermark(Watermark watermark) {
        // As in Flink, an idle output sends no watermarks.
        if (sentStatus.isActive()) {
            sentWatermark = Math.max(sentWatermark, watermark.getTimestamp());
            toAll(channel -> channel.watermark(watermark));
        }
    }

    @Override
    public void emitWatermarkStatus(WatermarkStatus status) {
        if (!status.equals(sentStatus)) {
            sentStatus = status;
            toAll(channel -> channel.status(status));
        }
    }

    void end() {
        toAll(Channel::end);
    }

    @Override
    public void emitLatencyMarker(LatencyMarker marker) {}

    @Override
    public void emitRecordAttributes(RecordAttributes attributes) {}

    @Override
    public void emitWatermark(WatermarkEvent event) {
        throw new UnsupportedOperationException("The driver does not carry DataStream V2 watermarks");
    }

    @Override
    public void close() {}

    static StreamRecord<Object> withValue(StreamRecord<?> row, Object value) {
        return row.hasTimestamp() ? new StreamRecord<>(value, row.getTimestamp()) : new StreamRecord<>(value);
    }

    private void route(OutputTag<?> tag, StreamRecord<Object> row) {
        for (Edge edge : edges) {
            if (Objects.equals(edge.tag, tag)) {
                edge.send(row);
            }
        }
    }

    private void toAll(Consumer<Channel> action) {
        edges.forEach(edge -> edge.channels.forEach(action));
    }

    private static final class Edge {
        private final SerializationDelegate<StreamRecord<Object>> wrapped = new SerializationDelegate<>(null);
        private final OutputTag<?> tag;
        private final StreamPartitioner<Object> partitioner;
        private final List<Channel> channels;
        private int turn;

        Edge(OutputTag<?> tag, StreamPartitioner<Object> partitioner, List<Channel> channels) {
            this.tag = tag;
            this.partitioner = partitioner;
            this.channels = channels;
        }

        void send(StreamRecord<Object> row) {
            if (partitioner.isBroadcast()) {
                channels.forEach(channel -> channel.row(row));
            } else if (partitioner instanceof RebalancePartitioner || partitioner instanceof ShufflePartitioner) {
                // Flink's own two draw unseeded random numbers, and a test must repeat.
                turn = (turn + 1) % channels.size();
                channels.get(turn).row(row);
            } else {
                wrapped.setInstance(row);
                channels.get(partitioner.selectChannel(wrapped)).row(row);
            }
        }
    }
}
