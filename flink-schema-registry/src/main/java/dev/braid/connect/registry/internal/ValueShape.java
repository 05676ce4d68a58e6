package dev.braid.connect.registry.internal;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationConfig;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.kafka.KafkaHeaders;
import dev.braid.connect.kafka.KafkaRecord;
import dev.braid.connect.kafka.SchemaType;
import dev.braid.connect.kafka.spi.RegistryFormats;
import dev.braid.connect.registry.internal.avro.AvroSchemas;
import dev.braid.connect.registry.internal.client.SchemaText;
import dev.braid.connect.registry.internal.json.JsonSchemas;
import dev.braid.connect.registry.internal.protobuf.ProtoText;
import dev.braid.connect.spi.ColumnType;
import dev.braid.connect.spi.ColumnType.Kind;
import dev.braid.connect.spi.Names;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/** What a schema is made from: a Java class, or SQL's columns. */
public sealed interface ValueShape {
    /** A timestamp is {@code local} if it has no zone. A time's precision is its unit. */
    record Scalar(ColumnType type, boolean local) implements ValueShape {}

    record ListOf(ValueShape element) implements ValueShape {}

    /** Its keys are text. */
    record MapOf(ValueShape value) implements ValueShape {}

    record Member(String name, ValueShape shape, boolean nullable) {}

    record Struct(String fullName, List<Member> members) implements ValueShape {
        public String simpleName() {
            return fullName.substring(fullName.lastIndexOf('.') + 1);
        }

        public String namespace() {
            return fullName.substring(0, Math.max(0, fullName.lastIndexOf('.')));
        }
    }

    /** Throws an IllegalArgumentException if that type of schema cannot describe it. */
    default SchemaText schema(SchemaType type) {
        return new SchemaText(
                type,
                switch (type) {
                    case AVRO -> AvroSchemas.of(this).toString();
                    case PROTOBUF -> ProtoText.of(this);
                    case JSON -> JsonSchemas.of(this).toString();
                });
    }

    /** Avro and Protobuf allow the same names. */
    static String identifier(String name) {
        if (!name.matches("[A-Za-z_]\\w*")) {
            throw new IllegalArgumentException(Names.quoted(name) + " cannot be a name in a schema, which has only"
                    + " letters, digits and underscores, and starts with no digit; rename it");
        }
        return name;
    }

    /** A time that states no precision has standard SQL's microseconds. */
    static Struct of(String fullName, List<RegistryFormats.Field> columns) {
        // A bare value takes the row's name, as there is no row around it.
        boolean bare = columns.size() == 1 && columns.get(0).name().isEmpty();
        Set<String> names = new HashSet<>(bare ? Set.of() : Set.of(fullName));
        List<Member> members = new ArrayList<>();
        for (RegistryFormats.Field column : columns) {
            members.add(new Member(
                    column.name(), of(column.type(), bare ? fullName : fullName + "_" + column.name(), names), true));
        }
        return new Struct(fullName, members);
    }

    /** A struct is named for its place, as ksqlDB names it. A map's keys are text. */
    private static ValueShape of(ColumnType type, String place, Set<String> names) {
        if (type.kind() == Kind.ARRAY) {
            return new ListOf(of(type.element(), place, names));
        } else if (type.kind() == Kind.MAP) {
            return new MapOf(of(type.element(), place + "_MapValue", names));
        } else if (type.kind() != Kind.STRUCT) {
            boolean unstated = (type.kind() == Kind.TIME || type.kind() == Kind.TIMESTAMP) && type.precision() == 0;
            return new Scalar(unstated ? ColumnType.withDigits(type.kind(), 6) : type, false);
        }
        String name = place;
        while (!names.add(name)) {
            name += "_";
        }
        List<Member> members = new ArrayList<>();
        for (ColumnType.Member field : type.members()) {
            members.add(new Member(identifier(field.name()), of(field.type(), name + "_" + field.name(), names), true));
        }
        return new Struct(name, members);
    }

    /** The class as Jackson writes it. Java's times have nanoseconds. */
    static ValueShape of(Class<?> type) {
        SerializationConfig jackson = new ObjectMapper().getSerializationConfig();
        return of(jackson.constructType(type), jackson, new HashSet<>());
    }

    private static ValueShape of(JavaType type, SerializationConfig jackson, Set<JavaType> outer) {
        Class<?> raw = type.getRawClass();
        ColumnType column = ColumnType.of(raw);
        if (column != null) {
            boolean time = column.kind() == Kind.TIME || column.kind() == Kind.TIMESTAMP;
            return new Scalar(time ? ColumnType.withDigits(column.kind(), 9) : column, raw == LocalDateTime.class);
        } else if (raw.isEnum() || raw == UUID.class || raw.getPackageName().equals("java.time")) {
            return new Scalar(ColumnType.of(Kind.VARCHAR), false);
        } else if (type.isMapLikeType()) {
            return new MapOf(of(type.getContentType(), jackson, outer));
        } else if (type.isContainerType()) {
            return new ListOf(of(type.getContentType(), jackson, outer));
        }
        if (raw == KafkaRecord.class || raw == KafkaHeaders.class) {
            throw new IllegalArgumentException("no schema follows from a " + raw.getSimpleName() + " inside a value;"
                    + " give the result to withValue(..) of a KafkaRecord, and write that with"
                    + " KafkaRecordFormat.writing(..)");
        }
        if (raw == JsonRecord.class
                || raw.getPackageName().startsWith("java.")
                || type.isAbstract()
                || type.hasGenericTypes()
                || !outer.add(type)) {
            throw new IllegalArgumentException("no schema follows from " + type.toCanonical()
                    + (outer.contains(type) ? ", which contains itself" : "") + "; give one with schema(..)");
        }
        List<Member> members = jackson.introspect(type).findProperties().stream()
                .filter(BeanPropertyDefinition::couldSerialize)
                .map(property -> new Member(
                        property.getName(),
                        of(property.getPrimaryType(), jackson, outer),
                        !property.getPrimaryType().isPrimitive()))
                .toList();
        outer.remove(type);
        return new Struct(raw.getName().replace('$', '.'), members);
    }
}
