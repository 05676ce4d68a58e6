package dev.braid.connect.kafka.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.ttl.internal.Times;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

/** The rules of a partition's watermark, on a clock that the test sets. */
class PartitionTest {
    private static final TopicPartition NAME = new TopicPartition("t", 0);

    private final List<Object> sent = new ArrayList<>();
    private final WatermarkOutput out = new WatermarkOutput() {
        @Override
        public void emitWatermark(Watermark watermark) {
            sent.add(watermark.getTimestamp());
        }

        @Override
        public void markIdle() {
            sent.add("idle");
        }

        @Override
        public void markActive() {
            sent.add("active");
        }
    };

    @Test
    void followsTheClockOnlyWhenCaughtUpAndSilent() {
        Partition partition = partition(false, 0, Pace.Silence.FOLLOW_CLOCK);
        read(partition, 0, 50);
        partition.advance(0, null, 10_000, out);
        partition.advance(0, ends(10_499, 1), 10_499, out);
        partition.advance(0, ends(20_000, 2), 20_000, out);
        assertThat(sent).as("too soon, then behind").containsExactly(49L);

        read(partition, 1, 60);
        partition.advance(0, ends(20_000, 2), 30_000, out);
        assertThat(sent).as("the answer is older than the row").containsExactly(49L, 59L);

        partition.advance(0, ends(30_500, 2), 99_000, out);
        assertThat(sent).as("as of the question, not of now").containsExactly(49L, 59L, 30_000L);
    }

    @Test
    void staysAsFarBehindTheClockAsTheDisorder() {
        Partition partition = partition(false, 3000, Pace.Silence.FOLLOW_CLOCK);
        partition.advance(0, null, 10_000, out);
        partition.advance(0, ends(11_000, 0), 11_000, out);

        assertThat(sent).containsExactly(8000L);
    }

    @Test
    void goesIdleOnlyAfterItsFirstWatermarkAndWakesWithARow() {
        Partition partition = partition(true, 0, Pace.Silence.GO_IDLE);
        partition.advance(5, null, 0, out);
        partition.advance(5, ends(2000, 0), 2000, out);
        assertThat(sent).isEmpty();

        partition.setCurrentOffset(5);
        partition.advance(5, ends(3000, 5), 3000, out);
        read(partition, 5, 70);
        partition.advance(5, ends(3000, 5), 4000, out);

        assertThat(sent).containsExactly(Times.LOADED, "idle", "active", 69L);
    }

    @Test
    void noRowEndsTime() {
        Partition partition = partition(false, 0, Pace.Silence.WAIT);
        read(partition, 0, Long.MAX_VALUE);
        partition.advance(0, null, 0, out);

        assertThat(sent).containsExactly(Long.MAX_VALUE - 2);
    }

    private static Partition partition(boolean loadFirst, long disorder, Pace.Silence silence) {
        return new Partition(new KafkaPartitionSplit(NAME, 0), new Pace(loadFirst, false, disorder, silence, 1000));
    }

    private static void read(Partition partition, long offset, long time) {
        partition.onRow(time);
        partition.setCurrentOffset(offset + 1);
    }

    private static EndWatch.Ends ends(long askedAt, long offset) {
        return new EndWatch.Ends(askedAt, Map.of(NAME, offset));
    }
}
