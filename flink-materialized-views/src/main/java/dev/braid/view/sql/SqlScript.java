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
 * A SQL script that has been checked and planned, ready to be added to a Flink job. A script declares streams and
 * tables on topics and files with ksqlDB's statements, and computes views and further streams from them with standard
 * queries.
 *
 * <pre>
 * CREATE STREAM orders (id INT, customer_id INT, amount DECIMAL(10, 2)) WITH (PATH='orders.csv');
 * CREATE TABLE spend AS SELECT customer_id, SUM(amount) AS total FROM orders GROUP BY customer_id;
 * </pre>
 *
 * <p>With that as {@code text}, this adds the view to a job and gives its changes:
 *
 * <pre>{@code
 * SqlJob job = SqlScript.parse(text).in(env);
 * DataStream<Weighted<SqlRow>> changes = job.view("spend").inStepOrder("spend-changes");
 * }</pre>
 *
 * <p>A script is immutable, and may be added to several jobs. Planning it touches no file or broker, and asks a schema
 * registry only for the columns that a declaration leaves out.
 */
public final class SqlScript {
    private final Script script;

    private SqlScript(Script script) {
        this.script = script;
    }

    /**
     * Checks and plans every statement of a script. To let it call functions of your own, start from {@link #parser()}.
     *
     * @param text the statements, separated by semicolons
     * @return the planned script
     * @throws SqlException at the first statement that is wrong or unsupported
     */
    public static SqlScript parse(String text) {
        return new SqlScript(Script.plan(text));
    }

    /**
     * Checks and plans every statement of a script, with a schema registry from which a declaration without columns
     * takes them.
     *
     * @param text the statements, separated by semicolons
     * @param registry {@code schema.registry.url}, which overrides the script's own, and the registry's login and TLS.
     *     The {@linkplain KafkaCluster#properties properties of a cluster} will do
     * @param schemaIds empty for a new job, which takes each subject's newest schema. A job that restores a savepoint
     *     needs the columns that it had, so give it the {@link #schemaIds()} of the job that took the savepoint
     * @return the planned script
     * @throws SqlException at the first statement that is wrong or unsupported, or whose columns the registry cannot
     *     give
     */
    public static SqlScript parse(String text, Properties registry, Map<String, Integer> schemaIds) {
        return new SqlScript(Script.plan(text, new Subjects(registry, schemaIds)));
    }

    /** {@return a parser to which you can add functions of your own and a schema registry} It starts with neither. */
    public static Parser parser() {
        return new Parser(RegisteredFunctions.NONE, new Properties(), Map.of());
    }

    /**
     * Plans scripts that call functions of your own, or that take their columns from a schema registry. It is
     * immutable, so use the parser that each method returns.
     *
     * <pre>{@code
     * SqlScript script = SqlScript.parser()
     *         .function("DOMAIN_OF", List.of("VARCHAR"), "VARCHAR", arguments ->
     *                 arguments.get(0) instanceof String email ? email.substring(email.indexOf('@') + 1) : null)
     *         .parse(text);
     * }</pre>
     */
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
         * Adds a scalar function that scripts can call. Its name and types are part of the uid of each operator that
         * calls it, and its class is not. So give it a new name if its results change, or a restored view cannot take
         * its old rows back.
         *
         * @param name the name by which a script calls it, in any letter case. It has only letters, digits and
         *     underscores, and does not start with a digit
         * @param argumentTypes the type of each argument as a declaration spells it, such as {@code DECIMAL(12, 2)} or
         *     {@code ARRAY<VARCHAR>}
         * @param resultType the type of the result, spelled in the same way
         * @param function the code that computes a result
         * @return a parser that also has this function
         * @throws IllegalArgumentException if the name is taken or not valid, a type is not valid, or the function is
         *     not serializable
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
         * Sets the schema registry from which a declaration without columns takes them. By default that is the one in
         * the script's {@code SET 'schema.registry.url'}, with each subject's newest schema.
         *
         * @param properties {@code schema.registry.url}, which overrides the script's own, and the registry's login and
         *     TLS
         * @param ids empty for a new job, or the {@link SqlScript#schemaIds()} of the job whose savepoint is restored
         * @return a parser with this registry
         */
        public Parser registry(Properties properties, Map<String, Integer> ids) {
            return new Parser(functions, (Properties) properties.clone(), Map.copyOf(ids));
        }

        /**
         * Checks and plans every statement of a script, with this parser's functions and registry.
         *
         * @param text the statements, separated by semicolons
         * @return the planned script
         * @throws SqlException at the first statement that is wrong or unsupported, such as a call of your function
         *     with arguments of other types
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

    /**
     * {@return the id of each schema from which a declaration took its columns, by the schema's subject} An id that the
     * script states itself is left out. Keep these with a savepoint, and pass them to {@link Parser#registry} at the
     * restore, so that a newer schema does not change the columns.
     */
    public Map<String, Integer> schemaIds() {
        return script.subjects().used();
    }

    /** {@return the script's streams, tables, views and queries, in the order of its statements} */
    public List<SqlRelation> relations() {
        return script.relations().stream()
                .map(relation -> new SqlRelation(script, relation))
                .toList();
    }

    /**
     * Finds a stream, table, view or query of the script.
     *
     * @param name its name, in any letter case. A bare {@code SELECT} is named {@code query1} and so on
     * @return its description
     * @throws IllegalArgumentException if the script has nothing of that name
     */
    public SqlRelation relation(String name) {
        return new SqlRelation(script, script.get(name));
    }

    /**
     * {@return the text that each {@code EXPLAIN} statement gives, in the script's order} It lists the operators, and
     * what each keeps in state.
     */
    public List<String> explanations() {
        return List.copyOf(script.explanations());
    }

    /**
     * {@return the Kafka cluster that the script names with {@code SET 'bootstrap.servers'}, or empty if it names none}
     */
    public Optional<KafkaCluster> kafka() {
        return script.kafka();
    }

    /**
     * Starts adding the script to a Flink job. No operator is added until you ask the result for a view, a stream or
     * the topics.
     *
     * <p>If the environment is set to restore a savepoint, as by {@code flink run -s}, this reads the savepoint's
     * metadata, so that each view keeps the plan that wrote its state.
     *
     * @param env the job's environment
     * @return the script in that job, which takes its settings and gives its results
     */
    public SqlJob in(StreamExecutionEnvironment env) {
        return new SqlJob(env, script.restoring(StoredPlans.of(env)));
    }
}
