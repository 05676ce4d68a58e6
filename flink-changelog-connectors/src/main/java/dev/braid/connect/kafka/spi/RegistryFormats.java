package dev.braid.connect.kafka.spi;

import dev.braid.common.JobStoppedException;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.debezium.spi.Envelope;
import dev.braid.connect.kafka.SchemaType;
import dev.braid.connect.spi.ColumnType;
import java.io.Serializable;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.util.Collection;
import java.util.List;
import java.util.Properties;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.jspecify.annotations.Nullable;

/**
 * Avro, Protobuf and JSON Schema in the Schema Registry's wire format. The module flink-schema-registry provides this
 * service, so that its libraries reach only the jobs that want them. Properties are those of a {@code KafkaCluster}.
 */
public interface RegistryFormats {
    String URL = "schema.registry.url";

    /** Reads records of any of the three types, each by the schema whose id it carries. Not thread-safe. */
    interface Reader {
        /** A record as Kafka Connect's JSON converter would have written it. */
        Envelope envelope(byte[] bytes);

        /** A record as a plain value, which is a {@link JsonRecord} unless its schema is a primitive or an array. */
        @Nullable
        Object plain(byte[] bytes);
    }

    /** A field at the top of a schema. What no type can hold, such as a union, has the type of its JSON text. */
    record Field(String name, ColumnType type) implements Serializable {}

    /**
     * Which schema a topic's keys or values have.
     *
     * @param id null for the subject's newest when reading, and for one that is made of the columns when writing
     * @param fullName the name of the record or message, or null for the default
     */
    record Subject(
            String topic,
            boolean key,
            @Nullable Integer id,
            @Nullable String fullName) implements Serializable {
        /** By Confluent's default strategy. */
        public String name() {
            return topic + (key ? "-key" : "-value");
        }
    }

    /**
     * A schema as columns.
     *
     * @param fields for a primitive, a single one with an empty name
     * @param after the columns of the row, if it is the schema of Debezium's change events
     */
    record Description(
            int id,
            SchemaType type,
            List<Field> fields,
            @Nullable List<Field> after) {}

    /** Stops the job if the properties cannot be used. It sends nothing. */
    Reader reader(Properties properties);

    /**
     * Writes rows of plain values. A single field with an empty name is written bare, and so is a key of one column
     * where its type allows that.
     */
    SerializationSchema<JsonRecord> writer(Properties properties, SchemaType type, Subject subject, List<Field> fields);

    /** Asks the registry now. The answer is null if the subject has no version. */
    @Nullable
    Description describe(Properties properties, Subject subject);

    /** The names of the fields in all the versions of a subject, newest first, until each of these has been found. */
    Set<String> fieldNames(Properties properties, Subject subject, Collection<String> wanted);

    /** Stops the job if the module is missing. */
    static RegistryFormats load() {
        return ServiceLoader.load(RegistryFormats.class, RegistryFormats.class.getClassLoader())
                .findFirst()
                .orElseThrow(() -> new JobStoppedException("a schema registry's formats need the dependency"
                        + " dev.braid:flink-schema-registry; add it to the job. A shaded jar must also keep"
                        + " META-INF/services, as the ServicesResourceTransformer does"));
    }

    /** Whether the bytes start as the wire format does, and as no JSON does. */
    static boolean isFramed(byte[] bytes) {
        return bytes.length > 0 && bytes[0] == 0;
    }

    /** Throws an IllegalArgumentException, which does not quote a login, if there is none or one is malformed. */
    static List<URI> addresses(Properties properties) {
        String urls = properties.getProperty(URL);
        if (urls == null) {
            throw new IllegalArgumentException("the cluster has no schema registry; call schemaRegistry(url) on it");
        }
        return Stream.of(urls.split(",", -1)).map(RegistryFormats::address).toList();
    }

    @SuppressWarnings("UnusedException") // Its message would quote the login.
    private static URI address(String url) {
        String problem = "a schema registry's address is like https://registry.example.com:8081, with commas between"
                + " several. In a login before the host, percent-encode all but letters and digits";
        try {
            URI address = new URI(url.strip());
            if (!url.strip().matches("(?i)https?://[^/?#]+(?:/[^?#@]*)?")) {
                throw new IllegalArgumentException(problem);
            }
            return address;
        } catch (URISyntaxException e) {
            throw new IllegalArgumentException(problem);
        }
    }
}
