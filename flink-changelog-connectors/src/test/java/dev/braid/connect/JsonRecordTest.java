package dev.braid.connect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.HexFormat;
import java.util.Map;
import org.apache.flink.api.common.serialization.SerializerConfigImpl;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JsonRecordTest {
    private final TypeSerializer<JsonRecord> serializer = JsonRecord.TYPE.createSerializer(new SerializerConfigImpl());

    @Test
    void keepsOrderAndTheSpellingOfNumbers() throws IOException {
        String json = "{\"z\":1.50,\"a\":[12345678901234567890123,-0,1E+2,null,true],\"n\":{\"e\":\"é😀\\n\"}}";
        assertThat(copied(JsonRecord.parse(json))).hasToString(json);
    }

    @ParameterizedTest
    @ValueSource(strings = {"\ud83d", "\ud83dx", "\ude00\ud83d", "\ud83d\ud83d\ude00", "\0\33", ""})
    void keepsAnyString(String text) throws IOException {
        assertThat(copied(JsonRecord.of(Map.of("s", text))).text("s")).isEqualTo(text);
    }

    @Test
    void findsFieldsByNameThenLetterCaseThenPath() {
        JsonRecord row = JsonRecord.parse("{\"a.b\":1,\"a\":{\"b\":2,\"C\":3},\"id\":4,\"ID\":5,\"no\":null}");
        assertThat(row.text("a.b")).isEqualTo("1");
        assertThat(row.text("A.c")).isEqualTo("3");
        assertThat(row.text("ID")).isEqualTo("5");
        assertThat(row.has("Id")).isFalse();
        assertThat(row.has("no")).isTrue();
        assertThat(row.text("no")).isNull();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "[]", "{\"a\":1} x", "{\"a\":1}{}", "{\"a\":1,\"a\":2}", "{\"a\":NaN}", "{\"a\":[1"})
    void refusesAnythingButOneObject(String text) {
        assertThatThrownBy(() -> JsonRecord.parse(text)).isInstanceOf(InputException.class);
    }

    @Test
    void refusesDeepNesting() {
        assertThatThrownBy(() -> JsonRecord.parse("{\"a\":" + "[".repeat(100_000)))
                .hasMessageContaining("nested more than 200 deep");
    }

    @Test
    void isInferredAndAllowsNull() throws IOException {
        assertThat(TypeInformation.of(JsonRecord.class)).isEqualTo(JsonRecord.TYPE);
        assertThat(copied(null)).isNull();
    }

    @Test
    void readsFormatOneAndRefusesANewerOne() throws IOException {
        DataOutputSerializer stored = new DataOutputSerializer(64);
        stored.writeUTF("dev.braid.connect.JsonRecordType$Snapshot");
        stored.writeInt(1);
        stored.write(HexFormat.of().parseHex("000000077b2261223a317d"));
        DataInputDeserializer in = new DataInputDeserializer(stored.getCopyOfBuffer());
        TypeSerializerSnapshot<JsonRecord> old =
                TypeSerializerSnapshot.readVersionedSnapshot(in, getClass().getClassLoader());

        assertThat(serializer
                        .snapshotConfiguration()
                        .resolveSchemaCompatibility(old)
                        .isCompatibleAsIs())
                .isTrue();
        assertThat(old.restoreSerializer().deserialize(in)).hasToString("{\"a\":1}");
        assertThatThrownBy(() -> old.readSnapshot(2, in, getClass().getClassLoader()))
                .hasMessageContaining("format 2");
    }

    private JsonRecord copied(JsonRecord record) throws IOException {
        DataOutputSerializer first = new DataOutputSerializer(64);
        serializer.serialize(record, first);
        DataOutputSerializer second = new DataOutputSerializer(first.length());
        serializer.copy(new DataInputDeserializer(first.getCopyOfBuffer()), second);
        return serializer.deserialize(new DataInputDeserializer(second.getCopyOfBuffer()));
    }
}
