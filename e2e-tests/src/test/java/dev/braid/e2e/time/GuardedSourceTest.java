package dev.braid.e2e.time;

import static dev.braid.e2e.Broker.record;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.e2e.Broker;
import dev.braid.e2e.Collected;
import dev.braid.e2e.Job;
import dev.braid.e2e.LocalFlink;
import dev.braid.ttl.Watermarks;
import java.time.Instant;
import java.util.List;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.junit.jupiter.api.Test;

/** The guard on a user's own watermarks, in Flink's own Kafka source. */
class GuardedSourceTest {
    private static final Broker BROKER = Broker.shared();

    @Test
    void aRowFromTheFutureStopsTheJobOrIsLetThroughWithoutMovingTime() throws Exception {
        String topic = BROKER.topic("orders", 1);
        List<String> times = List.of("2020-01-01T00:00:00Z", "2999-01-01T00:00:00Z", "2020-01-01T00:00:01Z");
        BROKER.send(
                times.stream().map(time -> record(topic, 0, null, null, time)).toList());
        KafkaSource<String> source = KafkaSource.<String>builder()
                .setBootstrapServers(BROKER.address())
                .setTopics(topic)
                .setValueOnlyDeserializer(new SimpleStringSchema())
                .build();
        WatermarkStrategy<String> strategy = WatermarkStrategy.<String>forMonotonousTimestamps()
                .withTimestampAssigner((row, stamp) -> Instant.parse(row).toEpochMilli());

        var env = LocalFlink.environment(1, LocalFlink.restarting());
        var orders = env.fromSource(source, Watermarks.guarded(strategy), "orders");
        Collected.from(orders);
        assertThatThrownBy(() -> Job.run(env)).rootCause().hasMessageContainingAll("2999-01-01", "letThrough()");

        var remedied = LocalFlink.environment(1);
        var rows = Collected.from(
                remedied.fromSource(source, Watermarks.guarded(strategy).letThrough(), "orders"));
        long last = Instant.parse(times.get(2)).toEpochMilli();
        try (Job job = Job.start(remedied)) {
            job.await("the last row's watermark", () -> rows.watermark() >= last - 1);
        }
        assertThat(rows.rows()).isEqualTo(times);
        assertThat(rows.watermark()).isEqualTo(last - 1);
    }
}
