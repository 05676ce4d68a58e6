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
 * The headers of a Kafka record, in their order. Get them from {@link KafkaRecord#headers()}, or build them from
 * {@link #NONE} for {@link KafkaOutput#headers}.
 *
 * <pre>{@code
 * KafkaHeaders headers = KafkaHeaders.NONE.withText("source", "billing").withText("attempt", "2");
 * String source = headers.text("source");
 * }</pre>
 *
 * <p>As in Kafka, a name may occur several times, letter case matters, and a value is any bytes or null. Instances are
 * immutable: bytes are copied on their way in and out.
 */
@TypeInfo(KafkaHeadersType.Factory.class)
public final class KafkaHeaders {
    /** No headers. Others are built from it, as in {@code NONE.withText("source", "billing")}. */
    public static final KafkaHeaders NONE = new KafkaHeaders(List.of());

    /** The Flink type of {@code KafkaHeaders}. Flink infers it wherever this class appears. */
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

    /**
     * Copies headers from Kafka's own classes.
     *
     * @param headers such as those of a {@code ConsumerRecord}
     * @return the same names and values, in the same order
     */
    public static KafkaHeaders copyOf(Iterable<Header> headers) {
        List<Entry> entries = new ArrayList<>();
        headers.forEach(header -> entries.add(new Entry(header.key(), copy(header.value()))));
        return entries.isEmpty() ? NONE : new KafkaHeaders(entries);
    }

    /** {@return whether there is no header at all} */
    public boolean isEmpty() {
        return entries.isEmpty();
    }

    /**
     * Tells a header whose value is null from one that is absent.
     *
     * @param name the header's exact name
     * @return whether a header has this name, be its value null or not
     */
    public boolean has(String name) {
        return entries.stream().anyMatch(entry -> entry.name.equals(name));
    }

    /**
     * Finds the value of the last header of a name.
     *
     * @param name the header's exact name
     * @return a copy of its bytes, or null if there is no such header or its value is null
     */
    public byte @Nullable [] bytes(String name) {
        for (int i = entries.size() - 1; i >= 0; i--) {
            if (entries.get(i).name.equals(name)) {
                return copy(entries.get(i).value);
            }
        }
        return null;
    }

    /**
     * Finds the value of the last header of a name, as text. Bytes that are not UTF-8 become U+FFFD.
     *
     * @param name the header's exact name
     * @return its value read as UTF-8, or null if there is no such header or its value is null
     */
    public @Nullable String text(String name) {
        byte[] value = bytes(name);
        return value == null ? null : new String(value, UTF_8);
    }

    /**
     * {@return every header, in order, as Kafka's clients take them} For all the values of one name, call
     * {@code only(name).toList()}.
     */
    public List<Header> toList() {
        return entries.stream()
                .<Header>map(entry -> new RecordHeader(entry.name, copy(entry.value)))
                .toList();
    }

    /**
     * Sets a header to some bytes, in place of all the headers of that name.
     *
     * @param name the header's name
     * @param value its bytes, or null for a header without a value
     * @return new headers, of which this one is the last
     * @throws NullPointerException if the name is null
     */
    public KafkaHeaders withBytes(String name, byte @Nullable [] value) {
        Objects.requireNonNull(name, "a header needs a name");
        return without(name).plus(new KafkaHeaders(List.of(new Entry(name, copy(value)))));
    }

    /**
     * Sets a header to a text in UTF-8, in place of all the headers of that name.
     *
     * @param name the header's name
     * @param text its value, or null for a header without a value
     * @return new headers, of which this one is the last
     * @throws NullPointerException if the name is null
     */
    public KafkaHeaders withText(String name, @Nullable String text) {
        return withBytes(name, text == null ? null : text.getBytes(UTF_8));
    }

    /**
     * Appends other headers to these. A name that both have is repeated.
     *
     * @param others the headers to put last
     * @return new headers with both lists
     */
    public KafkaHeaders plus(KafkaHeaders others) {
        return new KafkaHeaders(
                Stream.concat(entries.stream(), others.entries.stream()).toList());
    }

    /**
     * Keeps the headers that have one of some names.
     *
     * @param names the exact names to keep
     * @return those headers, in their order
     */
    public KafkaHeaders only(String... names) {
        return named(List.of(names)::contains);
    }

    /**
     * Removes the headers that have one of some names.
     *
     * @param names the exact names to remove
     * @return the other headers, in their order
     */
    public KafkaHeaders without(String... names) {
        return named(Predicate.not(List.of(names)::contains));
    }

    /**
     * Keeps the headers whose names pass a test.
     *
     * @param test is asked of each header's name
     * @return those headers, in their order
     */
    public KafkaHeaders named(Predicate<String> test) {
        if (entries.isEmpty()) {
            return this;
        }
        return new KafkaHeaders(
                entries.stream().filter(entry -> test.test(entry.name)).toList());
    }

    /**
     * {@return one JSON object for each header, in order} It has the header's {@code name}, and its {@code value} if
     * that is null or UTF-8, or else {@code valueBase64}.
     */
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
