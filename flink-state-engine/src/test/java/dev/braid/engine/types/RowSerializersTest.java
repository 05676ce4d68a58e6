package dev.braid.engine.types;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.flink.api.common.serialization.SerializerConfigImpl;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.types.Row;

public class RowSerializersTest {

    private static final String ALPHABET = "az?\0\177\200é€\uFFFD\uD83D\uDE00";

    public record Note(String text, int number) {}

    public record Letter(Note note, String sender, Tuple2<String, Long> stamp) {}

    @Property(tries = 300, seed = "20130208")
    void bytesAndSnapshotsAreFlinksOwn(@ForAll long seed) throws Exception {
        Random random = new Random(seed);
        assertSameAsFlink(Types.STRING, text(random));
        assertSameAsFlink(
                Types.POJO(Letter.class),
                new Letter(new Note(text(random), 7), text(random), Tuple2.of(text(random), 8L)));
        assertSameAsFlink(Types.ROW(Types.STRING, Types.POJO(Note.class)), Row.of(text(random), new Note("", 1)));
    }

    private static String text(Random random) {
        int letters = List.of(5, ALPHABET.length()).get(random.nextInt(2));
        StringBuilder text = new StringBuilder();
        for (int left = List.of(0, 1, 3, 126, 127, 300).get(random.nextInt(6)); left > 0; left--) {
            text.append(ALPHABET.charAt(random.nextInt(letters)));
        }
        return random.nextInt(10) == 0 ? null : text.toString();
    }

    private static <T> void assertSameAsFlink(TypeInformation<T> type, T row) throws Exception {
        TypeSerializer<T> flinks = type.createSerializer(new SerializerConfigImpl());
        TypeSerializer<T> ours = RowSerializers.of(type, new SerializerConfigImpl());
        assertThat(ours).isNotEqualTo(flinks);
        byte[] bytes = withSnapshot(ours, row);
        assertThat(bytes).isEqualTo(withSnapshot(flinks, row));

        DataInputDeserializer in = new DataInputDeserializer(bytes);
        assertThat(ours.deserialize(in)).isEqualTo(row);
        TypeSerializerSnapshot<T> stored =
                TypeSerializerSnapshot.readVersionedSnapshot(in, RowSerializersTest.class.getClassLoader());
        assertThat(ours.snapshotConfiguration()
                        .resolveSchemaCompatibility(stored)
                        .isCompatibleAsIs())
                .isTrue();
    }

    private static <T> byte[] withSnapshot(TypeSerializer<T> serializer, T row) throws Exception {
        DataOutputSerializer out = new DataOutputSerializer(64);
        serializer.serialize(row, out);
        TypeSerializerSnapshot.writeVersionedSnapshot(out, serializer.snapshotConfiguration());
        return out.getCopyOfBuffer();
    }
}
