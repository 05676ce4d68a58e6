package dev.braid.view.sql.internal.run;

import dev.braid.common.OperatorIds;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.file.FileInput;
import dev.braid.connect.file.FileRows;
import dev.braid.connect.kafka.DeadLetter;
import dev.braid.connect.kafka.KafkaInput;
import dev.braid.connect.kafka.KafkaRows;
import dev.braid.connect.kafka.RecordDecoder;
import dev.braid.engine.report.Claims;
import dev.braid.table.Change;
import dev.braid.table.InOrder;
import dev.braid.view.sql.SqlRow;
import dev.braid.view.sql.internal.Column;
import dev.braid.view.sql.internal.io.JsonRows;
import dev.braid.view.sql.internal.io.RecordFormat;
import dev.braid.view.sql.internal.io.RowDecoders;
import dev.braid.view.sql.internal.plan.model.RegistryClause;
import dev.braid.view.sql.internal.plan.model.Relation;
import dev.braid.view.sql.internal.plan.model.SourceClause;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.kafka.common.TopicPartition;

/** Reads a declared relation from its file, from its topic or from the script's own values. Debezium is apart. */
final class DeclaredInputs {
    private static final TypeInformation<Change<SqlRow, SqlRow>> CHANGE = Change.type(SqlRow.TYPE, SqlRow.TYPE);

    private final Sources sources;

    DeclaredInputs(Sources sources) {
        this.sources = sources;
    }

    /** A row from a topic has its record's partition and offset after its columns. */
    DataStream<SqlRow> events(Relation relation) {
        String uid = relation.uid("stream");
        if (isInScript(relation)) {
            return values(relation, uid);
        }
        JsonRows json = JsonRows.of(relation);
        return Sources.source(relation).path() != null
                ? file(relation, uid, SqlRow.TYPE, json::read, relation.stream())
                : topic(
                        relation,
                        sources.script().stored().sourceOf(relation),
                        SqlRow.TYPE,
                        new RowDecoders.Events(format(relation)));
    }

    /** If {@code timed}, a change has the time of the table's TIMESTAMP column, where it names one. */
    DataStream<Change<SqlRow, SqlRow>> changes(Relation table, String uid, boolean timed) {
        JsonRows json = JsonRows.of(table);
        if (isInScript(table)) {
            return InOrder.flatMap(
                    values(table, uid),
                    uid + "-upserts",
                    CHANGE,
                    (row, out) -> out.collect(Change.upsert(json.keyOf(row), row)));
        }
        return Sources.source(table).path() != null
                ? file(table, uid, CHANGE, row -> Change.upsert(json.readKey(row), json.read(row)), timed)
                : topic(table, uid, CHANGE, new RowDecoders.Changes(format(table), timed));
    }

    /** Whether its rows are those that the script inserts, and no others. */
    static boolean isInScript(Relation relation) {
        return relation.source() == null && !relation.values().isEmpty();
    }

    private DataStream<SqlRow> values(Relation relation, String uid) {
        long now = System.currentTimeMillis();
        List<SqlRow> stamped = relation.values().stream()
                .map(each -> SqlRow.of(each.row(), Objects.requireNonNullElse(each.time(), now)))
                .toList();
        DataStream<SqlRow> pairs = OperatorIds.stateless(sources.env()
                .fromData(stamped, SqlRow.TYPE)
                .uid(uid + "-values")
                .name(uid + "-values")
                .setParallelism(1)
                .assignTimestampsAndWatermarks(WatermarkStrategy.<SqlRow>noWatermarks()
                        .withTimestampAssigner((pair, none) -> (Long) Objects.requireNonNull(pair.get(1)))));
        return InOrder.flatMap(pairs, uid + "-rows", SqlRow.TYPE, (pair, out) -> out.collect((SqlRow) pair.get(0)));
    }

    private RecordFormat format(Relation relation) {
        RecordFormat format = RecordFormat.of(relation);
        if (!RegistryClause.isUsed(relation.with())) {
            return format;
        }
        Properties registry = RegistryTopics.registry(sources.kafka(relation), relation);
        RegistryTopics.requireColumns(registry, relation, format.layout());
        return format.withRegistry(registry);
    }

    private <T> DataStream<T> file(
            Relation relation, String uid, TypeInformation<T> type, MapFunction<JsonRecord, T> read, boolean timed) {
        SourceClause source = Sources.source(relation);
        Settings settings = sources.settings();
        FileInput<T> input =
                FileInput.of(Objects.requireNonNull(source.path()), type, read).name(relation.name());
        input.encoding(source.encoding())
                .declare(relation.columns().stream().map(Column::name).toArray(String[]::new));
        relation.keyColumns().forEach(column -> input.require(column.name()));
        if (source.timeColumn() >= 0 && timed) {
            input.time(relation.columns().get(source.timeColumn()).name()).timeFormat(source.timeFormat());
            if (source.disorder() != null) {
                // A file sets its late rows aside itself, before any window could allow them their grace.
                input.disorder(
                        Duration.ofMillis(source.disorder() + sources.script().longestGrace(relation)));
            }
        }
        if (sources.dropsLate()) {
            input.dropLate();
        }
        if (settings.has(Settings.Choice.DROP_UNREADABLE)) {
            input.dropUnreadable();
        }
        FileRows files =
                FileRows.read(sources.env(), uid + "-in", settings.divert() ? input.divertUnreadable() : input);
        if (source.with().has("VALUE_FORMAT", "FORMAT")
                && (source.format() == SourceClause.Format.DELIMITED
                        ? files.isJson(input)
                        : files.isDelimited(input))) {
            throw source.otherFileFormat();
        }
        sources.late().add(files.late());
        sources.rejected().add(files.rejected());
        return files.rows(input);
    }

    private <T> DataStream<T> topic(Relation relation, String uid, TypeInformation<T> type, RecordDecoder<T> decoder) {
        SourceClause source = Sources.source(relation);
        Settings settings = sources.settings();
        Map<TopicPartition, Long> beforeInserts = sources.topics().prepare(relation);
        KafkaInput<T> input = KafkaInput.decoded(
                        sources.kafka(relation), List.of(Objects.requireNonNull(source.topic())), decoder, type)
                .uid(uid + "-in");
        if (!relation.stream()) {
            input.loadFirst();
        } else if (sources.script().feedsLookup(relation)) {
            // It loads like a table, but its topic need not be whole.
            input.loadFirst().startAt(OffsetsInitializer.earliest());
        }
        if (sources.script().settings().startsAtEnd(relation)) {
            input.startAt(
                    beforeInserts.isEmpty() ? OffsetsInitializer.latest() : OffsetsInitializer.offsets(beforeInserts));
        }
        sources.pace(input, source);
        if (settings.has(Settings.Choice.DROP_UNREADABLE)) {
            input.dropUnreadable();
        }
        KafkaRows<T> rows = (settings.divert() ? input.divertUnreadable() : input).read(sources.env());
        if (settings.divert()) {
            sources.rejected()
                    .add(Claims.mapIfRead(rows.rejected(), uid + "-letters", DeadLetter::toJson, JsonRecord.TYPE));
        }
        return rows.rows();
    }
}
