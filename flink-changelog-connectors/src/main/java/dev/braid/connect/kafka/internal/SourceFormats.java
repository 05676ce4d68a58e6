package dev.braid.connect.kafka.internal;

import dev.braid.engine.takeover.UidNote;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.core.io.SimpleVersionedSerialization;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.kafka.common.TopicPartition;

/**
 * The stored forms of a source's state: the connector's own, with its version, then what Braid adds. Our numbers start
 * far above the connector's, so state that a plain {@code KafkaSource} wrote under the same uid is taken over.
 */
final class SourceFormats {
    private static final int FIRST = 1001;

    /** A split has its {@link TimedSplit.History} too. */
    private static final int WITH_HISTORY = 1002;

    private SourceFormats() {}

    private static DataInputDeserializer input(int version, int newest, byte[] bytes) throws IOException {
        if (version > newest) {
            throw new IOException("The state of a Kafka input has format " + version + ", and this Braid knows formats"
                    + " up to " + newest + ". Restore it with the newer Braid that wrote it");
        }
        return new DataInputDeserializer(bytes);
    }

    record Splits(SimpleVersionedSerializer<KafkaPartitionSplit> stock)
            implements SimpleVersionedSerializer<KafkaPartitionSplit> {
        @Override
        public int getVersion() {
            return WITH_HISTORY;
        }

        @Override
        public byte[] serialize(KafkaPartitionSplit split) throws IOException {
            TimedSplit timed = TimedSplit.of(split);
            DataOutputSerializer out = new DataOutputSerializer(64);
            SimpleVersionedSerialization.writeVersionAndSerialize(stock, split, out);
            out.writeLong(timed.watermark);
            out.writeBoolean(timed.loaded);
            out.writeUTF(timed.history.topicId());
            out.writeLong(timed.history.readThrough());
            out.writeLong(timed.history.lag());
            out.writeLong(timed.history.order());
            out.writeBoolean(timed.history.gap());
            return out.getCopyOfBuffer();
        }

        @Override
        public KafkaPartitionSplit deserialize(int version, byte[] bytes) throws IOException {
            if (version < FIRST) {
                return stock.deserialize(version, bytes);
            }
            DataInputDeserializer in = input(version, WITH_HISTORY, bytes);
            KafkaPartitionSplit split = SimpleVersionedSerialization.readVersionAndDeSerialize(stock, in);
            long watermark = in.readLong();
            boolean loaded = in.readBoolean();
            TimedSplit.History history = version == FIRST
                    ? TimedSplit.History.NONE
                    : new TimedSplit.History(
                            in.readUTF(), in.readLong(), in.readLong(), in.readLong(), in.readBoolean());
            return new TimedSplit(split, watermark, loaded, history);
        }
    }

    record Enumerator(String uid) implements SimpleVersionedSerializer<LoadingEnumerator.State> {
        private static final Assignments.Format STOCK = new Assignments.Format();
        private static final int NOT_YET_KNOWN = -1;

        @Override
        public int getVersion() {
            return FIRST;
        }

        @Override
        public byte[] serialize(LoadingEnumerator.State state) throws IOException {
            DataOutputSerializer out = new DataOutputSerializer(256);
            SimpleVersionedSerialization.writeVersionAndSerialize(STOCK, state.assignments(), out);
            Map<TopicPartition, Long> ends = state.firstEnds();
            out.writeInt(ends == null ? NOT_YET_KNOWN : ends.size());
            if (ends != null) {
                for (Map.Entry<TopicPartition, Long> end : ends.entrySet()) {
                    out.writeUTF(end.getKey().topic());
                    out.writeInt(end.getKey().partition());
                    out.writeLong(end.getValue());
                }
            }
            out.write(UidNote.suffix(uid));
            return out.getCopyOfBuffer();
        }

        @Override
        public LoadingEnumerator.State deserialize(int version, byte[] bytes) throws IOException {
            if (version < FIRST) {
                return new LoadingEnumerator.State(STOCK.deserialize(version, bytes), null);
            }
            DataInputDeserializer in = input(version, FIRST, bytes);
            Assignments state = SimpleVersionedSerialization.readVersionAndDeSerialize(STOCK, in);
            int count = in.readInt();
            Map<TopicPartition, Long> ends = new HashMap<>();
            for (int i = 0; i < count; i++) {
                ends.put(new TopicPartition(in.readUTF(), in.readInt()), in.readLong());
            }
            return new LoadingEnumerator.State(state, count == NOT_YET_KNOWN ? null : ends);
        }
    }
}
