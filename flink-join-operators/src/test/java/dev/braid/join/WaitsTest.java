package dev.braid.join;

import static dev.braid.join.Enriching.explained;
import static dev.braid.join.Enriching.forever;
import static dev.braid.join.Words.STEADY;
import static dev.braid.join.Words.drive;
import static dev.braid.join.Words.interval;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.join.testing.PipelineDriver;
import org.apache.flink.testutils.logging.LoggerAuditingExtension;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.slf4j.event.Level;

/** A join that waits says what for, though no further row comes. */
class WaitsTest {
    @RegisterExtension
    final LoggerAuditingExtension log = new LoggerAuditingExtension("dev.braid.waiting", Level.WARN);

    @RegisterExtension
    final LoggerAuditingExtension results = new LoggerAuditingExtension("dev.braid.results", Level.WARN);

    @Test
    void factsThatWaitForATableToLoadAreReportedEachMinuteUntilItHas() {
        try (var join = new Enriching(STEADY, (facts, table) -> explained(LookupJoin.of(facts, forever(table))))) {
            pass(join.fact("p").job, 0, 50);
            assertThat(log.getMessages()).isEmpty();
            pass(join.job, 50, 60);
            assertThat(log.getMessages())
                    .singleElement()
                    .asString()
                    .contains("lookup join \"join\"", "since 1970-01-01T00:00:10Z", "table input", "first watermark");
            pass(join.job, 60, 120);
            assertThat(log.getMessages()).hasSize(2);
            pass(join.closeTable(0).job, 120, 300);
            assertThat(log.getMessages()).hasSize(2);
        }
    }

    @Test
    void factsThatWaitForATablesTimeNameIt() {
        try (var join = new Enriching(STEADY, (facts, table) -> explained(TemporalJoin.of(facts, forever(table))))) {
            pass(join.fact("p", 100).closeFacts(200).job, 0, 60);
            assertThat(log.getMessages())
                    .singleElement()
                    .asString()
                    .contains("facts (1 in", ": the table input has sent no watermark", "quietPeriod");
        }
    }

    @Test
    void anOuterJoinSaysThatItsInputsAreIdle() {
        try (var join = drive(STEADY, (l, r) -> interval(l, r, 0, 10).left(Words::pair))) {
            pass(join.left("a", 100).leftIdle().rightIdle().pipeline(), 0, 60);
            assertThat(log.getMessages())
                    .singleElement()
                    .asString()
                    .contains("the left input is idle; the right input is idle");
        }
    }

    @Test
    void nothingIsSaidWhileTimeMovesOrNoResultWaits() {
        try (var outer = drive(STEADY, (l, r) -> interval(l, r, 0, 1_000).left(Words::pair));
                var inner = drive(STEADY, (l, r) -> interval(l, r, 0, 1_000).inner(Words::pair))) {
            outer.left("a", 100);
            for (int second = 0; second < 300; second += 30) {
                pass(outer.watermark(second).pipeline(), second, second + 30);
            }
            pass(inner.left("a", 100).pipeline(), 0, 300);
            assertThat(log.getMessages()).isEmpty();
        }
    }

    @Test
    void aChangeThatFactsHaveNotWaitedForIsReported() {
        try (var join = new Enriching(STEADY, (facts, table) -> explained(TemporalJoin.of(facts, forever(table))))) {
            join.upsert("v1", 10).job.idle(Enriching.TABLE);
            join.fact("p", 100).closeFacts(100).expect("(p,v1)").upsert("v2", 90);
            assertThat(results.getMessages())
                    .singleElement()
                    .asString()
                    .contains("a change to the table is late (1 in", "add grace");
        }
    }

    private static void pass(PipelineDriver job, int fromSecond, int toSecond) {
        for (int second = fromSecond + 1; second <= toSecond; second++) {
            job.processingTime(second * 1_000L);
        }
    }
}
