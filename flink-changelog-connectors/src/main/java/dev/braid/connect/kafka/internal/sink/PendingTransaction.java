package dev.braid.connect.kafka.internal.sink;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.core.io.SimpleVersionedSerialization;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/**
 * A transaction that waits for its checkpoint, and where its records are.
 *
 * @param after the checkpoint that its records follow, or 0 if they are the job's first
 * @param written empty if the transaction comes from a checkpoint in format 1
 */
public record PendingTransaction(KafkaTransaction kafka, String topic, long after, List<Written> written) {

    /** A transaction's records in one partition. Those of other producers may lie between the first and the last. */
    public record Written(int partition, long first, long last, long records) {
        Written and(Written more) {
            return new Written(
                    partition, Math.min(first, more.first), Math.max(last, more.last), records + more.records);
        }
    }

    /** Format 1 is that of Flink's own sink, with an id that ends in the number of the transaction's checkpoint. */
    public record Serializer(SimpleVersionedSerializer<Object> flinks, String currentTopic)
            implements SimpleVersionedSerializer<PendingTransaction> {

        /** Far from the numbers that Flink's sink may come to use. */
        private static final int FORMAT = 101;

        @Override
        public int getVersion() {
            return FORMAT;
        }

        @Override
        public byte[] serialize(PendingTransaction pending) throws IOException {
            DataOutputSerializer out = new DataOutputSerializer(256);
            SimpleVersionedSerialization.writeVersionAndSerialize(
                    flinks, pending.kafka().committable(), out);
            out.writeUTF(pending.topic());
            out.writeLong(pending.after());
            out.writeInt(pending.written().size());
            for (Written written : pending.written()) {
                out.writeInt(written.partition());
                out.writeLong(written.first());
                out.writeLong(written.last());
                out.writeLong(written.records());
            }
            return out.getCopyOfBuffer();
        }

        @Override
        public PendingTransaction deserialize(int version, byte[] bytes) throws IOException {
            if (version == 1) {
                KafkaTransaction kafka = KafkaTransaction.of(flinks.deserialize(version, bytes), flinks);
                long after = Math.max(0, UnpooledIds.checkpoint(kafka.id()) - 1);
                return new PendingTransaction(kafka, currentTopic, after, List.of());
            }
            if (version != FORMAT) {
                throw new IOException("a Kafka output was saved in format " + version + "; use a newer Braid");
            }
            DataInputDeserializer in = new DataInputDeserializer(bytes);
            KafkaTransaction kafka =
                    KafkaTransaction.of(SimpleVersionedSerialization.readVersionAndDeSerialize(flinks, in), flinks);
            String topic = in.readUTF();
            long after = in.readLong();
            List<Written> written = new ArrayList<>();
            for (int left = in.readInt(); left > 0; left--) {
                written.add(new Written(in.readInt(), in.readLong(), in.readLong(), in.readLong()));
            }
            return new PendingTransaction(kafka, topic, after, written);
        }
    }
}
