package dev.braid.flinksql.differential;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.flinksql.BraidJoins;
import dev.braid.flinksql.FlinkSqlOptions;
import dev.braid.flinksql.LoopbackSettings;
import dev.braid.flinksql.SqlJoinKind;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.connector.datagen.source.GeneratorFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Expressions;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.bridge.java.StreamStatementSet;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * One statement set on both engines, on a local cluster. No row is late and no table has two writers, so the final
 * tables do not depend on timing.
 */
@Tag("long")
class SameJobResultsTest {
    private static final int ROWS = 1500;
    private static final int CHECKPOINTS = 3;
    private static final List<String> SINKS = List.of("paid", "priced", "enriched", "lonely", "by_api");
    private static final AtomicBoolean FAILS = new AtomicBoolean();

    private static Map<String, Set<List<String>>> ofStock;

    @BeforeAll
    static void runStock() throws Exception {
        ofStock = run("stock", config().set(FlinkSqlOptions.ENABLED, false), false);
        assertThat(ofStock.values()).allMatch(rows -> rows.size() > 10);
    }

    @Test
    void onRocksDbThroughAFailover() throws Exception {
        FAILS.set(true);
        Configuration config = config();
        config.setString("state.backend.type", "rocksdb");
        config.setString("execution.checkpointing.interval", "50 ms");
        config.setString("restart-strategy.type", "fixed-delay");
        config.setString("restart-strategy.fixed-delay.attempts", "1");
        config.setString("restart-strategy.fixed-delay.delay", "0 ms");

        assertSameTables(run("failover", config, true));
        assertThat(FAILS).isFalse();
    }

    @Test
    void inMiniBatchesWithObjectReuse() throws Exception {
        Configuration config = config();
        PlannedQuery.settings(0, 100).forEach(config::setString);
        config.setString("pipeline.object-reuse", "true");

        assertSameTables(run("batches", config, false));
    }

    private static void assertSameTables(Map<String, Set<List<String>>> tables) {
        for (String sink : SINKS) {
            Set<List<String>> surplus = new HashSet<>(tables.get(sink));
            surplus.removeAll(ofStock.get(sink));
            assertThat(surplus).as("rows of %s that Flink has not", sink).isEmpty();
            assertThat(tables.get(sink).size())
                    .as(sink)
                    .isEqualTo(ofStock.get(sink).size());
        }
    }

    private static Configuration config() {
        return LoopbackSettings.with(Map.of(
                "parallelism.default", "2",
                "pipeline.max-parallelism", "8",
                "pipeline.auto-watermark-interval", "5 ms"));
    }

    private static Map<String, Set<List<String>>> run(String name, Configuration config, boolean isPaced)
            throws Exception {
        StreamExecutionEnvironment env = StreamExecutionEnvironment.createLocalEnvironment(config);
        StreamTableEnvironment tables = StreamTableEnvironment.create(env);
        BraidJoins joins = BraidJoins.install(tables);
        UpsertCatalog sinks = new UpsertCatalog(name);
        tables.registerCatalog(name, sinks);
        tables.useCatalog(name);
        declareInputs(env, tables, isPaced);

        statements(tables).execute().await();

        assertThat(joins.report())
                .allMatch(join -> join.isReplaced() == config.get(FlinkSqlOptions.ENABLED))
                .filteredOn(join -> join.kind() != SqlJoinKind.NORMALIZE)
                .hasSizeGreaterThanOrEqualTo(6);
        return SINKS.stream().collect(Collectors.toMap(sink -> sink, sinks::take));
    }

    private static StreamStatementSet statements(StreamTableEnvironment tables) {
        for (String sink : SINKS) {
            tables.executeSql("CREATE TABLE " + sink + " (id STRING PRIMARY KEY NOT ENFORCED, a BIGINT, b BIGINT)"
                    + " WITH ('connector' = 'upserts')");
        }
        tables.executeSql("""
                CREATE TEMPORARY VIEW payments_of_orders AS
                SELECT o.t, o.k, o.id, p.v FROM orders o LEFT JOIN payments p
                ON o.k = p.k AND o.v <= p.v
                AND p.t BETWEEN o.t - INTERVAL '0.2' SECOND AND o.t + INTERVAL '0.5' SECOND""");
        Table payments = tables.from("payments")
                .select(Expressions.$("id").as("pid"), Expressions.$("v").as("pv"));
        return tables.createStatementSet()
                .addInsertSql("""
                        INSERT INTO paid SELECT CAST(window_start AS STRING), COUNT(*), SUM(v)
                        FROM TABLE(TUMBLE(TABLE payments_of_orders, DESCRIPTOR(t), INTERVAL '1' SECOND))
                        GROUP BY window_start, window_end""")
                .addInsertSql("""
                        INSERT INTO priced
                        SELECT CAST(TUMBLE_START(o.t, INTERVAL '1' SECOND) AS STRING), COUNT(*), SUM(o.v * r.v)
                        FROM payments_of_orders o LEFT JOIN rates FOR SYSTEM_TIME AS OF o.t AS r ON o.k = r.id
                        GROUP BY TUMBLE(o.t, INTERVAL '1' SECOND)""")
                .addInsertSql("""
                        INSERT INTO enriched SELECT CAST(o.id AS STRING), c.v, r.v
                        FROM orders o JOIN customers c ON o.k = c.id LEFT JOIN regions r ON c.k = r.id""")
                .addInsertSql("""
                        INSERT INTO lonely SELECT CAST(o.id AS STRING), o.k, o.v
                        FROM orders o WHERE NOT EXISTS (SELECT 1 FROM customers c WHERE c.k = o.k AND c.v > o.v)""")
                .add(tables.from("orders")
                        .dropColumns(Expressions.$("t"))
                        .leftOuterJoin(payments, Expressions.$("id").isEqual(Expressions.$("pid")))
                        .select(Expressions.$("id").cast(DataTypes.STRING()), Expressions.$("v"), Expressions.$("pv"))
                        .insertInto("by_api"));
    }

    private static void declareInputs(StreamExecutionEnvironment env, StreamTableEnvironment tables, boolean isPaced) {
        for (Input input : Input.values()) {
            var type = Types.ROW_NAMED(
                    new String[] {"id", "k", "v", "t"}, Types.LONG, Types.LONG, Types.LONG, Types.LOCAL_DATE_TIME);
            var source = new DataGeneratorSource<>(
                    input,
                    ROWS,
                    isPaced ? RateLimiterStrategy.perCheckpoint(ROWS / CHECKPOINTS) : RateLimiterStrategy.noOp(),
                    type);
            DataStream<Row> rows = env.fromSource(source, WatermarkStrategy.noWatermarks(), input.name())
                    .setParallelism(1);
            Schema.Builder schema = Schema.newBuilder()
                    .column("id", "BIGINT NOT NULL")
                    .column("k", "BIGINT")
                    .column("v", "BIGINT")
                    .column("t", "TIMESTAMP(3)");
            if (input.ids < ROWS) {
                schema.primaryKey("id");
            }
            if (!input.isUpserted()) {
                schema.watermark("t", "t - INTERVAL '0.001' SECOND");
            }
            ChangelogMode mode = input.isUpserted() ? ChangelogMode.upsert() : ChangelogMode.insertOnly();
            tables.createTemporaryView(
                    input.name().toLowerCase(Locale.ROOT), tables.fromChangelogStream(rows, schema.build(), mode));
        }
    }

    /** Each row follows from its number alone, so it is the same when it is read again. */
    private enum Input implements GeneratorFunction<Long, Row> {
        ORDERS(ROWS),
        PAYMENTS(ROWS),
        RATES(30),
        CUSTOMERS(40),
        /** None is deleted, since Flink would then lose the padding of those that had been upserted. */
        REGIONS(30);

        final int ids;

        Input(int ids) {
            this.ids = ids;
        }

        boolean isUpserted() {
            return this == CUSTOMERS || this == REGIONS;
        }

        @Override
        public Row map(Long number) {
            if (this == ORDERS && number == ROWS * 3 / 4 && FAILS.getAndSet(false)) {
                throw new IllegalStateException("The failure that the test has asked for");
            }
            var random = new SplittableRandom(number * values().length + ordinal());
            RowKind kind = RowKind.INSERT;
            if (isUpserted()) {
                kind = this == CUSTOMERS && random.nextInt(5) == 0 ? RowKind.DELETE : RowKind.UPDATE_AFTER;
            }
            return Row.ofKind(
                    kind,
                    ids == ROWS ? number : random.nextLong(ids),
                    random.nextInt(20) == 0 ? null : random.nextLong(40),
                    random.nextLong(100),
                    LocalDateTime.of(2026, 1, 1, 0, 0).plus(Duration.ofMillis(10 * number)));
        }
    }
}
