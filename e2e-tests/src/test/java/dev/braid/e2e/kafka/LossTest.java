package dev.braid.e2e.kafka;

import static dev.braid.e2e.Broker.record;
import static dev.braid.e2e.kafka.Topics.BROKER;
import static dev.braid.e2e.kafka.Topics.KAFKA;
import static dev.braid.e2e.kafka.Topics.TEXT;
import static dev.braid.e2e.kafka.Topics.stopOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.common.Wording;
import dev.braid.connect.debezium.DebeziumTable;
import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.connect.kafka.KafkaInput;
import dev.braid.e2e.Await;
import dev.braid.e2e.Collected;
import dev.braid.e2e.Job;
import dev.braid.e2e.LocalFlink;
import dev.braid.e2e.kafka.Topics.OpenTransaction;
import dev.braid.view.step.DebeziumSteps;
import dev.braid.view.step.StepClock;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Records that Kafka has lost stop a job that restarts for anything else, until the loss is accepted by name. */
class LossTest {
    @TempDir
    Path folder;

    private StreamExecutionEnvironment env = environment();

    @Test
    void retentionTakesUnreadRecordsWhileTheJobIsDown() throws Exception {
        String topic = BROKER.topic("events", 2);
        send(topic, 1, "a");
        String savepoint = readAndStop(events(KAFKA, topic), 1);
        send(topic, 0, "x", "y");
        send(topic, 1, "b", "c", "d");
        delete(topic, 1, 3);

        events(KAFKA, topic);
        String stop = stopOf(Job.resume(env, savepoint));
        assertThat(stop).contains("topic " + topic + ", partition 1 no longer has offsets 1 to 2");

        // One name covers the partitions of both readers.
        delete(topic, 0, 1);
        events(KAFKA.acceptLoss(nameIn(stop)), topic);
        String later = stopOf(Job.resume(env, savepoint));
        var rows = events(KAFKA.acceptLoss(nameIn(later)), topic);
        try (Job job = Job.resume(env, savepoint)) {
            job.await("what is left", () -> rows.rows().size() == 2);
        }
        assertThat(rows.rows()).containsExactlyInAnyOrder("y", "d");
    }

    @Test
    void retentionOvertakesARunningJob() throws Exception {
        String topic = BROKER.topic("events", 1);
        send(topic, 0, "a");
        var rows = events(KAFKA, topic);
        try (var holdsTheReader = new OpenTransaction(record(topic, 0, null, null, "b"))) {
            Job job = Job.start(env);
            job.await("the first row", () -> rows.rows().size() == 1);
            send(topic, 0, "c", "d");
            delete(topic, 0, 3);

            assertThat(stopOf(job)).contains("partition 0 no longer has offsets 1 to 2");
            holdsTheReader.abort();
        }
    }

    @Test
    void anEventStreamStartsWhereverItsTopicDoes() throws Exception {
        String topic = BROKER.topic("events", 1);
        send(topic, 0, "a", "b");
        delete(topic, 0, 1);
        var earliest = events(KAFKA, topic);
        KafkaCluster group = KAFKA.with("group.id", BROKER.name("group")).with("auto.offset.reset", "earliest");
        var uncommitted = Collected.from(KafkaInput.events(group, topic, TEXT)
                .startAt(OffsetsInitializer.committedOffsets())
                .uid("committed")
                .read(env)
                .rows());

        try (Job job = Job.start(env)) {
            job.await(
                    "both",
                    () -> !earliest.rows().isEmpty() && !uncommitted.rows().isEmpty());
        }
        assertThat(earliest.rows()).containsExactly("b").isEqualTo(uncommitted.rows());
    }

    @Test
    void aTablesTopicNoLongerStartsAtZero() throws Exception {
        String topic = BROKER.topic("table", 1);
        send(topic, 0, "a", "b");
        delete(topic, 0, 1);

        table(KAFKA, topic);
        String stop = stopOf(Job.start(env));
        assertThat(stop).contains("partition 0 no longer has offsets 0 to 0", "cleanup.policy=compact");

        env = environment();
        Wording.SQL_COMMAND.useIn(env);
        Collected.from(DebeziumTable.of(topic).read(env, "table", KAFKA).changes());
        assertThat(stopOf(Job.start(env))).endsWith("add --accept-loss " + nameIn(stop));

        env = environment();
        DebeziumSteps.fromKafka(KAFKA, BROKER.topic("transactions", 1))
                .add(DebeziumTable.of(topic))
                .read(env, "steps", StepClock.create(env, "clock"));
        assertThat(stopOf(Job.start(env))).contains("offsets 0 to 0", "new snapshot");

        var keys = table(KAFKA.acceptLoss(nameIn(stop)), topic);
        readAndStop(keys, 1);
        assertThat(keys.rows()).containsExactly("b");
    }

    @Test
    void aTableWasAwayForLongerThanItsTombstonesLast() throws Exception {
        String topic =
                BROKER.create(BROKER.name("table"), 1, Map.of("cleanup.policy", "compact", "delete.retention.ms", "1"));
        send(topic, 0, "a");
        String first = readAndStop(table(KAFKA, topic), 1);
        send(topic, 0, "b");

        table(KAFKA, topic);
        String stop = stopOf(Job.resume(env, first));
        assertThat(stop).contains(topic + ", partition 0", "delete.retention.ms", "offsets 1 to 1");

        KafkaCluster accepting = KAFKA.acceptLoss(nameIn(stop));
        var keys = table(accepting, topic);
        String second;
        try (Job job = Job.resume(env, first)) {
            job.await("the second row", () -> keys.rows().contains("b"));
            second = job.stop(folder);
        }
        send(topic, 0, "c");
        table(accepting, topic);
        assertThat(stopOf(Job.resume(env, second))).as("a later absence").contains("offsets 2 to 2");
    }

    @Test
    void aTopicIsMadeAnew() throws Exception {
        String topic = BROKER.topic("events", 1);
        send(topic, 0, "a");
        String savepoint = readAndStop(events(KAFKA, topic), 1);
        remake(topic);
        send(topic, 0, "x", "y");

        events(KAFKA, topic);
        String stop = stopOf(Job.resume(env, savepoint));
        assertThat(stop).contains(topic + ", partition 0 was read up to offset 1", "made anew");

        var rows = events(KAFKA.acceptLoss(nameIn(stop)), topic);
        Job job = Job.resume(env, savepoint);
        job.await("the new topic from its start", () -> rows.rows().equals(List.of("x", "y")));
        remake(topic);
        send(topic, 0, "p", "q", "r");
        assertThat(stopOf(job)).as("while it runs").contains("made anew");
    }

    private static StreamExecutionEnvironment environment() {
        return LocalFlink.environment(2, LocalFlink.restarting());
    }

    /** Begins a new job. */
    private Collected<String> events(KafkaCluster kafka, String topic) {
        env = environment();
        return Collected.from(
                KafkaInput.events(kafka, topic, TEXT).uid("in").read(env).rows());
    }

    /** Begins a new job. */
    private Collected<String> table(KafkaCluster kafka, String topic) {
        env = environment();
        var changes =
                KafkaInput.table(kafka, topic, TEXT, TEXT).uid("in").read(env).rows();
        return Collected.from(changes.map(change -> change.key()).returns(String.class));
    }

    private String readAndStop(Collected<String> rows, int count) throws Exception {
        try (Job job = Job.start(env)) {
            job.await(count + " rows", () -> rows.rows().size() == count);
            return job.stop(folder);
        }
    }

    private static void send(String topic, int partition, String... values) throws Exception {
        for (String value : values) {
            BROKER.send(record(topic, partition, null, value, value));
        }
    }

    private static void delete(String topic, int partition, long before) throws Exception {
        BROKER.admin()
                .deleteRecords(Map.of(new TopicPartition(topic, partition), RecordsToDelete.beforeOffset(before)))
                .all()
                .get();
    }

    private static void remake(String topic) throws Exception {
        BROKER.admin().deleteTopics(List.of(topic)).all().get();
        Await.until(
                "the topic to go",
                () -> !BROKER.admin().listTopics().names().get().contains(topic));
        BROKER.create(topic, 1, Map.of());
    }

    private static String nameIn(String stop) {
        Matcher name = Pattern.compile("acceptLoss\\(\"([\\w:.-]+)\"\\)").matcher(stop);
        assertThat(name.find()).as(stop).isTrue();
        return name.group(1);
    }
}
