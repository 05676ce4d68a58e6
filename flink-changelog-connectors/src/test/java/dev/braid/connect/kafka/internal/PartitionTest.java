package dev.braid.connect.kafka.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.common.Times;
import dev.braid.connect.kafka.internal.Pace.Silence;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

/** The rules of a partition's watermark, on a clock that the test sets. */
class PartitionTest {
    private static final TopicPartition NAME = new TopicPartition("t", 0);
    private static final long NOW = 1_700_000_000_000L;
    private static final long DAY = 86_400_000;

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

    private Partition partition = partition(false, 0, Silence.WAIT);

    @Test
    void followsTheClockOnlyWhenCaughtUpAndSilent() {
        partition = partition(false, 0, Silence.FOLLOW_CLOCK);
        read(50, 10_000);
        look(10_000, 1);
        look(10_499, 1);
        look(20_000, 2);
        assertThat(sent).as("too soon, then behind").containsExactly(49L);

        read(60, 30_000);
        partition.advance(0, survey(20_000, 2), true, 30_000, out);
        assertThat(sent).as("the answer is older than the row").containsExactly(49L, 59L);

        partition.advance(0, survey(30_500, 2), true, 99_000, out);
        assertThat(sent).as("as of the question, not of now").containsExactly(49L, 59L, 30_000L);
    }

    @Test
    void staysAsFarBehindTheClockAsTheDisorder() {
        partition = partition(false, 3000, Silence.FOLLOW_CLOCK);
        look(10_000, 0);
        look(11_000, 0);

        assertThat(sent).containsExactly(8000L);
    }

    @Test
    void goesIdleOnlyAfterItsFirstWatermarkAndWakesBeforeItMovesTime() {
        partition = partition(true, 0, Silence.GO_IDLE);
        partition.advance(5, survey(0, 5), true, 0, out);
        partition.advance(5, survey(2000, 5), true, 2000, out);
        assertThat(sent).isEmpty();

        partition.setCurrentOffset(5);
        look(3000, 5);
        look(4000, 6);
        assertThat(sent).as("the broker has a row").containsExactly(Times.LOADED, "idle", "active");

        read(70, 4100);
        partition.rejoin(40);
        look(4100, 6);
        look(5000, 6);
        assertThat(sent).containsExactly(Times.LOADED, "idle", "active", 40L, 69L);
    }

    @Test
    void byDefaultLiveRowsAreFollowedByTheClockAtTheirOwnDistance() {
        partition = partition(false, 0, Silence.BY_ITS_ROWS);
        read(NOW - 30_000, NOW);
        look(NOW, 1);
        look(NOW + 5000, 1);
        assertThat(sent).containsExactly(NOW - 30_001, NOW - 26_000);

        partition = new Partition(partition.toKafkaPartitionSplit(), pace(false, 0, Silence.BY_ITS_ROWS), NOW + DAY);
        read(NOW + 6000, NOW + DAY);
        look(NOW + DAY, 2);
        look(NOW + DAY + 1000, 2);
        assertThat(sent).as("a backlog does not change that").endsWith(NOW + 5999, NOW + DAY - 30_000);
    }

    @Test
    void aShortStopDoesNotLeaveAPartitionFurtherBehindTheClock() {
        partition = partition(false, 0, Silence.BY_ITS_ROWS);
        read(NOW, NOW);
        look(NOW, 1);

        partition = new Partition(partition.toKafkaPartitionSplit(), pace(false, 0, Silence.BY_ITS_ROWS), NOW + 50_000);
        read(NOW + 1000, NOW + 50_000);
        look(NOW + 50_000, 2);
        look(NOW + 51_000, 2);
        assertThat(sent).endsWith(NOW + 50_000);
    }

    @Test
    void byDefaultTheClockDoesNotMoveAReplay() {
        partition = partition(false, 0, Silence.BY_ITS_ROWS);
        read(NOW - 61_000, NOW);
        look(NOW, 1);
        look(NOW + DAY, 1);

        assertThat(sent).containsExactly(NOW - 61_001, "idle");
    }

    @Test
    void aRowAheadOfTheClockCountsAsTheClockOnceTheBacklogIsRead() {
        read(NOW + 600_000, NOW);
        read(NOW - DAY, NOW);
        look(NOW, 3);
        read(NOW - 1000, NOW + 500);
        look(NOW + 500, 3);

        assertThat(sent).containsExactly(NOW - DAY - 1, NOW + 499);
    }

    @Test
    void aStoredWatermarkInTheFutureIsNotBelieved() {
        var stored = new TimedSplit(new KafkaPartitionSplit(NAME, 0), NOW + DAY, true, TimedSplit.History.NONE);
        partition = new Partition(stored, pace(true, 0, Silence.BY_ITS_ROWS), NOW);
        look(NOW, 0);
        read(NOW, NOW);
        look(NOW, 1);

        assertThat(sent).containsExactly(Times.LOADED, NOW - 1);
    }

    @Test
    void aWatermarkWaitsForAnAnswerThatIsNewerThanItsRow() {
        read(10, NOW);
        look(NOW, 0);
        read(20, NOW);
        assertThat(sent).isEmpty();

        partition.advance(0, survey(NOW + 1, 1), false, NOW + 1, out);
        assertThat(sent).as("a partition has been added").isEmpty();

        look(NOW + 2, 1);
        look(NOW + 3, 2);
        assertThat(sent).containsExactly(9L, 19L);
    }

    @Test
    void aChangeWhoseTimeIsNotBelievedFollowsTheRowsBeforeItAlsoAfterARestore() {
        partition = partition(true, 5_000, Silence.WAIT);
        look(NOW, 0);
        assertThat(partition.present(NOW)).as("no row yet").isEqualTo(NOW);

        read(NOW - DAY, NOW);
        assertThat(partition.present(NOW)).isEqualTo(NOW - DAY);
        partition = new Partition(partition.toKafkaPartitionSplit(), pace(true, 5_000, Silence.WAIT), NOW);
        assertThat(partition.present(NOW)).isEqualTo(NOW - DAY);
    }

    @Test
    void noRowEndsTime() {
        partition = partition(false, 0, Silence.GO_IDLE);
        read(Long.MAX_VALUE, 0);
        look(0, 1);

        assertThat(sent).containsExactly(Long.MAX_VALUE - 2);
    }

    private static Pace pace(boolean loadFirst, long disorder, Silence silence) {
        return new Pace(loadFirst, false, disorder, silence, 1000, 3_600_000);
    }

    private static Partition partition(boolean loadFirst, long disorder, Silence silence) {
        return new Partition(new KafkaPartitionSplit(NAME, 0), pace(loadFirst, disorder, silence), 0);
    }

    private void read(long time, long now) {
        partition.onRow(time, now);
        partition.setCurrentOffset(partition.getCurrentOffset() + 1);
    }

    private void look(long now, long end) {
        partition.advance(0, survey(now, end), true, now, out);
    }

    private static TopicSurvey survey(long askedAt, long end) {
        return new TopicSurvey(askedAt, Map.of(), Set.of(NAME), Map.of(NAME, end), null);
    }
}
