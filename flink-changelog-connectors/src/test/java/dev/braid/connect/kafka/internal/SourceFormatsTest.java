package dev.braid.connect.kafka.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HexFormat;
import java.util.Map;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplitSerializer;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

/** The bytes here are those of formats 1001 and 1002, which every later Braid must read. */
class SourceFormatsTest {
    private static final TopicPartition NAME = new TopicPartition("t", 2);

    private final SourceFormats.Splits splits = new SourceFormats.Splits(new KafkaPartitionSplitSerializer());
    private final SourceFormats.Enumerator states = new SourceFormats.Enumerator("in");

    @Test
    void readsASplit() throws Exception {
        String stock = "00000000" + "00000017" + "000174" + "00000002" + "0000000000000005" + "8000000000000000";

        var split = TimedSplit.of(splits.deserialize(1001, HexFormat.of().parseHex(stock + "0000000000000063" + "01")));

        assertThat(split).isEqualTo(new KafkaPartitionSplit(NAME, 5));
        assertThat(split.watermark).isEqualTo(99);
        assertThat(split.loaded).isTrue();
        assertThat(split.history).isEqualTo(TimedSplit.History.NONE);
    }

    @Test
    void writesAndReadsASplitsHistory() throws Exception {
        String first = "00000000" + "00000017" + "000174" + "00000002" + "0000000000000005" + "8000000000000000"
                + "0000000000000063" + "01";
        String history = "00026964" + "0000000000000001" + "0000000000000002" + "0000000000000003" + "01";

        var split = TimedSplit.of(splits.deserialize(1002, HexFormat.of().parseHex(first + history)));

        assertThat(split.history).isEqualTo(new TimedSplit.History("id", 1, 2, 3, true));
        assertThat(HexFormat.of().formatHex(splits.serialize(split))).isEqualTo(first + history);
    }

    @Test
    void readsTheFirstEnds() throws Exception {
        String stock = "00000003" + "00000009" + "00000000" + "00000000" + "01";
        byte[] bytes = HexFormat.of().parseHex(stock + "00000001" + "000174" + "00000002" + "0000000000000007");

        assertThat(states.deserialize(1001, bytes).firstEnds()).isEqualTo(Map.of(NAME, 7L));
    }

    @Test
    void endsThatAreNotYetKnownStayUnknown() throws Exception {
        var early = new LoadingEnumerator.State(new Assignments(), null);

        assertThat(states.deserialize(states.getVersion(), states.serialize(early))
                        .firstEnds())
                .isNull();
    }

    @Test
    void refusesANewerFormat() {
        assertThatThrownBy(() -> splits.deserialize(1003, new byte[0])).hasMessageContaining("format 1003");
        assertThatThrownBy(() -> states.deserialize(1002, new byte[0])).hasMessageContaining("format 1002");
    }
}
