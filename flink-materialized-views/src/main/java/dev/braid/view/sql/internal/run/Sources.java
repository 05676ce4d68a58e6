package dev.braid.view.sql.internal.run;

import dev.braid.connect.JsonRecord;
import dev.braid.connect.LateReports;
import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.connect.kafka.KafkaInput;
import dev.braid.connect.kafka.KafkaTimeSettings;
import dev.braid.engine.report.Stops;
import dev.braid.table.Change;
import dev.braid.table.ChangelogTable;
import dev.braid.table.InOrder;
import dev.braid.view.ZStream;
import dev.braid.view.sql.SqlRow;
import dev.braid.view.sql.internal.Column;
import dev.braid.view.sql.internal.io.JsonRows;
import dev.braid.view.sql.internal.plan.Script;
import dev.braid.view.sql.internal.plan.ScriptSettings;
import dev.braid.view.sql.internal.plan.model.Relation;
import dev.braid.view.sql.internal.plan.model.SourceClause;
import dev.braid.view.step.StepClock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/** Adds a script's declared streams and tables to a job. It is configured before the first is asked for. */
@SuppressWarnings("serial") // javac warns of serializable lambdas that call private methods.
public final class Sources {
    private final Map<String, ZStream<SqlRow>> collections = new HashMap<>();
    private final Map<String, DataStream<SqlRow>> streams = new HashMap<>();
    private final List<DataStream<JsonRecord>> late = new ArrayList<>();
    private final List<DataStream<JsonRecord>> rejected = new ArrayList<>();
    private final StreamExecutionEnvironment env;
    private final Script script;
    private Settings settings;
    private @Nullable ZStream<SqlRow> unit;
    private @Nullable StepClock clock;
    private @Nullable DeclaredTopics topics;

    public Sources(StreamExecutionEnvironment env, Script script) {
        Stops.keepLastCheckpoint(env);
        this.env = env;
        this.script = script;
        this.settings = new Settings(script.kafka().orElse(null), new KafkaTimeSettings(false, null, null), Set.of());
    }

    public void configure(UnaryOperator<Settings> change) {
        settings = change.apply(settings);
    }

    public void supply(Relation table, ZStream<SqlRow> rows) {
        collections.put(table.id(), isConstrained(table) ? rows.map(JsonRows.of(table)::check, SqlRow.TYPE) : rows);
    }

    public void supply(Relation stream, DataStream<SqlRow> rows) {
        JsonRows json = JsonRows.of(stream);
        streams.put(
                stream.id(),
                isConstrained(stream)
                        ? InOrder.flatMap(
                                rows, stream.uid("checked"), SqlRow.TYPE, (row, out) -> out.collect(json.check(row)))
                        : rows);
    }

    private static boolean isConstrained(Relation relation) {
        return relation.columns().stream().anyMatch(Column::isConstrained);
    }

    public void supplyUnit(ZStream<SqlRow> oneRow) {
        unit = oneRow;
    }

    public List<DataStream<JsonRecord>> late() {
        return late;
    }

    public List<DataStream<JsonRecord>> rejected() {
        return rejected;
    }

    /** The collection of one row, from which a view's constant rows follow. */
    ZStream<SqlRow> unit(String uid) {
        return unit != null ? unit : ZStream.constant(env, uid, List.of(SqlRow.of()), SqlRow.TYPE);
    }

    /** Files alone give the same steps in every run, since only a count closes them. */
    public StepClock clock() {
        if (clock == null) {
            clock = StepClock.create(env, "sql-clock");
            if (script.relations().stream()
                    .allMatch(each -> each.derived() != null
                            || DeclaredInputs.isInScript(each)
                            || (each.source() != null && each.source().path() != null))) {
                clock.byCountOnly();
            }
            if (script.settings().wantsEveryChange()) {
                clock.atMost(1);
            }
        }
        return clock;
    }

    public KafkaCluster kafka(Relation needer) {
        KafkaCluster kafka = settings.kafka();
        if (kafka == null) {
            throw needer.at()
                    .refuse(needer.name() + " is in Kafka; say where that is, with --kafka HOST:PORT or SET '"
                            + ScriptSettings.BROKERS + "' = 'HOST:PORT';");
        }
        return script.subjects().complete(kafka);
    }

    DataStream<SqlRow> stream(Relation relation) {
        DataStream<SqlRow> supplied = streams.get(relation.id());
        return supplied != null ? supplied : inputs().events(relation);
    }

    /** The table in steps, and any others that share its transactions. */
    Map<Relation, ZStream<SqlRow>> collections(Relation table) {
        ZStream<SqlRow> supplied = collections.get(table.id());
        if (supplied != null) {
            return Map.of(table, supplied);
        }
        if (table.source() != null && table.source().format() == SourceClause.Format.DEBEZIUM) {
            return new DebeziumSources(this).collections(table);
        }
        if (table.key().isEmpty()) {
            return Map.of(table, ZStream.inserts(clock().stamp(stream(table))));
        }
        return inSteps(table, inputs().changes(table, table.uid("table"), false));
    }

    /** The table in steps that the clock cuts, whatever its transactions. */
    Map<Relation, ZStream<SqlRow>> inSteps(Relation table, DataStream<Change<SqlRow, SqlRow>> upserts) {
        DataStream<Change<SqlRow, SqlRow>> stepped =
                table.isOnTopic() ? clock().stampTable(upserts) : clock().stamp(upserts);
        return Map.of(table, ZStream.fromChanges(stepped).uid(table.uid("rows")));
    }

    /** The table change by change, outside any transaction. */
    ChangelogTable<SqlRow, SqlRow> table(Relation table, String uid) {
        SourceClause source = source(table);
        if (source.format() != SourceClause.Format.DEBEZIUM) {
            return ChangelogTable.fromChanges(inputs().changes(table, uid, false))
                    .keepForever()
                    .uid(uid);
        }
        return new DebeziumSources(this).table(table, uid);
    }

    /** The table with the time from which each change holds, and with watermarks, as a temporal join needs it. */
    ChangelogTable<SqlRow, SqlRow> versions(Relation table, String uid) {
        return TableVersions.of(this, table, uid);
    }

    DeclaredInputs inputs() {
        return new DeclaredInputs(this);
    }

    public DeclaredTopics topics() {
        if (topics == null) {
            topics = new DeclaredTopics(this);
        }
        return topics;
    }

    StreamExecutionEnvironment env() {
        return env;
    }

    Script script() {
        return script;
    }

    Settings settings() {
        return settings;
    }

    boolean dropsLate() {
        return settings.has(Settings.Choice.DROP_LATE);
    }

    void reportLate(Relation owner, String uid, DataStream<SqlRow> rows) {
        late.add(LateReports.of(
                rows,
                owner.name(),
                uid + "-late",
                row -> ReadOrders.without(row).toString()));
    }

    void pace(KafkaInput<?> input, SourceClause source) {
        settings.timeSettings().apply(input, source.disorder() == null ? null : Duration.ofMillis(source.disorder()));
    }

    static SourceClause source(Relation relation) {
        if (relation.source() == null) {
            throw relation.at()
                    .refuse("say where the rows of " + relation.name()
                            + " are: WITH (PATH='…') or WITH (KAFKA_TOPIC='…', VALUE_FORMAT='JSON'),"
                            + " or INSERT them");
        }
        return relation.source();
    }
}
