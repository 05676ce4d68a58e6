package dev.braid.join.search;

import static dev.braid.join.search.BandJob.ASKS;
import static dev.braid.join.search.BandJob.BANDS;
import static dev.braid.join.search.BandJob.forever;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.join.LookupJoin;
import dev.braid.join.TemporalJoin;
import dev.braid.join.testing.DriverOptions;
import dev.braid.table.Change;
import dev.braid.table.ChangelogTable;
import dev.braid.table.OnExpiry;
import dev.braid.ttl.Retention;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.UUID;
import java.util.function.LongFunction;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;

/** The stated rules of {@code onColumn} and {@code inRange}, and what is refused. */
class SearchRulesTest {
    private static final DriverOptions PLAIN =
            DriverOptions.defaults().restoreBetweenInputs(false).set(PipelineOptions.MAX_PARALLELISM, 4);
    private static final BandJob.Join BY_COLUMN =
            (asks, bands) -> TemporalJoin.of(asks, forever(bands)).onColumn(Ask::group, Band::group);
    private static final BandJob.Join BY_RANGE =
            (asks, bands) -> LookupJoin.of(asks, forever(bands)).inRange(Ask::value, Band::from, Band::until);

    /** Turns a number into a value of another type, keeping the order. */
    private interface Conversion<B> extends LongFunction<B>, Serializable {}

    @Test
    void aMoveAndADeleteEndTheOldMappingAtTheirOwnTime() {
        try (var job = new BandJob(PLAIN.restoreBetweenInputs(true), BY_COLUMN)) {
            job.put(1, 8, null, null, 30).put(1, 7, null, null, 10);
            job.put(2, 7, null, null, 20).delete(2, 40).put(3, null, null, null, 5);
            for (int time : new int[] {40, 9, 19, 20, 30}) {
                job.ask(time, 7, null, time);
            }
            assertThat(job.watermark(100).take())
                    .containsExactly("9: NO_VERSION_YET", "19: 1.10", "20: AMBIGUOUS", "30: 2.20", "40: DELETED");
            assertThat(job.metric("miss.ambiguous")).isOne();
            assertThat(job.metric("table.rowsWithoutKey")).isOne();
            assertThat(job.metric("gone.rowsHeld")).isOne();
        }
    }

    @Test
    void aFactWaitsForItsOwnWatermarkOnlyBehindAChange() {
        try (var job = new BandJob(PLAIN, BY_COLUMN)) {
            job.put(1, 7, null, null, 10).watermark(20).put(1, 7, null, null, 50);
            job.driver.watermark(BANDS, 100);
            assertThat(job.ask(1, 7, null, 49).ask(2, 7, null, 90).take()).containsExactly("1: 1.10");
            job.driver.watermark(ASKS, 51);
            assertThat(job.take()).containsExactly("2: 1.50");
        }
    }

    @Test
    void anIdleTableFollowsTheFacts() {
        try (var job = new BandJob(PLAIN.parallelism(2), BY_COLUMN)) {
            job.put(1, 7, null, null, 10).driver.idle(BANDS);
            job.ask(1, 7, null, 20).driver.watermark(ASKS, 30);
            assertThat(job.take()).containsExactly("1: 1.10");
            assertThatThrownBy(() -> job.ask(2, 7, null, 15)).hasStackTraceContaining("is late");
        }
    }

    @Test
    void endedInputsAnswerEveryFact() {
        try (var job = new BandJob(PLAIN.parallelism(2), BY_COLUMN)) {
            job.put(1, 7, null, null, 10).delete(1, 30).ask(1, 7, null, 20).ask(2, 7, null, 40);
            job.driver.end(BANDS).end(ASKS);
            assertThat(job.take()).containsExactly("1: 1.10", "2: DELETED");
        }
    }

    @Test
    void aFactFromBeforeACompactedRecordIsSetAside() {
        try (var job = new BandJob(PLAIN, BY_COLUMN)) {
            job.driver.send(
                    BANDS, Change.upsert(1, new Band(1, 7, null, null, 0)).afterGap(), 50);
            job.driver.watermark(BANDS, 100);
            assertThat(job.ask(1, 8, null, 20).take()).containsExactly("1: NO_VERSION_YET");
            assertThatThrownBy(() -> job.ask(2, 7, null, 20)).hasStackTraceContaining("compaction");
        }
    }

    @Test
    void theLastStartWinsAndThenTheFirstEnd() {
        try (var job = new BandJob(PLAIN, BY_RANGE)) {
            job.put(1, null, null, 100L, 1).put(2, null, 10L, 30L, 1).put(3, null, 10L, 20L, 1);
            job.put(4, null, 25L, 40L, 1).put(5, null, 15L, 15L, 1).put(6, null, 200L, null, 1);
            job.put(7, null, 50L, 60L, 1).put(8, null, 50L, 60L, 1).watermark(5);
            for (int value : new int[] {-9, 10, 15, 20, 25, 40, 50, 100, 200}) {
                job.ask(value, null, (long) value, 10);
            }
            assertThat(String.join(", ", job.ask(0, null, null, 10).take()))
                    .isEqualTo("-9: 1.1, 10: 3.1, 15: 3.1, 20: 2.1, 25: 4.1, 40: 1.1, 50: AMBIGUOUS,"
                            + " 100: NO_VERSION_YET, 200: 6.1, 0: NULL_KEY");
        }
    }

    @Test
    void valuesOfEachKindKeepTheirOrder() {
        checkOrder(number -> (int) number);
        checkOrder(number -> number == 0 ? -0.0 : number / 8.0);
        checkOrder(number -> BigDecimal.valueOf(number, 1).setScale(2 + (int) (number & 3)));
        checkOrder(number -> BigInteger.valueOf(number).shiftLeft(120));
        checkOrder(number -> "é".repeat((int) number + 20));
        checkOrder(number -> Instant.EPOCH.plusNanos(number));
        checkOrder(number -> Instant.ofEpochSecond(number).atOffset(ZoneOffset.ofHours((int) -number)));
        checkOrder(LocalDate::ofEpochDay);
    }

    private static <B extends Comparable<? super B>> void checkOrder(Conversion<B> as) {
        try (var job = new BandJob(
                PLAIN,
                (asks, bands) -> LookupJoin.of(asks, forever(bands))
                        .inRange(
                                ask -> as.apply(ask.value()),
                                band -> as.apply(band.from()),
                                band -> as.apply(band.until())))) {
            job.put(1, null, -10L, 0L, 1).put(2, null, 0L, 10L, 1).watermark(5);
            for (int value : new int[] {-11, -10, -1, 0, 9, 10}) {
                job.ask(value, null, (long) value, 10);
            }
            assertThat(String.join(", ", job.take()))
                    .isEqualTo("-11: NO_VERSION_YET, -10: 1.1, -1: 1.1, 0: 2.1, 9: 2.1, 10: NO_VERSION_YET");
        }
    }

    @Test
    void copiesGiveEachSubtaskAShare() {
        try (var job = new BandJob(
                DriverOptions.defaults().restoreBetweenInputs(false).parallelism(3),
                (asks, bands) -> BY_RANGE.apply(asks, bands).copies(3))) {
            job.put(1, null, 0L, null, 1).watermark(5);
            for (int value = 0; value < 300; value++) {
                job.ask(value, null, (long) value, 10);
            }
            assertThat(job.driver.metric("join", "braid.table.rowsHeld")).containsExactly(1L, 1L, 1L);
            assertThat(job.driver.metric("join", "braid.fact.rowsMatched")).allMatch(count -> count > 60);
        }
    }

    @Test
    void aLookupWaitsForLoadingAndFollowsATtlByTheClock() {
        try (var job = new BandJob(
                PLAIN,
                (asks, bands) -> LookupJoin.of(
                                asks,
                                bands.retain(Retention.processingTime(Duration.ofSeconds(1)), OnExpiry.DELETE)
                                        .uid("bands"))
                        .onColumn(Ask::group, Band::group)
                        .loadedAt(Instant.ofEpochMilli(50)))) {
            job.driver.sendUntimed(ASKS, new Ask(1, 7, null));
            job.put(1, 7, null, null, 1).driver.watermark(BANDS, 49).restore();
            assertThat(job.take()).isEmpty();
            job.driver.watermark(BANDS, 50).processingTime(2_000).sendUntimed(ASKS, new Ask(2, 7, null));
            assertThat(job.take()).containsExactly("1: 1.1", "2: TOO_OLD");
        }
    }

    @Test
    void badRowsStopTheJob() {
        try (var job = new BandJob(PLAIN, BY_RANGE)) {
            assertThatThrownBy(() -> job.put(1, null, 5L, 4L, 1)).hasStackTraceContaining("after its end");
        }
        try (var job = new BandJob(
                PLAIN,
                (asks, bands) -> LookupJoin.of(asks, forever(bands))
                        .inRange(Ask::value, Band::from, Band::until)
                        .broadcast(1))) {
            job.put(1, null, 1L, 2L, 1);
            assertThatThrownBy(() -> job.put(2, null, 2L, 3L, 1)).hasStackTraceContaining("cap of 1 rows");
        }
    }

    @Test
    void aRestoreWithOtherSelectorsStops() {
        refusesUpgrade(BY_RANGE, (asks, bands) -> BY_RANGE.apply(asks, bands).copies(2), "2 copies");
        refusesUpgrade(
                BY_COLUMN,
                (asks, bands) -> TemporalJoin.of(asks, forever(bands)).onColumn(Ask::group, Band::id),
                "another key");
        refusesUpgrade(
                BY_RANGE,
                (asks, bands) -> LookupJoin.of(asks, forever(bands)).inRange(Ask::value, Band::from, Band::from),
                "other bounds");
        refusesUpgrade(
                BY_RANGE,
                (asks, bands) -> LookupJoin.of(asks, forever(bands)).inRange(ask -> "a", band -> "a", band -> "b"),
                "is text and each stored bound is a whole number");
    }

    private static void refusesUpgrade(BandJob.Join before, BandJob.Join after, String message) {
        try (var job = new BandJob(PLAIN, before)) {
            job.put(1, 7, 0L, 10L, 1).watermark(5);
            assertThatThrownBy(() -> {
                        job.driver.upgrade(wiring -> BandJob.wire(wiring, after));
                        job.ask(1, 7, 5L, 10);
                    })
                    .hasStackTraceContaining(message);
        }
    }

    @Test
    void callsThatCannotWorkAreRefusedByName() {
        refuses(
                (asks, bands) ->
                        TemporalJoin.of(asks, forever(bands)).on(Ask::id).onColumn(Ask::id, Band::id),
                "keep one");
        refuses(
                (asks, bands) ->
                        LookupJoin.of(asks, forever(bands)).on(Ask::id).inRange(Ask::value, Band::from, Band::until),
                "Give the equal key with onColumn");
        refuses((asks, bands) -> BY_COLUMN.apply(asks, bands).copies(2), "drop copies");
        refuses((asks, bands) -> BY_RANGE.apply(asks, bands).copies(5), "from 1 to 4");
        refuses(
                (asks, bands) -> BY_COLUMN.apply(asks, bands).validAt(Ask::value, Band::from, Duration.ZERO),
                "validAt()");
        refuses(
                (asks, bands) -> LookupJoin.of(asks, forever(bands))
                        .inRange(Ask::value, Band::from, Band::until)
                        .broadcast(9)
                        .copies(2),
                "drop it or copies");
        refuses(
                (asks, bands) -> LookupJoin.of(
                                asks, bands.expireAfter(Duration.ofDays(1)).uid("bands"))
                        .onColumn(Ask::group, Band::group),
                "use a TemporalJoin");
        refuses(
                (asks, bands) -> LookupJoin.of(asks, forever(bands)).onColumn(Ask::toString, Band::group),
                "no rows could match");
        refuses(
                (asks, bands) -> LookupJoin.of(asks, forever(bands))
                        .inRange(ask -> new UUID(0, 0), band -> new UUID(0, 0), band -> new UUID(0, 1)),
                "cannot order values of java.util.UUID");
    }

    @Test
    void aTtlByTheClockIsRefusedOnATableThatEnds() {
        var env = StreamExecutionEnvironment.getExecutionEnvironment();
        var bands = ChangelogTable.fromUpserts(env.fromData(new Band(1, 7, 0L, 1L, 0)), Band::id)
                .retain(Retention.processingTime(Duration.ofSeconds(1)), OnExpiry.DELETE)
                .uid("bands");
        var join = LookupJoin.of(env.fromData(new Ask(1, 7, 0L)), bands)
                .onColumn(Ask::group, Band::group)
                .uid("join");
        assertThatThrownBy(() -> join.inner((ask, band) -> band)).hasMessageContaining("an input that ends");
    }

    private static void refuses(BandJob.Join join, String message) {
        assertThatThrownBy(() -> new BandJob(PLAIN, join).close()).hasMessageContaining(message);
    }
}
