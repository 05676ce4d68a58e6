package dev.braid.view.server.internal.topic;

import dev.braid.common.Wording;
import dev.braid.connect.InputException;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.kafka.spi.Commits;
import dev.braid.connect.kafka.spi.OutputTopic;
import dev.braid.connect.kafka.spi.Oversized;
import dev.braid.connect.kafka.spi.TransactionalSink;
import dev.braid.engine.report.Stops;
import dev.braid.engine.types.InferredTypes;
import dev.braid.view.server.internal.feed.Delta;
import dev.braid.view.server.internal.schema.Shape;
import java.util.Locale;
import java.util.Optional;
import java.util.Properties;
import org.apache.flink.connector.kafka.sink.KafkaRecordSerializationSchema;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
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

    /** Returns the reports of the rows that are too large for the topic. */
    public static DataStream<JsonRecord> attach(
            String name, Shape shape, DataStream<Delta> deltas, Address address, int partitions, boolean drop) {
        Properties settings = address.properties();
        settings.putIfAbsent("transaction.timeout.ms", TRANSACTION_MILLIS);
        String uid = "topic-sink-" + name.toLowerCase(Locale.ROOT);
        Commits.require(deltas, settings, uid);
        Stops.keepLastCheckpoint(deltas.getExecutionEnvironment());
        Wording wording = Wording.of(deltas.getExecutionEnvironment());
        String topic = address.topic();
        OutputTopic target = new OutputTopic(settings, topic, 0, (short) 0, true);
        Oversized oversized = new Oversized(
                topic,
                wording,
                drop,
                "read what writeWithRejects(..) of the ViewTopic returns, or call dropOversized()");
        SingleOutputStreamOperator<Outgoing> records = new TopicOperator(
                        name, shape, address, partitions, target, oversized)
                .attach(deltas, "topic", InferredTypes.of(Outgoing.class));
        String ids = "braid-view." + topic + ".";
        records.sinkTo(new TransactionalSink<>(uid, target, ids, new Records(topic), wording, true))
                .name(uid)
                .uid(uid)
                .setParallelism(1)
                .setMaxParallelism(1);
        return records.getSideOutput(Oversized.REPORTS);
    }

    private record Records(String topic) implements KafkaRecordSerializationSchema<Outgoing> {
        @Override
        public ProducerRecord<byte[], byte[]> serialize(
                Outgoing record, KafkaSinkContext context, @Nullable Long time) {
            return record.in(topic);
        }
    }
}
