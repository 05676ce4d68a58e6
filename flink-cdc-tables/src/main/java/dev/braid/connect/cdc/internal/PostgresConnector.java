package dev.braid.connect.cdc.internal;

import dev.braid.connect.JsonRecord;
import dev.braid.connect.debezium.spi.TableSpec;
import io.debezium.connector.postgresql.PostgresOffsetContext;
import io.debezium.connector.postgresql.SourceInfo;
import io.debezium.jdbc.JdbcConnection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.function.Consumer;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.cdc.connectors.base.options.StartupMode;
import org.apache.flink.cdc.connectors.base.source.assigner.state.PendingSplitsState;
import org.apache.flink.cdc.connectors.base.source.meta.offset.Offset;
import org.apache.flink.cdc.connectors.base.source.meta.split.SourceSplitBase;
import org.apache.flink.cdc.connectors.base.source.meta.split.StreamSplit;
import org.apache.flink.cdc.connectors.postgres.source.PostgresDialect;
import org.apache.flink.cdc.connectors.postgres.source.PostgresSourceBuilder;
import org.apache.flink.cdc.connectors.postgres.source.PostgresSourceBuilder.PostgresIncrementalSource;
import org.apache.flink.cdc.connectors.postgres.source.config.PostgresSourceConfig;
import org.apache.flink.cdc.connectors.postgres.source.offset.PostgresOffset;
import org.apache.flink.cdc.connectors.postgres.source.offset.PostgresOffsetFactory;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** Flink CDC's source for PostgreSQL, on the server's own decoder, pgoutput. */
public final class PostgresConnector implements Connector<SourceSplitBase, PendingSplitsState> {
    static final String SLOT = "slot.name";
    static final String PUBLICATION = "publication.name";
    static final String PUBLICATION_MODE = "publication.autocreate.mode";

    private static final long serialVersionUID = 1L;
    private static final String TRUNCATES = "truncate.handling.mode";

    /** Only a heartbeat tells a checkpoint that the last transaction is whole, so one has to follow each commit. */
    private static final Duration HEARTBEAT = Duration.ofMillis(1);

    private final TableSpec spec;
    private final PostgresIncrementalSource<SourceRecord> source;
    private final PostgresSourceConfig config;

    public PostgresConnector(TableSpec spec, Consumer<PostgresSourceBuilder<?>> settings) {
        this.spec = spec;
        TableName table = TableName.ofTopic(spec.topic());
        PostgresSourceBuilder<SourceRecord> builder = PostgresIncrementalSource.<SourceRecord>builder()
                .port(5432)
                .tableList(TableName.pattern(table.toString()))
                .decodingPluginName("pgoutput")
                .slotName("")
                .heartbeatInterval(HEARTBEAT)
                .skipSnapshotBackfill(true);
        settings.accept(builder);
        builder.debeziumProperties(completed(builder.getConfigFactory().create(0), table));
        config = builder.getConfigFactory().create(0);
        source = new PostgresIncrementalSource<>(
                builder.getConfigFactory(),
                new Unconverted(),
                new PostgresOffsetFactory(),
                new PostgresTableDialect(config, spec));
    }

    private static Properties completed(PostgresSourceConfig stated, TableName table) {
        Properties debezium = stated.getDbzProperties();
        RefusedSettings.checkCommon(
                debezium,
                TableName.pattern(table.toString()),
                stated.getStartupOptions().startupMode == StartupMode.INITIAL,
                stated.isSkipSnapshotBackfill(),
                stated.isScanNewlyAddedTableEnabled());
        RefusedSettings.refuseIf(
                !"pgoutput".equals(debezium.getProperty("plugin.name")),
                "decodingPluginName(..)",
                "only pgoutput reports truncates");
        RefusedSettings.refuseIf(
                !debezium.getProperty(TRUNCATES, "include").equals("include"),
                "the property " + TRUNCATES,
                "the table needs every change");
        RefusedSettings.refuseIf(
                !Long.toString(HEARTBEAT.toMillis()).equals(debezium.getProperty("heartbeat.interval.ms")),
                "heartbeatInterval(..)",
                "a checkpoint needs a heartbeat after each commit");
        RefusedSettings.refuseIf(
                debezium.containsKey("heartbeat.action.query"),
                "the property heartbeat.action.query",
                "the slot of a quiet table moves on without it");
        String slot = debezium.getProperty(SLOT);
        if (!slot.matches("[a-z0-9_]{1,63}")) {
            throw new IllegalArgumentException("give the source of " + table + " a replication slot that nothing else"
                    + " reads, with slotName(..); its name is up to 63 lower-case letters, digits and underscores");
        }
        debezium.setProperty(TRUNCATES, "include");
        // Debezium would publish all tables, after which PostgreSQL refuses to update those that have no primary key.
        if (debezium.containsKey(PUBLICATION)) {
            debezium.putIfAbsent(PUBLICATION_MODE, "disabled");
        } else {
            debezium.setProperty(PUBLICATION, slot);
            debezium.putIfAbsent(PUBLICATION_MODE, "filtered");
        }
        // Flink CDC gives each subtask its own.
        debezium.remove("database.history.instance.name");
        return debezium;
    }

    @Override
    public Source<SourceRecord, SourceSplitBase, PendingSplitsState> source() {
        return source;
    }

    @Override
    public void checkServer(boolean restored) throws SQLException {
        try (JdbcConnection server = new PostgresDialect(config).openJdbcConnection()) {
            new PostgresChecks(server.connection(), spec, config.getDbzProperties()).run(restored);
        }
    }

    @Override
    public void checkReader() {}

    @Override
    public void checkLogKept(SourceSplitBase log) throws SQLException {
        new PostgresTableDialect(config, spec).checkSlot(log);
    }

    @Override
    public String logSplitId() {
        return StreamSplit.STREAM_SPLIT_ID;
    }

    /** Given only the end of a commit, Debezium passes on all that the server sends: each later transaction, whole. */
    @Override
    public SourceSplitBase atStartOfTransaction(SourceSplitBase current, SourceSplitBase assigned) {
        StreamSplit split = current.asStreamSplit();
        Map<String, String> read = split.getStartingOffset().getOffset();
        String commit = read.get(PostgresOffsetContext.LAST_COMMIT_LSN_KEY);
        Offset start = commit == null
                ? assigned.asStreamSplit().getStartingOffset()
                : PostgresOffset.of(Map.of(
                        SourceInfo.LSN_KEY,
                        commit,
                        SourceInfo.TIMESTAMP_USEC_KEY,
                        read.getOrDefault(SourceInfo.TIMESTAMP_USEC_KEY, "0")));
        return new StreamSplit(
                split.splitId(),
                start,
                split.getEndingOffset(),
                split.getFinishedSnapshotSplitInfos(),
                split.getTableSchemas(),
                split.getTotalFinishedSplitSize(),
                split.isSuspended(),
                split.isSnapshotCompleted());
    }

    @Override
    public String transaction(SourceRecord record) {
        return Objects.requireNonNull(record.sourceOffset().get(SourceInfo.TXID_KEY))
                .toString();
    }

    @Override
    public long endOfLog() {
        return ((PostgresOffset) new PostgresDialect(config).displayCurrentOffset(config))
                .getLsn()
                .asLong();
    }

    @Override
    public long position(SourceRecord record) {
        return PostgresOffset.of(record).getLsn().asLong();
    }

    /** A truncate is a change event here, and the log holds no other statement. */
    @Override
    public @Nullable JsonRecord statement(JsonRecord value) {
        return null;
    }
}
