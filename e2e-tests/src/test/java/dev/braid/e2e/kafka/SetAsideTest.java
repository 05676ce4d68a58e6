package dev.braid.e2e.kafka;

import static dev.braid.e2e.Broker.record;
import static dev.braid.e2e.kafka.Topics.BROKER;
import static dev.braid.e2e.kafka.Topics.KAFKA;
import static dev.braid.e2e.kafka.Topics.stopOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.sun.net.httpserver.HttpServer;
import dev.braid.common.Wording;
import dev.braid.connect.debezium.DebeziumTable;
import dev.braid.connect.kafka.DeadLetter;
import dev.braid.connect.kafka.JsonFormat;
import dev.braid.connect.kafka.KafkaInput;
import dev.braid.connect.kafka.RecordDecoder;
import dev.braid.e2e.Collected;
import dev.braid.e2e.Collected.Arrival;
import dev.braid.e2e.Job;
import dev.braid.e2e.LocalFlink;
import dev.braid.e2e.Loopback;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.formats.avro.AvroDeserializationSchema;
import org.apache.flink.formats.avro.AvroSerializationSchema;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which records are set aside, and that none is without the user's word. */
class SetAsideTest {
    private static final int NUMBERS = 60_000;
    private static final long YEARS = Duration.ofDays(3000).toMillis();

    private final StreamExecutionEnvironment env = LocalFlink.environment(1);
    private final long now = System.currentTimeMillis();

    @Test
    void deadLettersThatNobodyReadsStopTheJob() throws Exception {
        String topic = BROKER.topic("debezium", 1);
        BROKER.send(topic, null, "no JSON");
        var table = DebeziumTable.of(topic).divertUnreadable().read(env, "in", KAFKA);
        Collected.from(table.changes());
        table.rejected();
        assertThat(stopOf(Job.start(env))).contains("partition 0, offset 0", "give rejected() a sink");

        var command = LocalFlink.environment(1);
        Wording.SQL_COMMAND.useIn(command);
        Collected.from(DebeziumTable.of(topic).read(command, "in", KAFKA).changes());
        assertThat(stopOf(Job.start(command))).endsWith("--rejects FILE").doesNotContain("Unreadable");

        BROKER.send(Topics.debezium(topic, "c", 10, "a", "Ann"));
        var dropping = LocalFlink.environment(1);
        var changes = Collected.from(DebeziumTable.of(topic)
                .dropUnreadable()
                .read(dropping, "in", KAFKA)
                .changes());
        try (Job job = Job.start(dropping)) {
            job.await("the good record", () -> changes.rows().size() == 1);
        }
    }

    /**
     * The slow step fills every buffer, so an unaligned checkpoint holds rows that the source's task has sent. Flink
     * restores those only into the same graph, which dropping keeps.
     */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theCheckpointBeforeAStopRestoresWithARemedy(boolean inFlight, @TempDir Path folder) throws Exception {
        String topic = BROKER.topic("numbers", 1);
        BROKER.send(LongStream.range(0, NUMBERS)
                .mapToObj(i -> record(topic, 0, null, null, Long.toString(i)))
                .toList());
        Configuration settings = Configuration.fromMap(Map.of(
                "execution.checkpointing.unaligned.enabled", String.valueOf(inFlight),
                "execution.checkpointing.externalized-checkpoint-retention", "RETAIN_ON_CANCELLATION",
                "execution.checkpointing.dir", folder.toUri().toString()));
        var first = LocalFlink.environment(1, settings);
        var before = slowly(numbers(topic).read(first).rows(), inFlight ? 20 : 0);
        try (Job job = Job.start(first)) {
            job.await("the first row", () -> !before.rows().isEmpty());
            job.awaitCheckpoints(2);
            job.await("full buffers", () -> !inFlight || job.bytesCheckpointedInFlight() > 100_000);
        }
        String checkpoint = lastCheckpoint(folder);
        BROKER.send(List.of(record(topic, 0, null, null, "bad"), record(topic, 0, null, null, "-1")));

        var same = LocalFlink.environment(1, settings);
        slowly(numbers(topic).read(same).rows(), 0);
        assertThat(stopOf(Job.resume(same, checkpoint))).contains("offset " + NUMBERS);

        var next = LocalFlink.environment(1, settings);
        var read = (inFlight ? numbers(topic).dropUnreadable() : numbers(topic).divertUnreadable()).read(next);
        var letters = inFlight ? null : Collected.from(read.rejected());
        var after = slowly(read.rows(), 0);
        try (Job job = Job.resume(next, checkpoint)) {
            job.await("the last number", () -> after.rows().contains(-1L));
            job.await("the letter", () -> letters == null || letters.rows().size() == 1);
        }
        assertThat(Stream.concat(before.rows().stream(), after.rows().stream())
                        .distinct()
                        .count())
                .isEqualTo(NUMBERS + 1);
    }

    /** The first fails to decode. The second starts as a value of one letter, and has bytes left over. */
    @ParameterizedTest
    @ValueSource(strings = {"{\"name\": \"this is JSON\"}", "\2a\2b\2c"})
    void aRecordThatIsNotAvroSpoilsNoOther(String odd) throws Exception {
        Schema schema =
                SchemaBuilder.record("Row").fields().requiredString("name").endRecord();
        var avro = AvroSerializationSchema.forGeneric(schema);
        String topic = BROKER.topic("avro", 1);
        List<String> names = IntStream.range(0, 1000).mapToObj(i -> "n" + i).toList();
        List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
        names.forEach(name -> records.add(new ProducerRecord<>(
                topic,
                avro.serialize(
                        new GenericRecordBuilder(schema).set("name", name).build()))));
        records.add(10, record(topic, 0, null, null, odd));
        BROKER.send(records);
        var read = KafkaInput.events(KAFKA, topic, AvroDeserializationSchema.forGeneric(schema))
                .divertUnreadable()
                .bounded()
                .uid("in")
                .read(env);
        var rows = Collected.from(read.rows().map(row -> row.get("name").toString(), Types.STRING));
        var letters = Collected.from(read.rejected());

        Job.run(env);

        assertThat(rows.rows()).isEqualTo(names);
        assertThat(letters.rows()).extracting(DeadLetter::offset).containsExactly(10L);
    }

    @Test
    void aRegistrysOutageIsWaitedOutWithoutARestart() throws Exception {
        AtomicInteger status = new AtomicInteger(503);
        HttpServer registry = HttpServer.create(new InetSocketAddress(Loopback.HOST, 0), 0);
        registry.createContext("/", request -> {
            request.sendResponseHeaders(request.getRequestURI().getPath().equals("/unknown") ? 404 : status.get(), -1);
            request.close();
        });
        registry.start();
        String address = "http://" + Loopback.HOST + ":" + registry.getAddress().getPort() + "/";
        RecordDecoder<String> decoder = (record, out) -> {
            String id = new String(record.value(), UTF_8);
            try (InputStream schema = URI.create(address + id).toURL().openStream()) {
                out.emit(id, record.timestamp());
            }
        };
        String topic = BROKER.topic("events", 1);
        BROKER.send(Stream.of("a", "unknown", "b")
                .map(id -> record(topic, 0, null, null, id))
                .toList());
        var read = KafkaInput.decoded(KAFKA, List.of(topic), decoder, Types.STRING)
                .divertUnreadable()
                .uid("events")
                .read(env);
        var rows = Collected.from(read.rows());
        var letters = Collected.from(read.rejected());

        try (Said said = new Said();
                Job job = Job.start(env)) {
            job.await("word of the wait", () -> said.contains(topic + ", partition 0, offset 0, because a service"));
            job.awaitCheckpoints(3);
            status.set(200);
            job.await(
                    "the rows", () -> rows.rows().size() == 2 && !letters.rows().isEmpty());
        } finally {
            registry.stop(0);
        }

        assertThat(rows.rows()).containsExactly("a", "b");
        assertThat(letters.rows()).extracting(DeadLetter::offset).containsExactly(1L);
    }

    @Test
    void aRowYearsAheadStopsTheJobOrIsSetAsideAndNeverMovesTime() throws Exception {
        String topic = BROKER.create(
                BROKER.name("events"), 1, Map.of("message.timestamp.after.max.ms", Long.toString(Long.MAX_VALUE)));
        BROKER.send(List.of(record(topic, 0, now + YEARS, null, "odd"), record(topic, 0, now, null, "good")));
        Collected.from(Topics.events(topic).read(env).rows());
        assertThat(stopOf(Job.start(env)))
                .contains(topic + ", partition 0, offset 0", "more than 1h ahead of the clock", "maxAhead(..)");

        var second = LocalFlink.environment(1);
        var read = Topics.events(topic).divertUnreadable().read(second);
        var rows = Collected.from(read.rows());
        var letters = Collected.from(read.rejected());
        var tolerant = Collected.from(Topics.events(topic)
                .maxAhead(Duration.ofMillis(2 * YEARS))
                .uid("tolerant")
                .read(second)
                .rows());
        try (Job job = Job.start(second)) {
            job.await("both watermarks", () -> rows.watermark() >= now - 1 && tolerant.watermark() >= now - 1);
        }

        assertThat(rows.rows()).containsExactly("good");
        assertThat(letters.rows()).extracting(DeadLetter::offset).containsExactly(0L);
        assertThat(tolerant.rows()).containsExactly("odd", "good");
        assertThat(Math.max(rows.watermark(), tolerant.watermark())).isLessThan(System.currentTimeMillis());
    }

    @Test
    void aTablesChangeYearsAheadIsReportedAndAppliedInItsPlace() throws Exception {
        String topic = BROKER.topic("debezium", 1);
        BROKER.send(List.of(
                Topics.debezium(topic, "c", 10_000, "a", "Ann"),
                Topics.debezium(topic, "u", now + YEARS, "a", "Anna"),
                Topics.debezium(topic, "c", 20_000, "b", "Bo")));
        var table = DebeziumTable.of(topic).divertUnreadable().read(env, "in", KAFKA);
        var changes = Collected.from(table.changes());
        var letters = Collected.from(table.rejected());

        try (Job job = Job.start(env)) {
            job.await(
                    "the table to load",
                    () -> changes.watermark() > 0 && !letters.rows().isEmpty());
        }

        assertThat(changes.arrivals())
                .extracting(arrival -> arrival.row().value().text("name"), Arrival::time)
                .containsExactly(tuple("Ann", 10_000L), tuple("Anna", 10_000L), tuple("Bo", 20_000L));
        assertThat(changes.watermark()).isEqualTo(14_999);
        assertThat(letters.rows()).singleElement().matches(letter -> "1".equals(letter.text("offset")));
    }

    private static KafkaInput<Long> numbers(String topic) {
        return KafkaInput.events(KAFKA, topic, JsonFormat.of(Long.class)).uid("numbers");
    }

    private static Collected<Long> slowly(DataStream<Long> rows, long millis) {
        return Collected.from(rows.keyBy(number -> number, Types.LONG)
                .map(
                        number -> {
                            if (millis > 0) {
                                Thread.sleep(millis);
                            }
                            return number;
                        },
                        Types.LONG)
                .uid("slow"));
    }

    private static String lastCheckpoint(Path folder) throws Exception {
        try (Stream<Path> files = Files.walk(folder)) {
            return files.filter(file -> file.endsWith("_metadata"))
                    .max(Comparator.comparing(file -> file.toFile().lastModified()))
                    .orElseThrow()
                    .toUri()
                    .toString();
        }
    }
}
