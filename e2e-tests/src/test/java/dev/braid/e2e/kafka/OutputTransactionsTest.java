package dev.braid.e2e.kafka;

import static dev.braid.e2e.Broker.record;
import static dev.braid.e2e.kafka.Topics.BROKER;
import static dev.braid.e2e.kafka.Topics.KAFKA;
import static dev.braid.e2e.kafka.Topics.TEXT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.connect.kafka.KafkaInput;
import dev.braid.connect.kafka.KafkaOutput;
import dev.braid.connect.kafka.internal.ConnectorVersion;
import dev.braid.e2e.Await;
import dev.braid.e2e.Broker;
import dev.braid.e2e.Job;
import dev.braid.e2e.LocalFlink;
import dev.braid.e2e.Stopped;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a restored output makes of the transactions in its checkpoint. A savepoint of a running job commits none. */
class OutputTransactionsTest {
    private static final Duration LONG = Duration.ofMinutes(15);

    @TempDir
    Path folder;

    private String source = "";
    private String copy = "";

    @BeforeEach
    void createTopics() throws Exception {
        source = BROKER.topic("source", 1);
        copy = BROKER.topic("copy", 1);
    }

    @Test
    void anAbortedTransactionStopsTheRestoreUntilItsLossIsAccepted() throws Exception {
        String savepoint = leavePending(LONG);
        for (String id : ids(TransactionState.ONGOING)) {
            try (var fencing = BROKER.producer(Map.of("transactional.id", id))) {
                fencing.initTransactions();
            }
        }

        String loss = copy + ":after-checkpoint-1";
        assertThat(stopOf(KAFKA, savepoint))
                .startsWith("the topic " + copy + " has lost 2 of its records (partition 0, offsets 2 to 3)")
                .contains("restore checkpoint 1 or an earlier one")
                .endsWith("call acceptLoss(\"" + loss + "\") on the KafkaCluster");
        assertThat(stopOf(KAFKA.acceptLoss(copy + ":after-checkpoint-7"), savepoint))
                .contains(loss);

        goOn(KAFKA.acceptLoss(loss), savepoint, "a", "d");
    }

    @Test
    @Tag("long")
    void aTransactionThatTimedOutStopsTheRestore() throws Exception {
        String savepoint = leavePending(Duration.ofSeconds(8));
        Await.until("the timeout", () -> ids(TransactionState.ONGOING).isEmpty());

        assertThat(stopOf(KAFKA, savepoint)).contains("has lost 2 of its records", "timed out");
        assertThat(BROKER.values(copy)).containsExactly("a");

        deleteTheRecords();
        assertThat(stopOf(KAFKA, savepoint)).contains("may have lost 2 of its records");
    }

    @Test
    void aCommittedTransactionIsNoLossThoughItsIdWasUsedAgainAndItsRecordsHaveGone() throws Exception {
        String savepoint = leavePending(LONG);
        goOn(KAFKA, savepoint, "a", "b", "c", "d");

        try (Job job = Job.resume(copying(KAFKA, 1, LONG), savepoint)) {
            job.await("d again", () -> BROKER.values(copy).equals(List.of("a", "b", "c", "d", "d")));
        }
        deleteTheRecords();
        try (Job job = Job.resume(copying(KAFKA, 1, LONG), savepoint)) {
            job.await("d once more", () -> BROKER.values(copy).equals(List.of("d")));
        }
    }

    @Test
    void idsComeFromAPoolAcrossRescalesAndLeaveNoClientBehind() throws Exception {
        String savepoint = null;
        int sent = 0;
        for (int parallelism : new int[] {2, 3, 1}) {
            var env = copying(KAFKA, parallelism, LONG);
            env.enableCheckpointing(Duration.ofMinutes(10).toMillis());
            try (Job job = savepoint == null ? Job.start(env) : Job.resume(env, savepoint)) {
                job.awaitRunning();
                for (int round = 0; round < 8; round++) {
                    BROKER.send(source, null, String.valueOf(sent++));
                    job.checkpoint();
                }
                int all = sent;
                job.await("the copy", () -> {
                    job.checkpoint();
                    return BROKER.values(copy).size() >= all;
                });
                savepoint = job.stop(folder);
            }
        }
        assertThat(BROKER.values(copy))
                .containsExactlyInAnyOrderElementsOf(
                        IntStream.range(0, sent).mapToObj(String::valueOf).toList());
        String number = ConnectorVersion.POOLS_IDS ? "[0-3]" : "\\d+";
        assertThat(ids(TransactionState.values())).isNotEmpty().allMatch(id -> id.matches(".*-[0-2]-" + number));
        Await.until(
                "the clients to close",
                () -> Thread.getAllStackTraces().keySet().stream()
                        .noneMatch(thread -> thread.getName().contains("client-of-" + copy)));
    }

    @Test
    void anOutputLeavesAloneTheTransactionsOfOneWhoseUidExtendsItsOwn() throws Exception {
        String savepoint = leavePending(LONG);
        var env = LocalFlink.environment(1);
        KafkaOutput.events(KAFKA, copy, TEXT).uid("co").write(env.fromData("x"));
        Job.run(env);

        goOn(KAFKA, savepoint, "a", "b", "c", "x", "d");
    }

    @Test
    @Tag("long")
    void anOutageIsWaitedOutAndSaid() throws Exception {
        ByteArrayOutputStream log = new ByteArrayOutputStream();
        PrintStream err = System.err;
        try (Broker far = Broker.start()) {
            String topic = far.topic("far", 1);
            var env = LocalFlink.environment(1);
            KafkaOutput.events(KafkaCluster.at(far.address()), topic, TEXT)
                    .uid("far")
                    .write(Topics.events(source).read(env).rows());
            BROKER.send(source, null, "before");
            try (Job job = Job.start(env)) {
                job.await("the first row", () -> far.values(topic).size() == 1);
                System.setErr(new PrintStream(log, true, StandardCharsets.UTF_8));
                far.stop();
                BROKER.send(source, null, "during");
                // The second line comes a minute after the first, when Kafka's producer would have given up.
                String said = "Kafka output \"far\": has waited since";
                job.await(
                        "two lines", () -> log.toString(StandardCharsets.UTF_8).split(said, -1).length > 2);
                far.resume();
                job.await("the second row", () -> far.values(topic).equals(List.of("before", "during")));
                assertThat(log.toString(StandardCharsets.UTF_8)).contains("for Kafka at " + far.address(), topic);
            }
        } finally {
            System.setErr(err);
        }
    }

    @Test
    @Tag("long")
    void aJobWithAnOpenTransactionCanBeCancelledInAnOutage() throws Exception {
        try (Broker far = Broker.start()) {
            String topic = far.topic("far", 1);
            var env = LocalFlink.environment(1);
            env.enableCheckpointing(Duration.ofMinutes(10).toMillis());
            KafkaOutput.events(KafkaCluster.at(far.address()), topic, TEXT)
                    .uid("far")
                    .write(Topics.events(source).read(env).rows());
            try (Job job = Job.start(env)) {
                job.awaitRunning();
                job.checkpoint();
                BROKER.send(source, null, "open");
                job.await("the record", () -> end(far, topic) > 0);
                far.stop();
                job.client().cancel().get();
                Await.until("the end", () -> job.client().getJobStatus().get().isGloballyTerminalState());
            }
        }
        // The cluster's only TaskManager has survived.
        var env = LocalFlink.environment(1);
        KafkaOutput.events(KAFKA, copy, TEXT).uid("copy").write(env.fromData("x"));
        Job.run(env);
        Await.until("the row", () -> BROKER.values(copy).equals(List.of("x")));
    }

    /** Commits "a" with checkpoint 1, and returns a savepoint whose transaction holds "b" and "c". */
    private String leavePending(Duration timeout) throws Exception {
        LocalFlink.assumeNoEarlyCheckpoint();
        var env = copying(KAFKA, 1, timeout);
        env.enableCheckpointing(Duration.ofDays(1000).toMillis());
        try (Job job = Job.start(env)) {
            BROKER.send(source, null, "a");
            job.await("the first record", () -> end() == 1);
            job.awaitRunning();
            job.checkpoint();
            job.await("its commit", () -> end() == 2);
            BROKER.send(List.of(record(source, 0, null, null, "b"), record(source, 0, null, null, "c")));
            job.await("two more", () -> end() == 4);
            return job.client()
                    .triggerSavepoint(folder.toUri().toString(), SavepointFormatType.CANONICAL)
                    .get();
        }
    }

    private void goOn(KafkaCluster kafka, String savepoint, String... expected) throws Exception {
        try (Job job = Job.resume(copying(kafka, 1, LONG), savepoint)) {
            BROKER.send(source, null, "d");
            job.await("the next row", () -> BROKER.values(copy).contains("d"));
            job.awaitCheckpoints(3);
        }
        assertThat(BROKER.values(copy)).containsExactly(expected);
    }

    private String stopOf(KafkaCluster kafka, String savepoint) throws Exception {
        var env = copying(kafka, 1, LONG);
        env.configure(LocalFlink.restarting());
        try (Job job = Job.resume(env, savepoint)) {
            return Stopped.message(job::awaitEnd);
        }
    }

    private StreamExecutionEnvironment copying(KafkaCluster kafka, int parallelism, Duration timeout) {
        var env = LocalFlink.environment(parallelism);
        KafkaOutput.events(kafka.with("client.id", "client-of-" + copy), copy, TEXT)
                .transactionTimeout(timeout)
                .uid("copy")
                .write(KafkaInput.events(KAFKA, source, TEXT)
                        .uid("source")
                        .read(env)
                        .rows()
                        .rebalance());
        return env;
    }

    private List<String> ids(TransactionState... states) throws Exception {
        return BROKER.admin().listTransactions().all().get().stream()
                .filter(each -> List.of(states).contains(each.state()))
                .map(TransactionListing::transactionalId)
                .filter(id -> id.startsWith("braid-" + copy + "-"))
                .toList();
    }

    private void deleteTheRecords() throws Exception {
        BROKER.admin()
                .deleteRecords(Map.of(new TopicPartition(copy, 0), RecordsToDelete.beforeOffset(end())))
                .all()
                .get();
    }

    private long end() throws Exception {
        return end(BROKER, copy);
    }

    private static long end(Broker broker, String topic) throws Exception {
        TopicPartition only = new TopicPartition(topic, 0);
        return broker.admin()
                .listOffsets(Map.of(only, OffsetSpec.latest()))
                .partitionResult(only)
                .get()
                .offset();
    }
}
