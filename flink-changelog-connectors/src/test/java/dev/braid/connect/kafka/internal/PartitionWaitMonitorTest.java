package dev.braid.connect.kafka.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.common.Wording;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class PartitionWaitMonitorTest {
    private static final TopicPartition NAME = new TopicPartition("t", 2);
    private static final Pace TABLE = new Pace(true, false, 0, Pace.Silence.BY_ITS_ROWS, 10_000, 0);

    private final List<String> said = new ArrayList<>();
    private final Partition partition = new Partition(new KafkaPartitionSplit(NAME, 3), TABLE, 0);
    private final PartitionWaitMonitor waits = new PartitionWaitMonitor(
            new TopicInputSpec("in", new Properties(), List.of("t"), TABLE, true, Wording.JAVA),
            (kind, message) -> said.add(message));

    @Test
    void aLongLoadIsReportedWithItsProgress() {
        check(1000, 9, Set.of());
        partition.setCurrentOffset(5);
        check(30_999, 9, Set.of());
        assertThat(said).isEmpty();

        check(31_000, 9, Set.of());
        assertThat(said)
                .singleElement()
                .asString()
                .startsWith("has been loading since 1970-01-01T00:00:01Z: topic t, partition 2, at offset 5 of 9.");
    }

    @Test
    void onlyATransactionThatStaysOpenIsReported() {
        check(0, 3, Set.of());
        partition.setCurrentOffset(4);
        check(40_000, 4, Set.of());
        assertThat(said).isEmpty();

        check(70_000, 4, Set.of());
        assertThat(said)
                .singleElement()
                .asString()
                .contains("since 1970-01-01T00:00:40Z for an open transaction in topic t, partition 2, at offset 4");
    }

    @Test
    void aNewPartitionThatHoldsTimeIsNamed() {
        check(0, 9, Set.of(new TopicPartition("t", 3)));
        check(30_000, 9, Set.of(new TopicPartition("t", 3)));

        assertThat(said).anyMatch(message -> message.contains("topic t, partition 3, which is new"));
    }

    private void check(long now, long stable, Set<TopicPartition> found) {
        var details = new TopicSurvey.Details(Map.of(), Map.of(NAME, stable), Map.of());
        var survey = new TopicSurvey(now, Map.of(), Set.of(NAME), Map.of(NAME, 9L), details);
        waits.check(List.of(partition), found, each -> 9, survey, details);
    }
}
