package dev.braid.flinksql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.join.IntervalJoin;
import java.time.Duration;
import java.util.Map;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Flink SQL's windows need managed memory, which they share with the indexes of a join in the same slot. */
@Tag("long")
class BesideSqlWindowsTest {
    @Test
    void aJoinOfTheJavaApiLeavesAWindowEnoughToStart() throws Exception {
        StreamExecutionEnvironment env =
                StreamExecutionEnvironment.createLocalEnvironment(1, LoopbackSettings.with(Map.of()));
        DataStream<Long> numbers = env.fromSequence(1, 10)
                .assignTimestampsAndWatermarks(
                        WatermarkStrategy.<Long>forMonotonousTimestamps().withTimestampAssigner((n, none) -> n));
        DataStream<Long> joined = IntervalJoin.of(numbers, numbers)
                .on(n -> n, n -> n, Types.LONG)
                .between(Duration.ZERO, Duration.ZERO)
                .uid("join")
                .inner(Long::sum)
                .returns(Types.LONG)
                .output();
        StreamTableEnvironment tables = StreamTableEnvironment.create(env);
        tables.createTemporaryView(
                "joined",
                joined,
                Schema.newBuilder()
                        .columnByMetadata("rowtime", "TIMESTAMP_LTZ(3)")
                        .watermark("rowtime", "SOURCE_WATERMARK()")
                        .build());

        DataStream<Row> sums = tables.toDataStream(tables.sqlQuery("""
                SELECT SUM(f0) FROM TABLE(TUMBLE(TABLE joined, DESCRIPTOR(rowtime), INTERVAL '1' SECOND))
                GROUP BY window_start, window_end"""));

        assertThat(sums.executeAndCollect(10)).containsExactly(Row.of(110L));
    }
}
