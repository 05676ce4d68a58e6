package dev.braid.view.sql;

import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.view.sql.internal.plan.Script;
import java.util.List;
import java.util.Optional;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * A checked and planned script of ksqlDB's DDL and standard queries. It is immutable, and touches no file or broker.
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
        return new SqlJob(env, script);
    }
}
