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

/**
 * A {@link SqlScript} in one Flink job, which gives the script's results as streams or writes them to Kafka.
 *
 * <pre>{@code
 * SqlJob job = SqlScript.parse(text).in(env);
 * DataStream<Weighted<SqlRow>> changes = job.view("spend").inStepOrder("spend-changes");
 * }</pre>
 *
 * <p>Call its methods in three stages:
 *
 * <ol>
 * <li>Make the settings, such as {@link #kafka} and {@link #dropLate}, and {@link #supply} any rows of your own.
 * <li>Ask for results with {@link #view}, {@link #stream}, {@link #served} and {@link #writeTopics}. Each call adds the
 * operators that it needs, unless an earlier call has added them.
 * <li>Give {@link #late} and {@link #rejected} their sinks, if you want those rows. By default a row that is late,
 * unreadable or too large stops the job.
 * </ol>
 *
 * <p>Then execute the environment as usual.
 */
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

    /**
     * Sets the Kafka cluster that has the script's topics. By default that is the one in the script's {@code SET
     * 'bootstrap.servers'}, which this overrides.
     *
     * @param cluster the brokers, with any login and schema registry
     * @return this job
     * @throws IllegalStateException if a result has already been asked for
     */
    public SqlJob kafka(KafkaCluster cluster) {
        unstarted().configure(settings -> settings.withKafka(cluster));
        return this;
    }

    /**
     * Reads each topic only to where it ends at the job's first start, so that the job finishes. By default topics are
     * read for ever.
     *
     * @return this job
     * @throws IllegalStateException if a result has already been asked for
     */
    public SqlJob bounded() {
        unstarted().configure(Settings::bounded);
        return this;
    }

    /**
     * Sets how long results wait for a topic that has gone silent. Its event time then follows the clock, as with
     * {@link KafkaInput#quietPeriod}, so that windows close and a join's unmatched rows come out. By default a
     * partition that is read to its end stops holding time back after 10 seconds. It has no effect on a {@link
     * #bounded} job.
     *
     * @param period about the longest that a result waits. It must be positive, or the call that first reads a topic
     *     throws an {@link IllegalArgumentException}
     * @return this job
     * @throws IllegalStateException if a result has already been asked for
     */
    public SqlJob quietPeriod(Duration period) {
        unstarted().configure(settings -> settings.withQuietPeriod(period));
        return this;
    }

    /**
     * Sets the most transactions in a step, the batch of input by which views change. Smaller steps show more of a
     * view's changes, and cost more. The default is 10,000, or 1 if the script sets {@code cache.max.bytes.buffering}
     * to 0.
     *
     * @param transactions 1 or more. A record that is not Debezium's counts as one transaction
     * @return this job
     * @throws IllegalArgumentException if {@code transactions} is less than 1
     * @throws IllegalStateException if a result has already been asked for, or the {@link #clock} already has an input
     */
    public SqlJob stepSize(long transactions) {
        unstarted().clock().atMost(transactions);
        return this;
    }

    /**
     * Sends a report of each unreadable row to {@link #rejected()}, which you must then give a sink. By default such a
     * row stops the job. An unreadable record of a table with a {@code TRANSACTION_TOPIC} still stops the job, because
     * its transaction could never be whole.
     *
     * @return this job
     * @throws IllegalStateException if a result has already been asked for
     */
    public SqlJob divertUnreadable() {
        unstarted().configure(settings -> settings.with(Settings.Choice.DIVERT_UNREADABLE));
        return this;
    }

    /**
     * Skips unreadable rows, and only counts them. By default such a row stops the job, unless you call {@link
     * #divertUnreadable} and read {@link #rejected()}. An unreadable record of a table with a {@code TRANSACTION_TOPIC}
     * still stops the job, because its transaction could never be whole.
     *
     * @return this job
     * @throws IllegalStateException if a result has already been asked for
     */
    public SqlJob dropUnreadable() {
        unstarted().configure(settings -> settings.with(Settings.Choice.DROP_UNREADABLE));
        return this;
    }

    /**
     * Sets how far ahead of the clock a topic's record may be stamped. One that is further ahead is treated as
     * unreadable, and by default stops the job. The default is an hour.
     *
     * @param span the greatest lead. It must not be negative, or the call that first reads a topic throws an {@link
     *     IllegalArgumentException}
     * @return this job
     * @throws IllegalStateException if a result has already been asked for
     */
    public SqlJob maxAhead(Duration span) {
        unstarted().configure(settings -> settings.withMaxAhead(span));
        return this;
    }

    /**
     * Skips late rows, and only counts them. A row is late if its window or join has finished with its time, or if it
     * is beyond its file's {@code DISORDER}. By default such a row stops the job, unless you read {@link #late()}.
     *
     * @return this job
     * @throws IllegalStateException if a result has already been asked for
     */
    public SqlJob dropLate() {
        unstarted().configure(settings -> settings.with(Settings.Choice.DROP_LATE));
        return this;
    }

    /**
     * Skips results that are too large for their Kafka topics, and only counts them. By default such a result stops the
     * job, unless you read {@link #rejected()}.
     *
     * @return this job
     * @throws IllegalStateException if a result has already been asked for
     */
    public SqlJob dropOversized() {
        unstarted();
        dropOversized = true;
        return this;
    }

    /**
     * {@return the clock that cuts the script's input into steps, the batches by which its views change} The rows of a
     * table that you {@linkplain #supply(String, ZStream) supply} must take their steps from it.
     */
    public StepClock clock() {
        return sources.clock();
    }

    /**
     * Gives the rows of a table that the script declares without {@code WITH}. A row that breaks a column's {@code NOT
     * NULL} or length stops the job.
     *
     * @param table its name in the script, in any letter case
     * @param rows the table's inserts and deletes, in the steps of {@link #clock()}. Each value must be of the class
     *     that {@link SqlRow} lists for its column's type
     * @return this job
     * @throws IllegalArgumentException if the script has no table of that name, or gives it rows itself
     * @throws IllegalStateException if a result has already been asked for
     */
    public SqlJob supply(String table, ZStream<SqlRow> rows) {
        unstarted().supply(declared(table, false), rows);
        return this;
    }

    /**
     * Gives the events of a stream that the script declares without {@code WITH}. A row that breaks a column's {@code
     * NOT NULL} or length stops the job.
     *
     * @param stream its name in the script, in any letter case
     * @param rows the events, whose timestamps become {@code ROWTIME}. Windows and joins in time need their watermarks
     *     too. Each value must be of the class that {@link SqlRow} lists for its column's type
     * @return this job
     * @throws IllegalArgumentException if the script has no stream of that name, or gives it rows itself
     * @throws IllegalStateException if a result has already been asked for
     */
    public SqlJob supply(String stream, DataStream<SqlRow> rows) {
        unstarted().supply(declared(stream, true), rows);
        return this;
    }

    /** Gives the one row from which constant rows are made, for the test driver, which runs no sources. */
    void supplyUnit(ZStream<SqlRow> oneRow) {
        unstarted().supplyUnit(oneRow);
    }

    /**
     * Adds a view or a table to the job, with all that it reads, and returns its changes.
     *
     * @param name its name in the script, in any letter case
     * @return the rows that enter and leave it in each step. The rows of a bare query may end in further values, which
     *     its {@code ORDER BY} needs
     * @throws IllegalArgumentException if the script has nothing of that name, or it is a stream
     * @throws SqlException if something that it reads cannot be added, such as a topic without a Kafka cluster, or a
     *     table without {@code WITH} that has not been supplied
     */
    public ZStream<SqlRow> view(String name) {
        return worded(() -> assembly.collection(use(name, false)));
    }

    /**
     * Adds a stream to the job, with all that it reads, and returns its events.
     *
     * @param name its name in the script, in any letter case
     * @return its rows. If the stream has event times, each row has that timestamp, and has {@code ROWTIME} as a {@code
     *     Long} after its columns
     * @throws IllegalArgumentException if the script has nothing of that name, or it is a table or a view
     * @throws SqlException if something that it reads cannot be added, such as a topic without a Kafka cluster, or a
     *     table without {@code WITH} that has not been supplied
     */
    public DataStream<SqlRow> stream(String name) {
        return worded(() -> assembly.stream(use(name, true)));
    }

    /**
     * Adds a stream, table or view to the job, with all that it reads, for a view server to answer queries on.
     *
     * @param name its name in the script, in any letter case
     * @return its rows, columns and key, to be passed to the server
     * @throws IllegalArgumentException if the script has nothing of that name
     * @throws SqlException if something that it reads cannot be added, such as a topic without a Kafka cluster, or a
     *     table without {@code WITH} that has not been supplied
     */
    public Served served(String name) {
        return worded(() -> served.of(use(name, script.get(name).stream())));
    }

    /**
     * Adds a Kafka sink for each created stream and view that names a {@code KAFKA_TOPIC} or reads from Kafka, and for
     * each query that is inserted into a topic. The sinks write exactly once, so set the job's checkpointing first.
     *
     * <p>This call talks to the brokers. It creates the results' topics if they are missing, and writes the rows of
     * {@code INSERT INTO … VALUES} that no earlier run has written.
     *
     * @return the topic of each result, by the result's name. It is empty if the script writes none
     * @throws SqlException if no Kafka cluster is known, a result would be written to a topic that it reads, a view
     *     would share its topic, or a topic exists with other settings than the script states
     */
    public Map<String, String> writeTopics() {
        TopicOutputs outputs = new TopicOutputs(sources, assembly, served, dropOversized);
        return worded(() -> outputs.writeAll(() -> started = true));
    }

    /**
     * Returns what the script has changed or removed since the savepoint that the job is set to restore. Any state that
     * those had is left behind, so the restore needs Flink's {@code --allowNonRestoredState}.
     *
     * @return the names of those streams, tables and views, in lower case. It is empty if the job restores nothing, or
     *     if the savepoint cannot be read where this code runs
     */
    public SortedSet<String> changed() {
        return script.stored().changedIn(script);
    }

    /**
     * Returns how many rows of {@code INSERT INTO … VALUES} this job has written to topics so far. They are written by
     * {@link #writeTopics}, or when their stream or table is first added to the job.
     *
     * @return the count for each stream and table, by its name. Rows that an earlier run has written are not written
     *     again, and do not count
     */
    public Map<String, Integer> inserted() {
        return new LinkedHashMap<>(sources.topics().inserted());
    }

    /**
     * Returns a report of each late row of the files, windows and joins that have been added so far, so call it last.
     * Once you give the reports a sink, a late row no longer stops the job.
     *
     * @return the reports, or empty if no row can be late
     */
    public Optional<DataStream<JsonRecord>> late() {
        return sources.late().stream().reduce(DataStream::union);
    }

    /**
     * Returns a report of each row that {@link #divertUnreadable} sets aside, and of each result that is too large for
     * its topic. It covers what has been added so far, so call it last. Once you give the reports a sink, such a row no
     * longer stops the job.
     *
     * @return the reports, or empty if there can be none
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
