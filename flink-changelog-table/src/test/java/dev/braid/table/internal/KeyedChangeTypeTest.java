package dev.braid.table.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.engine.keys.Key;
import dev.braid.table.spi.KeyedChange;
import dev.braid.table.spi.KeyedChangeType;
import java.io.IOException;
import org.apache.flink.api.common.serialization.SerializerConfigImpl;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.tuple.Tuple1;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.Test;

class KeyedChangeTypeTest {
    private static final TypeInformation<Tuple1<String>> ROW = Types.TUPLE(Types.STRING);
    private static final KeyedChange<Tuple1<String>> SENT = KeyedChange.of(Key.of(new byte[] {1}), Tuple1.of("sent"));

    @Test
    void copiesOfAReceivedEditShareNoRow() throws IOException {
        var serializer = new KeyedChangeType<>(ROW).createSerializer(new SerializerConfigImpl());
        KeyedChange<Tuple1<String>> received = through(serializer, SENT);

        serializer.copy(received).row().f0 = "changed";

        assertThat(received.row().f0).isEqualTo("sent");
        assertThat(serializer.copy(received).row().f0).isEqualTo("sent");
    }

    @Test
    void anEditIsPassedOnAsItCameUnlessItIsGivenAValue() throws IOException {
        var serializer = new KeyedChangeType<>(ROW).createSerializer(new SerializerConfigImpl());
        KeyedChange<Tuple1<String>> received = through(serializer, SENT);

        received.row().f0 = "changed";

        assertThat(through(serializer, received.withVersion(7)).row().f0).isEqualTo("sent");
        assertThat(through(serializer, received.withValue(received.row())).row().f0)
                .isEqualTo("changed");
    }

    @Test
    void aStoredEditKeepsNoneOfTheBytesThatItWasReadFrom() throws IOException {
        var serializer = KeyedChangeType.stored(ROW).createSerializer(new SerializerConfigImpl());
        KeyedChange<Tuple1<String>> restored = through(serializer, SENT);

        restored.row().f0 = "changed";

        assertThat(through(serializer, restored).row().f0).isEqualTo("changed");
    }

    private static <T> T through(TypeSerializer<T> serializer, T value) throws IOException {
        return InstantiationUtil.deserializeFromByteArray(
                serializer, InstantiationUtil.serializeToByteArray(serializer, value));
    }
}
