package dev.braid.e2e.kafka;

import static dev.braid.e2e.Broker.record;
import static dev.braid.e2e.kafka.Topics.BROKER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.e2e.Collected;
import dev.braid.e2e.Collected.Arrival;
import dev.braid.e2e.Job;
import dev.braid.e2e.LocalFlink;
import dev.braid.e2e.kafka.Topics.OpenTransaction;
import dev.braid.table.Change;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A table's first watermark comes when it has loaded: never sooner, and whatever its partitions end in. */
class LoadingTest {
    private static final long NONE = Long.MIN_VALUE;

    @Test
    void loadsPartitionsThatDoNotEndInARecord() throws Exception {
        String topic = BROKER.topic("table", 4);
        try (var committed = new OpenTransaction(record(topic, 0, 10L, "a", "1"));
                var aborted = new OpenTransaction(record(topic, 1, 10L, "b", "2"))) {
            committed.commit();
            aborted.abort();
        }
        BROKER.send(record(topic, 2, 10L, "c", "3"));
        BROKER.admin()
                .deleteRecords(Map.of(new TopicPartition(topic, 2), RecordsToDelete.beforeOffset(1)))
                .all()
                .get();
        var env = LocalFlink.environment(5);
        var input = Topics.table(topic).startAt(OffsetsInitializer.earliest());
        var changes = Collected.from(input.read(env).rows());

        try (Job job = Job.start(env)) {
            job.await("the table to load", () -> changes.watermark() != NONE);
        }

        assertThat(changes.arrivals()).containsExactly(new Arrival<>(Change.upsert("a", "1"), 10, NONE));
    }

    /** Were the table idle, the events' watermark would pass the union. */
    @Test
    void doesNotGoIdleWhileLoading() throws Exception {
        String table = BROKER.topic("table", 2);
        String events = BROKER.topic("events", 1);
        BROKER.send(List.of(record(table, 0, 10L, "a", "1"), record(events, 0, 500L, null, "event")));
        var env = LocalFlink.environment(3);
        var keys =
                Topics.table(table).idleAfter(Duration.ofMillis(20)).read(env).rows();
        var both = Collected.from(keys.map(Change::key)
                .returns(String.class)
                .union(Topics.events(events).read(env).rows()));

        try (var open = new OpenTransaction(record(table, 1, 20L, "b", "2"));
                Job job = Job.start(env)) {
            job.await("the committed rows", () -> both.rows().size() == 2);
            job.awaitCheckpoints(3);
            assertThat(both.watermark()).isEqualTo(NONE);

            open.commit();
            job.await("the table to go idle", () -> both.watermark() == 499);
        }

        assertThat(both.arrivals()).contains(new Arrival<>("b", 20, NONE));
    }

    @Test
    void aRestoreKeepsTheEndOffsetsOfTheFirstStart(@TempDir Path folder) throws Exception {
        String topic = BROKER.topic("table", 2);
        BROKER.send(record(topic, 0, 10L, "a", "1"));
        String midLoad;
        try (var open = new OpenTransaction(record(topic, 1, 20L, "b", "2"))) {
            var env = LocalFlink.environment(2);
            var changes = Collected.from(
                    Topics.table(topic).loadAsSnapshot().read(env).rows());
            try (Job job = Job.start(env)) {
                job.await("the committed row", () -> !changes.rows().isEmpty());
                midLoad = job.stop(folder);
            }
            assertThat(changes.rows()).containsExactly(Change.upsert("a", "1").asSnapshot());
            assertThat(changes.watermark()).isEqualTo(NONE);
            open.commit();
        }
        BROKER.send(record(topic, 1, 30L, "c", "3"));

        // From here on the topic's true end is out of reach, so a job that waited for it would never load.
        try (var open = new OpenTransaction(record(topic, 0, 40L, "d", "4"))) {
            var second = LocalFlink.environment(1);
            var rest = Collected.from(
                    Topics.table(topic).loadAsSnapshot().read(second).rows());
            String loaded;
            try (Job job = Job.resume(second, midLoad)) {
                job.await(
                        "the table to load",
                        () -> rest.watermark() != NONE && rest.rows().size() == 2);
                loaded = job.stop(folder);
            }
            assertThat(rest.rows()).containsExactly(Change.upsert("b", "2").asSnapshot(), Change.upsert("c", "3"));
            assertThat(rest.arrivals().get(0).watermark()).isEqualTo(NONE);

            var third = LocalFlink.environment(3);
            var nothing = Collected.from(Topics.table(topic).read(third).rows());
            try (Job job = Job.resume(third, loaded)) {
                job.await("the watermark of before", () -> nothing.watermark() == 9);
            }
            assertThat(nothing.rows()).isEmpty();
            open.abort();
        }
    }
}
