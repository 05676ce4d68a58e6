package dev.braid.connect.registry.internal;

import dev.braid.connect.JsonRecord;
import dev.braid.connect.kafka.SchemaType;
import dev.braid.connect.kafka.spi.RegistryFormats;
import dev.braid.connect.registry.internal.client.RegistryClient;
import dev.braid.connect.registry.internal.client.RegistrySettings;
import dev.braid.connect.registry.internal.client.SchemaText;
import dev.braid.connect.spi.ConnectValues;
import dev.braid.connect.spi.Names;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import org.apache.flink.api.common.serialization.DeserializationSchema.InitializationContext;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.jspecify.annotations.Nullable;

/** What SQL and Debezium's inputs find as a service. */
public final class RegistryService implements RegistryFormats {
    @Override
    public Reader reader(Properties properties) {
        return new WireReader(properties);
    }

    @Override
    public SerializationSchema<JsonRecord> writer(
            Properties properties, SchemaType type, Subject subject, List<Field> fields) {
        String message = type == SchemaType.PROTOBUF ? subject.fullName() : null;
        WriteTarget target = new WriteTarget(subject.topic(), subject.key(), null, type, subject.id(), message);
        boolean unnamed = fields.size() == 1 && fields.get(0).name().isEmpty();
        if (subject.id() != null) {
            return new Rows(properties, target, null, unnamed);
        }
        // A registry finds an Avro record or a message of another name incompatible, so these are ksqlDB's.
        String usual =
                type == SchemaType.AVRO ? "io.confluent.ksql.avro_schemas.KsqlDataSourceSchema" : "ConnectDefault1";
        ValueShape.Struct row = ValueShape.of(Objects.requireNonNullElse(subject.fullName(), usual), fields);
        boolean bare = unnamed
                || (subject.key() && fields.size() == 1 && type != SchemaType.PROTOBUF && subject.fullName() == null);
        return new Rows(
                properties,
                target,
                (bare ? row.members().get(0).shape() : row).schema(type).text(),
                unnamed);
    }

    @Override
    public @Nullable Description describe(Properties properties, Subject subject) {
        RegistryClient registry = new RegistryClient(new RegistrySettings(properties));
        RegistryClient.Registered found = subject.id() == null
                ? registry.latest(subject.name())
                : new RegistryClient.Registered(subject.id(), registry.schema(subject.id()));
        if (found == null) {
            return null;
        }
        JsonRecord schema = SchemaCodec.of(found.schema(), subject.fullName()).describe();
        Map<String, JsonRecord> fields = new HashMap<>();
        ConnectValues.fieldsOf(schema).forEach(field -> fields.put(ConnectSchemas.text(field, "field"), field));
        JsonRecord after = fields.containsKey("op") && fields.containsKey("source") ? fields.get("after") : null;
        return new Description(
                found.id(),
                found.schema().type(),
                SchemaColumns.of(schema),
                after == null ? null : SchemaColumns.of(after));
    }

    @Override
    public Set<String> fieldNames(Properties properties, Subject subject, Collection<String> wanted) {
        RegistryClient registry = new RegistryClient(new RegistrySettings(properties));
        Set<String> names = new LinkedHashSet<>();
        String version = "latest";
        while (!wanted.stream().allMatch(name -> Names.find(names, name) != null) && !version.equals("0")) {
            RegistryClient.Version found = registry.version(subject.name(), version);
            if (found == null && version.equals("latest")) {
                break;
            } else if (found != null) {
                SchemaColumns.of(SchemaCodec.of(found.schema(), subject.fullName())
                                .describe())
                        .forEach(field -> names.add(field.name()));
            }
            version = String.valueOf((found == null ? Integer.parseInt(version) : found.number()) - 1);
        }
        return names;
    }

    private static final class Rows implements SerializationSchema<JsonRecord> {
        private static final long serialVersionUID = 1L;

        private final Properties properties;
        private final WriteTarget target;
        private final @Nullable String schema;
        private final boolean unnamed;
        private transient @Nullable WireWriter writer;

        Rows(Properties properties, WriteTarget target, @Nullable String schema, boolean unnamed) {
            this.properties = properties;
            this.target = target;
            this.schema = schema;
            this.unnamed = unnamed;
        }

        @Override
        public void open(InitializationContext context) {
            writer();
        }

        @Override
        public byte[] serialize(JsonRecord row) {
            return writer().write(unnamed ? row.fields().get("") : row);
        }

        private WireWriter writer() {
            if (writer == null) {
                SchemaText own = schema == null ? null : new SchemaText(Objects.requireNonNull(target.type()), schema);
                writer = new WireWriter(properties, target, own, null);
            }
            return writer;
        }
    }
}
