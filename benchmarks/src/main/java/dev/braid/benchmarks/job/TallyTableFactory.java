package dev.braid.benchmarks.job;

import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.SinkV2Provider;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.types.RowKind;

/** {@link TallySink} as a SQL connector. It takes SQL's own rows, so a SQL join pays for no conversion on the way. */
public final class TallyTableFactory implements DynamicTableSinkFactory {
    /** Declares the table {@code results}, with the fields of a {@link Pair}. */
    public static final String DDL = """
            CREATE TABLE results (leftId BIGINT, rightId BIGINT, leftPayload STRING, rightPayload STRING)
            WITH ('connector' = 'tally')""";

    public TallyTableFactory() {}

    @Override
    public String factoryIdentifier() {
        return "tally";
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
        return Set.of();
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        return Set.of();
    }

    @Override
    public DynamicTableSink createDynamicTableSink(Context context) {
        return new TableSink();
    }

    private static Checksum add(Checksum checksum, RowData row) {
        Pair pair = new Pair();
        pair.leftId = row.getLong(0);
        pair.leftPayload = row.getString(2).toString();
        if (!row.isNullAt(1)) {
            pair.rightId = row.getLong(1);
            pair.rightPayload = row.getString(3).toString();
        }
        boolean adds = row.getRowKind() == RowKind.INSERT || row.getRowKind() == RowKind.UPDATE_AFTER;
        return checksum.plus(pair, adds ? 1 : -1);
    }

    private static final class TableSink implements DynamicTableSink {
        @Override
        public ChangelogMode getChangelogMode(ChangelogMode requested) {
            return requested.containsOnly(RowKind.INSERT) ? requested : ChangelogMode.all();
        }

        @Override
        public SinkRuntimeProvider getSinkRuntimeProvider(DynamicTableSink.Context context) {
            return SinkV2Provider.of(new TallySink<RowData>(TallyTableFactory::add));
        }

        @Override
        public DynamicTableSink copy() {
            return new TableSink();
        }

        @Override
        public String asSummaryString() {
            return "tally";
        }
    }
}
