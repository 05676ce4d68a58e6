package dev.braid.e2e.kafka;

import static dev.braid.e2e.Broker.record;
import static dev.braid.e2e.kafka.Topics.BROKER;
import static dev.braid.e2e.kafka.Topics.KAFKA;
import static dev.braid.e2e.kafka.Topics.TEXT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.connect.kafka.KafkaInput;
import dev.braid.e2e.Broker;
import dev.braid.e2e.Collected;
import dev.braid.e2e.Job;
import dev.braid.e2e.LocalFlink;
import dev.braid.e2e.kafka.Topics.OpenTransaction;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.kafka.clients.admin.NewPartitions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Time passes a silent partition only when the broker says that it is caught up. */
class SilenceTest {
    private static final Duration QUIET = Duration.ofMillis(40);

    private final long start = System.currentTimeMillis();
    private final StreamExecutionEnvironment env = LocalFlink.environment(2);

    @Test
    void aSlowReaderIsNotTakenForAQuietTopic() throws Exception {
        String topic = BROKER.topic("events", 3);
        BROKER.send(LongStream.range(0, 16)
                .mapToObj(i -> record(topic, (int) i % 2, 1000 + i, null, "row"))
                .toList());
        var rows = Collected.from(KafkaInput.events(KAFKA.with("max.poll.records", "1"), topic, TEXT)
                .quietPeriod(QUIET)
                .uid("events")
                .read(env)
                .rows()
                .map(row -> {
                    Thread.sleep(2 * QUIET.toMillis());
                    return row;
                }));

        try (Job job = Job.start(env)) {
            job.await("the watermark to follow the clock", () -> rows.watermark() > start);
        }

        assertThat(rows.arrivals()).hasSize(16).allMatch(row -> row.watermark() < row.time());
        assertThat(rows.watermark()).isLessThan(System.currentTimeMillis());
    }

    @Test
    void anOpenTransactionHoldsTimeBack() throws Exception {
        String topic = BROKER.topic("events", 1);
        BROKER.send(record(topic, 0, 10L, null, "a"));
        var rows =
                Collected.from(Topics.events(topic).quietPeriod(QUIET).read(env).rows());

        try (var open = new OpenTransaction(record(topic, 0, 20L, null, "b"));
                Job job = Job.start(env)) {
            job.await("the committed row", () -> rows.watermark() == 9);
            job.awaitCheckpoints(3);
            open.commit();
            job.await("the watermark to follow the clock", () -> rows.watermark() > start);
        }

        assertThat(rows.arrivals()).last().isEqualTo(new Collected.Arrival<>("b", 20, 9));
    }

    @Test
    void anIdlePartitionIsLeftOutAndANewOneIsRead() throws Exception {
        String topic = BROKER.topic("events", 3);
        BROKER.send(List.of(record(topic, 0, 100L, null, "a"), record(topic, 1, 300L, null, "b")));
        var rows = Collected.from(KafkaInput.events(KAFKA, topic, TEXT)
                .disorder(Duration.ZERO)
                .idleAfter(QUIET)
                .uid("events")
                .read(env)
                .rows());

        try (Job job = Job.start(env)) {
            job.await("the latest partition's watermark", () -> rows.watermark() == 299);
            BROKER.send(record(topic, 2, 400L, null, "c"));
            job.await("the empty partition to wake", () -> rows.watermark() == 399);

            BROKER.admin()
                    .createPartitions(Map.of(topic, NewPartitions.increaseTo(4)))
                    .all()
                    .get();
            try (var producer = BROKER.producer(Map.of())) {
                producer.send(record(topic, 3, 500L, null, "d")).get();
            }
            job.await("the new partition", () -> rows.watermark() == 499);
        }

        assertThat(rows.rows()).containsExactlyInAnyOrder("a", "b", "c", "d");
    }

    @Test
    void alignmentPausesTheInputThatIsAhead() throws Exception {
        String slow = BROKER.topic("slow", 1);
        String fast = BROKER.topic("fast", 1);
        BROKER.send(List.of(record(slow, 0, 1000L, null, "a"), record(fast, 0, 9000L, null, "x")));
        Duration drift = Duration.ofSeconds(1);
        var behind = Collected.from(
                Topics.events(slow).alignWith("both", drift).read(env).rows());
        var ahead = Collected.from(Topics.events(fast)
                .alignWith("both", drift)
                .uid("fast")
                .read(env)
                .rows());

        try (Job job = Job.start(env)) {
            job.await("both watermarks", () -> behind.watermark() == 999 && ahead.watermark() == 8999);
            job.await("the pause", () -> {
                int before = ahead.rows().size();
                BROKER.send(record(fast, 0, 9000L, null, "y"));
                job.awaitCheckpoints(3);
                return ahead.rows().size() == before;
            });
            int paused = ahead.rows().size();
            BROKER.send(record(slow, 0, 9000L, null, "b"));
            job.await("the input to resume", () -> ahead.rows().size() > paused);
        }
    }

    @Test
    @Tag("long")
    void aBrokerThatIsDownHoldsTimeBack() throws Exception {
        try (Broker broker = Broker.start()) {
            String topic = broker.topic("events", 1);
            var rows = Collected.from(KafkaInput.events(KafkaCluster.at(broker.address()), topic, TEXT)
                    .quietPeriod(QUIET)
                    .uid("events")
                    .read(env)
                    .rows());
            try (Job job = Job.start(env)) {
                job.await("the watermark to follow the clock", () -> rows.watermark() > start);
                broker.stop();
                long stopped = System.currentTimeMillis();
                job.awaitCheckpoints(5);
                assertThat(rows.watermark()).isLessThan(stopped);

                broker.resume();
                job.await("the watermark to move again", () -> rows.watermark() > stopped);
            }
        }
    }
}
