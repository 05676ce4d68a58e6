package dev.braid.view.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Emitted;
import dev.braid.join.testing.Inlet;
import dev.braid.join.testing.Outlet;
import dev.braid.join.testing.PipelineDriver;
import dev.braid.view.Weighted;
import dev.braid.view.ZStream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;

/** The order in which a job's settings may be made. */
class SqlJobTest {
    private final SqlScript script =
            SqlScript.parse("CREATE TABLE t (id INT PRIMARY KEY); CREATE TABLE v AS SELECT id FROM t");

    @Test
    void theStepSizeReachesAClockThatWasAskedForEarlier() {
        Inlet<SqlRow> rows = new Inlet<>("rows", SqlRow.TYPE);
        Outlet<Weighted<SqlRow>> view = new Outlet<>("view");
        try (PipelineDriver driver = PipelineDriver.start(DriverOptions.defaults(), wiring -> {
            DataStream<SqlRow> input = wiring.input(rows);
            SqlJob job = script.in(input.getExecutionEnvironment());
            var clock = job.clock();
            job.stepSize(2).supply("t", ZStream.inserts(clock.stamp(input)));
            wiring.output(view, job.view("v").stream());
        })) {
            for (int id = 0; id < 5; id++) {
                driver.sendUntimed(rows, SqlRow.of(id));
            }
            driver.end(rows);

            assertThat(driver.take(view)).map(Emitted::timestamp).containsExactly(1L, 1L, 2L, 2L, 3L);
        }
    }

    @Test
    void theStepSizeIsRefusedOnceTheClockHasAnInput() {
        StreamExecutionEnvironment env = new StreamExecutionEnvironment();
        SqlJob job = script.in(env);
        job.clock().stamp(env.fromData(SqlRow.TYPE, SqlRow.of(1)));

        assertThatThrownBy(() -> job.stepSize(2)).hasMessageContaining("set it before stamp()");
    }
}
