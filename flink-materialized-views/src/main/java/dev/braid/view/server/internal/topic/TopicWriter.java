package dev.braid.view.server.internal.topic;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.braid.connect.InputException;
import dev.braid.connect.kafka.internal.Commits;
import dev.braid.view.server.internal.feed.Delta;
import dev.braid.view.server.internal.schema.Shape;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Properties;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.connector.kafka.lineage.DefaultKafkaDatasetFacet;
import org.apache.flink.connector.kafka.lineage.DefaultKafkaDatasetIdentifier;
import org.apache.flink.connector.kafka.lineage.KafkaDatasetFacet;
import org.apache.flink.connector.kafka.lineage.KafkaDatasetFacetProvider;
import org.apache.flink.connector.kafka.sink.KafkaRecordSerializationSchema;
import org.apache.flink.connector.kafka.sink.KafkaSink;
import org.apache.flink.connector.kafka.sink.TransactionNamingStrategy;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/** Adds to a job the operators that write a view to its topic. */
public final class TopicWriter {
    /** The longest that a broker allows unless told otherwise. */
    private static final String TRANSACTION_MILLIS = "900000";

    private TopicWriter() {}

    /** Returns the topic's count of partitions. Those not given are the brokers' defaults. */
    public static int prepare(Address address, Optional<Integer> partitions, Optional<Short> replicas) {
        try (TopicAdmin admin = new TopicAdmin(address)) {
            return admin.createIfMissing(partitions, replicas);
        } catch (KafkaException e) {
            throw new InputException("cannot prepare " + address + ": " + Follower.problem(e), e);
        }
    }

    public static void attach(String name, Shape shape, DataStream<Delta> deltas, Address address, int partitions) {
        Properties settings = address.properties();
        settings.putIfAbsent("transaction.timeout.ms", TRANSACTION_MILLIS);
        String uid = "topic-sink-" + name.toLowerCase(Locale.ROOT);
        Commits.require(deltas, settings, uid);
        KafkaSink<Outgoing> sink = KafkaSink.<Outgoing>builder()
                .setKafkaProducerConfig(settings)
                .setDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
                .setTransactionalIdPrefix("braid-view." + address.topic() + ".")
                .setTransactionNamingStrategy(TransactionNamingStrategy.POOLING)
                .setRecordSerializer(new Records(address.topic()))
                .build();
        new TopicOperator(name, shape, address, partitions)
                .attach(deltas, "topic", TypeInformation.of(Outgoing.class))
                .sinkTo(sink)
                .name(uid)
                .uid(uid)
                .setParallelism(1)
                .setMaxParallelism(1);
    }

    /** It names its topic, in which a sink that pools its transactional ids looks for open transactions. */
    private record Records(String topic)
            implements KafkaRecordSerializationSchema<Outgoing>, KafkaDatasetFacetProvider {
        @Override
        public ProducerRecord<byte[], byte[]> serialize(
                Outgoing record, KafkaSinkContext context, @Nullable Long time) {
            return new ProducerRecord<>(
                    topic,
                    record.partition(),
                    record.key().getBytes(UTF_8),
                    record.value().isEmpty() ? null : record.value().getBytes(UTF_8),
                    new RecordHeaders()
                            .add(record.headerName(), record.headerValue().getBytes(UTF_8)));
        }

        @Override
        public Optional<KafkaDatasetFacet> getKafkaDatasetFacet() {
            return Optional.of(new DefaultKafkaDatasetFacet(DefaultKafkaDatasetIdentifier.ofTopics(List.of(topic))));
        }
    }
}
