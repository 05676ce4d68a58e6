package dev.braid.benchmarks.job;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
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

    /**
     * A setting of the job: whether a result replaces the earlier one with its left id, even if that is not retracted.
     */
    public static final ConfigOption<Boolean> UPSERTS =
            ConfigOptions.key("benchmarks.results-are-upserts").booleanType().defaultValue(false);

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
        return new TableSink(context.getConfiguration().get(UPSERTS));
    }

    private static Checksum add(Checksum checksum, RowData row) {
        return checksum.plus(pairOf(row), adds(row) ? 1 : -1);
    }

    private static TallySink.Summer<RowData> latestOfEachLeftId() {
        Map<Long, Pair> latest = new HashMap<>();
        return (checksum, row) -> {
            Pair pair = pairOf(row);
            Pair old = adds(row) ? latest.put(pair.leftId, pair) : latest.remove(pair.leftId);
            Checksum without = old == null ? checksum : checksum.plus(old, -1);
            return adds(row) ? without.plus(pair, 1) : without;
        };
    }

    private static Pair pairOf(RowData row) {
        Pair pair = new Pair();
        pair.leftId = row.getLong(0);
        pair.leftPayload = row.getString(2).toString();
        if (!row.isNullAt(1)) {
            pair.rightId = row.getLong(1);
            pair.rightPayload = row.getString(3).toString();
        }
        return pair;
    }

    private static boolean adds(RowData row) {
        return row.getRowKind() == RowKind.INSERT || row.getRowKind() == RowKind.UPDATE_AFTER;
    }

    private record TableSink(boolean upserts) implements DynamicTableSink {
        @Override
        public ChangelogMode getChangelogMode(ChangelogMode requested) {
            return requested.containsOnly(RowKind.INSERT) ? requested : ChangelogMode.all();
        }

        @Override
        public SinkRuntimeProvider getSinkRuntimeProvider(DynamicTableSink.Context context) {
            return SinkV2Provider.of(new TallySink<RowData>(upserts ? latestOfEachLeftId() : TallyTableFactory::add));
        }

        @Override
        public DynamicTableSink copy() {
            return this;
        }

        @Override
        public String asSummaryString() {
            return "tally";
        }
    }
}
