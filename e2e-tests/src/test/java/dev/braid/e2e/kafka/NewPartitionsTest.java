package dev.braid.e2e.kafka;

import static dev.braid.e2e.Broker.record;
import static dev.braid.e2e.kafka.Topics.BROKER;
import static dev.braid.e2e.kafka.Topics.KAFKA;
import static dev.braid.e2e.kafka.Topics.TEXT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.connect.kafka.KafkaInput;
import dev.braid.e2e.Collected;
import dev.braid.e2e.Job;
import dev.braid.e2e.LocalFlink;
import dev.braid.join.LookupJoin;
import dev.braid.join.TemporalJoin;
import dev.braid.table.ChangelogTable;
import dev.braid.view.Weighted;
import dev.braid.view.ZStream;
import dev.braid.view.step.StepClock;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A topic gains partitions. */
class NewPartitionsTest {
    private static final long LAST = 9_000_000;

    /** At a parallelism of 2 the first new partition goes to a reader that had none, and the second to a busy one. */
    @Test
    void theirRowsAreOnTimeWhetherTheJobIsRunningOrDown(@TempDir Path folder) throws Exception {
        String topic = BROKER.topic("events", 1);
        BROKER.send(record(topic, 0, 10_000L, null, "first"));
        var env = LocalFlink.environment(2);
        var rows = read(topic, env);
        String savepoint;
        try (Job job = Job.start(env)) {
            job.await("the first watermark", () -> rows.watermark() > 0);
            grow(topic, 2, 20_000, 1_000_000);
            job.await("time to move on", () -> rows.watermark() > 900_000);
            savepoint = job.stop(folder);
        }
        assertThat(rows.arrivals()).hasSize(203).allMatch(row -> row.watermark() < row.time());

        grow(topic, 3, 2_000_000, LAST);
        var resumed = LocalFlink.environment(2);
        var rest = read(topic, resumed);
        try (Job job = Job.resume(resumed, savepoint)) {
            job.await("time to move on", () -> rest.watermark() > LAST - 10_000);
        }
        assertThat(rest.arrivals()).hasSize(203).allMatch(row -> row.watermark() < row.time());
    }

    @Test
    void aKeysNewerRecordWinsWhicheverIsReadFirst() throws Exception {
        String table = BROKER.compactedTopic("table", 2);
        String facts = BROKER.topic("facts", 1);
        BROKER.send(List.of(record(table, 1, 2000L, "a", "new"), record(table, 1, 2000L, "b", null)));
        var env = LocalFlink.environment(2);
        var changes = Topics.table(table).read(env).rows();
        var read = Collected.from(changes);
        var rows = ChangelogTable.fromChanges(changes).keepForever().uid("rows");
        var folded = Collected.from(rows.changes());
        var asked = Topics.events(facts).read(env).rows();
        var broadcast = Collected.from(LookupJoin.of(asked, rows)
                .on((String fact) -> fact)
                .broadcast(3)
                .uid("lookup")
                .left((String fact, String row) -> fact + "=" + row)
                .output());
        var asOf = Collected.from(TemporalJoin.of(asked, rows)
                .on((String fact) -> fact)
                .uid("temporal")
                .left((String fact, String row) -> fact + "=" + row)
                .output());
        var view = Collected.from(
                ZStream.fromChanges(StepClock.create(env, "clock").stampTable(changes)).uid("view").stream());

        try (Job job = Job.start(env)) {
            job.await(
                    "the newer records",
                    () -> read.rows().size() == 2 && view.rows().size() == 1);
            // Within a partition the later offset wins, whatever the producers' clocks say.
            BROKER.send(List.of(
                    record(table, 0, 1000L, "a", "old"),
                    record(table, 0, 3000L, "c", "earlier"),
                    record(table, 0, 2500L, "c", "later")));
            job.await(
                    "the older ones",
                    () -> folded.rows().stream().anyMatch(row -> row.value().equals("later")));
            job.await("the view", () -> view.rows().contains(Weighted.of("later", 1)));
            job.awaitCheckpoints(2);
            BROKER.send(record(facts, 0, 1500L, null, "a"));
            job.await(
                    "the answers",
                    () -> broadcast.rows().size() == 1 && asOf.rows().size() == 1);
        }

        assertThat(broadcast.rows()).containsExactly("a=new");
        assertThat(asOf.rows()).as("the history keeps both").containsExactly("a=old");
        assertThat(folded.rows()).extracting(row -> row.value()).doesNotContain("old");
        assertThat(view.rows()).extracting(Weighted::row).doesNotContain("old");
    }

    @Test
    void anOlderRecordDoesNotBringADeletedKeyBack() throws Exception {
        String table = BROKER.compactedTopic("table", 2);
        BROKER.send(record(table, 1, 2000L, "a", null));
        var env = LocalFlink.environment(1);
        var changes = Topics.table(table).read(env).rows();
        var folded = Collected.from(
                ChangelogTable.fromChanges(changes).keepForever().uid("rows").changes());
        var view = Collected.from(
                ZStream.fromChanges(StepClock.create(env, "clock").stampTable(changes)).uid("view").stream());

        try (Job job = Job.start(env)) {
            job.await("the tombstone's step", () -> view.watermark() > 0);
            job.awaitCheckpoints(2);
            BROKER.send(List.of(record(table, 0, 1000L, "a", "old"), record(table, 0, 3000L, "z", "last")));
            job.await(
                    "the last record",
                    () -> !folded.rows().isEmpty() && view.rows().contains(Weighted.of("last", 1)));
        }

        assertThat(folded.rows()).extracting(row -> row.key()).containsExactly("z");
        assertThat(view.rows()).hasSize(1);
    }

    private static Collected<String> read(String topic, StreamExecutionEnvironment env) {
        return Collected.from(
                KafkaInput.events(KAFKA, topic, TEXT).uid("events").read(env).rows());
    }

    /** Writes 200 rows to the new partition, and then a much later one to each. */
    private static void grow(String topic, int partitions, long from, long last) throws Exception {
        BROKER.admin()
                .createPartitions(Map.of(topic, NewPartitions.increaseTo(partitions)))
                .all()
                .get();
        List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
        LongStream.range(0, 200).forEach(i -> records.add(record(topic, partitions - 1, from + i, null, "new")));
        IntStream.range(0, partitions).forEach(each -> records.add(record(topic, each, last, null, "last")));
        // A new producer knows of the new partition.
        try (var producer = BROKER.producer(Map.of("linger.ms", 0))) {
            for (var record : records) {
                producer.send(record).get();
            }
        }
    }
}
