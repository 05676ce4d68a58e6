package dev.braid.connect.kafka.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.connector.kafka.source.enumerator.KafkaSourceEnumState;
import org.apache.flink.connector.kafka.source.enumerator.KafkaSourceEnumStateSerializer;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

/** The connector's own serializer is the oracle for the stored form. */
class AssignmentsTest {
    private static final KafkaPartitionSplit READ = split(0, 5);
    private static final KafkaPartitionSplit WAITING = new KafkaPartitionSplit(new TopicPartition("t", 1), 7, 9);
    private static final KafkaPartitionSplit UNPLACED = split(2, KafkaPartitionSplit.MIGRATED);

    private final Assignments.Format format = new Assignments.Format();
    private final KafkaSourceEnumStateSerializer stock = new KafkaSourceEnumStateSerializer();

    @Test
    void readsAndWritesWhatTheConnectorDoes() throws Exception {
        var stored = new KafkaSourceEnumState(List.of(READ), List.of(WAITING, UNPLACED), true);

        Assignments state = format.deserialize(stock.getVersion(), stock.serialize(stored));
        KafkaSourceEnumState back = stock.deserialize(format.getVersion(), format.serialize(state));

        assertThat(state.known()).containsOnly(READ.getTopicPartition(), WAITING.getTopicPartition());
        assertThat(state.isAmongTheFirst(UNPLACED.getTopicPartition())).isTrue();
        assertThat(state.isAmongTheFirst(new TopicPartition("t", 3))).isFalse();
        assertThat(state.take(0, 1)).containsExactly(WAITING);
        assertThat(back.assignedSplits())
                .extracting(KafkaPartitionSplit::getTopicPartition)
                .containsExactly(READ.getTopicPartition());
        assertThat(back.unassignedSplits()).containsOnly(WAITING, UNPLACED);
        assertThat(back.initialDiscoveryFinished()).isTrue();
    }

    @Test
    void readsTheFormatsOfOlderConnectors() throws Exception {
        String first = "000174" + "00000000";
        String second = "000174" + "00000002";

        Assignments one = format.deserialize(1, HexFormat.of().parseHex("00000001" + first));
        Assignments two = format.deserialize(
                2, HexFormat.of().parseHex("00000002" + first + "00000000" + second + "00000001" + "01"));

        assertThat(one.known()).containsOnly(READ.getTopicPartition());
        assertThat(one.hasAllFirstPartitions()).isTrue();
        assertThat(two.known()).containsOnly(READ.getTopicPartition());
        assertThat(two.hasAllFirstPartitions()).isFalse();
        assertThat(two.isAmongTheFirst(UNPLACED.getTopicPartition())).isTrue();
    }

    @Test
    void refusesAFormatThatItDoesNotKnow() {
        assertThatThrownBy(() -> format.deserialize(4, new byte[16])).hasMessageContaining("format 4");
    }

    @Test
    void dealsPartitionsOutEvenlyAndEachOnce() {
        Assignments state = new Assignments();
        state.addDiscovered(IntStream.range(0, 6).mapToObj(i -> split(i, 0)).toList());

        List<KafkaPartitionSplit> failed = state.take(1, 3);
        assertThat(List.of(state.take(0, 3), failed, state.take(2, 3))).allMatch(own -> own.size() == 2);
        assertThat(state.take(1, 3)).isEmpty();
        state.offer(failed);
        assertThat(state.take(0, 3)).isEmpty();
        assertThat(state.take(1, 3)).containsExactlyInAnyOrderElementsOf(failed);
    }

    private static KafkaPartitionSplit split(int partition, long offset) {
        return new KafkaPartitionSplit(new TopicPartition("t", partition), offset);
    }
}
