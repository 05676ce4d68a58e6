package dev.braid.view.sql;

import dev.braid.common.Wording;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.connect.kafka.KafkaInput;
import dev.braid.view.ZStream;
import dev.braid.view.server.Served;
import dev.braid.view.sql.internal.plan.Script;
import dev.braid.view.sql.internal.plan.model.Relation;
import dev.braid.view.sql.internal.run.Assembly;
import dev.braid.view.sql.internal.run.ServedRelations;
import dev.braid.view.sql.internal.run.Settings;
import dev.braid.view.sql.internal.run.Sources;
import dev.braid.view.sql.internal.run.TopicOutputs;
import dev.braid.view.step.StepClock;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.function.Supplier;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** A script in one job. Make its settings first; each later call adds what it needs, once. */
public final class SqlJob {
    private final StreamExecutionEnvironment env;
    private final Script script;
    private final Sources sources;
    private final Assembly assembly;
    private final ServedRelations served;
    private boolean started;
    private boolean dropOversized;

    SqlJob(StreamExecutionEnvironment env, Script script) {
        this.env = env;
        this.script = script;
        this.sources = new Sources(env, script);
        this.assembly = new Assembly(script, sources);
        this.served = new ServedRelations(assembly);
    }

    /** Where the topics are. It overrides the script's {@code SET 'bootstrap.servers'}. */
    public SqlJob kafka(KafkaCluster cluster) {
        unstarted().configure(settings -> settings.withKafka(cluster));
        return this;
    }

    /** Reads each topic only to where it ends at the job's first start. */
    public SqlJob bounded() {
        unstarted().configure(Settings::bounded);
        return this;
    }

    /**
     * Lets the clock close the time of silent topics, as {@link KafkaInput#quietPeriod} does, so that unmatched rows of
     * a join WITHIN a time come out. Without it a silent partition goes idle.
     */
    public SqlJob quietPeriod(Duration period) {
        unstarted().configure(settings -> settings.withQuietPeriod(period));
        return this;
    }

    /** The most transactions in a step: 10,000 unless set. */
    public SqlJob stepSize(long transactions) {
        unstarted().clock().atMost(transactions);
        return this;
    }

    /** Reports unreadable rows in {@link #rejected()}. One in a transaction still stops the job. */
    public SqlJob divertUnreadable() {
        unstarted().configure(settings -> settings.with(Settings.Choice.DIVERT_UNREADABLE));
        return this;
    }

    /**
     * Says that counting unreadable rows is enough. Without this call such a row stops the job, unless the job has
     * {@link #divertUnreadable} and reads {@link #rejected()}. One in a transaction still stops the job.
     */
    public SqlJob dropUnreadable() {
        unstarted().configure(settings -> settings.with(Settings.Choice.DROP_UNREADABLE));
        return this;
    }

    /** How far ahead of the clock a topic's row may be stamped before it is set aside. The default is an hour. */
    public SqlJob maxAhead(Duration span) {
        unstarted().configure(settings -> settings.withMaxAhead(span));
        return this;
    }

    /**
     * Says that counting late rows is enough. Without this call a late row stops the job, unless the job reads {@link
     * #late()}.
     */
    public SqlJob dropLate() {
        unstarted().configure(settings -> settings.with(Settings.Choice.DROP_LATE));
        return this;
    }

    /**
     * Says that counting the results which are too large for their topics is enough. Without this call such a result
     * stops the job, unless the job reads {@link #rejected()}.
     */
    public SqlJob dropOversized() {
        unstarted();
        dropOversized = true;
        return this;
    }

    /** The script's one clock, from which supplied tables take their steps. */
    public StepClock clock() {
        return sources.clock();
    }

    /** Gives the rows of a table that the script declares without WITH. Values have the classes in {@link SqlRow}. */
    public SqlJob supply(String table, ZStream<SqlRow> rows) {
        unstarted().supply(declared(table, false), rows);
        return this;
    }

    /** The same for a stream, whose records carry their event times. */
    public SqlJob supply(String stream, DataStream<SqlRow> rows) {
        unstarted().supply(declared(stream, true), rows);
        return this;
    }

    /** For the test driver, which runs no sources. */
    void supplyUnit(ZStream<SqlRow> oneRow) {
        unstarted().supplyUnit(oneRow);
    }

    /** The changes of a view or a table. Rows of a bare query may end in further columns, which its order needs. */
    public ZStream<SqlRow> view(String name) {
        return worded(() -> assembly.collection(use(name, false)));
    }

    /** The rows of a stream, on event time. If it has times, ROWTIME follows its columns. */
    public DataStream<SqlRow> stream(String name) {
        return worded(() -> assembly.stream(use(name, true)));
    }

    /** For a view server. */
    public Served served(String name) {
        return worded(() -> served.of(use(name, script.get(name).stream())));
    }

    /**
     * Writes, exactly once, each created stream and view that names a KAFKA_TOPIC or reads from Kafka, and what the
     * script inserts into topics. The results' topics are created now if they are missing. Set the job's checkpointing
     * first.
     *
     * @return the topic of each, by its name
     */
    public Map<String, String> writeTopics() {
        TopicOutputs outputs = new TopicOutputs(sources, assembly, served, dropOversized);
        return worded(() -> outputs.writeAll(() -> started = true));
    }

    /**
     * Returns the streams, tables and views that the script has changed or removed since the savepoint that the job is
     * set to restore, by their names in lower case. Any state that they had is left behind. It is empty if the job
     * restores nothing, or if the savepoint cannot be read here.
     */
    public SortedSet<String> changed() {
        return script.stored().changedIn(script);
    }

    /**
     * How many rows of {@code INSERT INTO … VALUES} have been written to the topic of each stream and table, by its
     * name. They are written by {@link #writeTopics}, or when the stream or table is first added to the job. Rows that
     * an earlier run has written are not written again, and do not count.
     */
    public Map<String, Integer> inserted() {
        return new LinkedHashMap<>(sources.topics().inserted());
    }

    /** Reports of the late rows of all that has been added so far, if there can be any. */
    public Optional<DataStream<JsonRecord>> late() {
        return sources.late().stream().reduce(DataStream::union);
    }

    /**
     * Reports of the rows that {@link #divertUnreadable} sets aside, and of the results that are too large for the
     * topics of {@link #writeTopics}, for all that has been added so far, if there can be any.
     */
    public Optional<DataStream<JsonRecord>> rejected() {
        return sources.rejected().stream().reduce(DataStream::union);
    }

    private <T> T worded(Supplier<T> part) {
        return Wording.SQL_JOB.during(env, part);
    }

    private Sources unstarted() {
        if (started) {
            throw new IllegalStateException(
                    "part of the script is already in the job; make this setting before asking for it");
        }
        return sources;
    }

    private Relation declared(String name, boolean stream) {
        Relation relation = script.get(name);
        if (relation.source() != null
                || relation.derived() != null
                || relation.stream() != stream
                || !relation.values().isEmpty()) {
            throw new IllegalArgumentException("to be supplied so, " + name + " must be a "
                    + (stream ? "STREAM" : "TABLE") + " with columns and no WITH, into which nothing is inserted");
        }
        return relation;
    }

    private Relation use(String name, boolean stream) {
        Relation relation = script.get(name);
        if (relation.stream() != stream) {
            throw new IllegalArgumentException(
                    name + " is a " + (stream ? "table; call view(name)" : "stream; call stream(name)"));
        }
        started = true;
        return relation;
    }
}
