package dev.braid.flinksql.differential;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.engine.operator.BraidOperatorFactory;
import dev.braid.flinksql.BraidJoins;
import dev.braid.flinksql.FlinkSqlOptions;
import dev.braid.flinksql.JoinReport;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.Row;

/** One step of a query, as the real planner makes it for each engine. */
record PlannedQuery(PlannedStep stock, PlannedStep braid) {
    static final String TTL = "table.exec.state.ttl";

    /** Every column but the times, for a select list. */
    static String columns(int side) {
        return Stream.of("id", "name", "k", "s", "v", "w")
                .map(name -> SqlChange.column(side, name))
                .collect(Collectors.joining(", "));
    }

    static Map<String, String> settings(long ttl, int batchSize) {
        Map<String, String> settings = new HashMap<>(Map.of(TTL, ttl + " ms"));
        if (batchSize > 0) {
            settings.put("table.exec.mini-batch.enabled", "true");
            settings.put("table.exec.mini-batch.allow-latency", "1 s");
            settings.put("table.exec.mini-batch.size", String.valueOf(batchSize));
        }
        return settings;
    }

    /**
     * The query may read the streams {@code lefts} and {@code rights}, the upserts {@code upserts} by {@code lid}, and
     * the versioned tables {@code by_k}, {@code by_s} and {@code by_k_s}.
     *
     * @param node Flink's name for the step, such as "IntervalJoin"
     */
    static PlannedQuery of(String node, String sql, Map<String, String> settings) {
        StreamExecutionEnvironment env = StreamExecutionEnvironment.createLocalEnvironment(2);
        StreamTableEnvironment tables = StreamTableEnvironment.create(env);
        BraidJoins joins = BraidJoins.install(tables);
        settings.forEach(tables.getConfig()::set);
        declare(env, tables, sql);
        Table query = tables.sqlQuery(sql);

        DataStream<Row> replaced = tables.toChangelogStream(query);
        assertThat(joins.report()).as(sql).isNotEmpty().allMatch(JoinReport::isReplaced);
        PlannedStep braid = step(replaced, "Braid" + node);
        assertThat(braid.factory()).isInstanceOf(BraidOperatorFactory.class);

        tables.getConfig().set(FlinkSqlOptions.ENABLED, false);
        PlannedStep stock = step(tables.toChangelogStream(query), node);
        assertThat(stock.factory()).isNotInstanceOf(BraidOperatorFactory.class);
        return new PlannedQuery(stock, braid);
    }

    private static void declare(StreamExecutionEnvironment env, StreamTableEnvironment tables, String sql) {
        tables.createTemporarySystemFunction("EVEN_SUM", EvenSum.class);
        tables.executeSql(table("lefts", "l", ""));
        tables.executeSql(table("rights", "r", ""));
        Matcher versioned = Pattern.compile("by(_\\w+)").matcher(sql);
        if (versioned.find()) {
            String key = versioned.group(1).replace("_", ", r").substring(2);
            tables.executeSql(table(versioned.group(), "r", ", PRIMARY KEY (" + key + ") NOT ENFORCED"));
        }
        if (sql.contains("upserts")) {
            var type = Types.ROW_NAMED(
                    columns(0).split(", "), Types.LONG, Types.STRING, Types.INT, Types.STRING, Types.INT, Types.INT);
            Schema schema = Schema.newBuilder()
                    .column("lid", "BIGINT NOT NULL")
                    .column("lname", "STRING")
                    .column("lk", "INT")
                    .column("ls", "STRING")
                    .column("lv", "INT")
                    .column("lw", "INT")
                    .primaryKey("lid")
                    .build();
            DataStream<Row> rows = env.fromData(type, Row.of(1L, "", 1, "", 1, 1));
            tables.createTemporaryView("upserts", tables.fromChangelogStream(rows, schema, ChangelogMode.upsert()));
        }
    }

    private static String table(String name, String prefix, String key) {
        String columns = "#id BIGINT, #name STRING, #k INT, #s STRING, #v INT, #w INT, #t TIMESTAMP(3),"
                + " #p AS PROCTIME(), WATERMARK FOR #t AS #t";
        return "CREATE TABLE %s (%s%s) WITH ('connector' = 'datagen')"
                .formatted(name, columns.replace("#", prefix), key);
    }

    @SuppressWarnings("unchecked") // Flink SQL's steps give RowData.
    private static PlannedStep step(DataStream<?> result, String name) {
        List<Transformation<?>> steps = result.getTransformation().getTransitivePredecessors();
        List<Transformation<?>> named = steps.stream()
                .filter(step -> step.getName().startsWith(name + "["))
                .distinct()
                .toList();
        assertThat(named).as("%s among %s", name, steps).hasSize(1);
        return new PlannedStep((Transformation<RowData>) named.get(0));
    }
}
