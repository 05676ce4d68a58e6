package dev.braid.connect.cdc.internal;

import dev.braid.common.JobStoppedException;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.debezium.spi.TableSpec;
import io.debezium.jdbc.JdbcConnection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.cdc.connectors.mysql.debezium.DebeziumUtils;
import org.apache.flink.cdc.connectors.mysql.source.MySqlSource;
import org.apache.flink.cdc.connectors.mysql.source.MySqlSourceBuilder;
import org.apache.flink.cdc.connectors.mysql.source.assigners.MySqlBinlogSplitAssigner;
import org.apache.flink.cdc.connectors.mysql.source.assigners.state.PendingSplitsState;
import org.apache.flink.cdc.connectors.mysql.source.config.MySqlSourceConfig;
import org.apache.flink.cdc.connectors.mysql.source.offset.BinlogOffset;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlBinlogSplit;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSplit;
import org.apache.flink.cdc.connectors.mysql.table.StartupMode;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** Flink CDC's source for MySQL, which also reads MariaDB. */
public final class MySqlConnector implements Connector<MySqlSplit, PendingSplitsState> {
    private static final long serialVersionUID = 1L;

    /** It has no time. Debezium dates a statement by its own clock, which may be later than the changes that follow. */
    private static final JsonRecord TRUNCATE =
            JsonRecord.of(Map.of("op", "t", "source", JsonRecord.of(Map.of("connector", "mysql"))));

    private final TableSpec spec;
    private final TableName table;
    private final MySqlSource<SourceRecord> source;

    public MySqlConnector(TableSpec spec, Consumer<MySqlSourceBuilder<?>> settings) {
        this.spec = spec;
        table = TableName.ofTopic(spec.topic());
        MySqlSourceBuilder<SourceRecord> builder = MySqlSource.<SourceRecord>builder()
                .databaseList(TableName.pattern(table.schema()))
                .tableList(table.patternAmongOthers())
                .includeSchemaChanges(true)
                .skipSnapshotBackfill(true);
        settings.accept(builder);
        source = builder.deserializer(new Unconverted()).build();
        MySqlSourceConfig stated = config();
        RefusedSettings.checkCommon(
                stated.getDbzProperties(),
                table.patternAmongOthers(),
                stated.getStartupOptions().startupMode == StartupMode.INITIAL,
                stated.isSkipSnapshotBackfill(),
                stated.isScanNewlyAddedTableEnabled());
        RefusedSettings.refuseIf(
                !stated.isIncludeSchemaChanges(), "includeSchemaChanges(false)", "truncates come as schema changes");
    }

    private MySqlSourceConfig config() {
        return source.getConfigFactory().createConfig(0);
    }

    @Override
    public Source<SourceRecord, MySqlSplit, PendingSplitsState> source() {
        return source;
    }

    /** Flink CDC checks the binlog's settings itself. After a restore, the log says what became of the table. */
    @Override
    public void checkServer(boolean restored) throws SQLException {
        if (!restored && columns("statistics", "index_name = 'PRIMARY'").isEmpty()) {
            throw new JobStoppedException("Cannot read " + table + ": the account sees no such table with a primary"
                    + " key. Check the name and its case, the key, and the privilege SELECT");
        }
    }

    /** Flink CDC's snapshot takes a time through the JVM's zone, and so moves one in an hour that the zone skips. */
    @Override
    public void checkReader() throws SQLException {
        ZoneId zone = ZoneId.systemDefault();
        if (zone.getRules().isFixedOffset()) {
            return;
        }
        List<String> moved = columns("columns", "data_type IN ('datetime', 'timestamp')").stream()
                .filter(spec::wants)
                .toList();
        if (!moved.isEmpty()) {
            throw new JobStoppedException("Cannot read " + table + ": in the time zone " + zone + ", Flink CDC misreads"
                    + " some times in its columns " + JobStoppedException.quote(moved) + "; start the JVM with"
                    + " -Duser.timezone=UTC, which on a cluster goes in env.java.opts.taskmanager");
        }
    }

    /** Flink CDC stops too, but advises a setting that it does not have. With GTIDs it compares those, and no file. */
    @Override
    public void checkLogKept(MySqlSplit log) throws SQLException {
        BinlogOffset start = log.asBinlogSplit().getStartingOffset();
        if (start.getGtidSet() != null) {
            return;
        }
        try (JdbcConnection server = DebeziumUtils.openJdbcConnection(config())) {
            if (!server.queryAndMap("SHOW BINARY LOGS", MySqlConnector::firstColumn)
                    .contains(start.getFilename())) {
                throw new JobStoppedException("Cannot read " + table + ": the restored state needs the binlog "
                        + start.getFilename() + ", which the server no longer has. Restore a later checkpoint or"
                        + " savepoint, or start the job without its state to read the table again");
            }
        }
    }

    private static List<String> firstColumn(ResultSet rows) throws SQLException {
        List<String> values = new ArrayList<>();
        while (rows.next()) {
            values.add(rows.getString(1));
        }
        return values;
    }

    /** The table's columns that a view of the catalog lists under a condition. */
    private List<String> columns(String view, String condition) throws SQLException {
        try (JdbcConnection server = DebeziumUtils.openJdbcConnection(config())) {
            return server.prepareQueryAndMap(
                    "SELECT column_name FROM information_schema." + view + " WHERE " + condition
                            + " AND BINARY table_schema = ? AND BINARY table_name = ?",
                    statement -> {
                        statement.setString(1, table.schema());
                        statement.setString(2, table.table());
                    },
                    MySqlConnector::firstColumn);
        }
    }

    @Override
    public String logSplitId() {
        return MySqlBinlogSplitAssigner.BINLOG_SPLIT_ID;
    }

    /** An offset is the start of its transaction, and the numbers of events and rows to skip from there. */
    @Override
    public MySqlSplit atStartOfTransaction(MySqlSplit current, MySqlSplit assigned) {
        MySqlBinlogSplit split = current.asBinlogSplit();
        Map<String, String> start = new HashMap<>(split.getStartingOffset().getOffset());
        start.put(BinlogOffset.EVENTS_TO_SKIP_OFFSET_KEY, "0");
        start.put(BinlogOffset.ROWS_TO_SKIP_OFFSET_KEY, "0");
        return new MySqlBinlogSplit(
                split.splitId(),
                new BinlogOffset(start),
                split.getEndingOffset(),
                split.getFinishedSnapshotSplitInfos(),
                split.getTableSchemas(),
                split.getTotalFinishedSplitSize(),
                split.isSuspended());
    }

    @Override
    public String transaction(SourceRecord record) {
        Map<String, ?> offset = record.sourceOffset();
        return offset.get(BinlogOffset.SERVER_ID_KEY) + ":" + offset.get(BinlogOffset.BINLOG_FILENAME_OFFSET_KEY) + ":"
                + offset.get(BinlogOffset.BINLOG_POSITION_OFFSET_KEY);
    }

    @Override
    public long endOfLog() {
        return 0;
    }

    @Override
    public long position(SourceRecord record) {
        return 0;
    }

    @Override
    public @Nullable JsonRecord statement(JsonRecord value) {
        String history = value.text("historyRecord");
        String ddl = history == null ? null : JsonRecord.parse(history).text("ddl");
        return ddl != null && MySqlStatements.truncates(ddl) ? TRUNCATE : null;
    }
}
