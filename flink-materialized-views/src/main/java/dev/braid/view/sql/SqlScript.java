package dev.braid.view.sql;

import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.view.sql.internal.plan.Script;
import dev.braid.view.sql.internal.plan.StoredPlans;
import dev.braid.view.sql.internal.plan.Subjects;
import java.util.List;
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
