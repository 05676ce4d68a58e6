package dev.braid.view.sql.internal.run;

import dev.braid.connect.JsonRecord;
import dev.braid.connect.LateReports;
import dev.braid.connect.debezium.DebeziumRows;
import dev.braid.connect.debezium.DebeziumTable;
import dev.braid.connect.file.FileInput;
import dev.braid.connect.file.FileRows;
import dev.braid.connect.kafka.DeadLetter;
import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.connect.kafka.KafkaInput;
import dev.braid.connect.kafka.KafkaRows;
import dev.braid.connect.kafka.KafkaTimeSettings;
import dev.braid.connect.kafka.RecordDecoder;
import dev.braid.engine.report.Claims;
import dev.braid.engine.report.Stops;
import dev.braid.table.Change;
import dev.braid.table.ChangelogTable;
import dev.braid.view.ZStream;
import dev.braid.view.sql.SqlRow;
import dev.braid.view.sql.internal.Column;
import dev.braid.view.sql.internal.io.JsonRows;
import dev.braid.view.sql.internal.io.RecordFormat;
import dev.braid.view.sql.internal.plan.Relation;
import dev.braid.view.sql.internal.plan.Script;
import dev.braid.view.sql.internal.plan.SourceClause;
import dev.braid.view.step.DebeziumSteps;
import dev.braid.view.step.StepClock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/** Adds a script's declared streams and tables to a job. It is configured before the first is asked for. */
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
        collections.put(table.id(), rows);
    }

    public void supply(Relation stream, DataStream<SqlRow> rows) {
        streams.put(stream.id(), rows);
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
                            || (each.source() != null && each.source().path() != null))) {
                clock.byCountOnly();
            }
        }
        return clock;
    }

    public KafkaCluster kafka(Relation needer) {
        KafkaCluster kafka = settings.kafka();
        if (kafka == null) {
            throw needer.at()
                    .refuse(needer.name() + " is in Kafka; say where that is, with --kafka HOST:PORT or SET '"
                            + Script.BROKERS + "' = 'HOST:PORT';");
        }
        return kafka;
    }

    DataStream<SqlRow> stream(Relation relation) {
        DataStream<SqlRow> supplied = streams.get(relation.id());
        if (supplied != null) {
            return supplied;
        }
        JsonRows json = JsonRows.of(relation);
        return source(relation).path() != null
                ? file(relation, relation.uid("stream"), SqlRow.TYPE, json::read)
                : topic(
                        relation,
                        relation.uid("stream"),
                        SqlRow.TYPE,
                        new RecordFormat.Events(RecordFormat.of(relation)));
    }

    /** The table in steps, and any others that share its transactions. */
    Map<Relation, ZStream<SqlRow>> collections(Relation table) {
        ZStream<SqlRow> supplied = collections.get(table.id());
        if (supplied != null) {
            return Map.of(table, supplied);
        }
        SourceClause source = source(table);
        if (source.transactionTopic() != null) {
            return readTransactions(table, source, source.transactionTopic());
        }
        if (table.key().isEmpty()) {
            return Map.of(table, ZStream.inserts(clock().stamp(stream(table))));
        }
        String uid = table.uid("table");
        DataStream<Change<SqlRow, SqlRow>> upserts = source.format() == SourceClause.Format.DEBEZIUM
                ? table(table, uid).changes()
                : changes(table, uid);
        DataStream<Change<SqlRow, SqlRow>> stepped =
                source.path() == null ? clock().stampTable(upserts) : clock().stamp(upserts);
        return Map.of(table, ZStream.fromChanges(stepped).uid(table.uid("rows")));
    }

    /** The table change by change, outside any transaction. */
    ChangelogTable<SqlRow, SqlRow> table(Relation table, String uid) {
        SourceClause source = source(table);
        if (source.format() != SourceClause.Format.DEBEZIUM) {
            return ChangelogTable.fromChanges(changes(table, uid)).keepForever().uid(uid);
        }
        DebeziumTable<SqlRow, SqlRow> described =
                settings.divert() ? debezium(table).divertUnreadable() : debezium(table);
        if (settings.has(Settings.Choice.DROP_UNREADABLE)) {
            described = described.dropUnreadable();
        }
        DebeziumRows<SqlRow, SqlRow> stream = source.path() != null
                ? described.readDump(env, uid + "-in", source.path())
                : described.read(env, uid + "-in", kafka(table), input -> pace(input, source));
        if (settings.divert()) {
            rejected.add(stream.rejected());
        }
        return stream.table().keepForever().uid(uid);
    }

    boolean dropsLate() {
        return settings.has(Settings.Choice.DROP_LATE);
    }

    void reportLate(Relation owner, String uid, DataStream<SqlRow> rows) {
        late.add(LateReports.of(rows, owner.name(), uid + "-late", SqlRow::toString));
    }

    /** Every declared table of the database is read, so that the steps hold when a view is dropped. */
    private Map<Relation, ZStream<SqlRow>> readTransactions(Relation first, SourceClause source, String transactions) {
        DebeziumSteps steps = source.path() != null
                ? DebeziumSteps.fromDump(source.path(), transactions)
                : DebeziumSteps.fromKafka(kafka(first), transactions);
        Map<Relation, DebeziumTable<SqlRow, SqlRow>> tables = new LinkedHashMap<>();
        for (Relation table : script.relations()) {
            SourceClause other = table.source();
            if (other != null
                    && transactions.equals(other.transactionTopic())
                    && Objects.equals(source.path(), other.path())) {
                DebeziumTable<SqlRow, SqlRow> described = debezium(table);
                tables.put(table, described);
                try {
                    steps.add(described);
                } catch (IllegalArgumentException twice) {
                    throw table.at()
                            .refuse(
                                    "another table already reads " + other.topic() + "; make this one a view of it",
                                    twice);
                }
            }
        }
        String uid = "sql-" + transactions
                + (source.path() == null
                        ? ""
                        : "-" + tables.keySet().iterator().next().id());
        DebeziumSteps.Tables read =
                (settings.timeSettings().bounded() ? steps.bounded() : steps).read(env, uid, clock());
        Map<Relation, ZStream<SqlRow>> rows = new LinkedHashMap<>();
        tables.forEach((table, described) -> rows.put(table, read.rows(described)));
        return rows;
    }

    private static DebeziumTable<SqlRow, SqlRow> debezium(Relation table) {
        JsonRows json = JsonRows.of(table);
        DebeziumTable<JsonRecord, JsonRecord> described = DebeziumTable.of(
                        Objects.requireNonNull(source(table).topic()))
                .key(table.key().stream()
                        .map(column -> table.columns().get(column).name())
                        .toArray(String[]::new));
        for (Column column : table.columns()) {
            described = described.column(column.name(), column.type().declared());
        }
        return described.map(SqlRow.TYPE, json::readKey, SqlRow.TYPE, json::read);
    }

    private DataStream<Change<SqlRow, SqlRow>> changes(Relation table, String uid) {
        TypeInformation<Change<SqlRow, SqlRow>> type = Change.type(SqlRow.TYPE, SqlRow.TYPE);
        JsonRows json = JsonRows.of(table);
        return source(table).path() != null
                ? file(table, uid, type, row -> Change.upsert(json.readKey(row), json.read(row)))
                : topic(table, uid, type, new RecordFormat.Changes(RecordFormat.of(table)));
    }

    private <T> DataStream<T> file(
            Relation relation, String uid, TypeInformation<T> type, MapFunction<JsonRecord, T> read) {
        SourceClause source = source(relation);
        String path = Objects.requireNonNull(source.path());
        FileInput<T> input = FileInput.of(path, type, read).name(relation.name());
        for (int i = 0; i < relation.columns().size(); i++) {
            if (source.format() == SourceClause.Format.DELIMITED
                    || relation.key().contains(i)) {
                input.require(relation.columns().get(i).name());
            }
        }
        if (source.timeColumn() >= 0 && relation.stream()) {
            input.time(relation.columns().get(source.timeColumn()).name()).timeFormat(source.timeFormat());
            if (source.disorder() != null) {
                input.disorder(Duration.ofMillis(source.disorder()));
            }
        }
        if (dropsLate()) {
            input.dropLate();
        }
        if (settings.has(Settings.Choice.DROP_UNREADABLE)) {
            input.dropUnreadable();
        }
        FileRows files = FileRows.read(env, uid + "-in", settings.divert() ? input.divertUnreadable() : input);
        late.add(files.late());
        rejected.add(files.rejected());
        return files.rows(input);
    }

    private <T> DataStream<T> topic(Relation relation, String uid, TypeInformation<T> type, RecordDecoder<T> decoder) {
        SourceClause source = source(relation);
        String topic = Objects.requireNonNull(source.topic());
        if (source.with().has("PARTITIONS")) {
            TopicOutputs.create(kafka(relation), topic, source.with(), !relation.stream());
        }
        KafkaInput<T> input = KafkaInput.decoded(kafka(relation), List.of(topic), decoder, type)
                .uid(uid + "-in");
        if (!relation.stream()) {
            input.loadFirst();
        } else if ("latest".equalsIgnoreCase(script.settings().get(Script.OFFSETS))) {
            input.startAt(OffsetsInitializer.latest());
        }
        pace(input, source);
        if (settings.has(Settings.Choice.DROP_UNREADABLE)) {
            input.dropUnreadable();
        }
        KafkaRows<T> rows = (settings.divert() ? input.divertUnreadable() : input).read(env);
        if (settings.divert()) {
            rejected.add(Claims.mapIfRead(rows.rejected(), uid + "-letters", DeadLetter::toJson, JsonRecord.TYPE));
        }
        return rows.rows();
    }

    private void pace(KafkaInput<?> input, SourceClause source) {
        settings.timeSettings().apply(input, source.disorder() == null ? null : Duration.ofMillis(source.disorder()));
    }

    private static SourceClause source(Relation relation) {
        if (relation.source() == null) {
            throw relation.at()
                    .refuse("say where the rows of " + relation.name()
                            + " are: WITH (PATH='…') or WITH (KAFKA_TOPIC='…', VALUE_FORMAT='JSON')");
        }
        return relation.source();
    }
}
