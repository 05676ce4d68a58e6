package dev.braid.e2e.kafka;

import static dev.braid.e2e.Broker.record;
import static dev.braid.e2e.kafka.Topics.BROKER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.connect.kafka.KafkaInput;
import dev.braid.e2e.Collected;
import dev.braid.e2e.Job;
import dev.braid.e2e.LocalFlink;
import dev.braid.e2e.kafka.Topics.OpenTransaction;
import dev.braid.join.Enrichment;
import dev.braid.join.IntervalJoin;
import dev.braid.join.LookupJoin;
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
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Joins of a topic of 3 partitions to one of 5. A fact is its key, perhaps followed by a dot and more. */
class JoiningTest {
    private static final Duration QUIET = Duration.ofMillis(200);

    private final StreamExecutionEnvironment env = LocalFlink.environment(2);
    private String facts;
    private String table;

    @BeforeEach
    void createTopics() throws Exception {
        facts = BROKER.topic("facts", 3);
        table = BROKER.topic("table", 5);
    }

    @Test
    void aTemporalJoinNeedsNoCoPartitioning() throws Exception {
        Random random = new Random(3);
        Map<String, String> current = new HashMap<>();
        List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
        List<String> expected = new ArrayList<>();
        for (long time = 1; time <= 2000; time++) {
            String changed = "k" + random.nextInt(30);
            String value = random.nextInt(5) == 0 ? null : "v" + time;
            current.put(changed, value);
            records.add(record(table, null, time, changed, value));
            String asked = "k" + random.nextInt(32);
            records.add(record(facts, random.nextInt(3), time, null, asked + "." + time));
            expected.add(asked + "." + time + "=" + current.get(asked));
        }
        BROKER.send(records);
        var rows = Topics.events(facts).bounded().read(env).rows();
        var results = left(TemporalJoin.of(rows, fold(Topics.table(table).bounded(), env)));

        Job.run(env);

        assertThat(results.rows()).containsExactlyInAnyOrderElementsOf(expected);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLookupWaitsForEveryPartitionAndOnlyOnce(boolean broadcast, @TempDir Path folder) throws Exception {
        BROKER.send(List.of(
                record(facts, 0, 100L, null, "a"),
                record(facts, 1, 100L, null, "b"),
                record(facts, 2, 100L, null, "c"),
                record(table, 0, 500L, "a", "old"),
                record(table, 0, 501L, "a", "new")));
        String midLoad;
        try (var behind = new OpenTransaction(record(table, 4, 500L, "b", "slow"))) {
            var rows = Topics.events(facts).read(env).rows();
            var read = Collected.from(rows);
            var early = lookUp(rows, broadcast);
            try (Job job = Job.start(env)) {
                job.await("the facts", () -> read.rows().size() == 3);
                job.awaitCheckpoints(2);
                midLoad = job.stop(folder);
            }
            assertThat(early.rows()).isEmpty();
            behind.commit();
        }

        var second = LocalFlink.environment(3);
        var released = lookUp(Topics.events(facts).read(second).rows(), broadcast);
        String loaded;
        try (Job job = Job.resume(second, midLoad)) {
            job.await("the waiting facts", () -> released.rows().size() >= 3);
            loaded = job.stop(folder);
        }
        assertThat(released.rows()).containsExactlyInAnyOrder("a=new", "b=slow", "c=null");

        // The table's end is now out of reach, so a job that loaded again would never answer.
        try (var behind = new OpenTransaction(record(table, 2, 600L, "d", "never"))) {
            BROKER.send(record(facts, 0, 700L, null, "b.again"));
            var third = LocalFlink.environment(1);
            var prompt = lookUp(Topics.events(facts).read(third).rows(), broadcast);
            try (Job job = Job.resume(third, loaded)) {
                job.await("the new fact", () -> !prompt.rows().isEmpty());
            }
            assertThat(prompt.rows()).containsExactly("b.again=slow");
            behind.abort();
        }
    }

    @Test
    void anEmptyTableReleasesALookupsFacts() throws Exception {
        BROKER.send(record(facts, 0, 100L, null, "a"));

        assertThat(first(lookUp(Topics.events(facts).read(env).rows(), false))).isEqualTo("a=null");
    }

    @Test
    void aSnapshotRowHoldsForAnEarlierFact() throws Exception {
        BROKER.send(List.of(record(facts, 0, 100L, null, "a"), record(table, null, 500L, "a", "v1")));
        var snapshot = fold(Topics.table(table).loadAsSnapshot().quietPeriod(QUIET), env);

        assertThat(first(left(TemporalJoin.of(Topics.events(facts).read(env).rows(), snapshot))))
                .isEqualTo("a=v1");
    }

    @Test
    void aTableThatHasBeenSilentForAnHourHoldsFactsOnlyIfItIsWaitedFor() throws Exception {
        long hourAgo = System.currentTimeMillis() - Duration.ofHours(1).toMillis();
        BROKER.send(record(table, null, hourAgo, "a", "v1"));
        var rows = Topics.events(facts).waitForQuietPartitions().read(env).rows();
        var flowing = left(TemporalJoin.of(rows, fold(Topics.table(table).quietPeriod(QUIET), env)));
        var silent = ChangelogTable.fromChanges(Topics.table(table)
                        .waitForQuietPartitions()
                        .uid("silent-topic")
                        .read(env)
                        .rows())
                .keepForever()
                .uid("silent");
        var held = Collected.from(TemporalJoin.of(rows, silent)
                .on(JoiningTest::key)
                .uid("held")
                .left((fact, row) -> fact)
                .output());

        try (Job job = Job.start(env)) {
            for (int sent = 1; sent <= 3; sent++) {
                int count = sent;
                BROKER.send(facts, null, "a." + sent);
                job.await("fact " + sent, () -> flowing.rows().size() == count);
            }
        }

        assertThat(flowing.rows()).containsExactly("a.1=v1", "a.2=v1", "a.3=v1");
        assertThat(held.rows()).isEmpty();
    }

    @Test
    void anUnmatchedRowComesOutWhenBothTopicsAreQuiet() throws Exception {
        BROKER.send(facts, null, "a");
        var unmatched = IntervalJoin.of(
                        Topics.events(facts).quietPeriod(QUIET).read(env).rows(),
                        Topics.events(table)
                                .quietPeriod(QUIET)
                                .uid("right")
                                .read(env)
                                .rows())
                .on(JoiningTest::key, JoiningTest::key)
                .between(Duration.ZERO, QUIET)
                .uid("join")
                .anti();

        assertThat(first(Collected.from(unmatched.output()))).isEqualTo("a");
    }

    private String first(Collected<String> results) throws Exception {
        try (Job job = Job.start(env)) {
            job.await("a result", () -> !results.rows().isEmpty());
        }
        return results.rows().get(0);
    }

    private Collected<String> lookUp(DataStream<String> rows, boolean broadcast) {
        var join = LookupJoin.of(rows, fold(Topics.table(table), rows.getExecutionEnvironment()));
        return left(broadcast ? join.broadcast(10) : join);
    }

    private static ChangelogTable<String, String> fold(
            KafkaInput<Change<String, String>> input, StreamExecutionEnvironment env) {
        return ChangelogTable.fromChanges(input.read(env).rows()).keepForever().uid("folded");
    }

    private static Collected<String> left(Enrichment<String, String, String, ?> join) {
        join.on(JoiningTest::key).uid("join");
        return Collected.from(join.left((fact, row) -> fact + "=" + row).output());
    }

    private static String key(String fact) {
        return fact.split("\\.", 2)[0];
    }
}
