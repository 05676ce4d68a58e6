package dev.braid.flinksql;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A temporal join to a table of upserts and deletes, such as one of upsert-kafka. No watermark precedes the end. */
@Tag("long")
class VersionsFromUpsertsTest {
    private static final int CHANGES = 300;
    private static final String JOIN =
            "SELECT f.v, r.v FROM facts f LEFT JOIN rates FOR SYSTEM_TIME AS OF f.t AS r ON f.k = r.k";
    private static final TypeInformation<Row> TYPE =
            Types.ROW_NAMED(new String[] {"k", "v", "t"}, Types.INT, Types.INT, Types.INSTANT);

    private final List<Row> facts = new ArrayList<>();
    private final List<Row> rates = new ArrayList<>();

    /** Each fact's number, with the rate of its time. */
    private final List<Row> expected = new ArrayList<>();

    VersionsFromUpsertsTest() {
        Random random = new Random(1);
        Integer[] current = new Integer[3];
        for (int i = 0; i < CHANGES; i++) {
            int key = random.nextInt(current.length);
            current[key] = random.nextInt(4) == 0 ? null : i;
            rates.add(Row.ofKind(
                    current[key] == null ? RowKind.DELETE : RowKind.UPDATE_AFTER, key, current[key], time(2 * i)));
            int asked = random.nextInt(current.length);
            facts.add(Row.of(asked, i, time(2 * i + 1)));
            expected.add(Row.of(i, current[asked]));
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void eachFactGetsTheVersionOfItsTime(boolean inBatches) throws Exception {
        assertThat(results(JOIN, true, inBatches)).containsExactlyInAnyOrderElementsOf(expected);
    }

    @Test
    void flinksOperatorsLoseTheVersionBeforeEachDelete() throws Exception {
        assertThat(results(JOIN, false, false))
                .filteredOn(row -> !expected.contains(row))
                .isNotEmpty()
                .allMatch(row -> row.getField(1) == null);
    }

    /** Here the table's changes are also results, so a retraction must repeat its row. */
    @Test
    void aTableWithAnotherReaderKeepsItsRetractionsWhole() throws Exception {
        String rows = "SELECT -1 - k, CAST(UNIX_TIMESTAMP(CAST(t AS STRING)) AS INT) + v FROM rates";
        List<Row> held = new ArrayList<>();
        for (Row change : results(JOIN + " UNION ALL " + rows, true, false)) {
            boolean adds = change.getKind() == RowKind.INSERT || change.getKind() == RowKind.UPDATE_AFTER;
            Row row = Row.of(change.getField(0), change.getField(1));
            assertThat(adds ? held.add(row) : held.remove(row)).as("%s", change).isTrue();
        }
        assertThat(held.size()).isBetween(CHANGES, CHANGES + 3);
    }

    private List<Row> results(String query, boolean onBraid, boolean inBatches) throws Exception {
        StreamExecutionEnvironment env =
                StreamExecutionEnvironment.createLocalEnvironment(1, LoopbackSettings.with(Map.of()));
        StreamTableEnvironment tables = StreamTableEnvironment.create(env);
        BraidJoins joins = BraidJoins.install(tables);
        tables.getConfig()
                .set(FlinkSqlOptions.ENABLED, onBraid)
                .set("table.exec.mini-batch.enabled", String.valueOf(inBatches))
                .set("table.exec.mini-batch.allow-latency", "1 s")
                .set("table.exec.mini-batch.size", "100");
        tables.createTemporaryView("facts", stamped(env, facts), columns().build());
        tables.createTemporaryView(
                "rates",
                tables.fromChangelogStream(
                        stamped(env, rates), columns().primaryKey("k").build(), ChangelogMode.upsert()));

        List<Row> results = tables.toChangelogStream(tables.sqlQuery(query)).executeAndCollect(10 * CHANGES);

        assertThat(joins.report())
                .allMatch(join -> join.isReplaced() == onBraid)
                .filteredOn(join -> join.kind() == SqlJoinKind.NORMALIZE)
                .hasSize(onBraid ? 1 : 0);
        return results.stream()
                .map(row -> Row.ofKind(row.getKind(), row.getField(0), row.getField(1)))
                .toList();
    }

    /**
     * Flink plans a ChangelogNormalize before a temporal join only if the source makes the watermarks, as Kafka's does.
     */
    private static DataStream<Row> stamped(StreamExecutionEnvironment env, List<Row> rows) {
        return env.fromData(rows, TYPE)
                .assignTimestampsAndWatermarks(WatermarkStrategy.<Row>noWatermarks()
                        .withTimestampAssigner(
                                (row, none) -> row.<Instant>getFieldAs(2).toEpochMilli()))
                .map(
                        row -> Row.ofKind(row.getKind(), row.getField(0), row.getField(1)),
                        Types.ROW_NAMED(new String[] {"k", "v"}, Types.INT, Types.INT));
    }

    private static Schema.Builder columns() {
        return Schema.newBuilder()
                .column("k", "INT NOT NULL")
                .column("v", "INT")
                .columnByMetadata("t", DataTypes.TIMESTAMP_LTZ(3), "rowtime")
                .watermark("t", "SOURCE_WATERMARK()");
    }

    private static Instant time(int seconds) {
        return Instant.ofEpochSecond(1_700_000_000L + seconds);
    }
}
