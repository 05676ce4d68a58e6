package dev.braid.connect.kafka.internal.sink;

import dev.braid.connect.kafka.internal.ConnectorVersion;
import dev.braid.connect.kafka.spi.TransactionalSink;
import java.io.IOException;
import java.lang.reflect.Field;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.api.connector.sink2.CommitterInitContext;
import org.apache.flink.api.connector.sink2.StatefulSinkWriter;
import org.apache.flink.api.connector.sink2.SupportsCommitter;
import org.apache.flink.api.connector.sink2.SupportsWriterState;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.connector.kafka.lineage.DefaultKafkaDatasetFacet;
import org.apache.flink.connector.kafka.lineage.DefaultKafkaDatasetIdentifier;
import org.apache.flink.connector.kafka.lineage.KafkaDatasetFacet;
import org.apache.flink.connector.kafka.lineage.KafkaDatasetFacetProvider;
import org.apache.flink.connector.kafka.sink.KafkaRecordSerializationSchema;
import org.apache.flink.connector.kafka.sink.KafkaSink;
import org.apache.flink.connector.kafka.sink.KafkaSinkBuilder;
import org.apache.flink.connector.kafka.sink.TransactionNamingStrategy;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessage;
import org.apache.flink.streaming.api.connector.sink2.SupportsPostCommitTopology;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.util.IOUtils;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Flink's exactly-once {@link KafkaSink}, through the interfaces that all its versions share. From version 4 it uses a
 * small pool of transactional ids. Version 3 takes a new id for each checkpoint, and hides the classes of its state and
 * its committables, so those are objects here.
 */
@SuppressWarnings("unchecked") // Each object goes back only to the sink that made it.
public final class StockSink<T> {
    static final String UNKNOWN_VERSION = "this version of flink-connector-kafka is not one that Braid was built for";

    private final TransactionalSink<T> output;
    private final Object sink;

    public StockSink(TransactionalSink<T> output, Properties producer) {
        KafkaSinkBuilder<T> builder = KafkaSink.<T>builder()
                .setKafkaProducerConfig(producer)
                .setDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
                .setTransactionalIdPrefix(output.prefix())
                .setRecordSerializer(new OfTopic<>(output.target().topic(), output.records()));
        if (ConnectorVersion.POOLS_IDS) {
            builder.setTransactionalIdPrefix(poolPrefix(output))
                    .setTransactionNamingStrategy(TransactionNamingStrategy.POOLING);
        }
        this.output = output;
        this.sink = builder.build();
    }

    /**
     * A writer that starts aborts the open transactions whose ids begin with its prefix. The ending keeps the output
     * {@code sales} from aborting those of {@code sales-2}.
     */
    static String poolPrefix(TransactionalSink<?> output) {
        return output.prefix() + "-pool.";
    }

    /** The writer is a {@code CommittingSinkWriter} too. */
    StatefulSinkWriter<T, Object> writer(WriterInitContext context, Collection<Object> states) throws IOException {
        var stateful = (SupportsWriterState<T, Object>) sink;
        if (!ConnectorVersion.POOLS_IDS) {
            return stateful.restoreWriter(context, states);
        }
        long restored = context.getRestoredCheckpointId().orElse(0);
        var writer = stateful.restoreWriter(context, UnpooledIds.migrate(output, states, restored));
        closeAdminClient(writer);
        return writer;
    }

    /** Flink's writer uses the client only as it starts, and never closes it, so each restart would leak a thread. */
    private static void closeAdminClient(AutoCloseable writer) throws IOException {
        try {
            Field client = writer.getClass().getDeclaredField("adminClient");
            client.setAccessible(true);
            ((Admin) client.get(writer)).close(Duration.ZERO);
        } catch (ReflectiveOperationException e) {
            IOUtils.closeQuietly(writer);
            throw new IOException(UNKNOWN_VERSION, e);
        }
    }

    public SimpleVersionedSerializer<Object> stateSerializer() {
        return ((SupportsWriterState<T, Object>) sink).getWriterStateSerializer();
    }

    public Committer<Object> committer(CommitterInitContext context) throws IOException {
        return ((SupportsCommitter<Object>) sink).createCommitter(context);
    }

    public SimpleVersionedSerializer<Object> committableSerializer() {
        return ((SupportsCommitter<Object>) sink).getCommittableSerializer();
    }

    /** A sink that pools its ids puts each committer beside its writer here, and does not look at the committables. */
    public <C> void colocate(DataStream<CommittableMessage<C>> committed) {
        if (sink instanceof SupportsPostCommitTopology<?> pooling) {
            ((SupportsPostCommitTopology<C>) pooling).addPostCommitTopology(committed);
        }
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
