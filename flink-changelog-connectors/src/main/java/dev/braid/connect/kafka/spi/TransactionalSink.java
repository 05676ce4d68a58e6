package dev.braid.connect.kafka.spi;

import dev.braid.common.Wording;
import dev.braid.connect.kafka.internal.ConnectorVersion;
import dev.braid.connect.kafka.internal.sink.PendingTransaction;
import dev.braid.connect.kafka.internal.sink.StockSink;
import dev.braid.connect.kafka.internal.sink.TransactionCommitter;
import dev.braid.connect.kafka.internal.sink.TransactionWriter;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Properties;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.api.connector.sink2.CommitterInitContext;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.StatefulSinkWriter;
import org.apache.flink.api.connector.sink2.SupportsCommitter;
import org.apache.flink.api.connector.sink2.SupportsWriterState;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.connector.kafka.sink.KafkaRecordSerializationSchema;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessage;
import org.apache.flink.streaming.api.connector.sink2.SupportsPostCommitTopology;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.kafka.clients.producer.ProducerConfig;

/**
 * Wraps Flink's exactly-once Kafka sink, which only logs a transaction that it can no longer commit, and fails in an
 * outage. This one stops the job for the first, and waits out the second.
 *
 * @param prefix the start of the transactional ids
 * @param rewritten whether the job compares the topic with its state when it starts, and writes again what is missing
 */
public record TransactionalSink<T>(
        String uid,
        OutputTopic target,
        String prefix,
        KafkaRecordSerializationSchema<T> records,
        Wording wording,
        boolean rewritten)
        implements Sink<T>,
                SupportsWriterState<T, Object>,
                SupportsCommitter<PendingTransaction>,
                SupportsPostCommitTopology<PendingTransaction> {

    private static final String FOR_EVER_MILLIS = String.valueOf(Integer.MAX_VALUE);

    public TransactionalSink {
        ConnectorVersion.requireItFitsFlink();
    }

    @Override
    public SinkWriter<T> createWriter(WriterInitContext context) throws IOException {
        return restoreWriter(context, List.of());
    }

    @Override
    public StatefulSinkWriter<T, Object> restoreWriter(WriterInitContext context, Collection<Object> restored)
            throws IOException {
        return TransactionWriter.open(this, context, restored);
    }

    @Override
    public SimpleVersionedSerializer<Object> getWriterStateSerializer() {
        return stock().stateSerializer();
    }

    @Override
    public Committer<PendingTransaction> createCommitter(CommitterInitContext context) throws IOException {
        return new TransactionCommitter(
                this,
                stock().committer(context),
                context.getRestoredCheckpointId().orElse(0));
    }

    @Override
    public SimpleVersionedSerializer<PendingTransaction> getCommittableSerializer() {
        return new PendingTransaction.Serializer(stock().committableSerializer(), target.topic());
    }

    @Override
    public void addPostCommitTopology(DataStream<CommittableMessage<PendingTransaction>> committed) {
        stock().colocate(committed);
    }

    public Properties producerProperties() {
        Properties properties = new Properties();
        properties.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, FOR_EVER_MILLIS);
        properties.put(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, FOR_EVER_MILLIS);
        properties.put(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, String.valueOf(SizeLimit.PRODUCER_BYTES));
        properties.putAll(target.properties());
        return properties;
    }

    private StockSink<T> stock() {
        return new StockSink<>(this, producerProperties());
    }
}
