package dev.braid.ttl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.common.JobStoppedException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.operators.TimestampsAndWatermarksOperatorFactory;
import org.apache.flink.streaming.util.OneInputStreamOperatorTestHarness;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.Test;

class WatermarksTest {
    private static final long PAST = Instant.parse("2020-01-01T00:00:00Z").toEpochMilli();
    private static final long FUTURE = Instant.parse("2999-01-01T00:00:00Z").toEpochMilli();
    private static final WatermarkStrategy<Long> OWN = WatermarkStrategy.<Long>forBoundedOutOfOrderness(
                    Duration.ofSeconds(5))
            .withTimestampAssigner((row, previous) -> row);

    @Test
    void aRowFarAheadStopsTheJobAndIsNamed() {
        assertThatThrownBy(() -> run(Watermarks.guarded(OWN), PAST, FUTURE))
                .isInstanceOf(JobStoppedException.class)
                .hasMessageContainingAll("2999-01-01T00:00:00Z", "more than 1h ahead", "" + FUTURE, "letThrough()");
    }

    @Test
    void aRowThatIsLetThroughKeepsItsTimeAndLeavesTheWatermarkAlone() throws Exception {
        Outcome outcome = run(Watermarks.guarded(OWN).letThrough(), PAST, FUTURE, PAST + 10, Long.MAX_VALUE);
        assertThat(outcome.times()).containsExactly(PAST, FUTURE, PAST + 10, Long.MAX_VALUE);
        assertThat(outcome.watermark()).isEqualTo(PAST + 10 - 5_001);
    }

    @Test
    void aRowALittleAheadMovesTheWatermarkNoFurtherThanOneStampedNow() throws Exception {
        long before = System.currentTimeMillis();
        Outcome outcome =
                run(Watermarks.guarded(OWN), before + Duration.ofMinutes(50).toMillis());
        assertThat(outcome.watermark()).isBetween(before - 5_001, System.currentTimeMillis() - 5_001);
    }

    @Test
    void theLimitCanBeRaised() throws Exception {
        long tomorrow = System.currentTimeMillis() + Duration.ofDays(1).toMillis();
        assertThat(run(Watermarks.guarded(OWN).maxAhead(Duration.ofDays(2)), tomorrow)
                        .times())
                .containsExactly(tomorrow);
    }

    @Test
    void alignmentIsKept() {
        var aligned = OWN.withWatermarkAlignment("group", Duration.ofMinutes(1));
        assertThat(Watermarks.guarded(aligned).getAlignmentParameters().getWatermarkGroup())
                .isEqualTo("group");
    }

    private record Outcome(List<Long> times, long watermark) {}

    private static Outcome run(WatermarkStrategy<Long> strategy, long... rows) throws Exception {
        var operator = new TimestampsAndWatermarksOperatorFactory<>(InstantiationUtil.clone(strategy), true);
        try (var harness = new OneInputStreamOperatorTestHarness<Long, Long>(operator)) {
            harness.getExecutionConfig().setAutoWatermarkInterval(100);
            harness.open();
            for (long row : rows) {
                harness.processElement(row, 0);
            }
            harness.setProcessingTime(100);
            long watermark = harness.getOutput().stream()
                    .filter(Watermark.class::isInstance)
                    .mapToLong(mark -> ((Watermark) mark).getTimestamp())
                    .max()
                    .orElseThrow();
            return new Outcome(
                    harness.extractOutputStreamRecords().stream()
                            .map(record -> record.getTimestamp())
                            .toList(),
                    watermark);
        }
    }
}
