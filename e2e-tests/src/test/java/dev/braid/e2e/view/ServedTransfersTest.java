package dev.braid.e2e.view;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.connect.kafka.JsonFormat;
import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.connect.kafka.KafkaInput;
import dev.braid.e2e.Broker;
import dev.braid.e2e.Job;
import dev.braid.e2e.LocalFlink;
import dev.braid.view.Aggregate;
import dev.braid.view.ZStream;
import dev.braid.view.server.Columns;
import dev.braid.view.server.Served;
import dev.braid.view.server.ViewServer;
import dev.braid.view.server.ViewTopic;
import dev.braid.view.step.StepClock;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.StateBackendOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;
import org.apache.flink.util.FileUtils;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Money moves between accounts while the job crashes and is rescaled, and servers restart and lose their disks. Every
 * answer must be the balances after some number of whole transfers, which is stricter than a right total.
 */
class ServedTransfersTest {
    private static final int ACCOUNTS = 20;
    private static final int BATCH = 40;
    private static final AtomicReference<@Nullable Crash> NEXT_CRASH = new AtomicReference<>();

    public record Transfer(int from, int to, long amount) {}

    public record Posting(int account, long amount) {}

    public record Balance(int account, long total, long postings) {}

    private enum Crash {
        BETWEEN_DEBIT_AND_CREDIT,
        ON_A_COMPLETED_CHECKPOINT;

        void strikeIfDue() {
            if (NEXT_CRASH.compareAndSet(this, null)) {
                throw new IllegalStateException("The test crashes the job " + this);
            }
        }
    }

    private final Broker broker = Broker.shared();
    private final KafkaCluster kafka = KafkaCluster.at(broker.address());
    private final ViewTopic topic = ViewTopic.of(kafka, broker.name("balances")).partitions(3);
    private final Random random = new Random(6);
    private final Map<Integer, Balance> ledger = new TreeMap<>();
    /** The right rows after each number of transfers. */
    private final List<List<String>> truth = new ArrayList<>(List.of(List.of()));

    private final Map<Long, Integer> transfersByStep = new TreeMap<>();
    /** By role, so that a follower may show nothing older than the one that it replaces did. */
    private final Map<String, Long> lastSteps = new HashMap<>();

    private String transfers = "";

    @Test
    void everyAnswerIsOfWholeTransfers(@TempDir Path folder) throws Exception {
        transfers = broker.topic("transfers", 1);
        Path disk = folder.resolve("store");
        try (ViewServer embedded = ViewServer.builder().port(0).start()) {
            String savepoint;
            try (Job job = Job.start(bank(3, embedded));
                    ViewServer apart = follower(disk)) {
                crashEachWay(job, embedded, apart);
                savepoint = job.stop(folder);
            }
            try (Job job = Job.resume(bank(2, embedded), savepoint);
                    ViewServer restarted = follower(disk)) {
                advance(job, embedded, restarted);
                savepoint = job.stop(folder);
            }
            FileUtils.deleteDirectory(disk.toFile());
            try (Job job = Job.resume(bank(3, embedded), savepoint);
                    ViewServer rebuilt = follower(disk)) {
                crashEachWay(job, embedded, rebuilt);
                job.await(
                        "the last transfer",
                        () -> Math.min(audit("embedded", embedded), audit("apart", rebuilt)) == truth.size() - 1);
            }
        }
        assertThat(transfersByStep).hasSizeGreaterThan(5);
    }

    private StreamExecutionEnvironment bank(int parallelism, ViewServer embedded) {
        var env = LocalFlink.environment(
                parallelism, LocalFlink.restarting().set(StateBackendOptions.STATE_BACKEND, "rocksdb"));
        DataStream<Transfer> read = KafkaInput.events(kafka, transfers, JsonFormat.of(Transfer.class))
                .uid("transfers")
                .read(env)
                .rows();
        StepClock clock =
                StepClock.create(env, "clock").every(Duration.ofMillis(20)).atMost(7);
        DataStream<Posting> postings = clock.stamp(read).flatMap(new Post()).uid("post");
        Aggregate<Posting, Long> total = Aggregate.sumLong(Posting::amount);
        Aggregate<Posting, Long> count = Aggregate.count();
        ZStream<Balance> balances = ZStream.inserts(postings)
                .groupBy(Posting::account)
                .uid("balances")
                .aggregate(
                        List.of(total, count),
                        (account, results) -> new Balance(account, results.get(total), results.get(count)),
                        TypeInformation.of(Balance.class));
        Served served = Served.view(
                "balances", balances, Columns.ofRecord(Balance.class).key("account"));
        embedded.serve(served);
        topic.write(served);
        return env;
    }

    private static final class Post implements FlatMapFunction<Transfer, Posting>, CheckpointListener {
        @Override
        public void flatMap(Transfer transfer, Collector<Posting> out) {
            out.collect(new Posting(transfer.from(), -transfer.amount()));
            Crash.BETWEEN_DEBIT_AND_CREDIT.strikeIfDue();
            out.collect(new Posting(transfer.to(), transfer.amount()));
        }

        @Override
        public void notifyCheckpointComplete(long checkpoint) {
            Crash.ON_A_COMPLETED_CHECKPOINT.strikeIfDue();
        }
    }

    private ViewServer follower(Path disk) throws Exception {
        ViewServer server = ViewServer.builder().port(0).directory(disk).start();
        server.follow("balances", topic);
        return server;
    }

    private void crashEachWay(Job job, ViewServer embedded, ViewServer apart) throws Exception {
        advance(job, embedded, apart);
        for (Crash crash : Crash.values()) {
            NEXT_CRASH.set(crash);
            job.await("the crash", () -> {
                transferAndAudit(embedded, apart);
                return NEXT_CRASH.get() == null;
            });
            advance(job, embedded, apart);
        }
    }

    /** Keeps transfers coming until both servers show one that was sent after this call. */
    private void advance(Job job, ViewServer embedded, ViewServer apart) throws Exception {
        int wanted = truth.size();
        job.await("transfer " + wanted, () -> transferAndAudit(embedded, apart) >= wanted);
    }

    private int transferAndAudit(ViewServer embedded, ViewServer apart) throws Exception {
        List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
        for (int i = 0; i < BATCH; i++) {
            var transfer = new Transfer(random.nextInt(ACCOUNTS), random.nextInt(ACCOUNTS), 1 + random.nextInt(1000));
            post(transfer.from(), -transfer.amount());
            post(transfer.to(), transfer.amount());
            truth.add(ledger.values().stream()
                    .map(row -> "[" + row.account() + "," + row.total() + "," + row.postings() + "]")
                    .toList());
            records.add(new ProducerRecord<>(
                    transfers, JsonFormat.of(Transfer.class).serialize(transfer)));
        }
        broker.send(records);
        return Math.min(audit("embedded", embedded), audit("apart", apart));
    }

    private void post(int account, long amount) {
        ledger.merge(
                account,
                new Balance(account, amount, 1),
                (old, one) -> new Balance(account, old.total() + amount, old.postings() + 1));
    }

    /** Checks one answer, and returns how many transfers it holds, or -1 if the view is not ready. */
    private int audit(String role, ViewServer server) throws Exception {
        Pull answer = Pull.of(server.uri(), "SELECT * FROM balances");
        if (!answer.isReady()) {
            return -1;
        }
        int shown = answer.rows().stream()
                        .mapToInt(row -> Integer.parseInt(row.replaceAll(".*,|]", "")))
                        .sum()
                / 2;
        assertThat(answer.rows()).as("step %d", answer.step()).isEqualTo(truth.get(shown));
        assertThat(transfersByStep.computeIfAbsent(answer.step(), step -> shown))
                .as("the transfers in step %d, on every server and at all times", answer.step())
                .isEqualTo(shown);
        assertThat(answer.step()).isGreaterThanOrEqualTo(lastSteps.getOrDefault(role, 0L));
        lastSteps.put(role, answer.step());
        return shown;
    }
}
