package dev.braid.join.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.Queue;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.apache.flink.util.function.RunnableWithException;

/** The queue from one subtask to one input of another. Rows wait in it as bytes, as they do on the network. */
final class Channel {
    private final Queue<RunnableWithException> deliveries = new ArrayDeque<>();
    private final DataOutputSerializer buffer = new DataOutputSerializer(64);
    private final InputGate gate;
    private final int index;
    private final TypeSerializer<Object> serializer;
    private final boolean reusesObjects;
    private Object previous;
    private long deliveredWatermark = Long.MIN_VALUE;

    Channel(InputGate gate, TypeSerializer<Object> serializer, boolean reusesObjects) {
        this.gate = gate;
        this.index = gate.addChannel();
        this.serializer = serializer;
        this.reusesObjects = reusesObjects;
    }

    void row(StreamRecord<?> row) {
        buffer.clear();
        try {
            serializer.serialize(row.getValue(), buffer);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        byte[] bytes = buffer.getCopyOfBuffer();
        Long timestamp = row.hasTimestamp() ? row.getTimestamp() : null;
        deliveries.add(() -> gate.row(read(bytes, timestamp), deliveredWatermark));
    }

    void watermark(Watermark watermark) {
        deliveries.add(() -> {
            deliveredWatermark = Math.max(deliveredWatermark, watermark.getTimestamp());
            gate.watermark(watermark, index);
        });
    }

    void status(WatermarkStatus status) {
        deliveries.add(() -> gate.status(status, index));
    }

    void end() {
        deliveries.add(gate::endChannel);
    }

    boolean isEmpty() {
        return deliveries.isEmpty();
    }

    void deliverOne() throws Exception {
        deliveries.remove().run();
    }

    private StreamRecord<Object> read(byte[] bytes, Long timestamp) throws IOException {
        DataInputDeserializer in = new DataInputDeserializer(bytes);
        previous =
                reusesObjects && previous != null ? serializer.deserialize(previous, in) : serializer.deserialize(in);
        return timestamp == null ? new StreamRecord<>(previous) : new StreamRecord<>(previous, timestamp);
    }
}
