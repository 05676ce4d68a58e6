package dev.braid.connect.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.braid.connect.JsonRecord;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.TypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

/**
 * The headers of a Kafka record, in their order. As in Kafka, a name may occur several times, letter case matters, and
 * a value is any bytes or null. Instances are immutable: bytes are copied on their way in and out.
 */
@TypeInfo(KafkaHeadersType.Factory.class)
public final class KafkaHeaders {
    /** No headers. Others are built from it, as in {@code NONE.withText("source", "billing")}. */
    public static final KafkaHeaders NONE = new KafkaHeaders(List.of());

    /** The Flink type. It is inferred wherever this class appears. */
    public static final TypeInformation<KafkaHeaders> TYPE = new KafkaHeadersType();

    private final List<Entry> entries;

    /** One header. Its bytes never leave this package. */
    @SuppressWarnings("ArrayRecordComponent") // Compared by content, below.
    record Entry(String name, byte @Nullable [] value) {
        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Entry that && name.equals(that.name) && Arrays.equals(value, that.value);
        }

        @Override
        public int hashCode() {
            return 31 * name.hashCode() + Arrays.hashCode(value);
        }
    }

    /** The list is not copied, and must not change. */
    KafkaHeaders(List<Entry> entries) {
        this.entries = entries;
    }

    /** A copy of these headers, such as those of a {@code ConsumerRecord}. */
    public static KafkaHeaders copyOf(Iterable<Header> headers) {
        List<Entry> entries = new ArrayList<>();
        headers.forEach(header -> entries.add(new Entry(header.key(), copy(header.value()))));
        return entries.isEmpty() ? NONE : new KafkaHeaders(entries);
    }

    public boolean isEmpty() {
        return entries.isEmpty();
    }

    /** Whether a header has this name, be its value null or not. */
    public boolean has(String name) {
        return entries.stream().anyMatch(entry -> entry.name.equals(name));
    }

    /** The value of the last header of this name. It is null if there is none, or if its value is null. */
    public byte @Nullable [] bytes(String name) {
        for (int i = entries.size() - 1; i >= 0; i--) {
            if (entries.get(i).name.equals(name)) {
                return copy(entries.get(i).value);
            }
        }
        return null;
    }

    /**
     * The value of the last header of this name, read as UTF-8, in which other bytes become U+FFFD. It is null if there
     * is no such header, or if its value is null.
     */
    public @Nullable String text(String name) {
        byte[] value = bytes(name);
        return value == null ? null : new String(value, UTF_8);
    }

    /** Every header, in order, as Kafka's clients take them. {@code only(name).toList()} gives those of one name. */
    public List<Header> toList() {
        return entries.stream()
                .<Header>map(entry -> new RecordHeader(entry.name, copy(entry.value)))
                .toList();
    }

    /** These headers without any of this name, and then one with this name and value. */
    public KafkaHeaders withBytes(String name, byte @Nullable [] value) {
        Objects.requireNonNull(name, "a header needs a name");
        return without(name).plus(new KafkaHeaders(List.of(new Entry(name, copy(value)))));
    }

    /** These headers without any of this name, and then one with this name and the text in UTF-8. */
    public KafkaHeaders withText(String name, @Nullable String text) {
        return withBytes(name, text == null ? null : text.getBytes(UTF_8));
    }

    /** These headers and then the others. A name that both have is repeated. */
    public KafkaHeaders plus(KafkaHeaders others) {
        return new KafkaHeaders(
                Stream.concat(entries.stream(), others.entries.stream()).toList());
    }

    /** The headers that have one of these names, in their order. */
    public KafkaHeaders only(String... names) {
        return named(List.of(names)::contains);
    }

    /** The headers that have none of these names, in their order. */
    public KafkaHeaders without(String... names) {
        return named(Predicate.not(List.of(names)::contains));
    }

    /** The headers whose names pass the test, in their order. */
    public KafkaHeaders named(Predicate<String> test) {
        if (entries.isEmpty()) {
            return this;
        }
        return new KafkaHeaders(
                entries.stream().filter(entry -> test.test(entry.name)).toList());
    }

    /** For each header its {@code name}, and its {@code value} if that is null or UTF-8, else {@code valueBase64}. */
    public List<JsonRecord> toJson() {
        List<JsonRecord> json = new ArrayList<>();
        for (Entry entry : entries) {
            Map<String, @Nullable Object> fields = new LinkedHashMap<>();
            fields.put("name", entry.name);
            DeadLetter.put(fields, "value", entry.value);
            json.add(JsonRecord.of(fields));
        }
        return json;
    }

    List<Entry> entries() {
        return entries;
    }

    private static byte @Nullable [] copy(byte @Nullable [] bytes) {
        return bytes == null ? null : bytes.clone();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof KafkaHeaders that && entries.equals(that.entries);
    }

    @Override
    public int hashCode() {
        return entries.hashCode();
    }

    @Override
    public String toString() {
        return toJson().toString();
    }
}
