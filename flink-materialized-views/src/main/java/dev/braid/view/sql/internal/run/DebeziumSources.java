package dev.braid.view.sql.internal.run;

import dev.braid.connect.JsonRecord;
import dev.braid.connect.debezium.DebeziumRows;
import dev.braid.connect.debezium.DebeziumTable;
import dev.braid.connect.debezium.spi.Described;
import dev.braid.connect.debezium.spi.Dump;
import dev.braid.connect.debezium.spi.TableSpec;
import dev.braid.connect.spi.ColumnType;
import dev.braid.table.Change;
import dev.braid.table.ChangelogTable;
import dev.braid.view.ZStream;
import dev.braid.view.sql.SqlRow;
import dev.braid.view.sql.internal.Column;
import dev.braid.view.sql.internal.io.JsonRows;
import dev.braid.view.sql.internal.parse.With;
import dev.braid.view.sql.internal.plan.model.DebeziumClause;
import dev.braid.view.sql.internal.plan.model.Relation;
import dev.braid.view.sql.internal.plan.model.SourceClause;
import dev.braid.view.step.DebeziumSteps;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Adds a script's tables of Debezium's change events to a job. */
final class DebeziumSources {
    private final Sources sources;
    private final StreamExecutionEnvironment env;
    private final Settings settings;

    DebeziumSources(Sources sources) {
        this.sources = sources;
        this.env = sources.env();
        this.settings = sources.settings();
    }

    /** The table in steps, and any others that share its transactions. */
    Map<Relation, ZStream<SqlRow>> collections(Relation table) {
        SourceClause source = Sources.source(table);
        if (source.transactionTopic() != null) {
            return readTransactions(table, source, source.transactionTopic());
        }
        boolean whole = !DebeziumClause.ignoresTransactions(source.with());
        DebeziumTable<SqlRow, SqlRow> described = debezium(table);
        if (whole && source.path() == null) {
            described = Described.with(described, TableSpec.Trait.REFUSES_TRANSACTIONS);
        }
        DataStream<Change<SqlRow, SqlRow>> changes =
                read(table, described, table.uid("table")).changes();
        // A dump that is taken as one step shows no half of a transaction.
        boolean oneStep = whole && source.path() != null && Dump.namesTransactions(source.path(), topic(table));
        ZStream<SqlRow> rows = oneStep
                ? ZStream.fromChanges(sources.clock().stampTable(changes)).uid(table.uid("rows"))
                : Objects.requireNonNull(sources.inSteps(table, changes).get(table));
        return Map.of(table, rowsOf(table, rows));
    }

    /** The table change by change, outside any transaction. */
    ChangelogTable<SqlRow, SqlRow> table(Relation table, String uid) {
        return read(table, debezium(table), uid);
    }

    ChangelogTable<SqlRow, SqlRow> read(Relation table, DebeziumTable<SqlRow, SqlRow> declared, String uid) {
        SourceClause source = Sources.source(table);
        DebeziumTable<SqlRow, SqlRow> described = settings.divert() ? declared.divertUnreadable() : declared;
        if (settings.has(Settings.Choice.DROP_UNREADABLE)) {
            described = described.dropUnreadable();
        }
        DebeziumRows<SqlRow, SqlRow> stream = source.path() != null
                ? described.readDump(env, uid + "-in", source.path())
                : described.read(env, uid + "-in", sources.kafka(table), input -> sources.pace(input, source));
        if (settings.divert()) {
            sources.rejected().add(stream.rejected());
        }
        return stream.table().keepForever().uid(uid);
    }

    /** Every declared table of the database is read, so that the steps hold when a view is dropped. */
    private Map<Relation, ZStream<SqlRow>> readTransactions(Relation first, SourceClause source, String transactions) {
        DebeziumSteps steps = source.path() != null
                ? DebeziumSteps.fromDump(source.path(), transactions)
                : DebeziumSteps.fromKafka(sources.kafka(first), transactions);
        Map<Relation, DebeziumTable<SqlRow, SqlRow>> tables = new LinkedHashMap<>();
        for (Relation table : sources.script().relations()) {
            SourceClause other = table.source();
            if (other != null
                    && transactions.equals(other.transactionTopic())
                    && Objects.equals(source.path(), other.path())) {
                DebeziumTable<SqlRow, SqlRow> described = debezium(table);
                tables.put(table, described);
                if (DebeziumClause.dropsUnfinished(other.with())) {
                    steps.dropUnfinished();
                }
                try {
                    steps.add(described);
                } catch (IllegalArgumentException twice) {
                    throw table.at()
                            .refuse(
                                    "another table already reads " + topic(table) + "; make this one a view of it",
                                    twice);
                }
            }
        }
        String uid = "sql-" + transactions
                + (source.path() == null
                        ? ""
                        : "-" + tables.keySet().iterator().next().id());
        DebeziumSteps.Tables read =
                (settings.timeSettings().bounded() ? steps.bounded() : steps).read(env, uid, sources.clock());
        Map<Relation, ZStream<SqlRow>> rows = new LinkedHashMap<>();
        tables.forEach((table, described) -> rows.put(table, rowsOf(table, read.rows(described))));
        return rows;
    }

    private static ZStream<SqlRow> rowsOf(Relation table, ZStream<SqlRow> read) {
        return table.key().isEmpty() ? KeylessRows.sum(read, table.columns().size()) : read;
    }

    /** A dump of one table needs no topic. */
    private static String topic(Relation table) {
        SourceClause source = Sources.source(table);
        if (source.topic() != null) {
            return source.topic();
        }
        Set<String> topics = Dump.tableTopics(Objects.requireNonNull(source.path()));
        if (topics.size() > 1) {
            throw table.at()
                    .refuse("the dump holds several tables; name the KAFKA_TOPIC of one: " + Dump.listed(topics));
        }
        return topics.stream().findAny().orElse(table.name());
    }

    static DebeziumTable<SqlRow, SqlRow> debezium(Relation table) {
        With with = Sources.source(table).with();
        JsonRows json = JsonRows.of(table);
        DebeziumTable<JsonRecord, JsonRecord> described = DebeziumTable.of(topic(table));
        for (Column column : table.columns()) {
            described = described.column(column.name(), declared(column.type(), DebeziumClause.decimalHandling(with)));
        }
        described = described.optionalColumns(
                DebeziumClause.listed(with, "OPTIONAL_COLUMNS").toArray(String[]::new));
        if (DebeziumClause.hasPartialSnapshots(with)) {
            described = described.partialSnapshots();
        }
        if (table.key().isEmpty()) {
            return Described.with(described.largeColumns(), TableSpec.Trait.KEYLESS)
                    .map(SqlRow.TYPE, KeylessRows::key, SqlRow.TYPE, change -> KeylessRows.wide(change, json));
        }
        if (with.has("LARGE_COLUMNS")) {
            Map<String, String> large = DebeziumClause.largeColumns(with);
            described = described.largeColumns(large.keySet().toArray(String[]::new));
            for (Map.Entry<String, String> column : large.entrySet()) {
                described =
                        column.getValue().isEmpty() ? described : described.column(column.getKey(), column.getValue());
            }
        }
        return described
                .key(table.key().stream()
                        .map(column -> table.columns().get(column).name())
                        .toArray(String[]::new))
                .map(SqlRow.TYPE, json::readKey, SqlRow.TYPE, json::read);
    }

    private static String declared(ColumnType type, String decimalHandling) {
        if (type.kind() == ColumnType.Kind.ARRAY) {
            return "ARRAY<" + declared(type.element(), decimalHandling) + ">";
        }
        if (type.kind() != ColumnType.Kind.DECIMAL || decimalHandling.isEmpty()) {
            return type.declared();
        }
        return decimalHandling.equals("PRECISE") ? "base64(" + type.scale() + ")" : "decimal";
    }
}
