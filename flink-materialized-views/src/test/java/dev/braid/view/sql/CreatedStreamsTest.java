package dev.braid.view.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Emitted;
import dev.braid.join.testing.Inlet;
import dev.braid.join.testing.Outlet;
import dev.braid.join.testing.PipelineDriver;
import java.util.Random;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.junit.jupiter.api.Test;

/** The rows and the times of created streams: those that are inserted, and those of a TIMESTAMP column. */
class CreatedStreamsTest {
    private final Inlet<SqlRow> first = new Inlet<>("a", SqlRow.TYPE);
    private final Inlet<SqlRow> second = new Inlet<>("b", SqlRow.TYPE);
    private final Outlet<SqlRow> result = new Outlet<>("result");

    private PipelineDriver start(String statements, DriverOptions options) {
        SqlScript script =
                SqlScript.parse("CREATE STREAM a (id INT, n BIGINT); CREATE STREAM b (id INT, n BIGINT);" + statements);
        return PipelineDriver.start(options, wiring -> {
            DataStream<SqlRow> a = wiring.input(first);
            DataStream<SqlRow> b = wiring.input(second);
            wiring.output(new Outlet<>("of b"), b);
            wiring.output(
                    result, script.in(a.getExecutionEnvironment()).supply("a", a).supply("b", b).stream("result"));
        });
    }

    @Test
    void aQueryBeforeAnInsertSeesItsRows() {
        try (PipelineDriver job = start("""
                CREATE STREAM merged AS SELECT id, n FROM a;
                CREATE STREAM result AS SELECT * FROM merged WHERE id > 0;
                INSERT INTO merged SELECT id + 1, id FROM b;
                INSERT INTO merged (id) SELECT id FROM b;
                """, DriverOptions.defaults())) {
            job.send(first, SqlRow.of(1, 10L), 100).send(second, SqlRow.of(5, 0L), 200);
            job.watermark(first, 300).watermark(second, 250);

            assertThat(job.take(result))
                    .map(Emitted::value)
                    .containsExactlyInAnyOrder(
                            SqlRow.of(1, 10L, 100L), SqlRow.of(6, 5L, 200L), SqlRow.of(5, null, 200L));
            assertThat(job.outputWatermark(result)).isEqualTo(250);
        }
    }

    /** The partitions of a backlog arrive one after another, and each is in order but for its disorder. */
    @Test
    void noRowOfABacklogIsLateByItsNewTime() {
        Random random = new Random(20);
        try (PipelineDriver job = start("""
                CREATE STREAM timed WITH (TIMESTAMP='n', DISORDER='10 MILLISECONDS') AS SELECT * FROM a;
                CREATE STREAM result AS SELECT * FROM timed;
                """, DriverOptions.defaults().restoreBetweenInputs(false))) {
            job.processingTime(10_000);
            long greatest = 0;
            for (long from = 1_000; from < 2_000; from += 100) {
                for (int partition = 0; partition < 3; partition++) {
                    for (long old = from; old < from + 100; old += 1 + random.nextInt(9)) {
                        long time = old - 500 - random.nextInt(11);
                        greatest = Math.max(greatest, time);
                        assertThat(job.outputWatermark(result)).isLessThan(time);
                        job.send(first, SqlRow.of(partition, time), old);
                        assertThat(job.take(result))
                                .map(Emitted::value)
                                .containsExactly(SqlRow.of(partition, time, time));
                    }
                }
                job.watermark(first, from + 99);
                assertThat(job.outputWatermark(result)).isEqualTo(greatest - 11);
            }
        }
    }

    @Test
    void aRowWithoutItsNewTimeStopsTheJob() {
        assertThatThrownBy(() -> {
                    try (PipelineDriver job = start(
                            "CREATE STREAM result WITH (TIMESTAMP='n') AS SELECT * FROM a", DriverOptions.defaults())) {
                        job.send(first, SqlRow.of(1, null), 5);
                    }
                })
                .hasStackTraceContaining("the row [1, null] of result cannot be stamped");
    }
}
