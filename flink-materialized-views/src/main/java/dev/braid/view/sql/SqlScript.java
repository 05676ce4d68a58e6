package dev.braid.view.sql;

import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.connect.spi.ColumnType;
import dev.braid.view.sql.internal.code.RegisteredFunctions;
import dev.braid.view.sql.internal.parse.TypeParser;
import dev.braid.view.sql.internal.plan.Script;
import dev.braid.view.sql.internal.plan.StoredPlans;
import dev.braid.view.sql.internal.plan.Subjects;
import dev.braid.view.sql.internal.plan.validate.Operators;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * A checked and planned script of ksqlDB's DDL and standard queries. It is immutable, and touches no file or broker.
 * Parsing asks a schema registry only for the columns that a declaration leaves out.
 */
public final class SqlScript {
    private final Script script;

    private SqlScript(Script script) {
        this.script = script;
    }

    /**
     * Plans every statement.
     *
     * @throws SqlException at the first that is wrong or unsupported
     */
    public static SqlScript parse(String text) {
        return new SqlScript(Script.plan(text));
    }

    /**
     * Plans every statement, with a schema registry from which a declaration without columns takes them.
     *
     * @param registry {@code schema.registry.url}, which overrides the script's own, and the registry's login and TLS.
     *     The {@linkplain KafkaCluster#properties properties of a cluster} will do
     * @param schemaIds empty for a new job, which takes each subject's newest schema. A job that restores a savepoint
     *     needs the columns that it had, so give it the {@link #schemaIds()} of the job that took the savepoint
     * @throws SqlException at the first statement that is wrong or unsupported, or whose columns cannot be had
     */
    public static SqlScript parse(String text, Properties registry, Map<String, Integer> schemaIds) {
        return new SqlScript(Script.plan(text, new Subjects(registry, schemaIds)));
    }

    /** Starts the planning of a script that calls functions of your own. */
    public static Parser parser() {
        return new Parser(RegisteredFunctions.NONE, new Properties(), Map.of());
    }

    /** What a script is planned with. It is immutable, so each method returns another. */
    public static final class Parser {
        private final RegisteredFunctions functions;
        private final Properties registry;
        private final Map<String, Integer> schemaIds;

        private Parser(RegisteredFunctions functions, Properties registry, Map<String, Integer> schemaIds) {
            this.functions = functions;
            this.registry = registry;
            this.schemaIds = schemaIds;
        }

        /**
         * Adds a scalar function. Its name and types are part of the uid of each operator that calls it, and its class
         * is not. So give it a new name if its results change, or a restored view cannot take its old rows back.
         *
         * @param name by which the script calls it, in any letter case
         * @param argumentTypes as a declaration spells them, such as {@code DECIMAL(12, 2)} or {@code ARRAY<VARCHAR>}
         * @param resultType spelled in the same way
         * @throws IllegalArgumentException if the name is taken, a type is not valid, or the function is not
         *     serializable
         */
        public Parser function(String name, List<String> argumentTypes, String resultType, UserFunction function) {
            if (Operators.isBuiltIn(name.toUpperCase(Locale.ROOT))) {
                throw new IllegalArgumentException("SQL already has a function " + name + "; give yours another name");
            }
            List<ColumnType> types =
                    argumentTypes.stream().map(type -> type(name, type)).toList();
            return new Parser(functions.with(name, types, type(name, resultType), function), registry, schemaIds);
        }

        /**
         * Adds a schema registry, from which a declaration without columns takes them.
         *
         * @param properties {@code schema.registry.url}, which overrides the script's own, and the login and TLS
         * @param ids empty for a new job, or the {@link SqlScript#schemaIds()} of the job whose savepoint is restored
         */
        public Parser registry(Properties properties, Map<String, Integer> ids) {
            return new Parser(functions, (Properties) properties.clone(), Map.copyOf(ids));
        }

        /**
         * Plans every statement.
         *
         * @throws SqlException at the first that is wrong or unsupported, such as a call with arguments of other types
         */
        public SqlScript parse(String text) {
            return new SqlScript(Script.plan(text, new Subjects(registry, schemaIds), functions, StoredPlans.NONE));
        }

        private static ColumnType type(String function, String spelled) {
            try {
                return TypeParser.parse(spelled);
            } catch (SqlException e) {
                throw new IllegalArgumentException(
                        "the type '" + spelled + "' of the function " + function + " is not valid: " + e.getMessage(),
                        e);
            }
        }
    }

    /** By subject, the id of each schema that gave a declaration its columns, unless the script states that id. */
    public Map<String, Integer> schemaIds() {
        return script.subjects().used();
    }

    /** Its streams, tables and views in order, and its bare queries as {@code query1} and so on. */
    public List<SqlRelation> relations() {
        return script.relations().stream()
                .map(relation -> new SqlRelation(script, relation))
                .toList();
    }

    /** By its name in any letter case. */
    public SqlRelation relation(String name) {
        return new SqlRelation(script, script.get(name));
    }

    /** The answer to each of its EXPLAIN statements. */
    public List<String> explanations() {
        return List.copyOf(script.explanations());
    }

    /** The cluster that its {@code SET 'bootstrap.servers'} names. */
    public Optional<KafkaCluster> kafka() {
        return script.kafka();
    }

    /** Starts adding it to a job. Only what is then asked for is added. */
    public SqlJob in(StreamExecutionEnvironment env) {
        return new SqlJob(env, script.restoring(StoredPlans.of(env)));
    }
}
