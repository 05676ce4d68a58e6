package dev.braid.view.sql.internal.plan;

import dev.braid.common.JobStoppedException;
import dev.braid.connect.InputException;
import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.connect.kafka.SchemaType;
import dev.braid.connect.kafka.spi.RegistryFormats;
import dev.braid.connect.kafka.spi.RegistryUnavailableException;
import dev.braid.connect.spi.ColumnType;
import dev.braid.connect.spi.Names;
import dev.braid.view.sql.internal.Column;
import dev.braid.view.sql.internal.parse.Position;
import dev.braid.view.sql.internal.parse.Statement;
import dev.braid.view.sql.internal.parse.With;
import dev.braid.view.sql.internal.plan.model.RecordLayout;
import dev.braid.view.sql.internal.plan.model.RegistryClause;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A script's schema registry, from which a declaration takes the columns that it leaves out. */
public final class Subjects {
    private final Properties properties = new Properties();
    private final boolean hasGivenAddress;
    private final Map<String, Integer> pinned;
    private final Map<String, Integer> used = new TreeMap<>();
    private final Set<String> nested = new HashSet<>();
    private Set<String> asText = Set.of();

    /** A subject that is {@code pinned} to a schema's id stands for that schema, and not for its newest. */
    public Subjects(Properties given, Map<String, Integer> pinned) {
        given.stringPropertyNames().forEach(name -> properties.setProperty(name, given.getProperty(name)));
        this.hasGivenAddress = properties.containsKey(RegistryFormats.URL);
        this.pinned = Map.copyOf(pinned);
    }

    /** The id of each subject's schema that columns have been taken from, unless the script itself states it. */
    public Map<String, Integer> used() {
        return Collections.unmodifiableMap(used);
    }

    /** The ids of the declarations that have taken an array, a map or a struct from a schema. */
    Set<String> withNestedColumns() {
        return Set.copyOf(nested);
    }

    /** The same schemas, from which these declarations take what is nested as JSON text. */
    Subjects withText(Set<String> declarations) {
        Subjects copy = new Subjects(properties, used);
        copy.asText = Set.copyOf(declarations);
        return copy;
    }

    /** The cluster with this registry, unless it has one of its own. */
    public KafkaCluster complete(KafkaCluster kafka) {
        Properties own = kafka.properties();
        return own.containsKey(RegistryFormats.URL)
                ? kafka
                : kafka.with(properties).with(own);
    }

    void setAddress(String urls) {
        Properties stated = new Properties();
        stated.setProperty(RegistryFormats.URL, urls);
        RegistryFormats.addresses(stated);
        if (!hasGivenAddress) {
            properties.putAll(stated);
        }
    }

    /** As in ksqlDB, the value's columns are taken if none is declared, and so are the key's. */
    Statement.Declare withColumns(Statement.Declare declared) {
        With with = declared.with();
        boolean none = declared.columns().isEmpty();
        boolean debezium = none && RegistryClause.format(with, false).equals("DEBEZIUM");
        boolean onTopic = with.has("KAFKA_TOPIC") && !with.has("PATH");
        RegistryClause.checkNulls(with, false);
        if (!onTopic && (debezium || RegistryClause.isUsed(with))) {
            throw declared.name()
                    .at()
                    .refuse(
                            debezium
                                    ? "declare the columns; only a KAFKA_TOPIC without a PATH has them in a registry"
                                    : "a schema registry's formats need a KAFKA_TOPIC, and no PATH");
        }
        boolean values = debezium
                || (RegistryClause.type(with, false) != null
                        && declared.columns().stream()
                                        .filter(column -> !column.isHeader())
                                        .count()
                                == declared.key().size());
        boolean keys = debezium
                || (RegistryClause.type(with, true) != null
                        && declared.key().isEmpty()
                        && (none || !declared.stream() || with.has("KEY_SCHEMA_ID")));
        List<Column> columns = new ArrayList<>(declared.columns());
        List<Integer> key = new ArrayList<>(declared.key());
        String reason = "picks the schema that columns are taken from, and here none are; leave it out";
        if (keys) {
            for (Column column : columns(declared, true, debezium)) {
                key.add(add(columns, column));
            }
        } else {
            RegistryClause.refuseProperties(with, true, reason);
        }
        if (values) {
            List<Column> taken = columns(declared, false, debezium);
            taken.forEach(column -> add(columns, column));
            if (taken.size() == 1
                    && taken.get(0).name().equals("ROWVAL")
                    && taken.get(0).type().kind().isNested()) {
                with = with.orElse(RecordLayout.WRAP, "false", declared.name().at());
            }
        } else {
            RegistryClause.refuseProperties(with, false, reason);
        }
        return new Statement.Declare(declared.name(), declared.stream(), List.copyOf(columns), List.copyOf(key), with);
    }

    /** A value often repeats the columns of its key. */
    private static int add(List<Column> columns, Column column) {
        if (Column.indexOf(columns, column.name()) < 0) {
            columns.add(column);
        }
        return Column.indexOf(columns, column.name());
    }

    private List<Column> columns(Statement.Declare declared, boolean key, boolean debezium) {
        Position at = declared.name().at();
        RegistryFormats.Subject subject =
                RegistryClause.subject(declared.with(), declared.with().text("KAFKA_TOPIC", ""), key);
        RegistryFormats.Description found = describe(at, subject);
        if (found == null && key && declared.stream()) {
            return List.of();
        } else if (found == null) {
            throw at.refuse("the schema registry has no subject " + subject.name() + " to take columns from; check"
                    + " KAFKA_TOPIC, or declare the " + (key ? "PRIMARY KEY" : "columns"));
        }
        SchemaType stated = RegistryClause.type(declared.with(), key);
        if (stated != null && stated != found.type()) {
            throw at.refuse("the schema of " + subject.name() + " is "
                    + (found.type() == SchemaType.JSON ? "JSON_SR" : found.type()) + ", not "
                    + RegistryClause.format(declared.with(), key));
        }
        List<RegistryFormats.Field> fields = debezium && found.after() != null ? found.after() : found.fields();
        boolean bare = !key && declared.with().text(RecordLayout.WRAP, "").equalsIgnoreCase("false");
        if (bare && !fields.isEmpty() && !fields.get(0).name().isEmpty()) {
            List<ColumnType.Member> members = fields.stream()
                    .map(field -> new ColumnType.Member(field.name(), field.type()))
                    .toList();
            fields = List.of(new RegistryFormats.Field("", ColumnType.struct(members)));
        }
        if (fields.isEmpty() || (debezium && fields.get(0).name().isEmpty())) {
            throw at.refuse("the schema of " + subject.name() + " names no columns; declare them");
        }
        List<Column> columns = new ArrayList<>();
        for (RegistryFormats.Field field : fields) {
            String name = field.name().isEmpty() ? (key ? "ROWKEY" : "ROWVAL") : field.name();
            if (Column.indexOf(columns, name) >= 0) {
                throw at.refuse("two fields of " + subject.name() + " are named " + Names.quoted(name)
                        + " but for their letter case; declare the columns");
            }
            // Debezium's transformations add such fields, which are not the table's.
            if (!debezium || !name.startsWith("__")) {
                columns.add(new Column(name, field.type()));
            }
        }
        String id = declared.name().text().toLowerCase(Locale.ROOT);
        if (columns.stream().anyMatch(column -> column.type().kind().isNested())) {
            nested.add(id);
        }
        return asText.contains(id) ? TextColumns.of(columns) : columns;
    }

    private RegistryFormats.@Nullable Description describe(Position at, RegistryFormats.Subject subject) {
        if (!properties.containsKey(RegistryFormats.URL)) {
            throw at.refuse("declare the columns, or say where the schema registry that has them is, with"
                    + " --schema-registry URL or an earlier SET '" + RegistryFormats.URL + "' = 'URL';");
        }
        Integer id =
                subject.id() != null ? subject.id() : used.getOrDefault(subject.name(), pinned.get(subject.name()));
        try {
            RegistryFormats.Description found = RegistryFormats.load()
                    .describe(
                            properties,
                            new RegistryFormats.Subject(subject.topic(), subject.key(), id, subject.fullName()));
            if (found != null && subject.id() == null) {
                used.put(subject.name(), found.id());
            }
            return found;
        } catch (InputException | JobStoppedException | RegistryUnavailableException | IllegalArgumentException e) {
            throw at.refuse("cannot take columns from the subject " + subject.name() + ": " + e.getMessage(), e);
        }
    }
}
