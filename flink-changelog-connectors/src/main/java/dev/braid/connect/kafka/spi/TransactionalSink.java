package dev.braid.connect.kafka.spi;

import dev.braid.common.Wording;
import dev.braid.connect.kafka.internal.sink.PendingTransaction;
import dev.braid.connect.kafka.internal.sink.TransactionCommitter;
import dev.braid.connect.kafka.internal.sink.TransactionWriter;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.api.connector.sink2.CommitterInitContext;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.StatefulSinkWriter;
import org.apache.flink.api.connector.sink2.SupportsCommitter;
import org.apache.flink.api.connector.sink2.SupportsWriterState;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.connector.kafka.lineage.DefaultKafkaDatasetFacet;
import org.apache.flink.connector.kafka.lineage.DefaultKafkaDatasetIdentifier;
import org.apache.flink.connector.kafka.lineage.KafkaDatasetFacet;
import org.apache.flink.connector.kafka.lineage.KafkaDatasetFacetProvider;
import org.apache.flink.connector.kafka.sink.KafkaCommittable;
import org.apache.flink.connector.kafka.sink.KafkaRecordSerializationSchema;
import org.apache.flink.connector.kafka.sink.KafkaSink;
import org.apache.flink.connector.kafka.sink.KafkaWriterState;
import org.apache.flink.connector.kafka.sink.TransactionNamingStrategy;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessage;
import org.apache.flink.streaming.api.connector.sink2.SupportsPostCommitTopology;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Flink's exactly-once {@link KafkaSink}, with pooled transactional ids. That sink only logs a transaction that it can
 * no longer commit, and fails in an outage. This one stops the job for the first, and waits out the second.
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
                SupportsWriterState<T, KafkaWriterState>,
                SupportsCommitter<PendingTransaction>,
                SupportsPostCommitTopology<PendingTransaction> {

    private static final String FOR_EVER_MILLIS = String.valueOf(Integer.MAX_VALUE);

    @Override
    public SinkWriter<T> createWriter(WriterInitContext context) throws IOException {
        return restoreWriter(context, List.of());
    }

    @Override
    public StatefulSinkWriter<T, KafkaWriterState> restoreWriter(
            WriterInitContext context, Collection<KafkaWriterState> restored) throws IOException {
        return TransactionWriter.open(this, context, restored);
    }

    @Override
    public SimpleVersionedSerializer<KafkaWriterState> getWriterStateSerializer() {
        return kafkaSink(producerProperties()).getWriterStateSerializer();
    }

    @Override
    public Committer<PendingTransaction> createCommitter(CommitterInitContext context) {
        return new TransactionCommitter(
                this,
                kafkaSink(producerProperties()).createCommitter(context),
                context.getRestoredCheckpointId().orElse(0));
    }

    @Override
    public SimpleVersionedSerializer<PendingTransaction> getCommittableSerializer() {
        return new PendingTransaction.Serializer(
                kafkaSink(producerProperties()).getCommittableSerializer(), target.topic());
    }

    /** Flink's sink puts each committer beside its writer here, and does not look at the committables. */
    @Override
    @SuppressWarnings("unchecked")
    public void addPostCommitTopology(DataStream<CommittableMessage<PendingTransaction>> committed) {
        DataStream<?> any = committed;
        kafkaSink(producerProperties()).addPostCommitTopology((DataStream<CommittableMessage<KafkaCommittable>>) any);
    }

    /**
     * A writer that starts aborts the open transactions whose ids begin with its prefix. The ending keeps the output
     * {@code sales} from aborting those of {@code sales-2}.
     */
    public String poolPrefix() {
        return prefix + "-pool.";
    }

    public Properties producerProperties() {
        Properties properties = new Properties();
        properties.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, FOR_EVER_MILLIS);
        properties.put(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, FOR_EVER_MILLIS);
        properties.put(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, String.valueOf(SizeLimit.PRODUCER_BYTES));
        properties.putAll(target.properties());
        return properties;
    }

    public KafkaSink<T> kafkaSink(Properties producer) {
        return KafkaSink.<T>builder()
                .setKafkaProducerConfig(producer)
                .setDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
                .setTransactionalIdPrefix(poolPrefix())
                .setTransactionNamingStrategy(TransactionNamingStrategy.POOLING)
                .setRecordSerializer(new OfTopic<>(target.topic(), records))
                .build();
    }

    /** Names the topic in which a sink that pools its ids looks for open transactions. */
    private record OfTopic<T>(String topic, KafkaRecordSerializationSchema<T> records)
            implements KafkaRecordSerializationSchema<T>, KafkaDatasetFacetProvider {
        @Override
        public @Nullable ProducerRecord<byte[], byte[]> serialize(
                T row, KafkaSinkContext context, @Nullable Long time) {
            return records.serialize(row, context, time);
        }

        @Override
        public Optional<KafkaDatasetFacet> getKafkaDatasetFacet() {
            return Optional.of(new DefaultKafkaDatasetFacet(DefaultKafkaDatasetIdentifier.ofTopics(List.of(topic))));
        }
    }
}
