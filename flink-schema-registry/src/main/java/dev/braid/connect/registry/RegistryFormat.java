package dev.braid.connect.registry;

import dev.braid.connect.kafka.JsonFormat;
import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.connect.kafka.SchemaType;
import dev.braid.connect.kafka.spi.RegistryFormats;
import dev.braid.connect.kafka.spi.TopicFormat;
import dev.braid.connect.registry.internal.ClassMapping;
import dev.braid.connect.registry.internal.WireReader;
import dev.braid.connect.registry.internal.WireWriter;
import dev.braid.connect.registry.internal.WriteTarget;
import dev.braid.connect.registry.internal.client.SchemaText;
import java.util.Objects;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes keys or values in the wire format of Confluent's Schema Registry, for a {@code KafkaInput} or a
 * {@code KafkaOutput}. It is immutable: each setting returns a new one.
 *
 * <pre>{@code
 * KafkaCluster kafka = KafkaCluster.at(brokers).schemaRegistry(url);
 * RegistryFormat<Order> format = RegistryFormat.of(kafka, Order.class);
 *
 * DataStream<Order> orders = KafkaInput.events(kafka, "orders", format).uid("orders").read(env).rows();
 * KafkaOutput.events(kafka, "copies", format.writeAs(SchemaType.PROTOBUF))
 *         .createIfMissing()
 *         .uid("copies")
 *         .write(orders);
 * }</pre>
 *
 * <p>Each record is read by the schema whose id it carries, be that Avro, Protobuf or JSON Schema. Its fields then fill
 * the class by name, as in {@link JsonFormat}, so schemas may gain and lose fields. While the registry is away, an
 * input or an output waits for it.
 *
 * <p>An output registers a schema that is made from the class, under the subject of its topic. A {@code JsonRecord} has
 * no types to make one from, so it is written with the subject's newest schema, unless one is {@linkplain #schema
 * given}. A value that does not fit its schema stops the job, and is never rounded.
 *
 * @param <T> the class of the keys or values
 */
public final class RegistryFormat<T> implements DeserializationSchema<T>, TopicFormat<T> {
    private static final long serialVersionUID = 1L;

    private final KafkaCluster cluster;
    private final Class<T> kind;
    private final WriteTarget target;
    private final @Nullable String schema;

    private transient @Nullable ClassMapping<T> mapping;
    private transient @Nullable WireReader reader;
    private transient @Nullable WireWriter writer;

    private RegistryFormat(KafkaCluster cluster, Class<T> kind, WriteTarget target, @Nullable String schema) {
        this.cluster = cluster;
        this.kind = kind;
        this.target = target;
        this.schema = schema;
    }

    /**
     * Creates the registry's format of one class. The registry is first contacted when the job starts.
     *
     * @param <T> the class of the keys or values
     * @param cluster has the registry's {@linkplain KafkaCluster#schemaRegistry address}, and its login and TLS
     * @param type a public record or POJO, a single value such as {@code Long}, {@code JsonRecord}, a class that Avro
     *     or protoc has generated, or Avro's {@code GenericRecord}
     * @return a format that both reads and writes
     * @throws IllegalArgumentException if the cluster names no registry, or a malformed one
     */
    public static <T> RegistryFormat<T> of(KafkaCluster cluster, Class<T> type) {
        RegistryFormats.addresses(cluster.properties());
        return new RegistryFormat<>(cluster, type, new WriteTarget("", false, null, null, null, null), null);
    }

    /**
     * Chooses the type of schema to write. The default is Avro, except for Protobuf's own classes. Reading takes any
     * type.
     *
     * @param type the type. For a class of Avro's or Protobuf's, any but its own is refused when the format is given to
     *     an input or an output
     * @return a new format with this setting
     */
    public RegistryFormat<T> writeAs(SchemaType type) {
        return with(target.topic(), target.key(), target.subject(), type, schema);
    }

    /**
     * Gives the schema to write with. By default one is made from the class. Avro records are also read into a given
     * Avro schema, so its defaults and aliases apply. A {@code GenericRecord} needs this call.
     *
     * @param text Avro's JSON, a .proto file or a JSON Schema, as {@link #writeAs} says
     * @return a new format with this schema
     */
    public RegistryFormat<T> schema(String text) {
        return with(target.topic(), target.key(), target.subject(), target.type(), text);
    }

    /**
     * Names the subject to write under. The default follows the cluster's subject name strategy, and without one is
     * {@code TOPIC-key} or {@code TOPIC-value}. Outside a {@code KafkaOutput} there is no topic, so writing needs this
     * call.
     *
     * @param name the subject's name in the registry
     * @return a new format with this subject
     */
    public RegistryFormat<T> subject(String name) {
        return with(target.topic(), target.key(), name, target.type(), schema);
    }

    /**
     * Tells the format which topic it writes to, from which it names its subject. A {@code KafkaOutput} calls this
     * itself.
     *
     * @param topic the topic's name
     * @param key true if it writes the topic's keys, and false for its values
     * @return a new format for that part of the topic's records
     * @throws IllegalArgumentException if no schema can be made from the class
     */
    @Override
    public RegistryFormat<T> forTopic(String topic, boolean key) {
        RegistryFormat<T> bound = with(topic, key, target.subject(), target.type(), schema);
        bound.mapping().schema();
        return bound;
    }

    private RegistryFormat<T> with(
            String topic, boolean key, @Nullable String subject, @Nullable SchemaType type, @Nullable String text) {
        return new RegistryFormat<>(cluster, kind, new WriteTarget(topic, key, subject, type, null, null), text);
    }

    /**
     * Finds or registers the schema to write with, and waits while the registry is away. An output calls this as it
     * starts.
     *
     * @param context not used
     * @throws IllegalStateException if the format has neither a topic nor a {@link #subject}
     * @throws dev.braid.common.JobStoppedException if the registry refuses the login or the schema
     */
    @Override
    public void open(SerializationSchema.InitializationContext context) {
        writer();
    }

    /**
     * Reads one key or value by the schema whose id it carries. The registry is asked for a schema that is new to this
     * format. If it is away, this throws a retriable exception of Kafka's, on which a {@code KafkaInput} waits.
     *
     * @param message a zero byte, a schema's id in four bytes, and a value of that schema
     * @return the key or value
     * @throws dev.braid.connect.InputException if the id is unknown, or the bytes fit neither their schema nor the
     *     class
     * @throws dev.braid.common.JobStoppedException if the registry's address, login or certificate is wrong
     */
    @Override
    public T deserialize(byte[] message) {
        if (reader == null) {
            reader = new WireReader(cluster.properties());
        }
        return mapping().read(reader.open(message));
    }

    /**
     * Writes one key or value, after the id of its schema.
     *
     * @param element the key or value
     * @return a zero byte, the schema's id in four bytes, and the encoded value
     * @throws IllegalStateException if the format has neither a topic nor a {@link #subject}
     * @throws dev.braid.common.JobStoppedException if the value does not fit the schema, or the registry refuses the
     *     login or the schema
     */
    @Override
    public byte[] serialize(T element) {
        return mapping().write(element, writer());
    }

    @Override
    public boolean isEndOfStream(T nextElement) {
        return false;
    }

    /**
     * {@return the Flink type of the class}
     *
     * @throws IllegalArgumentException if the class is {@code GenericRecord} and has no {@link #schema}, or is of Avro
     *     or Protobuf and is to be written as another type
     * @throws IllegalStateException if the class is one of Avro's, and the job lacks flink-avro
     */
    @Override
    public TypeInformation<T> getProducedType() {
        return mapping().flinkType();
    }

    private WireWriter writer() {
        if (writer == null) {
            if (target.topic().isEmpty() && target.subject() == null) {
                throw new IllegalStateException("outside a KafkaOutput, a RegistryFormat needs its subject(..)");
            }
            writer = new WireWriter(
                    cluster.properties(),
                    target.ofMessage(mapping().message()),
                    mapping().schema(),
                    given());
        }
        return writer;
    }

    private ClassMapping<T> mapping() {
        if (mapping == null) {
            mapping = ClassMapping.of(kind, target.type(), given());
        }
        return mapping;
    }

    private @Nullable SchemaText given() {
        SchemaType usual = Objects.requireNonNullElse(ClassMapping.typeOf(kind), SchemaType.AVRO);
        return schema == null ? null : new SchemaText(Objects.requireNonNullElse(target.type(), usual), schema);
    }
}
