package dev.braid.e2e.recovery;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.connect.JsonRecord;
import dev.braid.connect.file.FileInput;
import dev.braid.connect.file.FileOutput;
import dev.braid.connect.file.FileRows;
import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.connect.kafka.KafkaOutput;
import dev.braid.e2e.Await;
import dev.braid.e2e.Broker;
import dev.braid.e2e.Job;
import dev.braid.e2e.LocalFlink;
import dev.braid.e2e.view.Pull;
import dev.braid.view.Aggregate;
import dev.braid.view.ZStream;
import dev.braid.view.server.Columns;
import dev.braid.view.server.Served;
import dev.braid.view.server.ViewServer;
import dev.braid.view.server.ViewTopic;
import dev.braid.view.step.StepClock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The same promise for a file's reader and writer, a Kafka output, a view's topic and its writer. The savepoint is
 * taken partway through the file. Only its first and last rows go to Kafka, so no transaction is open in between.
 */
public class StoredOutputFormatsTest {

    private static final String SAVEPOINT = "outputs.gz";
    private static final String ROWS_READ = "outputs.txt";
    private static final String VIEW_RECORDS = "view-topic.jsonl";
    private static final String VIEW = "parities";
    private static final String EVENTS = "events";
    private static final int ROWS = 50_000;
    private static final int ENDS = 4;

    public record Parity(boolean odd, long rows) {}

    @TempDir
    Path folder;

    @ParameterizedTest
    @MethodSource("dev.braid.e2e.recovery.Savepoints#alsoOfFlink120")
    void anEarlierSavepointAndTopicGoOn(Path saved) throws Exception {
        int read = Integer.parseInt(Files.readString(saved.resolve(ROWS_READ)).strip());
        Files.write(folder.resolve("copy"), ids(0, read + 7).toList());
        try (Broker broker = Broker.start();
                ViewServer server = ViewServer.builder().port(0).start()) {
            broker.create(VIEW, 2, Map.of("cleanup.policy", "compact", "min.compaction.lag.ms", "3600000"));
            broker.send(Files.readAllLines(saved.resolve(VIEW_RECORDS)).stream()
                    .map(StoredOutputFormatsTest::record)
                    .toList());
            server.follow(VIEW, topic(broker));
            await(server, "[false,2]", "[true,2]");

            try (Job job = Job.resume(job(broker, 0), Savepoints.unpack(saved.resolve(SAVEPOINT), folder))) {
                job.awaitEnd();
            }

            await(server, "[false,4]", "[true,4]");
            assertThat(broker.values(EVENTS)).isEqualTo(ids(ROWS - ENDS, ROWS).toList());
            assertThat(Files.readAllLines(folder.resolve("copy")))
                    .isEqualTo(ids(0, ROWS).toList());
        }
    }

    @Test
    @EnabledIfSystemProperty(named = Savepoints.WRITE, matches = ".+")
    void write() throws Exception {
        try (Broker broker = Broker.start();
                Job job = Job.start(job(broker, 1))) {
            job.await("the first rows", () -> broker.fold(VIEW).containsValue("{\"odd\":true,\"rows\":2}"));
            job.awaitCheckpoints(3);
            Path saved = Savepoints.pack(job.stop(folder), SAVEPOINT);

            int read = Files.readAllLines(folder.resolve("copy")).size();
            assertThat(read).isBetween(ENDS, ROWS - ENDS);
            Files.writeString(saved.resolve(ROWS_READ), read + "\n");
            Files.write(
                    saved.resolve(VIEW_RECORDS),
                    broker.committed(VIEW).stream()
                            .map(StoredOutputFormatsTest::line)
                            .toList());
        }
    }

    private StreamExecutionEnvironment job(Broker broker, long pauseMillis) throws IOException {
        Path file = Files.write(
                folder.resolve("ids.csv"),
                Stream.concat(Stream.of("id"), ids(0, ROWS)).toList());
        StreamExecutionEnvironment env = LocalFlink.environment(
                1, Configuration.fromMap(Map.of("execution.checkpointing.data-inline-threshold", "1mb")));
        FileInput<JsonRecord> input = FileInput.of(file.toString());
        DataStream<Integer> ids = FileRows.read(env, "ids", input).rows(input).map(row -> {
            Thread.sleep(pauseMillis);
            return Integer.valueOf(row.text("id"));
        });
        FileOutput.toFile(ids, folder.resolve("copy").toString(), "copy");

        DataStream<Integer> ends = ids.filter(id -> id < ENDS || id >= ROWS - ENDS);
        KafkaOutput.events(KafkaCluster.at(broker.address()), EVENTS, new SimpleStringSchema())
                .createIfMissing(1, 1)
                .uid(EVENTS)
                .write(ends.map(String::valueOf));
        ZStream<Parity> parities = ZStream.inserts(
                        StepClock.create(env, "clock").stamp(ends))
                .groupBy(id -> id % 2 == 1)
                .uid("counts")
                .aggregate(Aggregate.count(), Parity::new, Types.POJO(Parity.class));
        topic(broker)
                .write(Served.view(
                        VIEW, parities, Columns.ofRecord(Parity.class).key("odd")));
        return env;
    }

    private static ViewTopic topic(Broker broker) {
        return ViewTopic.of(KafkaCluster.at(broker.address()), VIEW).partitions(2);
    }

    private static void await(ViewServer server, String... rows) throws Exception {
        Await.until(
                List.of(rows).toString(),
                () -> Pull.of(server.uri(), "SELECT * FROM " + VIEW).rows().equals(List.of(rows)));
    }

    private static Stream<String> ids(int from, int until) {
        return IntStream.range(from, until).mapToObj(String::valueOf);
    }

    private static String line(ConsumerRecord<byte[], byte[]> record) {
        Header header = record.headers().toArray()[0];
        return JsonRecord.of(new TreeMap<>(Map.of(
                        "partition",
                        String.valueOf(record.partition()),
                        "key",
                        new String(record.key(), UTF_8),
                        "value",
                        record.value() == null ? "" : new String(record.value(), UTF_8),
                        "header",
                        header.key(),
                        "headerValue",
                        new String(header.value(), UTF_8))))
                .toString();
    }

    private static ProducerRecord<byte[], byte[]> record(String line) {
        JsonRecord fields = JsonRecord.parse(line);
        String value = (String) fields.get("value");
        ProducerRecord<byte[], byte[]> record = Broker.record(
                VIEW,
                Integer.valueOf(fields.text("partition")),
                null,
                fields.text("key"),
                value.isEmpty() ? null : value);
        record.headers().add(fields.text("header"), fields.text("headerValue").getBytes(UTF_8));
        return record;
    }
}
