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
import dev.braid.view.sql.internal.io.JsonRows;
import dev.braid.view.sql.internal.io.RecordFormat;
import dev.braid.view.sql.internal.parse.With;
import dev.braid.view.sql.internal.plan.RegistryClause;
import dev.braid.view.sql.internal.plan.Relation;
import dev.braid.view.sql.internal.plan.SourceClause;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.stream.IntStream;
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
    static void requireColumns(Properties registry, Relation relation, SourceClause source) {
        SchemaType type = RegistryClause.type(source.with(), false);
        if (type == null || type == SchemaType.JSON || source.with().has("VALUE_SCHEMA_ID")) {
            return;
        }
        List<String> wanted = IntStream.range(0, relation.columns().size())
                .filter(column -> !relation.key().contains(column))
                .mapToObj(column -> relation.columns().get(column).name().replaceFirst("(?s)\\..*", ""))
                .toList();
        String topic = Objects.requireNonNull(source.topic());
        Set<String> known;
        try {
            known = RegistryFormats.load()
                    .fieldNames(registry, RegistryClause.subject(source.with(), topic, false), wanted);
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

    /** Writes the keys or the values of a query's result, in whichever format it has for them. */
    static SerializationSchema<SqlRow> writer(KafkaCluster kafka, Relation relation, With with, boolean key) {
        RecordFormat format = RecordFormat.of(relation);
        SchemaType type = RegistryClause.type(with, key);
        if (type == null) {
            return key ? format::writeKey : format::writeValue;
        }
        List<Integer> places = key ? relation.key() : format.valueColumns();
        List<RegistryFormats.Field> fields = places.stream()
                .map(relation.writtenColumns()::get)
                .map(column -> new RegistryFormats.Field(column.name(), column.type()))
                .toList();
        Properties registry = registry(kafka, relation);
        RegistryFormats.Subject subject = RegistryClause.subject(with, TopicOutputs.topic(relation), key);
        try {
            return new Rows(format.json(), places, key, RegistryFormats.load().writer(registry, type, subject, fields));
        } catch (IllegalArgumentException e) {
            throw relation.at().refuse(e.getMessage() + " with AS", e);
        }
    }

    @SuppressWarnings("serial") // The list is immutable.
    private record Rows(JsonRows json, List<Integer> places, boolean key, SerializationSchema<JsonRecord> format)
            implements SerializationSchema<SqlRow> {
        @Override
        public void open(InitializationContext context) throws Exception {
            format.open(context);
        }

        @Override
        @SuppressWarnings("NullAway") // Kafka takes null for no key.
        public byte[] serialize(SqlRow row) {
            return key && places.size() == 1 && row.get(places.get(0)) == null
                    ? null
                    : format.serialize(json.write(row, places));
        }
    }
}
