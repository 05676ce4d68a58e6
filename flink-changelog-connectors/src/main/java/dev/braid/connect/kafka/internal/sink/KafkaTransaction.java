package dev.braid.connect.kafka.internal.sink;

import java.io.IOException;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;

/**
 * A transaction as the broker knows it.
 *
 * @param committable the connector's own account of it, whose class is not public before version 4
 */
public record KafkaTransaction(Object committable, String id, long producerId, short epoch) {
    /** Reads the fields from the committable's stored form, which is the same in every version. */
    static KafkaTransaction of(Object committable, SimpleVersionedSerializer<Object> serializer) throws IOException {
        if (serializer.getVersion() != 1) {
            throw new IOException(StockSink.UNKNOWN_VERSION);
        }
        DataInputDeserializer in = new DataInputDeserializer(serializer.serialize(committable));
        short epoch = in.readShort();
        long producerId = in.readLong();
        return new KafkaTransaction(committable, in.readUTF(), producerId, epoch);
    }
}
