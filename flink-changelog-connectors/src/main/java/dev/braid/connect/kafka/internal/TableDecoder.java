package dev.braid.connect.kafka.internal;

import dev.braid.connect.InputException;
import dev.braid.connect.RowTime;
import dev.braid.connect.kafka.RecordDecoder;
import dev.braid.connect.kafka.UpsertDecoder;
import dev.braid.table.Change;
import java.util.List;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Reads each record as one change of its key. To skip one would leave that key's row wrong for ever. */
public record TableDecoder<K, V>(
        DeserializationSchema<K> key,
        DeserializationSchema<V> value,
        @Nullable RowTime<Change<K, V>> time) implements UpsertDecoder<K, V> {
    @Override
    public void open(DeserializationSchema.InitializationContext context) throws Exception {
        key.open(context);
        value.open(context);
    }

    @Override
    public void decode(ConsumerRecord<byte[], byte[]> record, Output<Change<K, V>> out) throws Exception {
        if (record.key() == null) {
            throw new InputException("it has no key, which a table's record needs");
        }
        K id = one(Deserializers.rows(key, record.key()), "key");
        if (record.value() != null) {
            Change<K, V> upsert = Change.upsert(id, one(ValueDecoder.valuesOf(value, record), "value"));
            out.emit(upsert, time == null ? RecordDecoder.timestamp(record) : time.of(upsert));
        } else {
            UpsertDecoder.emitTombstone(Change.delete(id), record, time != null, out);
        }
    }

    private static <T> T one(List<T> rows, String part) {
        if (rows.size() != 1) {
            throw new InputException("the deserializer made " + rows.size() + " results of its " + part
                    + ", and a table needs exactly one");
        }
        return rows.get(0);
    }
}
