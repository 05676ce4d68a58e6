package dev.braid.view.sql.internal.run;

import dev.braid.common.JobStoppedException;
import dev.braid.connect.InputException;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.connect.kafka.SchemaType;
import dev.braid.connect.kafka.spi.RegistryFormats;
import dev.braid.connect.kafka.spi.RegistryUnavailableException;
import dev.braid.connect.spi.AbsentColumns;
import dev.braid.view.sql.SqlRow;
import dev.braid.view.sql.internal.Column;
import dev.braid.view.sql.internal.io.RecordFormat;
import dev.braid.view.sql.internal.parse.With;
import dev.braid.view.sql.internal.plan.model.RecordLayout;
import dev.braid.view.sql.internal.plan.model.RegistryClause;
import dev.braid.view.sql.internal.plan.model.Relation;
import java.util.Collections;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import org.apache.flink.api.common.serialization.DeserializationSchema.InitializationContext;
import org.apache.flink.api.common.serialization.SerializationSchema;

/** What a relation needs whose keys or values are in a format of the schema registry. */
final class RegistryTopics {
    private RegistryTopics() {}

    /** The cluster's properties, once it is sure that the job could use its registry. */
    static Properties registry(KafkaCluster kafka, Relation relation) {
        Properties properties = kafka.properties();
        if (!properties.containsKey(RegistryFormats.URL)) {
            throw relation.at()
                    .refuse(relation.name() + " needs a schema registry; say where that is, with --schema-registry URL"
                            + " or SET '" + RegistryFormats.URL + "' = 'URL';");
        }
        try {
            RegistryFormats.load().reader(properties);
        } catch (JobStoppedException e) {
            throw relation.at().refuse(String.valueOf(e.getMessage()), e);
        }
        return properties;
    }

    /**
     * Refuses a column that no version of the subject has, which would be null in every row. A JSON Schema may allow
     * fields that it does not name.
     */
    static void requireColumns(Properties registry, Relation relation, RecordLayout layout) {
        With with = relation.with();
        SchemaType type = RegistryClause.type(with, false);
        if (type == null || type == SchemaType.JSON || with.has("VALUE_SCHEMA_ID") || !layout.wrapped()) {
            return;
        }
        List<String> wanted = layout.values().stream()
                .filter(column -> !relation.key().contains(column))
                .map(column -> relation.columns().get(column).name().replaceFirst("(?s)\\..*", ""))
                .toList();
        String topic = with.text("KAFKA_TOPIC", "");
        Set<String> known;
        try {
            known = RegistryFormats.load().fieldNames(registry, RegistryClause.subject(with, topic, false), wanted);
        } catch (RegistryUnavailableException | InputException unknown) {
            // The input waits for the registry, and reports a schema that it cannot use with the record that has it.
            return;
        }
        for (String column : wanted) {
            if (!known.isEmpty() && !known.contains("") && known.stream().noneMatch(column::equalsIgnoreCase)) {
                throw AbsentColumns.refusal("the subject " + topic + "-value", column, known);
            }
        }
    }

    /** Writes the keys or the values of a relation's rows, in whichever format it has for them. */
    @SuppressWarnings("NullAway") // Kafka takes null for no key, and for no value.
    static SerializationSchema<SqlRow> writer(Sources sources, Relation relation, String topic, boolean key) {
        RecordFormat format = RecordFormat.of(relation);
        SchemaType type = RegistryClause.type(relation.with(), key);
        if (type == null) {
            return key ? format::writeKey : format::writeValue;
        }
        List<Integer> places = key ? relation.key() : format.layout().values();
        List<Column> columns =
                places.stream().map(relation.writtenColumns()::get).toList();
        boolean bare = key
                ? columns.size() == 1 && columns.get(0).type().kind().isNested() && type != SchemaType.PROTOBUF
                : !format.layout().wrapped();
        List<RegistryFormats.Field> fields = columns.stream()
                .map(column -> new RegistryFormats.Field(bare ? "" : column.name(), column.type()))
                .toList();
        Properties registry = registry(sources.kafka(relation), relation);
        RegistryFormats.Subject subject = RegistryClause.subject(relation.with(), topic, key);
        if (relation.source() != null && subject.id() == null) {
            // Rows that are inserted have the schema that the columns were taken from, if they were.
            Integer id = sources.script().subjects().used().get(subject.name());
            subject = new RegistryFormats.Subject(topic, key, id, subject.fullName());
        }
        try {
            return new Rows(format, places, key, bare, RegistryFormats.load().writer(registry, type, subject, fields));
        } catch (IllegalArgumentException e) {
            throw relation.at()
                    .refuse(
                            e.getMessage() + (String.valueOf(e.getMessage()).endsWith("rename it") ? " with AS" : ""),
                            e);
        }
    }

    @SuppressWarnings("serial") // The list is immutable.
    private record Rows(
            RecordFormat records,
            List<Integer> places,
            boolean key,
            boolean bare,
            SerializationSchema<JsonRecord> format)
            implements SerializationSchema<SqlRow> {
        @Override
        public void open(InitializationContext context) throws Exception {
            format.open(context);
        }

        @Override
        @SuppressWarnings("NullAway") // Kafka takes null for no key, and for no value.
        public byte[] serialize(SqlRow row) {
            if (key ? records.hasNoKey(row) : bare && row.get(places.get(0)) == null) {
                return null;
            }
            return format.serialize(
                    bare
                            ? JsonRecord.of(
                                    Collections.singletonMap("", records.json().plain(row, places.get(0))))
                            : records.json().write(row, places));
        }
    }
}
