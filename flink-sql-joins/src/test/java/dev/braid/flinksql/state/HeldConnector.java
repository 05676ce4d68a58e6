package dev.braid.flinksql.state;

import dev.braid.flinksql.FactoryWithoutOptions;
import dev.braid.flinksql.SinkTable;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DataStreamScanProvider;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.types.DataType;

/** Connects every table of an environment to its current run. As a module, it also serves a compiled plan. */
record HeldConnector(Supplier<HeldRun> runs)
        implements org.apache.flink.table.module.Module,
                FactoryWithoutOptions,
                DynamicTableSourceFactory,
                DynamicTableSinkFactory {
    @Override
    public Optional<DynamicTableSourceFactory> getTableSourceFactory() {
        return Optional.of(this);
    }

    @Override
    public Optional<DynamicTableSinkFactory> getTableSinkFactory() {
        return Optional.of(this);
    }

    @Override
    public DynamicTableSource createDynamicTableSource(Context table) {
        String name = table.getObjectIdentifier().getObjectName().toUpperCase(Locale.ROOT);
        return new SeededScan(runs, SeededTable.valueOf(name), table.getPhysicalRowDataType());
    }

    @Override
    public DynamicTableSink createDynamicTableSink(Context table) {
        return new SinkTable(
                ChangelogMode.all(),
                () -> runs.get()
                        .sink(RowData::getRowKind, row -> row.getString(0).toString()));
    }

    private record SeededScan(Supplier<HeldRun> runs, SeededTable table, DataType type) implements ScanTableSource {
        @Override
        public ChangelogMode getChangelogMode() {
            return table.mode();
        }

        @Override
        public ScanRuntimeProvider getScanRuntimeProvider(ScanContext scan) {
            TypeInformation<RowData> rows = scan.createTypeInformation(type);
            return new DataStreamScanProvider() {
                @Override
                public DataStream<RowData> produceDataStream(ProviderContext uids, StreamExecutionEnvironment env) {
                    var positions = runs.get().positions(env, table.name());
                    uids.generateUid("positions").ifPresent(positions::uid);
                    return positions.map(table::change, rows).setParallelism(1);
                }

                @Override
                public boolean isBounded() {
                    return false;
                }
            };
        }

        @Override
        public DynamicTableSource copy() {
            return this;
        }

        @Override
        public String asSummaryString() {
            return table.name();
        }
    }
}
