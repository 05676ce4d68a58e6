package dev.braid.connect.kafka.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.connect.kafka.KafkaHeaders;
import java.io.IOException;
import java.util.Arrays;
import org.apache.flink.api.common.serialization.SerializerConfigImpl;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.util.InstantiationUtil;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

public class EncodedTypeTest {
    /** The form in which older unaligned checkpoints hold records. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    public record KeyAndValue(byte @Nullable [] key, byte @Nullable [] value) {}

    @Test
    void readsThePojoOfOlderCheckpointsAndAddsHeadersToIt() throws IOException {
        TypeSerializer<KeyAndValue> older = Types.POJO(KeyAndValue.class).createSerializer(new SerializerConfigImpl());
        TypeSerializer<Encoded> current = new EncodedType().createSerializer(new SerializerConfigImpl());
        var samples = Arrays.asList(null, new byte[0], new byte[] {1, -1}, new byte[300]);
        for (byte[] key : samples) {
            for (byte[] value : samples) {
                byte[] stored = InstantiationUtil.serializeToByteArray(older, new KeyAndValue(key, value));
                Encoded plain = new Encoded(key, value, KafkaHeaders.NONE);
                Encoded traced = new Encoded(key, value, KafkaHeaders.NONE.withBytes("trace", key));
                byte[] sent = InstantiationUtil.serializeToByteArray(current, traced);

                assertThat(InstantiationUtil.deserializeFromByteArray(current, stored))
                        .usingRecursiveComparison()
                        .isEqualTo(plain);
                assertThat(InstantiationUtil.deserializeFromByteArray(current, sent))
                        .usingRecursiveComparison()
                        .isEqualTo(traced);
            }
        }
    }
}
