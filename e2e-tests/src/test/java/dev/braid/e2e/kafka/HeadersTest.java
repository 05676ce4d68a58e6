package dev.braid.e2e.kafka;

import static dev.braid.e2e.kafka.Topics.BROKER;
import static dev.braid.e2e.kafka.Topics.KAFKA;
import static dev.braid.e2e.kafka.Topics.TEXT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.connect.JsonRecord;
import dev.braid.connect.kafka.JsonFormat;
import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.connect.kafka.KafkaHeaders;
import dev.braid.connect.kafka.KafkaInput;
import dev.braid.connect.kafka.KafkaOutput;
import dev.braid.connect.kafka.KafkaRecord;
import dev.braid.connect.kafka.KafkaRecordFormat;
import dev.braid.e2e.Await;
import dev.braid.e2e.Broker;
import dev.braid.e2e.Collected;
import dev.braid.e2e.Job;
import dev.braid.e2e.LocalFlink;
import dev.braid.e2e.Stopped;
import dev.braid.join.IntervalJoin;
import dev.braid.join.LookupJoin;
import dev.braid.join.TableJoin;
import dev.braid.join.TemporalJoin;
import dev.braid.table.Change;
import dev.braid.table.ChangelogTable;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.function.SerializableFunction;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Headers and the places of records, from an input through joins to an output. */
public class HeadersTest {
    private static final List<Header> ODD = List.of(
            new RecordHeader("hop", "one".getBytes(UTF_8)),
            new RecordHeader("flag", null),
            new RecordHeader("hop", new byte[] {0, -1}),
            new RecordHeader("empty", new byte[0]));

    public record Payment(String id, String cardId) {}

    public record Card(String holder) {}

    public record Charge(KafkaRecord<Payment> payment, Card card) {}

    public record Both(KafkaRecord<String> left, KafkaRecord<String> right) {}

    private final StreamExecutionEnvironment env = LocalFlink.environment(1);

    /** The examples of docs/kafka.md and docs/kafka-output.md. */
    @Test
    void aTraceHeaderPassesThroughALookup() throws Exception {
        BROKER.create("card-payments", 1, Map.of());
        String table = BROKER.compactedTopic("cards", 1);
        BROKER.send(table, "c1", "{\"holder\": \"Ann\"}");
        Header trace = new RecordHeader("traceparent", "00-ab-cd-01".getBytes(UTF_8));
        BROKER.send(record(
                "card-payments", 0, 5, null, "{\"id\": \"p1\", \"card_id\": \"c1\"}", List.of(ODD.get(0), trace)));
        KafkaCluster kafka = KAFKA;
        var changes = KafkaInput.table(kafka, table, TEXT, JsonFormat.of(Card.class))
                .bounded()
                .uid("cards-topic");
        var cards = ChangelogTable.fromChanges(changes.read(env).rows())
                .keepForever()
                .uid("cards");
        BROKER.create("charges", 1, Map.of());
        BROKER.create("payments-copy", 1, Map.of());

        DataStream<KafkaRecord<Payment>> payments = KafkaInput.events(
                        kafka, "card-payments", KafkaRecordFormat.reading(JsonFormat.of(Payment.class)))
                .uid("payments-topic")
                .read(env)
                .rows();

        DataStream<Charge> charges = LookupJoin.of(payments, cards)
                .on(payment -> payment.value().cardId())
                .uid("charges")
                .left(Charge::new)
                .output();

        KafkaOutput.events(kafka, "charges", JsonFormat.of(Charge.class))
                .headers(charge -> charge.payment().headers().only("traceparent"))
                .uid("charges-topic")
                .write(charges);

        KafkaOutput.events(kafka, "payments-copy", KafkaRecordFormat.writing(JsonFormat.of(Payment.class)))
                .headers(payment -> payment.headers().withText("origin", payment.partition() + "@" + payment.offset()))
                .uid("copy-topic")
                .write(payments);

        try (Job job = Job.start(env)) {
            job.await("the charge", () -> !BROKER.values("charges").isEmpty());
            job.await("the copy", () -> !BROKER.values("payments-copy").isEmpty());
        }
        assertThat(headersByValue("charges"))
                .isEqualTo(Map.of(
                        "{\"payment\":{\"id\":\"p1\",\"cardId\":\"c1\"},\"card\":{\"holder\":\"Ann\"}}",
                        List.of(trace)));
        assertThat(headersByValue("payments-copy"))
                .isEqualTo(Map.of(
                        "{\"id\":\"p1\",\"cardId\":\"c1\"}",
                        List.of(ODD.get(0), trace, new RecordHeader("origin", "0@0".getBytes(UTF_8)))));
    }

    /** Left rows wait in the join's state, and their partners come only after a restore at another parallelism. */
    @Tag("long")
    @ParameterizedTest
    @ValueSource(strings = {"hashmap", "rocksdb"})
    void headersAndPlacesSurviveARestoreInsideAJoin(String backend, @TempDir Path folder) throws Exception {
        String lefts = BROKER.topic("lefts", 3);
        String rights = BROKER.topic("rights", 1);
        String out = BROKER.topic("out", 2);
        Random random = new Random(11);
        List<ProducerRecord<byte[], byte[]>> before = new ArrayList<>();
        List<ProducerRecord<byte[], byte[]>> after = new ArrayList<>();
        Map<String, List<Header>> expected = new HashMap<>();
        int[] offsets = new int[3];
        for (int id = 0; id < 200; id++) {
            int partition = random.nextInt(3);
            List<Header> left = new ArrayList<>(ODD.subList(random.nextInt(ODD.size() + 1), ODD.size()));
            left.add(new RecordHeader("traceparent", ("trace-" + id).getBytes(UTF_8)));
            List<Header> right = ODD.subList(0, random.nextInt(ODD.size() + 1));
            before.add(record(lefts, partition, 1000 + id, null, "k" + id, left));
            after.add(record(rights, 0, 2000 + id, null, "k" + id, right));
            List<Header> both = new ArrayList<>(left);
            both.addAll(right);
            expected.put("%s %d %d %d %d".formatted(lefts, partition, offsets[partition]++, 1000 + id, id), both);
        }
        Configuration settings = Configuration.fromMap(Map.of("state.backend.type", backend));
        BROKER.send(before);
        var first = LocalFlink.environment(2, settings);
        var read = pair(first, lefts, rights, out);
        String savepoint;
        try (Job job = Job.start(first)) {
            job.await("the left rows", () -> read.rows().size() == before.size());
            savepoint = job.stop(folder);
        }

        BROKER.send(after);
        var second = LocalFlink.environment(3, settings);
        var readAgain = pair(second, lefts, rights, out);
        try (Job job = Job.resume(second, savepoint)) {
            job.await("the pairs", () -> BROKER.values(out).size() >= expected.size());
        }

        assertThat(readAgain.rows()).isEmpty();
        assertThat(BROKER.values(out)).hasSize(expected.size());
        assertThat(headersByValue(out)).isEqualTo(expected);
    }

    @Tag("long")
    @Test
    void aSavepointWithoutHeadersRestoresIntoAJobWithThem(@TempDir Path folder) throws Exception {
        String in = BROKER.topic("in", 1);
        String out = BROKER.topic("out", 1);
        BROKER.send(record(in, 0, 1, null, "before", ODD));
        KafkaOutput.events(KAFKA, out, TEXT)
                .uid("out")
                .write(Topics.events(in).read(env).rows());
        String savepoint;
        try (Job job = Job.start(env)) {
            job.await("the first row", () -> !BROKER.values(out).isEmpty());
            savepoint = job.stop(folder);
        }

        BROKER.send(record(in, 0, 2, null, "after", ODD));
        var second = LocalFlink.environment(1);
        KafkaOutput.events(KAFKA, out, KafkaRecordFormat.writing(TEXT))
                .uid("out")
                .write(records(in).uid("events").read(second).rows());
        try (Job job = Job.resume(second, savepoint)) {
            job.await("the second row", () -> BROKER.values(out).contains("after"));
        }

        assertThat(BROKER.values(out)).containsExactly("before", "after");
        assertThat(headersByValue(out)).isEqualTo(Map.of("before", List.of(), "after", ODD));
    }

    @Tag("long")
    @Test
    void aTablesRowsHaveHeadersInEveryJoinAndItsTombstonesHaveNone() throws Exception {
        String facts = BROKER.topic("facts", 1);
        String in = BROKER.compactedTopic("in", 1);
        String out = BROKER.compactedTopic("out", 1);
        BROKER.send(List.of(
                record(in, 0, 1, "b", "gone", ODD.subList(0, 1)),
                record(in, 0, 2, "a", "kept", ODD),
                record(in, 0, 3, "b", null, ODD),
                record(facts, 0, 9, null, "a", ODD.subList(1, 2))));
        DataStream<Change<String, KafkaRecord<String>>> changes = KafkaInput.table(
                        KAFKA, in, TEXT, KafkaRecordFormat.reading(TEXT))
                .bounded()
                .uid("in")
                .read(env)
                .rows();
        KafkaOutput.table(KAFKA, out, TEXT, KafkaRecordFormat.writing(TEXT))
                .uid("out")
                .write(changes);
        var table = ChangelogTable.fromChanges(changes).keepForever().uid("table");
        var rows = records(facts).bounded().read(env).rows();
        var asOf = Collected.from(TemporalJoin.of(rows, table)
                .on(KafkaRecord::value)
                .uid("as-of")
                .inner(Both::new)
                .output());
        var broadcast = Collected.from(LookupJoin.of(rows, table)
                .broadcast(10)
                .on(KafkaRecord::value)
                .uid("broadcast")
                .inner(Both::new)
                .output());
        var joined = Collected.from(TableJoin.of(table, table)
                .onPrimaryKey()
                .inner(Both::new)
                .uid("joined")
                .changes());
        Job.run(env);

        var fact = new KafkaRecord<>("a", facts, 0, 0, 9, KafkaHeaders.copyOf(ODD.subList(1, 2)));
        var row = new KafkaRecord<>("kept", in, 0, 1, 2, KafkaHeaders.copyOf(ODD));
        assertThat(asOf.rows()).containsExactly(new Both(fact, row));
        assertThat(broadcast.rows()).containsExactly(new Both(fact, row));
        assertThat(joined.rows())
                .filteredOn(Change::isUpsert)
                .extracting(Change::value)
                .contains(new Both(row, row));
        Await.until("the commit", () -> BROKER.committed(out).size() == 3);
        assertThat(headersByValue(out))
                .isEqualTo(Map.of("gone", ODD.subList(0, 1), "kept", ODD, "tombstone", List.of()));
    }

    @Tag("long")
    @Test
    void aLateRowKeepsItsHeaders() throws Exception {
        String topic = BROKER.topic("rows", 1);
        BROKER.send(record(topic, 0, 1_000_000, null, "a", List.of()));
        var rows = records(topic).disorder(Duration.ZERO).read(env).rows();
        var join = IntervalJoin.of(rows, rows)
                .on(l -> l.value(), r -> r.value())
                .between(Duration.ZERO, Duration.ZERO)
                .uid("join")
                .inner(Both::new);
        var pairs = Collected.from(join.output());
        var late = Collected.from(join.lateLeft().union(join.lateRight()));
        try (Job job = Job.start(env)) {
            job.await("time to pass", () -> pairs.watermark() > 1000);
            BROKER.send(record(topic, 0, 5, null, "b", ODD));
            job.await("the late row", () -> !late.rows().isEmpty());
        }

        assertThat(late.rows()).containsOnly(new KafkaRecord<>("b", topic, 0, 1, 5, KafkaHeaders.copyOf(ODD)));
    }

    @Tag("long")
    @Test
    void headersCountTowardsTheTopicsLimit() throws Exception {
        String topic = BROKER.create(BROKER.name("tight"), 1, Map.of("max.message.bytes", "1000"));
        List<String> sizes = IntStream.range(900, 950).mapToObj(String::valueOf).toList();
        KafkaOutput<String> output = KafkaOutput.events(KAFKA, topic, TEXT)
                .headers(size -> KafkaHeaders.NONE.withText("h", "x".repeat(Integer.parseInt(size))))
                .uid("out");
        output.write(env.fromData(sizes, Types.STRING));
        Collected<JsonRecord> reports = Collected.from(output.rejected());
        Job.run(env);

        // All but the header's value takes 76 bytes: 61 for the batch, 4 for the value and the name, 11 for the rest.
        Await.until(
                "the commit", () -> BROKER.values(topic).size() + reports.rows().size() == sizes.size());
        assertThat(BROKER.values(topic)).isEqualTo(sizes.subList(0, 25));
        assertThat(reports.rows())
                .allMatch(report -> String.valueOf(report.text("headers")).contains("x".repeat(925)))
                .extracting(report -> report.text("value"))
                .isEqualTo(sizes.subList(25, 50));
    }

    @Tag("long")
    @Test
    @SuppressWarnings("NullAway") // A user's function may give null.
    void headersThatCannotBeWrittenStopTheJob() throws Exception {
        assertThat(stop(row -> KafkaHeaders.NONE.withBytes("h", new byte[1_200_000])))
                .contains("headers of 1,200,001 bytes", "max.message.bytes");
        assertThat(stop(row -> KafkaHeaders.NONE.withText("braid.step", "1"))).contains("braid.step", "without(..)");
        assertThat(stop(row -> null)).contains("KafkaHeaders.NONE");
    }

    private static String stop(SerializableFunction<String, KafkaHeaders> headers) throws Exception {
        var restarting = LocalFlink.environment(1, LocalFlink.restarting());
        KafkaOutput.events(KAFKA, BROKER.topic("out", 1), TEXT)
                .headers(headers)
                .uid("out")
                .write(restarting.fromData("v"));
        return Stopped.message(() -> Job.run(restarting));
    }

    /** Writes each pair's places with the headers of both rows, and gives the left rows that are read. */
    private static Collected<KafkaRecord<String>> pair(
            StreamExecutionEnvironment env, String lefts, String rights, String out) {
        var left = records(lefts).waitForQuietPartitions().read(env).rows();
        var pairs = IntervalJoin.of(
                        left, records(rights).waitForQuietPartitions().read(env).rows())
                .on(l -> l.value(), r -> r.value())
                .between(Duration.ZERO, Duration.ofMinutes(1))
                .uid("join")
                .inner((l, r) -> l.withHeaders(l.headers().plus(r.headers()))
                        .withValue("%s %d %d %d %d"
                                .formatted(l.topic(), l.partition(), l.offset(), l.timestamp(), r.offset())))
                .returns(KafkaRecord.type(Types.STRING));
        KafkaOutput.events(KAFKA, out, KafkaRecordFormat.writing(TEXT))
                .uid("out")
                .write(pairs.output());
        return Collected.from(left);
    }

    private static KafkaInput<KafkaRecord<String>> records(String topic) {
        return KafkaInput.events(KAFKA, topic, KafkaRecordFormat.reading(TEXT)).uid(topic);
    }

    private static ProducerRecord<byte[], byte[]> record(
            String topic,
            int partition,
            long time,
            @Nullable String key,
            @Nullable String value,
            List<Header> headers) {
        ProducerRecord<byte[], byte[]> record = Broker.record(topic, partition, time, key, value);
        headers.forEach(record.headers()::add);
        return record;
    }

    private static Map<String, List<Header>> headersByValue(String topic) throws Exception {
        Map<String, List<Header>> headers = new HashMap<>();
        for (ConsumerRecord<byte[], byte[]> record : BROKER.committed(topic)) {
            String value = record.value() == null ? "tombstone" : new String(record.value(), UTF_8);
            headers.put(value, List.of(record.headers().toArray()));
        }
        return headers;
    }
}
