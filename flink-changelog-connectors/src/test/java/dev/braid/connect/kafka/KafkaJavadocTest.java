package dev.braid.connect.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;

/** The examples of this package's Javadoc that the manual does not have. Building a job contacts no broker. */
class KafkaJavadocTest {
    @Test
    void aDecoderMakesRowsOfKeys() throws Exception {
        KafkaCluster kafka = KafkaCluster.at("localhost:9092").with("group.id", "enrichment");
        RecordDecoder<String> keys = (record, out) -> {
            if (record.key() != null) {
                out.emit(new String(record.key(), UTF_8), RecordDecoder.timestamp(record));
            }
        };
        KafkaInput<String> input = KafkaInput.decoded(kafka, List.of("orders", "returns"), keys, Types.STRING);
        Rows rows = new Rows(new ArrayList<>());

        keys.decode(new ConsumerRecord<>("orders", 0, 0, "o1".getBytes(UTF_8), null), rows);
        keys.decode(new ConsumerRecord<>("orders", 0, 1, null, new byte[0]), rows);

        assertThat(rows.emitted()).containsExactly("o1 at " + RecordDecoder.NO_TIME);
        assertThat(input.uid("keys")
                        .read(new StreamExecutionEnvironment())
                        .rows()
                        .getType())
                .isEqualTo(Types.STRING);
    }

    @Test
    void headersAreBuiltFromNone() {
        KafkaHeaders headers = KafkaHeaders.NONE.withText("source", "billing").withText("attempt", "2");
        String source = headers.text("source");

        assertThat(source).isEqualTo("billing");
    }

    private record Rows(List<String> emitted) implements RecordDecoder.Output<String> {
        @Override
        public void emit(String row, long time) {
            emitted.add(row + " at " + time);
        }

        @Override
        public void emitWithoutWatermark(String row, long time) {
            emitted.add(row);
        }
    }
}
