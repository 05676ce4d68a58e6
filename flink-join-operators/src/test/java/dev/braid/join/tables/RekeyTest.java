package dev.braid.join.tables;

import static dev.braid.join.tables.Tables.A;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.braid.common.JobStoppedException;
import dev.braid.join.testing.DriverOptions;
import dev.braid.table.Change;
import dev.braid.table.ChangelogTable;
import dev.braid.table.OnCollision;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.flink.util.ExceptionUtils;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Rows that share the new key of {@code rekey}. */
class RekeyTest {
    private static final long MINUTE = 60_000;
    private static final DriverOptions NO_RESTORES =
            DriverOptions.defaults().parallelism(1).restoreBetweenInputs(false);

    @Test
    void twoRowsStopTheJobOnceTimeHasClosedThroughBoth() {
        try (var job = new Tables(RekeyTest::strict)) {
            job.put(A, 1, 7, 1, 10).put(A, 2, 7, 2, 30).watermark(30);
            assertThatThrownBy(() -> job.watermark(40))
                    .isInstanceOf(JobStoppedException.class)
                    .hasMessageContainingAll(
                            "\"by-ref\"", "new key 7", "1>7=1 and 2>7=2", "OnCollision.keepGreatest", "groupBy");
        }
    }

    @Test
    void aRowThatKeepsChangingDoesNotPutTheStopOff() {
        try (var job = new Tables(RekeyTest::strict)) {
            job.put(A, 1, 7, 1, 10).put(A, 2, 7, 2, 30).put(A, 2, 7, 3, 90);
            assertStops(() -> job.watermark(40));
        }
    }

    @Test
    void aThirdRowIsJudgedByItsOwnTime() {
        try (var job = new Tables(RekeyTest::strict)) {
            job.put(A, 1, 7, 1, 10).put(A, 2, 7, 2, 30).put(A, 3, 7, 3, 60).put(A, 1, 8, 1, 20);
            job.watermark(50);
            assertStops(() -> job.watermark(70));
        }
    }

    @Test
    void theEndOfTheInputSettlesRowsWithoutTimes() {
        try (var job = new Tables(RekeyTest::strict)) {
            job.put(A, 1, 7, 1).put(A, 2, 7, 2);
            assertStops(() -> job.driver.end(job.inlets.get(A)));
        }
    }

    @Test
    void withoutWatermarksAQuietMinuteSettlesThem() {
        try (var job = new Tables(NO_RESTORES, RekeyTest::strict)) {
            job.put(A, 1, 7, 1)
                    .put(A, 2, 7, 2)
                    .clock(MINUTE - 1)
                    .put(A, 1, 8, 1)
                    .clock(5 * MINUTE);
            job.put(A, 3, 7, 3).clock(6 * MINUTE - 1);
            assertStops(() -> job.clock(8 * MINUTE));
        }
    }

    @Test
    void withoutWatermarksAnHourSettlesThemOnABusyTable() {
        try (var job = new Tables(NO_RESTORES, RekeyTest::strict)) {
            job.put(A, 1, 7, 1).put(A, 2, 7, 2);
            for (int half = 1; half < 120; half++) {
                job.clock(half * MINUTE / 2).put(A, 3, 9, half);
            }
            assertStops(() -> job.clock(60 * MINUTE));
        }
    }

    @Test
    void aWatermarkThatStandsStillIsWaitedFor() {
        try (var job = new Tables(NO_RESTORES, RekeyTest::strict)) {
            job.put(A, 1, 7, 1, 10).watermark(15).put(A, 2, 7, 2, 30).clock(600 * MINUTE);
            job.put(A, 1, 8, 1, 20).watermark(100);
            assertThat(fold(job)).isEqualTo(Map.of("7", "2>7=2", "8", "1>8=1"));
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void keysThatPassBetweenRowsAreNoCollision(long seed) {
        Random random = new Random(seed);
        List<Integer> refs = new ArrayList<>(IntStream.range(0, 6).boxed().toList());
        try (var job = new Tables(NO_RESTORES.parallelism(3).interleaved(seed), RekeyTest::strict)) {
            job.driver.holdDeliveries();
            for (int time = 10; time < 300; time += 10) {
                Collections.shuffle(refs, random);
                for (int id = 0; id < refs.size(); id++) {
                    job.put(A, id, refs.get(id), 0, time).watermark(time);
                    IntStream.range(0, random.nextInt(20)).forEach(step -> job.driver.step());
                }
            }
            job.watermark(1_000).driver.release();
            Map<String, String> expected = new HashMap<>();
            refs.forEach(ref -> expected.put("" + ref, refs.indexOf(ref) + ">" + ref + "=0"));
            assertThat(fold(job)).isEqualTo(expected);
            assertThat(job.metric("by-ref", "keyCollisions")).isPositive();
            assertThat(job.driver.stateEntries()).doesNotContainKey("braid.collisions");
        }
    }

    @Test
    void aChoicePicksTheRowAndTheNextTakesOver() {
        try (var job = new Tables(RekeyTest::greatest)) {
            job.put(A, 1, 7, 1, 10).put(A, 2, 7, 3, 20).put(A, 3, 7, 2, 30).watermark(100);
            job.expect("7: 1>7=1", "7: 2>7=3");
            job.send(A, Change.delete(2), 110).expect("7: 3>7=2");
        }
    }

    @Test
    void aJobResumesWithAChoice() {
        try (var job = new Tables(RekeyTest::strict)) {
            job.put(A, 1, 7, 1, 10).put(A, 2, 7, 2, 30).expect("7: 1>7=1");
            job.upgrade(RekeyTest::greatest).watermark(100).expect("7: 2>7=2");
        }
    }

    @Test
    void rowsThatASavepointHidesAreFound() {
        try (var job = new Tables(
                in -> in.forever(A).rekey(Item::ref, OnCollision.keepAny()).uid("by-ref"))) {
            job.put(A, 2, 7, 2, 10).put(A, 1, 7, 1, 30).watermark(100).expect("7: 2>7=2", "7: 1>7=1");
            job.upgrade(RekeyTest::strict);
            assertStops(() -> job.watermark(110));
        }
    }

    private static ChangelogTable<Integer, Item> strict(Tables.Inputs in) {
        return in.forever(A).rekey(Item::ref).uid("by-ref");
    }

    private static ChangelogTable<Integer, Item> greatest(Tables.Inputs in) {
        return in.forever(A)
                .rekey(Item::ref, OnCollision.keepGreatest(Item::value))
                .uid("by-ref");
    }

    private static void assertStops(ThrowingCallable step) {
        assertThat(ExceptionUtils.findThrowable(catchThrowable(step), JobStoppedException.class))
                .hasValueSatisfying(stop -> assertThat(stop).hasMessageContaining("new key 7"));
    }

    private static Map<String, String> fold(Tables job) {
        Map<String, String> table = new HashMap<>();
        job.take()
                .forEach(emitted -> table.compute(
                        emitted.value().key(),
                        (key, old) ->
                                emitted.value().isUpsert() ? emitted.value().value() : null));
        return table;
    }
}
