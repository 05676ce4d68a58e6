package dev.braid.join;

import static dev.braid.join.Enriching.FACTS;
import static dev.braid.join.Enriching.OUT;
import static dev.braid.join.Enriching.TABLE;
import static dev.braid.join.Enriching.explained;
import static dev.braid.join.Enriching.forever;
import static dev.braid.join.Enriching.row;
import static dev.braid.join.Words.RESTORING;
import static dev.braid.join.Words.STEADY;
import static dev.braid.join.Words.ms;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.join.testing.Emitted;
import dev.braid.table.Change;
import dev.braid.table.OnExpiry;
import dev.braid.ttl.Retention;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TemporalJoinTest {
    private static final Change<String, String> DELETE = Change.delete("k");
    private static final Enriching.Definition PLAIN =
            (facts, table) -> explained(TemporalJoin.of(facts, forever(table)));
    private static final Enriching.Definition VERSIONED = (facts, table) ->
            explained(TemporalJoin.of(facts, forever(table.orderByChangeVersions(Retention.eventTime(ms(1_000))))));

    private static Enriching.Definition expiring(long ttl) {
        return (facts, table) -> explained(
                TemporalJoin.of(facts, table.expireAfter(ms(ttl)).uid("table")).rememberDeletes(ms(50)));
    }

    @Test
    void aFactWaitsForItsTimeToCloseAndTheLaterArrivalWinsATie() {
        try (var join = new Enriching(RESTORING, PLAIN)) {
            join.fact("p", 100).upsert("v1", 100).upsert("v2", 100);
            join.closeTable(99).expect().closeTable(100);
            assertThat(Words.stamped(join.job.take(OUT))).containsExactly("(p,v2)@100");
        }
    }

    @ParameterizedTest
    @CsvSource({"v1,v2", "v2,v1"})
    void theGreaterVersionWinsATieInEitherOrder(String first, String second) {
        try (var join = new Enriching(
                RESTORING,
                (facts, table) -> explained(TemporalJoin.of(
                        facts, forever(table.orderBy(v -> Long.parseLong(v.substring(1)), Retention.forever())))))) {
            join.fact("p", 100).upsert(first, 100).upsert(second, 100);
            join.closeTable(100).expect("(p,v2)");
        }
    }

    @Test
    void anOlderVersionThatIsDeliveredAgainUnderALaterTimeStaysOverruled() {
        try (var join = new Enriching(RESTORING, VERSIONED)) {
            join.change(row("v1").withVersion(1), 10).change(row("v2").withVersion(2), 20);
            join.change(row("v1").withVersion(1), 30).fact("p", 40);
            join.closeTable(40).expect("(p,v2)");
            assertThat(join.metric("table.rowsStale")).isEqualTo(1);
        }
    }

    @Test
    void aDeleteHoldsFromItsTimeUntilTheNextVersion() {
        try (var join = new Enriching(RESTORING, PLAIN)) {
            join.upsert("v1", 10).change(DELETE, 30).upsert("v2", 50);
            for (int time : new int[] {5, 20, 30, 40, 50}) {
                join.fact("p" + time, time);
            }
            join.fact("null:q", 20).closeBoth(50);
            join.expect(
                    "(p5,NO_VERSION_YET)",
                    "(p20,v1)",
                    "(p30,DELETED)",
                    "(p40,DELETED)",
                    "(p50,v2)",
                    "(null:q,NULL_KEY)");
            assertThat(List.of("fact.rowsMatched", "miss.nullKey", "miss.noVersionYet", "miss.deleted", "miss.tooOld"))
                    .map(join::metric)
                    .containsExactly(2L, 1L, 1L, 2L, 0L);
        }
    }

    @Test
    void aDeleteWithoutATimestampFollowsTheNewestVersionAndWhatHasClosed() {
        try (var join = new Enriching(RESTORING, PLAIN)) {
            join.upsert("v1", 10).change(DELETE).fact("p", 10).fact("q", 11);
            join.closeTable(20).expect("(p,v1)", "(q,DELETED)");
            join.upsert("v2", 25).closeTable(40).change(DELETE).change(DELETE);
            join.fact("r", 40).fact("s", 41).closeTable(41).expect("(r,v2)", "(s,DELETED)");
            assertThat(join.metric("table.rowsLate")).isZero();
        }
    }

    @Test
    void versionsMayComeInAnyOrderAndALateOneHoldsForLaterFacts() {
        try (var join = new Enriching(RESTORING, PLAIN)) {
            join.upsert("v3", 30).upsert("v1", 10).upsert("v2", 20).fact("p", 25);
            join.closeBoth(50).expect("(p,v2)");
            join.upsert("v4", 40).upsert("v0", 5).fact("q", 60).closeBoth(60).expect("(q,v4)");
            assertThat(join.metric("table.rowsLate")).isEqualTo(2);
            assertThat(join.metric("table.rowsHeld")).isEqualTo(1);
        }
    }

    @Test
    void historyKeepsVersionsForFactsBehindTheWatermark() {
        try (var join = new Enriching(
                RESTORING,
                (facts, table) ->
                        explained(TemporalJoin.of(facts, forever(table)).history(ms(20))))) {
            join.upsert("v1", 10).upsert("v2", 20).closeBoth(30).fact("p", 15).expect("(p,v1)");
            assertThat(join.outputWatermark()).isEqualTo(10);
            join.fact("q", 10).expect();
            assertThat(join.takeLate()).containsExactly("q");
        }
    }

    @Test
    void withoutHistorySuchAFactIsLateAlsoAfterARescale() {
        try (var join = new Enriching(STEADY, PLAIN)) {
            join.upsert("v1", 10).upsert("v2", 20).closeBoth(30).fact("p", 15);
            join.job.restore(options -> options.parallelism(3));
            join.fact("q", 15).expect();
            assertThat(join.takeLate()).containsExactly("p", "q");
            assertThat(join.metric("fact.rowsLate")).isEqualTo(2);
        }
    }

    @Test
    void graceDelaysTheAnswerForVersionsBehindTheWatermark() {
        try (var join = new Enriching(
                RESTORING,
                (facts, table) ->
                        explained(TemporalJoin.of(facts, forever(table)).grace(ms(20))))) {
            join.closeBoth(30)
                    .fact("p", 15)
                    .upsert("v1", 12)
                    .expect()
                    .closeTable(35)
                    .expect("(p,v1)");
            assertThat(join.metric("table.rowsLate")).isZero();
        }
    }

    @Test
    void tableTimeSurvivesARestore() {
        try (var join = new Enriching(STEADY, PLAIN)) {
            join.upsert("v1", 10).closeTable(100).job.restore(options -> options.parallelism(2));
            join.fact("p", 100).expect("(p,v1)").upsert("v2", 100);
            assertThat(join.metric("table.rowsLate")).isEqualTo(1);
        }
    }

    @Test
    void theWatermarkNeverRemovesTheNewestVersion() {
        try (var join = new Enriching(RESTORING, PLAIN)) {
            join.upsert("v1", 10).closeBoth(1_000_000).fact("q", 1_000_001);
            join.closeBoth(1_000_001).expect("(q,v1)");
        }
    }

    @Test
    void snapshotRowsHoldFromTheStartOfTime() {
        try (var join = new Enriching(RESTORING, VERSIONED)) {
            join.fact("p", 100).closeFacts(200).change(row("v1").withVersion(9).asSnapshot(), 500);
            join.change(row("v2").withVersion(8), 400).fact("q", 600).expect();
            join.closeTable(600).expect("(p,v1)", "(q,v2)");
        }
    }

    @Test
    void aSecondSnapshotIsNotHiddenByTheChangesBeforeIt() {
        try (var join = new Enriching(RESTORING, VERSIONED)) {
            join.change(row("v1").withVersion(1).asSnapshot(), 50)
                    .change(row("v2").withVersion(2), 100);
            join.change(row("v3").withVersion(3).asSnapshot(), 200);
            join.fact("p", 10).fact("q", 150).fact("r", 200);
            join.closeTable(200).expect("(p,v1)", "(q,v2)", "(r,v3)");
        }
    }

    @Test
    void maxAgeIsInclusiveAndSparesASnapshotRowWithoutATime() {
        try (var join = new Enriching(
                RESTORING,
                (facts, table) ->
                        explained(TemporalJoin.of(facts, forever(table)).maxAge(ms(30))))) {
            join.upsert("v1", 10).change(row("s:v").asSnapshot()).closeBoth(20);
            join.fact("p", 40).fact("q", 41).fact("s:r", 900);
            join.closeBoth(900).expect("(p,v1)", "(q,TOO_OLD)", "(s:r,s:v)");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aTtlEndsAVersionWhetherOrNotItHasBeenPruned(boolean prunesBetween) {
        try (var join = new Enriching(RESTORING, expiring(100))) {
            join.upsert("v1", 0);
            for (int time : new int[] {100, 101, 150, 151}) {
                join.fact("p" + time, time);
                if (prunesBetween) {
                    join.closeBoth(time);
                }
            }
            join.closeBoth(200).expect("(p100,v1)", "(p101,TOO_OLD)", "(p150,TOO_OLD)", "(p151,NO_VERSION_YET)");
            assertThat(join.job.stateEntries()).isEmpty();
        }
    }

    @Test
    void aSnapshotRowWithoutATimeStartsItsTtlAtTheFirstClosedTime() {
        try (var join = new Enriching(RESTORING, expiring(100))) {
            join.change(row("v1").asSnapshot())
                    .closeBoth(1_000)
                    .fact("p", 1_100)
                    .fact("q", 1_101);
            join.closeBoth(1_200).expect("(p,v1)", "(q,TOO_OLD)");
            assertThat(join.job.stateEntries()).isEmpty();
        }
    }

    @Test
    void aTtlAddedAtARestoreFreesUntouchedKeys() {
        try (var join = new Enriching(STEADY, PLAIN)) {
            join.upsert("v1", 100).closeBoth(120).job.upgrade(Enriching.wired(expiring(50)));
            assertThat(join.closeBoth(149).metric("table.rowsHeld")).isEqualTo(1);
            assertThat(join.closeBoth(200).job.stateEntries()).isEmpty();
        }
    }

    @Test
    void anIdleTableLetsFactsFollowTheirOwnWatermarkAndAnEndedOneHoldsNone() {
        try (var join = new Enriching(RESTORING, PLAIN)) {
            join.upsert("v1", 0)
                    .closeTable(0)
                    .fact("p", 5_000)
                    .closeFacts(5_000)
                    .expect();
            join.job.idle(TABLE);
            join.expect("(p,v1)").job.end(TABLE);
            join.fact("q", 9_000).expect("(q,v1)");
            assertThat(join.outputWatermark()).isEqualTo(5_000);
            assertThat(join.job.end(FACTS).outputWatermark(OUT)).isEqualTo(Long.MAX_VALUE);
        }
    }

    @Test
    void aDrainStopsForRestoresAndNeitherWatermarkNorPruningOvertakesIt() {
        try (var join = new Enriching(STEADY, PLAIN)) {
            List<String> expected = new ArrayList<>();
            for (int time = 0; time < 1_000; time++) {
                join.upsert("v" + time, time).fact("p" + time, time);
                expected.add("(p" + time + ",v" + time + ")");
            }
            join.job.holdMail();
            join.closeFacts(998).closeTable(2_000).fact("q", 999);
            assertThat(join.metric("fact.rowsHeld")).isBetween(500L, 999L);
            join.job.restore(options -> options.parallelism(2)).release();
            expected.add("(q,v999)");
            List<Emitted<String>> results = join.job.take(OUT);
            assertThat(results)
                    .noneMatch(Emitted::trailsWatermark)
                    .map(Emitted::value)
                    .isEqualTo(expected);
        }
    }

    @Test
    void aRichJoinerSeesTheMissAndTheVersionsTime() {
        try (var join = new Enriching(
                RESTORING,
                (facts, table) -> TemporalJoin.of(facts, forever(table))
                        .on(Words::key)
                        .uid(Words.UID)
                        .left(new Describing()))) {
            join.upsert("v1", 10).fact("p", 5).fact("q", 15).closeTable(15);
            join.expect("5 Optional[NO_VERSION_YET] OptionalLong.empty", "15 Optional.empty OptionalLong[10]");
        }
    }

    @Test
    void mistakesAreNamed() {
        try (var join = new Enriching(STEADY, PLAIN)) {
            assertThatThrownBy(() -> join.fact("p")).hasMessageContaining("A fact row of \"join\" has no timestamp");
        }
        try (var join = new Enriching(STEADY, PLAIN)) {
            assertThatThrownBy(() -> join.change(row("v")))
                    .hasStackTraceContaining("A table row of \"join\" has no timestamp");
        }
        try (var join = new Enriching(
                STEADY,
                (facts, table) ->
                        explained(TemporalJoin.of(facts, forever(table)).failOnLate()))) {
            assertThatThrownBy(() -> join.closeBoth(10).fact("p", 10)).hasMessageContaining("fail on late rows");
        }
        for (String text : List.of("1h processing-time", "1h event-time since-access")) {
            assertRefused(
                    "has the retention \"" + text + "\"",
                    (facts, table) -> explained(TemporalJoin.of(
                            facts,
                            table.retain(Retention.parse(text), OnExpiry.DELETE).uid("t"))));
        }
        assertRefused(
                "Call on(key)",
                (facts, table) ->
                        TemporalJoin.of(facts, forever(table)).uid("j").inner(Words::pair));
        assertRefused(
                "has no uid",
                (facts, table) ->
                        TemporalJoin.of(facts, forever(table)).on(Words::key).inner(Words::pair));
        assertRefused(
                "maxAge -1ms is negative",
                (facts, table) ->
                        explained(TemporalJoin.of(facts, forever(table)).maxAge(ms(-1))));
    }

    static void assertRefused(String message, Enriching.Definition definition) {
        assertThatThrownBy(() -> new Enriching(STEADY, definition).close()).hasStackTraceContaining(message);
    }

    private static final class Describing extends RichJoiner<String, String, String> {
        private static final long serialVersionUID = 1L;

        @Override
        public String join(String fact, String row) {
            return context().timestamp() + " " + context().miss() + " "
                    + context().rightTime();
        }
    }
}
