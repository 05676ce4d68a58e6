package dev.braid.view.sql.internal.plan;

import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.connect.kafka.spi.RegistryFormats;
import dev.braid.view.sql.SqlException;
import dev.braid.view.sql.internal.Column;
import dev.braid.view.sql.internal.code.ComputeErrors;
import dev.braid.view.sql.internal.code.UserFunctions;
import dev.braid.view.sql.internal.parse.Statement;
import dev.braid.view.sql.internal.parse.StatementParser;
import dev.braid.view.sql.internal.parse.Token;
import dev.braid.view.sql.internal.parse.With;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A script with every name looked up and every query planned.
 *
 * @param text as it was written
 * @param relations in the script's order; each reads only earlier ones
 * @param queries the names given to the bare SELECTs among them
 * @param explanations the answer to each EXPLAIN
 * @param settings by their names in lower case
 * @param subjects its schema registry
 * @param functions those that the program has registered
 * @param stored the plans that the job's savepoint holds
 */
public record Script(
        String text,
        List<Relation> relations,
        List<String> queries,
        List<String> explanations,
        Map<String, String> settings,
        Subjects subjects,
        UserFunctions functions,
        StoredPlans stored) {
    public static final String BROKERS = "bootstrap.servers";
    public static final String OFFSETS = "auto.offset.reset";

    private static final List<String> OUTPUT_PROPERTIES =
            List.of("KAFKA_TOPIC", "VALUE_FORMAT", "KEY_FORMAT", "FORMAT", "VALUE_DELIMITER", "PARTITIONS", "REPLICAS");

    public static Script plan(String text) {
        return plan(text, new Subjects(new Properties(), Map.of()));
    }

    public static Script plan(String text, Subjects subjects) {
        return plan(text, subjects, UserFunctions.NONE, StoredPlans.NONE);
    }

    public static Script plan(String text, Subjects subjects, UserFunctions functions, StoredPlans stored) {
        Script script = new Script(
                text,
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>(),
                new HashMap<>(),
                subjects,
                functions,
                stored);
        List<Statement> statements = StatementParser.parse(text);
        statements.forEach(script::add);
        requireEffect(statements);
        return script;
    }

    /** The same script for a job that restores state, in which each view has the plan that wrote its state. */
    public Script restoring(StoredPlans plans) {
        return plans.equals(stored) ? this : plan(text, subjects, functions, plans);
    }

    /** The choice for compute errors holds for the queries after it, so there must be one. */
    private static void requireEffect(List<Statement> statements) {
        Token unused = null;
        for (Statement statement : statements) {
            if (statement instanceof Statement.Derive || statement instanceof Statement.Select) {
                unused = null;
            } else if (statement instanceof Statement.Setting setting
                    && setting.name().text().equalsIgnoreCase(ComputeErrors.SETTING)
                    && setting.value().text().equalsIgnoreCase("null")) {
                unused = setting.name();
            }
        }
        if (unused != null) {
            throw unused.at().refuse(ComputeErrors.SETTING + " holds for the queries after it, and none follows");
        }
    }

    /** For the query that is being planned. */
    boolean computeErrorsGiveNull() {
        return "null".equalsIgnoreCase(settings.get(ComputeErrors.SETTING));
    }

    public @Nullable Relation find(String name) {
        return relations.stream()
                .filter(relation -> relation.name().equalsIgnoreCase(name))
                .findAny()
                .orElse(null);
    }

    public Relation get(String name) {
        Relation relation = find(name);
        if (relation == null) {
            throw new IllegalArgumentException("the script has no stream, table or view " + name + "; it has "
                    + relations.stream().map(Relation::name).toList());
        }
        return relation;
    }

    /** The relation, and all that it reads through any number of others. */
    public Stream<Relation> withUpstream(Relation relation) {
        Set<String> names = new HashSet<>(Set.of(relation.id()));
        List<Relation> found = new ArrayList<>();
        for (int i = relations.size() - 1; i >= 0; i--) {
            Relation earlier = relations.get(i);
            if (names.contains(earlier.id())) {
                found.add(earlier);
                if (earlier.derived() != null) {
                    names.addAll(earlier.derived().plan().reads());
                }
            }
        }
        return found.stream();
    }

    public Optional<KafkaCluster> kafka() {
        return Optional.ofNullable(settings.get(BROKERS)).map(KafkaCluster::at).map(subjects::complete);
    }

    public boolean readsKafka(Relation relation) {
        return withUpstream(relation)
                .anyMatch(each -> each.source() != null && each.source().path() == null);
    }

    public boolean joinsTables(Relation relation) {
        return withUpstream(relation)
                .anyMatch(
                        each -> each.derived() != null && each.derived().plan().joins());
    }

    private void add(Statement statement) {
        if (statement instanceof Statement.Setting setting) {
            set(setting);
        } else if (statement instanceof Statement.Explain explain) {
            explanations.add(Explanation.of(relation(explain.subject())));
        } else {
            Relation relation = relation(statement);
            Relation earlier = find(relation.name());
            if (earlier != null) {
                throw relation.at().refuse(relation.name() + " was already created at " + earlier.at());
            }
            QuerySize.checkUnions(this, relation);
            relations.add(relation);
            if (statement instanceof Statement.Select) {
                queries.add(relation.name());
            }
        }
    }

    private Relation relation(Statement statement) {
        if (statement instanceof Statement.Declare declared) {
            return declare(subjects.withColumns(declared));
        }
        if (statement instanceof Statement.Derive derived) {
            checkOutput(derived);
            return stored.choose(
                    version -> new Planner(this, derived.name().text(), derived.query(), version).derive(derived));
        }
        if (statement instanceof Statement.Select select) {
            return stored.choose(
                    version -> new Planner(this, "query" + (queries.size() + 1), select.query(), version).select());
        }
        Token name = ((Statement.Named) statement).name();
        try {
            return get(name.text());
        } catch (IllegalArgumentException unknown) {
            throw name.at().refuse(String.valueOf(unknown.getMessage()), unknown);
        }
    }

    private static Relation declare(Statement.Declare declared) {
        Token name = declared.name();
        SourceClause source = declared.with().properties().isEmpty() ? null : SourceClause.of(declared);
        boolean timed = declared.stream() && (source == null || source.path() == null || source.timeColumn() >= 0);
        if (timed && Column.indexOf(declared.columns(), Relation.ROWTIME) >= 0) {
            throw name.at().refuse("a stream already has the hidden column ROWTIME; give that column another name");
        }
        return new Relation(
                name.text(), name.at(), declared.stream(), declared.columns(), declared.key(), timed, source, null);
    }

    private static void checkOutput(Statement.Derive derived) {
        With with = derived.with();
        with.allowOnly(
                "a query's result",
                Stream.concat(OUTPUT_PROPERTIES.stream(), RegistryClause.PROPERTIES.stream())
                        .toList());
        RegistryClause.checkOutput(with);
        with.count("PARTITIONS");
        with.count("REPLICAS");
        SourceClause.delimiter(with);
        if (derived.stream()) {
            SourceClause.format(with, "JSON", "DELIMITED");
            SourceClause.keyFormat(with, derived.query().partitionBy().size());
        } else if (RegistryClause.isUsed(with)) {
            SourceClause.format(with, "JSON");
            with.choice("KEY_FORMAT", "JSON", "KAFKA", "JSON", "DELIMITED", "AVRO", "PROTOBUF", "JSON_SR");
        } else {
            SourceClause.format(with, "JSON");
            with.choice("KEY_FORMAT", "JSON", "JSON");
        }
    }

    private void set(Statement.Setting setting) {
        String name =
                setting.name().text().toLowerCase(Locale.ROOT).replaceFirst("^ksql\\.(?:streams\\.|(?=schema\\.))", "");
        String value = setting.value().text();
        try {
            switch (name) {
                case BROKERS -> KafkaCluster.at(value);
                case RegistryFormats.URL -> subjects.setAddress(value);
                case OFFSETS -> {
                    if (!value.matches("(?i)earliest|latest")) {
                        throw new IllegalArgumentException(OFFSETS + " is 'earliest' or 'latest'");
                    }
                }
                case ComputeErrors.SETTING -> {
                    if (!value.matches("(?i)stop|null")) {
                        throw new IllegalArgumentException(ComputeErrors.SETTING + " is 'stop' or 'null'");
                    }
                }
                default ->
                    throw setting.name()
                            .at()
                            .refuse("there is no setting " + name + "; there are " + BROKERS + ", "
                                    + RegistryFormats.URL + ", " + OFFSETS + " and " + ComputeErrors.SETTING);
            }
        } catch (SqlException placed) {
            throw placed;
        } catch (IllegalArgumentException wrong) {
            throw setting.value().at().refuse(String.valueOf(wrong.getMessage()), wrong);
        }
        settings.put(name, value);
    }
}
