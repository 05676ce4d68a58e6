package dev.braid.e2e.kafka;

import static dev.braid.e2e.Broker.record;
import static dev.braid.e2e.kafka.Topics.BROKER;
import static dev.braid.e2e.kafka.Topics.KAFKA;
import static dev.braid.e2e.kafka.Topics.TEXT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.braid.connect.kafka.KafkaOutput;
import dev.braid.e2e.Await;
import dev.braid.e2e.Job;
import dev.braid.e2e.LocalFlink;
import dev.braid.table.Change;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Test;

class WritingTest {
    private static final AtomicInteger ROWS_TO_FAILURE = new AtomicInteger();

    @Test
    void aTableIsWrittenExactlyOnceThroughFailures() throws Exception {
        String source = BROKER.topic("source", 3);
        String copy = BROKER.name("copy");
        var env = LocalFlink.environment(2, LocalFlink.restarting());
        var changes = Topics.table(source)
                .read(env)
                .rows()
                .map(WritingTest::failWhenDue, Change.type(Types.STRING, Types.STRING));
        KafkaOutput.table(KAFKA, copy, TEXT, TEXT)
                .createIfMissing(5, 1)
                .uid("copy")
                .write(changes);

        Random random = new Random(7);
        try (Job job = Job.start(env)) {
            for (int round = 1; round <= 3; round++) {
                ROWS_TO_FAILURE.set(round == 1 ? Integer.MAX_VALUE : 250);
                List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
                for (int i = 0; i < 300; i++) {
                    String value = random.nextInt(4) == 0 ? null : round + "." + i;
                    records.add(record(source, null, null, "k" + random.nextInt(40), value));
                }
                BROKER.send(records);
                int sent = 300 * round;
                job.await("round " + round, () -> BROKER.committed(copy).size() >= sent);
                assertThat(ROWS_TO_FAILURE.get() <= 0).as("it failed").isEqualTo(round > 1);
            }
            job.awaitCheckpoints(2);
        }

        assertThat(histories(copy)).isEqualTo(histories(source));
        assertThat(BROKER.fold(copy)).isEqualTo(BROKER.fold(source)).isNotEmpty();
        ConfigResource topic = new ConfigResource(ConfigResource.Type.TOPIC, copy);
        var config = BROKER.admin().describeConfigs(List.of(topic)).all().get();
        assertThat(config.values())
                .singleElement()
                .matches(c -> c.get("cleanup.policy").value().equals("compact"));
    }

    @Test
    void aBoundedJobCommitsEventsWithoutCheckpoints() throws Exception {
        String source = BROKER.topic("source", 1);
        String plain = BROKER.topic("plain", 2);
        String keyed = BROKER.topic("keyed", 1);
        BROKER.send(List.of(
                record(source, 0, 10L, null, "ant"),
                record(source, 0, 15L, "k", null),
                record(source, 0, 20L, null, "bee")));
        long start = System.currentTimeMillis();
        var env = LocalFlink.environment(2);
        env.getCheckpointConfig().disableCheckpointing();
        var rows = Topics.events(source).bounded().read(env).rows();
        KafkaOutput.events(KAFKA, plain, TEXT).uid("plain").write(rows);
        KafkaOutput.events(KAFKA, keyed, TEXT)
                .key(row -> row.substring(0, 1).getBytes(UTF_8))
                .stampWithEventTime()
                .uid("keyed")
                .write(rows);

        Job.run(env);

        // A broker writes a commit's markers just after it has confirmed the commit.
        Await.until(
                "the commits to show",
                () -> BROKER.values(plain).size() + BROKER.values(keyed).size() >= 4);
        assertThat(BROKER.values(plain)).containsExactlyInAnyOrder("ant", "bee");
        assertThat(BROKER.committed(plain)).allMatch(record -> record.key() == null && record.timestamp() >= start);
        assertThat(BROKER.committed(keyed))
                .extracting(record -> new String(record.key(), UTF_8), ConsumerRecord::timestamp)
                .containsExactlyInAnyOrder(tuple("a", 10L), tuple("b", 20L));
    }

    private static Change<String, String> failWhenDue(Change<String, String> change) {
        if (ROWS_TO_FAILURE.decrementAndGet() == 0) {
            throw new IllegalStateException("a planned failure");
        }
        return change;
    }

    /** Each key's values in order. */
    private static Map<String, List<String>> histories(String topic) throws Exception {
        return BROKER.committed(topic).stream()
                .collect(Collectors.groupingBy(
                        record -> new String(record.key(), UTF_8),
                        Collectors.mapping(
                                record -> record.value() == null ? "deleted" : new String(record.value(), UTF_8),
                                Collectors.toList())));
    }
}
