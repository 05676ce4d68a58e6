package dev.braid.connect.kafka.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.connect.kafka.RecordDecoder;
import dev.braid.connect.kafka.UpsertDecoder;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;

class TableDecoderTest {
    @Test
    void aTombstoneWithoutATimestampHasNoTimeAndOneAmongTimedRowsMovesNoWatermark() {
        List<String> seen = new ArrayList<>();
        RecordDecoder.Output<String> out = new RecordDecoder.Output<>() {
            @Override
            public void emit(String row, long time) {
                seen.add("moves " + time);
            }

            @Override
            public void emitWithoutWatermark(String row, long time) {
                seen.add("stays " + time);
            }
        };
        ConsumerRecord<byte[], byte[]> unstamped = new ConsumerRecord<>("t", 0, 0, new byte[1], null);

        UpsertDecoder.emitTombstone("delete", unstamped, false, out);
        UpsertDecoder.emitTombstone("delete", unstamped, true, out);

        assertThat(seen).containsExactly("moves " + RecordDecoder.NO_TIME, "stays " + RecordDecoder.NO_TIME);
    }
}
