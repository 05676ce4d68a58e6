package dev.braid.connect.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.common.JobStoppedException;
import dev.braid.connect.kafka.spi.TopicFormat;
import java.io.IOException;
import java.io.InputStream;
import java.time.LocalDate;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.api.common.serialization.SerializerConfigImpl;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.api.common.typeinfo.TypeHint;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSchemaCompatibility;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.util.InstantiationUtil;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.junit.jupiter.api.Test;

public class KafkaRecordTest {
    private static final List<String> NAMES = List.of("trace", "Trace", "", "größe", "\uD83E\uDDF5");
    private static final SimpleStringSchema TEXT = new SimpleStringSchema();

    public record Booking(String id, LocalDate day) {}

    public record Result(KafkaRecord<Booking> booking, KafkaHeaders extra) {}

    public static class Account {
        public String id = "a";
        public long cents;
    }

    @Test
    void headersAgreeWithKafkasOwnAndSurviveTheirSerializer() throws IOException {
        TypeSerializer<KafkaRecord<byte[]>> serializer =
                serializer(TypeInformation.of(new TypeHint<KafkaRecord<byte[]>>() {}));
        TypeSerializerSnapshot<KafkaRecord<byte[]>> snapshot = stored(serializer);
        TypeSerializer<KafkaRecord<byte[]>> restored = snapshot.restoreSerializer();
        Random random = new Random(7);
        for (int round = 0; round < 300; round++) {
            RecordHeaders oracle = new RecordHeaders();
            for (int left = random.nextInt(6); left > 0; left--) {
                oracle.add(NAMES.get(random.nextInt(NAMES.size())), random.nextInt(4) == 0 ? null : bytes(random));
            }
            var record = new KafkaRecord<>(
                    bytes(random),
                    "t",
                    random.nextInt(),
                    random.nextLong(),
                    random.nextLong(),
                    KafkaHeaders.copyOf(oracle));

            var read = InstantiationUtil.deserializeFromByteArray(
                    restored, InstantiationUtil.serializeToByteArray(serializer, record));

            assertThat(read).isEqualTo(record).hasSameHashCodeAs(record).isEqualTo(serializer.copy(record));
            assertThat(serializer.copy(record).value()).isNotSameAs(record.value());
            KafkaHeaders headers = read.headers();
            assertThat(headers.toList()).containsExactly(oracle.toArray());
            for (String name : NAMES) {
                Header last = oracle.lastHeader(name);
                assertThat(headers.has(name)).isEqualTo(last != null);
                assertThat(headers.bytes(name)).isEqualTo(last == null ? null : last.value());
                assertThat(headers.only(name).toList()).containsExactlyElementsOf(oracle.headers(name));
                assertThat(headers.withText(name, "é").toList())
                        .containsExactly(new RecordHeaders(oracle.toArray())
                                .remove(name)
                                .add(name, "é".getBytes(UTF_8))
                                .toArray());
            }
        }
    }

    @Test
    void noCallerCanChangeAHeadersBytes() {
        byte[] given = {'a'};
        KafkaHeaders headers =
                KafkaHeaders.copyOf(List.of(new RecordHeader("x", given))).withBytes("y", given);
        given[0]++;
        headers.bytes("x")[0]++;
        headers.toList().get(1).value()[0]++;

        assertThat(List.of(headers.text("x"), headers.text("y"))).containsOnly("a");
    }

    @Test
    void theStoredFormIsFixed() throws IOException {
        TypeSerializer<KafkaRecord<String>> serializer = serializer(KafkaRecord.type(Types.STRING));
        var record = new KafkaRecord<>(
                "v", "t", 1, 2, -1, KafkaHeaders.NONE.withText("a", "b").withText("c", null));

        assertThat(HexFormat.of().formatHex(InstantiationUtil.serializeToByteArray(serializer, record)))
                .isEqualTo("0274" + "020401" + "02" + "02610262" + "026300" + "0276");
        assertThat(serializer.snapshotConfiguration().getClass().getName())
                .isEqualTo("dev.braid.connect.kafka.KafkaRecordType$Snapshot");
        assertThat(serializer(KafkaHeaders.TYPE)
                        .snapshotConfiguration()
                        .getClass()
                        .getName())
                .isEqualTo("dev.braid.connect.kafka.KafkaHeadersType$Snapshot");
    }

    @Test
    void theValuesSerializerDecidesWhatRestores() throws IOException {
        var before = KafkaRecord.type(Types.POJO(Account.class, Map.of("id", Types.STRING)));
        var after = KafkaRecord.type(Types.POJO(Account.class));

        assertThat(verdict(after, after).isCompatibleAsIs()).isTrue();
        assertThat(verdict(before, after).isCompatibleAfterMigration()).isTrue();
        assertThat(verdict(KafkaRecord.type(Types.STRING), after).isIncompatible())
                .isTrue();
        assertThat(verdict(Types.POJO(Account.class), after).isIncompatible()).isTrue();
    }

    @Test
    void aResultThatHoldsARecordNeedsNoKryoAndIsWrittenWithItsValue() throws IOException {
        var booking = new KafkaRecord<>(
                new Booking("b", LocalDate.of(2026, 3, 1)), "t", 0, 0, 0, KafkaHeaders.NONE.withText("secret", "s"));
        Result result = new Result(booking, KafkaHeaders.NONE.withBytes("x", new byte[] {-1}));

        TypeSerializer<Result> serializer = serializer(TypeInformation.of(Result.class));
        byte[] stored = InstantiationUtil.serializeToByteArray(serializer, result);
        assertThat(InstantiationUtil.deserializeFromByteArray(serializer, stored))
                .isEqualTo(result);
        assertThat(new String(JsonFormat.of(Result.class).serialize(result), UTF_8))
                .isEqualTo("{'booking':{'id':'b','day':'2026-03-01'},'extra':[{'name':'x','valueBase64':'/w=='}]}"
                        .replace('\'', '"'));
        assertThat(booking.toString()).doesNotContain("secret");
    }

    @Test
    void braidsOwnHeadersAreReadOnlyByName() throws IOException {
        var record = new ConsumerRecord<>("t", 1, 2, new byte[0], "v".getBytes(UTF_8));
        List.of("a", "braid.step", "b", "a").forEach(name -> record.headers().add(name, null));
        KafkaRecordFormat<String> format = KafkaRecordFormat.reading(TEXT);

        assertThat(names(format, record)).containsExactly("a", "b", "a");
        assertThat(names(format.keepHeaders("braid.step", "a"), record)).containsExactly("a", "braid.step", "a");
        assertThat(names(format.keepHeaders(), record)).isEmpty();
        assertThat(format.read(new ConsumerRecord<>("t", 1, 2, new byte[0], null)))
                .isEmpty();
    }

    @Test
    void aFormatInTheWrongPlaceIsRefused() {
        KafkaRecordFormat<String> format = KafkaRecordFormat.reading(TEXT);

        assertThatThrownBy(() -> KafkaInput.table(KafkaCluster.at("127.0.0.1:9092"), "t", format, TEXT))
                .hasMessageContaining("not for its keys");
        assertThatThrownBy(() -> KafkaRecordFormat.reading(format)).hasMessageContaining("already reads");
        assertThatThrownBy(() -> format.deserialize(new byte[0])).isInstanceOf(JobStoppedException.class);
        assertThatThrownBy(() -> TypeInformation.of(KafkaRecord.class))
                .hasMessageContaining("generic parameters are missing");
    }

    @Test
    void aWrappedFormatLearnsItsTopic() {
        TopicFormat<String> subjects = new TopicFormat<>() {
            @Override
            public SerializationSchema<String> forTopic(String topic, boolean key) {
                return value -> (topic + " " + key + " " + value).getBytes(UTF_8);
            }

            @Override
            public byte[] serialize(String value) {
                throw new AssertionError("not bound");
            }
        };

        assertThat(TopicFormat.bind(KafkaRecordFormat.writing(subjects), "out", false)
                        .serialize(new KafkaRecord<>("v", "in", 0, 0, 0, KafkaHeaders.NONE)))
                .asString(UTF_8)
                .isEqualTo("out false v");
    }

    /** An unaligned checkpoint migrates nothing in flight. The file has a serializer's snapshot and one letter. */
    @Test
    void aStoredDeadLetterReadsWithoutMigration() throws IOException {
        try (InputStream file = getClass().getResourceAsStream("/kafka/dead-letter-without-headers.base64")) {
            var in = new DataInputDeserializer(Base64.getMimeDecoder().decode(file.readAllBytes()));
            TypeSerializerSnapshot<DeadLetter> old =
                    TypeSerializerSnapshot.readVersionedSnapshot(in, getClass().getClassLoader());

            assertThat(serializer(TypeInformation.of(DeadLetter.class))
                            .snapshotConfiguration()
                            .resolveSchemaCompatibility(old)
                            .isCompatibleAsIs())
                    .isTrue();
            assertThat(serializer(TypeInformation.of(DeadLetter.class)).deserialize(in))
                    .isEqualTo(new DeadLetter("t", 1, 2, 3, null, new byte[] {7}, "why"));
        }
    }

    private static List<String> names(KafkaRecordFormat<String> format, ConsumerRecord<byte[], byte[]> record)
            throws IOException {
        return format.read(record).get(0).headers().toList().stream()
                .map(Header::key)
                .toList();
    }

    private static byte[] bytes(Random random) {
        byte[] bytes = new byte[random.nextInt(3) * random.nextInt(100)];
        random.nextBytes(bytes);
        return bytes;
    }

    private static <T> TypeSerializer<T> serializer(TypeInformation<T> type) {
        SerializerConfigImpl config = new SerializerConfigImpl();
        config.setGenericTypes(false);
        return type.createSerializer(config);
    }

    private static <T> TypeSerializerSnapshot<T> stored(TypeSerializer<?> serializer) throws IOException {
        DataOutputSerializer out = new DataOutputSerializer(64);
        TypeSerializerSnapshot.writeVersionedSnapshot(out, serializer.snapshotConfiguration());
        return TypeSerializerSnapshot.readVersionedSnapshot(
                new DataInputDeserializer(out.getCopyOfBuffer()), KafkaRecordTest.class.getClassLoader());
    }

    private static <T> TypeSerializerSchemaCompatibility<T> verdict(TypeInformation<?> old, TypeInformation<T> current)
            throws IOException {
        return serializer(current).snapshotConfiguration().resolveSchemaCompatibility(stored(serializer(old)));
    }
}
