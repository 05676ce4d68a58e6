package dev.braid.join;

import static dev.braid.join.Words.UID;
import static dev.braid.join.Words.closing;
import static dev.braid.join.Words.drive;
import static dev.braid.join.Words.interval;
import static dev.braid.join.Words.ms;
import static dev.braid.join.Words.unbounded;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.join.testing.Inlet;
import dev.braid.ttl.Retention;
import java.time.Duration;
import java.util.List;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;

/** Each mistake is reported as early as it can be known, with its cause and its remedy. */
class JoinErrorsTest {
    private final StreamExecutionEnvironment env = new StreamExecutionEnvironment();
    private final DataStream<String> rows = env.fromData("a");

    @Test
    void crossedBounds() {
        assertThatThrownBy(() -> IntervalJoin.of(rows, rows).between(Duration.ofSeconds(5), Duration.ofSeconds(1)))
                .hasMessage("lower bound 5s is after upper bound 1s; swap them");
    }

    @Test
    void exclusiveBoundsThatLeaveNoTime() {
        assertThatThrownBy(() -> interval(rows, rows, 0, 1)
                        .lowerBoundExclusive()
                        .upperBoundExclusive()
                        .semi())
                .hasMessageContaining("widen the bounds");
    }

    @Test
    void aRequiredStepLeftOut() {
        assertThatThrownBy(() -> IntervalJoin.of(rows, rows)
                        .on(Words::key, Words::key)
                        .between(ms(0), ms(1))
                        .semi())
                .hasMessageContaining("has no uid");
        assertThatThrownBy(() -> IntervalJoin.of(rows, rows)
                        .between(ms(0), ms(1))
                        .uid(UID)
                        .semi())
                .hasMessageContaining("Call on(");
        assertThatThrownBy(() -> IntervalJoin.of(rows, rows)
                        .on(Words::key, Words::key)
                        .uid(UID)
                        .semi())
                .hasMessageContaining("Call between(");
        assertThatThrownBy(() -> WindowJoin.of(rows, rows)
                        .on(Words::key, Words::key)
                        .uid(UID)
                        .semi())
                .hasMessageContaining("Call size(");
        assertThatThrownBy(() ->
                        unbounded(rows, rows).retainLeft(Retention.forever()).inner(Words::pair))
                .hasMessageContaining("Call retainRight(");
    }

    @Test
    void aSettingOutOfRange() {
        assertThatThrownBy(() -> interval(rows, rows, 0, 1).grace(ms(-1))).hasMessageContaining("grace -1ms");
        assertThatThrownBy(() -> WindowJoin.of(rows, rows).size(ms(0))).hasMessageContaining("window size 0ms");
        assertThatThrownBy(() -> unbounded(rows, rows).expireAfter(ms(0))).hasMessageContaining("TTL 0ms");
        assertThatThrownBy(() -> unbounded(rows, rows).maxRowsPerKey(0, Overflow.FAIL))
                .hasMessageContaining("maxRowsPerKey 0");
    }

    @Test
    void keysOfDifferentTypes() {
        assertThatThrownBy(() -> IntervalJoin.of(rows, rows).on(Words::key, String::length))
                .hasMessageContainingAll("String", "Integer");
    }

    @Test
    void aLambdaThatCannotBeSerialized() {
        Thread thread = Thread.currentThread();
        assertThatThrownBy(() -> interval(rows, rows, 0, 1).inner((l, r) -> thread.getName()))
                .hasMessageContainingAll("joiner", "java.lang.Thread");
        assertThatThrownBy(() -> interval(rows, rows, 0, 1).where((l, r) -> thread.isAlive()))
                .hasMessageContainingAll("predicate", "java.lang.Thread");
        assertThatThrownBy(() -> IntervalJoin.of(rows, rows).on(Words::key, row -> thread.getName()))
                .hasMessageContainingAll("key selector", "java.lang.Thread");
    }

    @Test
    void batchMode() {
        env.setRuntimeMode(RuntimeExecutionMode.BATCH);
        assertThatThrownBy(() -> interval(rows, rows, 0, 1).semi()).hasMessageContainingAll("BATCH", "STREAMING");
    }

    @Test
    void aRowWithoutATime() {
        Inlet<String> right = new Inlet<>("right", Types.STRING);
        for (Words.Definition definition : List.<Words.Definition>of(
                (l, r) -> interval(l, r, 0, 10).inner(Words::pair),
                (l, r) -> unbounded(l, r).expireAfter(ms(10)).inner(Words::pair))) {
            try (var join = drive(definition)) {
                assertThatThrownBy(() -> join.pipeline().sendUntimed(right, "x"))
                        .hasMessageContainingAll("right row", "no timestamp", "WatermarkStrategy");
            }
        }
    }

    @Test
    void aLateRowUnderFailOnLate() {
        try (var join = drive((l, r) -> interval(l, r, 0, 10).failOnLate().inner(Words::pair))) {
            join.watermark(closing(110)).left("a", 111);
            assertThatThrownBy(() -> join.left("b", 110)).hasMessageContainingAll("left row", "00:00:00.110Z", "late");
        }
    }
}
