package dev.braid.join;

import static dev.braid.join.Enriching.explained;
import static dev.braid.join.Enriching.forever;
import static dev.braid.join.Words.STEADY;
import static dev.braid.join.Words.drive;
import static dev.braid.join.Words.interval;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.common.JobStoppedException;
import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Emitted;
import dev.braid.join.testing.Inlet;
import dev.braid.join.testing.Outlet;
import dev.braid.join.testing.PipelineDriver;
import dev.braid.ttl.BraidOptions;
import dev.braid.ttl.Watermarks;
import java.time.Instant;
import java.util.List;
import java.util.function.BinaryOperator;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.junit.jupiter.api.Test;

/** Time that has closed too soon: by a union whose file has ended, by a drain, or by a watermark from the future. */
class TimeEdgesTest {
    private static final Inlet<String> FILE = new Inlet<>("file", Types.STRING);
    private static final Inlet<String> TOPIC = new Inlet<>("topic", Types.STRING);
    private static final Outlet<String> OUT = new Outlet<>("out");
    private static final long FUTURE = Instant.parse("2999-01-01T00:00:00Z").toEpochMilli();

    @Test
    void aUnionWhoseFileHasEndedWhileItsTopicIsIdleStillPairsRows() {
        try (var job = selfJoinOf((file, topic) -> file.union(topic).filter(row -> true))) {
            job.watermark(TOPIC, 50).end(FILE).idle(TOPIC);
            job.send(TOPIC, "a", 100).send(TOPIC, "x", 105);
            assertThat(results(job)).containsExactly("(a,x)");
            assertThat(job.outputWatermark(OUT)).isLessThan(100);
            assertThat(results(job.send(TOPIC, "b", 200).end(TOPIC))).containsExactly("(b,-)");
        }
    }

    @Test
    void braidsUnionGoesOnWithTheTimeOfTheStreamThatIsLeftAlsoAfterARestore() {
        try (var job = selfJoinOf((file, topic) -> Watermarks.union("all", file, topic))) {
            job.send(FILE, "a", 10).watermark(FILE, 30).idle(TOPIC).end(FILE);
            assertThat(results(job)).containsExactly("(a,-)");
            job.restore().idle(TOPIC).send(TOPIC, "b", 100).watermark(TOPIC, 200);
            assertThat(results(job)).containsExactly("(b,-)");
            assertThat(job.end(TOPIC).outputWatermark(OUT)).isEqualTo(Long.MAX_VALUE);
        }
    }

    @Test
    void braidsUnionWaitsForEachStreamThatIsRunning() {
        try (var job = selfJoinOf((file, topic) -> Watermarks.union("all", file, topic))) {
            job.send(FILE, "a", 10).watermark(TOPIC, 1_000).send(FILE, "x", 15);
            assertThat(results(job)).containsExactly("(a,x)");
        }
    }

    @Test
    void aDrainedSavepointIsRefusedUntilTimeIsReopened() {
        try (var join = drive(STEADY, (l, r) -> interval(l, r, 0, 10).left(Words::pair))) {
            join.left("a", 100).watermark(Long.MAX_VALUE).expect("(a,-)").restore();
            assertThatThrownBy(() -> join.left("b", 200))
                    .isInstanceOf(JobStoppedException.class)
                    .hasMessageContainingAll("--drain", "braid.time.reopen-at");
            join.restore(options -> reopenedAt(options, 150));
            join.left("b", 200).right("x", 205).expect("(b,x)");
        }
    }

    @Test
    void timeThatHasClosedInTheFutureIsReopenedOnce() {
        try (var join = drive(STEADY, (l, r) -> interval(l, r, 0, 10).inner(Words::pair))) {
            join.watermark(FUTURE).restore().left("a", 200);
            assertThat(join.takeLateLeft()).hasSize(1);

            join.restore(options -> reopenedAt(options, 150).parallelism(3));
            join.left("early", 149).left("b", 150).right("x", 155).expect("(b,x)");
            assertThat(join.takeLateLeft()).extracting(Emitted::value).containsExactly("early");

            join.watermark(1_000).restore().left("c", 500);
            assertThat(join.takeLateLeft()).extracting(Emitted::value).containsExactly("c");
        }
    }

    @Test
    void aTemporalJoinWaitsForItsTableAgainOnceTimeIsReopened() {
        try (var join = new Enriching(STEADY, (facts, table) -> explained(TemporalJoin.of(facts, forever(table))))) {
            join.upsert("v1", 10).closeBoth(FUTURE).job.restore(options -> reopenedAt(options, 150));
            join.fact("p", 200).expect().upsert("v2", 190).closeTable(200);
            assertThat(join.take()).containsExactly("(p,v2)");
        }
    }

    @Test
    void aLateRowNamesTheWayBackWhenClosedTimeIsInTheFuture() {
        try (var job = selfJoinOf((file, topic) -> topic)) {
            assertThatThrownBy(() -> job.watermark(TOPIC, FUTURE).send(TOPIC, "a", 100))
                    .hasMessageContainingAll("in the future", "braid.time.reopen-at");
        }
    }

    @Test
    void anInstantThatCannotBeReadIsRefused() {
        assertThatThrownBy(() -> drive(
                        STEADY.set(BraidOptions.REOPEN_TIME_AT, "noon"),
                        (l, r) -> interval(l, r, 0, 10).anti()))
                .hasMessageContainingAll("braid.time.reopen-at", "\"noon\"");
    }

    private static DriverOptions reopenedAt(DriverOptions options, long time) {
        return options.set(
                BraidOptions.REOPEN_TIME_AT, Instant.ofEpochMilli(time).toString());
    }

    /** Rows before "m" are the left input, and the rest are the right. */
    private static PipelineDriver selfJoinOf(BinaryOperator<DataStream<String>> merge) {
        return PipelineDriver.start(STEADY.parallelism(2), wiring -> {
            DataStream<String> all = merge.apply(wiring.input(FILE), wiring.input(TOPIC));
            var left = all.filter(row -> row.compareTo("m") < 0);
            var right = all.filter(row -> row.compareTo("m") >= 0);
            wiring.output(OUT, interval(left, right, 0, 10).left(Words::pair).output());
        });
    }

    private static List<String> results(PipelineDriver job) {
        return job.take(OUT).stream().map(Emitted::value).toList();
    }
}
