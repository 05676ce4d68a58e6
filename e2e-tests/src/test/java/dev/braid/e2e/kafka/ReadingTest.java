package dev.braid.e2e.kafka;

import static dev.braid.e2e.Broker.record;
import static dev.braid.e2e.kafka.Topics.BROKER;
import static dev.braid.e2e.kafka.Topics.KAFKA;
import static dev.braid.e2e.kafka.Topics.TEXT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.braid.connect.kafka.DeadLetter;
import dev.braid.connect.kafka.JsonFormat;
import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.connect.kafka.KafkaInput;
import dev.braid.connect.kafka.KafkaRows;
import dev.braid.connect.kafka.RecordDecoder;
import dev.braid.e2e.Broker;
import dev.braid.e2e.Collected;
import dev.braid.e2e.Collected.Arrival;
import dev.braid.e2e.Job;
import dev.braid.e2e.LocalFlink;
import dev.braid.table.Change;
import java.io.IOException;
import java.net.ConnectException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.formats.avro.AvroDeserializationSchema;
import org.apache.flink.formats.avro.AvroSerializationSchema;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What records become. */
public class ReadingTest {
    private static final AtomicBoolean REGISTRY_DOWN = new AtomicBoolean();

    public record Rate(long cents, long validFrom) {}

    private final StreamExecutionEnvironment env = LocalFlink.environment(2);

    @Test
    void aTombstoneDeletesAndIsDatedByItsRecord() throws Exception {
        String topic = BROKER.compactedTopic("rates", 1);
        BROKER.send(List.of(
                record(topic, 0, 9000L, "EUR", "{\"cents\": 110, \"valid_from\": 100}"),
                record(topic, 0, 9001L, "EUR", null),
                record(topic, 0, 9002L, "GBP", "{\"cents\": 130, \"valid_from\": 200}")));
        var changes = Collected.from(KafkaInput.table(KAFKA, topic, TEXT, JsonFormat.of(Rate.class))
                .time(change -> change.value().validFrom())
                .disorder(Duration.ofMillis(10))
                .uid("rates")
                .read(env)
                .rows());

        try (Job job = Job.start(env)) {
            job.await("the table to load", () -> changes.watermark() > 0);
        }

        assertThat(changes.arrivals())
                .extracting(Arrival::row, Arrival::time)
                .containsExactly(
                        tuple(Change.upsert("EUR", new Rate(110, 100)), 100L),
                        tuple(Change.delete("EUR"), 9001L),
                        tuple(Change.upsert("GBP", new Rate(130, 200)), 200L));
        assertThat(changes.watermark()).isEqualTo(189);
    }

    @Test
    void readsAvroOverSasl() throws Exception {
        Schema schema =
                SchemaBuilder.record("Customer").fields().requiredString("name").endRecord();
        GenericRecord ann = new GenericRecordBuilder(schema).set("name", "Ann").build();
        String topic = BROKER.compactedTopic("customers", 2);
        BROKER.send(new ProducerRecord<>(
                topic,
                "c1".getBytes(UTF_8),
                AvroSerializationSchema.forGeneric(schema).serialize(ann)));
        KafkaCluster kafka = KafkaCluster.at(BROKER.securedAddress()).with(Broker.login(Broker.PASSWORD));

        var customers = KafkaInput.table(kafka, topic, TEXT, AvroDeserializationSchema.forGeneric(schema));
        var changes =
                Collected.from(customers.bounded().uid("customers").read(env).rows());
        Job.run(env);

        assertThat(changes.rows()).containsExactly(Change.upsert("c1", ann));
    }

    @Test
    void unreadableRecordsAreDivertedWhole() throws Exception {
        String topic = BROKER.topic("rates", 2);
        byte[] binary = {0, 0, 0, 0, 7, -1};
        BROKER.send(List.of(
                record(topic, 1, 10L, "EUR", "{\"cents\": 1"),
                record(topic, 1, 11L, null, "{\"cents\": 2, \"validFrom\": 5}"),
                new ProducerRecord<>(topic, 1, 12L, "CHF".getBytes(UTF_8), binary),
                record(topic, 1, 13L, "GBP", "{\"cents\": 3, \"validFrom\": 5}")));
        KafkaRows<Change<String, Rate>> read = KafkaInput.table(KAFKA, topic, TEXT, JsonFormat.of(Rate.class))
                .divertUnreadable()
                .bounded()
                .uid("rates")
                .read(env);
        var changes = Collected.from(read.rows());
        var letters = Collected.from(read.rejected());

        Job.run(env);

        assertThat(changes.arrivals())
                .extracting(Arrival::row, Arrival::time)
                .containsExactly(tuple(Change.upsert("GBP", new Rate(3, 5)), 13L));
        assertThat(letters.rows())
                .extracting(DeadLetter::topic, DeadLetter::partition, DeadLetter::offset, DeadLetter::timestamp)
                .containsExactly(tuple(topic, 1, 0L, 10L), tuple(topic, 1, 1L, 11L), tuple(topic, 1, 2L, 12L));
        assertThat(letters.rows().get(0).reason()).startsWith("it is not valid JSON");
        assertThat(letters.rows().get(0).toJson().text("value")).isEqualTo("{\"cents\": 1");
        assertThat(letters.rows().get(1).reason()).contains("no key");
        assertThat(letters.rows().get(2).value()).isEqualTo(binary);
        assertThat(letters.rows().get(2).toJson().text("valueBase64")).isEqualTo("AAAAAAf/");
    }

    @Test
    void oneDecoderReadsSeveralTopicsAndLearnsPositions() throws Exception {
        String first = BROKER.topic("first", 1);
        String second = BROKER.topic("second", 2);
        BROKER.send(List.of(record(first, 0, 1L, null, "a b"), record(first, 0, 2L, null, "c !")));
        try (var transaction = new Topics.OpenTransaction(record(second, 0, 3L, null, "d"))) {
            transaction.commit();
        }
        var read = KafkaInput.decoded(KAFKA, List.of(first, second), new Words(), Types.STRING)
                .divertUnreadable()
                .uid("words")
                .read(env);
        var words = Collected.from(read.rows());
        var letters = Collected.from(read.rejected());
        List<String> ends = List.of(first + "-0@2", second + "-0@2", second + "-1@0");

        try (Job job = Job.start(env)) {
            job.await(
                    "every partition's end",
                    () -> words.rows().containsAll(ends) && letters.rows().size() == 1);
        }

        assertThat(words.rows())
                .containsSubsequence("a", "b", ends.get(0))
                .containsSubsequence("d", ends.get(1))
                .doesNotContain("c");
    }

    @Test
    void aRegistryThatIsDownMakesNoDeadLetter() throws Exception {
        String topic = BROKER.topic("events", 1);
        BROKER.send(topic, null, "a");
        REGISTRY_DOWN.set(true);
        RecordDecoder<String> decoder = (record, out) -> {
            if (REGISTRY_DOWN.getAndSet(false)) {
                throw new IOException("no schema", new ConnectException());
            }
            out.emit(new String(record.value(), UTF_8), record.timestamp());
        };
        var restarting = LocalFlink.environment(1, LocalFlink.restarting());
        var read = KafkaInput.decoded(KAFKA, List.of(topic), decoder, Types.STRING)
                .divertUnreadable()
                .bounded()
                .uid("events")
                .read(restarting);
        var rows = Collected.from(read.rows());
        var letters = Collected.from(read.rejected());

        Job.run(restarting);

        assertThat(rows.rows()).containsExactly("a");
        assertThat(letters.rows()).isEmpty();
    }

    @Test
    void aBoundedInputEndsAfterARestore(@TempDir Path folder) throws Exception {
        String topic = BROKER.topic("events", 1);
        BROKER.send(topic, null, "a");
        String savepoint;
        try (var open = new Topics.OpenTransaction(record(topic, 0, 1L, null, "b"))) {
            var before = Collected.from(
                    Topics.events(topic).bounded().parallelism(1).read(env).rows());
            try (Job job = Job.start(env)) {
                job.await("the first row", () -> !before.rows().isEmpty());
                savepoint = job.stop(folder);
            }
            open.commit();
        }
        BROKER.send(topic, null, "past the end");

        var resumed = LocalFlink.environment(2);
        var after = Collected.from(Topics.events(topic).bounded().read(resumed).rows());
        try (Job job = Job.resume(resumed, savepoint)) {
            job.awaitEnd();
        }

        assertThat(after.rows()).containsExactly("b");
    }

    @Test
    void takesOverTheOffsetsOfAPlainKafkaSource(@TempDir Path folder) throws Exception {
        String topic = BROKER.topic("events", 1);
        BROKER.send(topic, null, "old");
        KafkaSource<String> plain = KafkaSource.<String>builder()
                .setProperties(KAFKA.properties())
                .setTopics(topic)
                .setValueOnlyDeserializer(TEXT)
                .build();
        var before = Collected.from(
                env.fromSource(plain, WatermarkStrategy.noWatermarks(), "plain").uid("events"));
        String savepoint;
        try (Job job = Job.start(env)) {
            job.await("the first row", () -> !before.rows().isEmpty());
            savepoint = job.stop(folder);
        }
        BROKER.send(topic, null, "new");

        var resumed = LocalFlink.environment(2);
        var input = Topics.events(topic).startAt(OffsetsInitializer.latest());
        var after = Collected.from(input.read(resumed).rows());
        try (Job job = Job.resume(resumed, savepoint)) {
            job.await("the second row", () -> !after.rows().isEmpty());
        }

        assertThat(after.rows()).containsExactly("new");
    }

    /** Fails halfway through a record, at an exclamation mark. */
    private static final class Words implements RecordDecoder<String> {
        private static final long serialVersionUID = 1L;

        @Override
        public void decode(ConsumerRecord<byte[], byte[]> record, Output<String> out) {
            for (String word : new String(record.value(), UTF_8).split(" ", -1)) {
                if (word.equals("!")) {
                    throw new IllegalArgumentException("not a word");
                }
                out.emit(word, record.timestamp());
            }
        }

        @Override
        public void onPosition(TopicPartition partition, long position, Output<String> out) {
            out.emitWithoutWatermark(partition + "@" + position, NO_TIME);
        }
    }
}
