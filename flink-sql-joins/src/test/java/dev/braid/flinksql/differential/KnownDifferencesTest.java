package dev.braid.flinksql.differential;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.engine.FlinkRelease;
import dev.braid.join.JoinType;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;

/** Each case in which Braid is meant to differ, with Flink's result beside Braid's. */
class KnownDifferencesTest {
    private static final PlannedQuery INTERVAL = interval(5, false);
    private static final PlannedQuery UPSERTS = upserts(OtherCondition.NONE, 0);
    private static final PlannedQuery UPSERTS_WITH_RESIDUAL = upserts(OtherCondition.AT_MOST, 0);

    @Test
    void anUnmatchedRowThatWasOvertakenIsNotBehindTheWatermark() {
        differ(
                INTERVAL,
                join -> {
                    join.send(0, left(1, 110))
                            .send(0, left(2, 100))
                            .watermarks(106)
                            .watermarks(112)
                            .watermarks(116);
                    return join.takeEmitted().stream()
                            .filter(row -> row.value().time(0) <= row.watermark())
                            .map(row -> text(row.value()))
                            .toList();
                },
                List.of("+I 2 null"),
                List.of());
    }

    @Test
    void aLateRowDoesNotFindAnOvertakenOneThatHasExpired() {
        differ(
                INTERVAL,
                join -> results(join.send(0, left(1, 110))
                        .send(0, left(2, 100))
                        .watermarks(106)
                        .send(1, right(3, 101))),
                List.of("+I 2 3"),
                List.of("+I 2 null"));
    }

    @Test
    void theWatermarkStaysBeforeARowThatMayYetBeUnmatched() {
        differ(INTERVAL, join -> join.send(0, left(1, 100)).watermarks(105).outputWatermark(), 100L, 99L);
    }

    @Test
    void theFinalWatermarkIsNotDelayed() {
        differ(INTERVAL, join -> join.end().outputWatermark(), Long.MAX_VALUE - 5, Long.MAX_VALUE);
    }

    @Test
    void aRowWithANullKeyIsUnmatchedAtOnce() {
        differ(
                INTERVAL,
                join -> results(join.send(0, left(1, 100).with(0, "k", null))),
                List.of(),
                List.of("+I 1 null"));
    }

    @Test
    void rowsFromBefore1970Pair() {
        differ(
                INTERVAL,
                join -> results(
                        join.send(0, left(1, -100)).send(1, right(2, -98)).end()),
                List.of("+I 1 null"),
                List.of("+I 1 2"));
    }

    @Test
    void anEndedInputBesideAnIdleOneDoesNotEndTime() {
        differ(
                INTERVAL,
                join -> {
                    join.send(0, left(1, 100)).watermarks(90).idle(1).driver.end(join.step.inlets.get(0));
                    return results(join.send(1, right(2, 101)));
                },
                List.of("+I 1 null"),
                List.of("+I 1 2"));
    }

    /** With both inputs idle, Flink 2 goes on to the greater watermark, and 1.20 does so only when that one resumes. */
    @Test
    void theWatermarkOfAnInputThatResumesIsNotLost() {
        differ(
                UPSERTS,
                join -> List.of(
                        join.watermark(0, 20).watermark(1, 10).idle(0).idle(1).outputWatermark(),
                        join.send(0, left(1, 0)).outputWatermark()),
                FlinkRelease.IS_1_20 ? List.of(10L, 10L) : List.of(20L, 20L),
                FlinkRelease.IS_1_20 ? List.of(10L, 20L) : List.of(20L, 20L));
    }

    @Test
    void theEndOfTheInputReleasesRowsThatAreHeldByProcessingTime() {
        differ(
                interval(5000, true),
                join -> results(join.clock(100).send(0, left(1, 0)).end()),
                List.of(),
                List.of("+I 1 null"));
    }

    @Test
    void paddingComesBackAfterARowThatWasUpserted() {
        differ(
                UPSERTS,
                join -> {
                    join.send(0, left(1, 0))
                            .send(1, right(2, 0))
                            .send(1, right(3, 0).as(RowKind.UPDATE_AFTER))
                            .take();
                    return results(join.send(1, right(3, 0).as(RowKind.DELETE)));
                },
                List.of("-D 1 3"),
                List.of("-D 1 3", "+I 1 null"));
    }

    @Test
    void aRowWhoseKeyMatchesNothingIsNotStored() {
        differ(
                UPSERTS,
                join -> join.send(0, left(1, 0).with(0, "k", null))
                        .driver
                        .stateEntries()
                        .isEmpty(),
                false,
                true);
    }

    @Test
    void anUpsertRetractsThePairsThatNoLongerHold() {
        differ(
                UPSERTS_WITH_RESIDUAL,
                join -> {
                    join.send(0, left(1, 0)).send(1, right(2, 0)).take();
                    return results(join.send(1, right(3, 0).with(1, "v", -1).as(RowKind.UPDATE_AFTER)));
                },
                List.of(),
                List.of("-D 1 2", "+I 1 null"));
    }

    @Test
    void aDeleteThatHasOnlyItsKeyIsJudgedByTheStoredRow() {
        differ(
                UPSERTS_WITH_RESIDUAL,
                join -> {
                    join.send(0, left(1, 0)).send(1, right(2, 0)).take();
                    return results(join.send(
                            1,
                            right(2, 0).with(1, "id", null).with(1, "v", null).as(RowKind.DELETE)));
                },
                List.of(),
                List.of("-D 1 2", "+I 1 null"));
    }

    @Test
    void aMiniBatchLosesNoDeleteAndNoPadding() {
        PlannedQuery batches = upserts(OtherCondition.AT_MOST, 10);
        Consumer<RunningStep> paired = join ->
                join.send(0, left(1, 0)).send(1, right(2, 0)).watermarks(1).take();
        differ(
                batches,
                join -> {
                    paired.accept(join);
                    join.send(1, right(3, 0).as(RowKind.UPDATE_AFTER))
                            .send(1, right(3, 0).as(RowKind.DELETE));
                    return results(join.watermarks(2));
                },
                List.of(),
                List.of("-D 1 2", "+I 1 null"));
        differ(
                batches,
                join -> {
                    paired.accept(join);
                    join.send(1, right(2, 0).as(RowKind.UPDATE_BEFORE));
                    return results(join.send(1, right(3, 0).with(1, "v", -1).as(RowKind.UPDATE_AFTER))
                            .watermarks(2));
                },
                List.of("-U 1 2"),
                List.of("-U 1 2", "+I 1 null"));
    }

    @Test
    void aFactOutlivesTheTtlWhileItWaits() {
        PlannedQuery query = new TemporalQuery(JoinType.LEFT, KeyCondition.NUMBER, OtherCondition.NONE, 100).plan();
        differ(
                query,
                join -> results(join.send(1, right(2, 10))
                        .watermarks(30)
                        .send(0, left(1, 20))
                        .clock(1000)
                        .watermarks(31)),
                List.of(),
                List.of("+I 1 2"));
        differ(
                query,
                join -> results(join.send(1, right(2, 10))
                        .send(0, left(1, 20))
                        .clock(1000)
                        .watermarks(20)),
                List.of(),
                List.of("+I 1 2"));
    }

    private static <T> void differ(PlannedQuery query, Function<RunningStep, T> script, T ofStock, T ofBraid) {
        try (var stock = new RunningStep(query.stock(), RunningStep.PLAIN);
                var braid = new RunningStep(query.braid(), RunningStep.PLAIN)) {
            assertThat(script.apply(stock)).as("Flink's").isEqualTo(ofStock);
            assertThat(script.apply(braid)).as("Braid's").isEqualTo(ofBraid);
        }
    }

    private static PlannedQuery interval(long upper, boolean byClock) {
        return new IntervalQuery(JoinType.LEFT, KeyCondition.NUMBER, OtherCondition.NONE, 0, upper, byClock).plan();
    }

    private static PlannedQuery upserts(OtherCondition other, int batchSize) {
        var unique = List.of(RegularQuery.Unique.BIGINT, RegularQuery.Unique.JOIN_KEY);
        return new RegularQuery(JoinType.LEFT, KeyCondition.NUMBER, other, unique, RegularQuery.NO_TTL, batchSize)
                .plan();
    }

    private static SqlChange left(long id, long time) {
        return SqlChange.of(0, id, time);
    }

    private static SqlChange right(long id, long time) {
        return SqlChange.of(1, id, time);
    }

    private static List<String> results(RunningStep join) {
        return join.take().stream().map(KnownDifferencesTest::text).toList();
    }

    /** The kind and both ids. */
    private static String text(SqlChange result) {
        return result.kind().shortString() + " " + result.get(0, "id") + " " + result.get(1, "id");
    }
}
