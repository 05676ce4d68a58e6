package dev.braid.join;

import static dev.braid.join.Enriching.FACTS;
import static dev.braid.join.Enriching.OUT;
import static dev.braid.join.Enriching.TABLE;
import static dev.braid.join.Enriching.explained;
import static dev.braid.join.Enriching.forever;
import static dev.braid.join.Enriching.row;
import static dev.braid.join.TemporalJoinTest.assertRefused;
import static dev.braid.join.Words.RESTORING;
import static dev.braid.join.Words.STEADY;
import static dev.braid.join.Words.ms;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.common.Times;
import dev.braid.join.testing.Emitted;
import dev.braid.join.testing.Inlet;
import dev.braid.join.testing.PipelineDriver;
import dev.braid.table.Change;
import dev.braid.table.ChangelogTable;
import dev.braid.table.OnExpiry;
import dev.braid.ttl.Retention;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class LookupJoinTest {
    private static final Change<String, String> DELETE = Change.delete("k");

    enum Mode {
        PARTITIONED,
        BROADCAST;

        LookupJoin<String, String, String> of(DataStream<String> facts, ChangelogTable<String, String> table) {
            var join = LookupJoin.of(facts, table);
            return this == BROADCAST ? join.broadcast(1_000) : join;
        }

        Enriching.Definition plain() {
            return with(join -> join);
        }

        Enriching.Definition with(UnaryOperator<LookupJoin<String, String, String>> settings) {
            return (facts, table) -> explained(settings.apply(of(facts, forever(table))));
        }

        Enriching.Definition retaining(String retention) {
            return (facts, table) -> explained(of(
                    facts,
                    table.retain(Retention.parse(retention), OnExpiry.DELETE).uid("table")));
        }
    }

    @ParameterizedTest
    @EnumSource
    void factsWaitThroughRestoresUntilTheTableHasLoadedAndThenNeverAgain(Mode mode) {
        try (var join = new Enriching(RESTORING.parallelism(2), mode.plain())) {
            join.fact("p", 100)
                    .closeFacts(200)
                    .change(row("v1").asSnapshot(), 500)
                    .job
                    .idle(TABLE);
            join.job.restore(options -> options.parallelism(3).onRocksDb().restoreBetweenInputs(false));
            join.expect().closeFacts(200);
            assertThat(join.outputWatermark()).isEqualTo(Long.MIN_VALUE);
            join.job.watermark(TABLE, Times.LOADED);
            assertThat(Words.stamped(join.job.take(OUT))).containsExactly("(p,v1)@100");
            assertThat(join.outputWatermark()).isEqualTo(200);

            join.job.restore(options -> options.parallelism(4).onHeap());
            join.fact("q", 300)
                    .fact("r", 300)
                    .fact("s", 300)
                    .fact("t", 300)
                    .expect("(q,v1)", "(r,v1)", "(s,v1)", "(t,v1)");
            assertThat(join.closeFacts(900).outputWatermark()).isEqualTo(900);
            assertThat(join.metric("table.loaded")).isEqualTo(4);
            assertThat(join.job.end(FACTS).outputWatermark(OUT)).isEqualTo(Long.MAX_VALUE);
        }
    }

    @ParameterizedTest
    @EnumSource
    void theFirstWatermarkCanStandForTheEndOfLoading(Mode mode) {
        try (var join =
                new Enriching(RESTORING, mode.with(each -> each.loadedAtEnd().loadedAtFirstWatermark()))) {
            join.change(row("v1"), 5).fact("p", 100).expect();
            join.job.watermark(TABLE, 10);
            join.expect("(p,v1)");
        }
    }

    @ParameterizedTest
    @EnumSource
    void everyPartitionMustHaveLoaded(Mode mode) {
        var second = new Inlet<>("second", TABLE.type());
        try (var job = PipelineDriver.start(RESTORING.parallelism(2), wiring -> {
            var table = ChangelogTable.fromChanges(wiring.input(TABLE).union(wiring.input(second)));
            wiring.output(
                    OUT, explained(mode.of(wiring.input(FACTS), forever(table))).output());
        })) {
            job.sendUntimed(FACTS, "p").watermark(TABLE, 0).sendUntimed(second, row("v1"));
            assertThat(job.take(OUT)).isEmpty();
            assertThat(job.watermark(second, 0).take(OUT)).map(Emitted::value).containsExactly("(p,v1)");
        }
    }

    @ParameterizedTest
    @EnumSource
    void anEmptyTableReleasesFactsToo(Mode mode) {
        try (var join = new Enriching(RESTORING, mode.with(LookupJoin::loadedAtEnd))) {
            join.fact("p").closeTable(100).expect().job.end(TABLE);
            join.expect("(p,NO_VERSION_YET)");
            assertThat(join.job.stateEntries()).isEmpty();
        }
    }

    @Test
    void aStatedWatermarkIsTheSignal() {
        try (var join = new Enriching(RESTORING, Mode.PARTITIONED.with(j -> j.loadedAt(Instant.ofEpochMilli(50))))) {
            join.fact("p").upsert("v1", 10).job.watermark(TABLE, 49);
            join.upsert("v2", 49).expect().job.watermark(TABLE, 50);
            join.expect("(p,v2)");
        }
    }

    @Test
    void aRowIsTheSignalAlsoThroughAnotherOperator() {
        var rows = new Inlet<>("rows", Types.STRING);
        try (var job = PipelineDriver.start(STEADY.parallelism(2), wiring -> {
            var signalled = wiring.input(rows).assignTimestampsAndWatermarks(LookupJoin.loadedWhen("last"::equals));
            var table = ChangelogTable.fromUpserts(signalled, Words::key).merge((old, row) -> old + "+" + row);
            wiring.output(
                    OUT,
                    explained(LookupJoin.of(wiring.input(FACTS), forever(table)))
                            .output());
        })) {
            assertThat(job.sendUntimed(FACTS, "p").sendUntimed(rows, "first").take(OUT))
                    .isEmpty();
            assertThat(job.sendUntimed(rows, "last").take(OUT))
                    .map(Emitted::value)
                    .containsExactly("(p,null+first+last)");
        }
    }

    @ParameterizedTest
    @EnumSource
    void waitingFactsDrainInChunksAndKeepTheirOrder(Mode mode) {
        try (var join = new Enriching(STEADY, mode.plain())) {
            List<String> expected = new ArrayList<>();
            for (int i = 0; i < 1_000; i++) {
                join.fact("p" + i, 2_000 - i);
                expected.add("(p" + i + ",v)");
            }
            join.upsert("v", 0).closeFacts(3_000).job.holdMail();
            join.closeTable(0).fact("q", 3_001);
            assertThat(join.metric("fact.rowsHeld")).isBetween(500L, 999L);
            join.job.restore().release();
            expected.add("(q,v)");
            List<Emitted<String>> results = join.job.take(OUT);
            assertThat(results)
                    .noneMatch(Emitted::trailsWatermark)
                    .map(Emitted::value)
                    .isEqualTo(expected);
        }
    }

    @ParameterizedTest
    @EnumSource
    void eachMissHasItsReasonAndADeleteIsForgottenInTime(Mode mode) {
        try (var join = new Enriching(RESTORING, mode.with(j -> j.rememberDeletes(ms(1_600))))) {
            join.closeTable(0).fact("null:p").fact("q").expect("(null:p,NULL_KEY)", "(q,NO_VERSION_YET)");
            join.change(row("v1")).change(DELETE).fact("r").expect("(r,DELETED)");
            join.change(row("v2")).fact("s").expect("(s,v2)").change(DELETE).job.processingTime(1_599);
            join.fact("t").expect("(t,DELETED)").job.processingTime(1_600);
            join.fact("u").expect("(u,NO_VERSION_YET)");
            assertThat(join.job.stateEntries()).isEmpty();
            assertThat(join.metric("miss.deleted")).isEqualTo(2);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aTtlIsTheTablesOwnAndDropsNoWaitingFact(Mode mode) {
        try (var join = new Enriching(RESTORING, mode.plain())) {
            join.upsert("c1", 0).closeBoth(4_999).fact("o1", 5_000).expect("(o1,c1)");
        }
        try (var join = new Enriching(RESTORING, mode.retaining("100ms event-time"))) {
            join.fact("o1", 0).closeFacts(5_000).upsert("c1", 0).closeTable(0).expect("(o1,c1)");
            join.fact("o2", 5_001).expect("(o2,TOO_OLD)");
            assertThat(join.metric("table.rowsHeld")).isZero();
        }
    }

    @ParameterizedTest
    @EnumSource
    void aRowIsTooOldFromTheEndOfItsTtlWheneverItIsCleanedUp(Mode mode) {
        long hour = 3_600_000;
        try (var join = new Enriching(STEADY, mode.retaining("1h processing-time"))) {
            join.closeTable(0).job.processingTime(1);
            join.change(row("v")).job.processingTime(hour);
            join.fact("p").expect("(p,v)").job.processingTime(hour + 1);
            join.fact("q").expect("(q,TOO_OLD)").job.processingTime(hour + 180_000);
            join.fact("r").expect("(r,TOO_OLD)");
        }
        try (var join = new Enriching(STEADY, mode.retaining("1h event-time"))) {
            join.upsert("v", 0).closeTable(0);
            join.fact("q", hour + 1).fact("p", hour).expect("(p,v)", "(q,TOO_OLD)");
        }
    }

    @ParameterizedTest
    @EnumSource
    void aTableWithTruncatesOnAnEndlessInputLoadsAtItsFirstWatermark(Mode mode) {
        try (var join = new Enriching(
                STEADY,
                (facts, table) -> explained(mode.of(
                        facts,
                        forever(table.orderByChangeVersions(Retention.forever()).acceptTruncates()))))) {
            join.change(row("v")).fact("p").expect().closeTable(0).expect("(p,v)");
        }
    }

    @ParameterizedTest
    @EnumSource
    void aLookupCountsAsAnAccess(Mode mode) {
        try (var join = new Enriching(RESTORING, mode.retaining("160ms processing-time since-access"))) {
            join.change(row("a:v")).change(row("b:v")).closeTable(0).job.processingTime(100);
            join.fact("a:p").job.processingTime(200);
            join.fact("a:q").fact("b:r").expect("(a:p,a:v)", "(a:q,a:v)", "(b:r,TOO_OLD)");
        }
    }

    @ParameterizedTest
    @EnumSource
    void aTtlAddedAtARestoreFreesUntouchedKeys(Mode mode) {
        try (var join = new Enriching(STEADY, mode.plain())) {
            join.change(row("v")).closeTable(0).job.processingTime(1_000);
            join.job
                    .upgrade(Enriching.wired(mode.retaining("160ms processing-time")))
                    .processingTime(1_159);
            assertThat(join.metric("table.rowsHeld")).isEqualTo(1);
            join.job.processingTime(1_160);
            assertThat(join.metric("table.rowsHeld")).isZero();
        }
    }

    @ParameterizedTest
    @EnumSource
    void aLateFactIsDivertedOrAnsweredAtTheFirstOpenTime(Mode mode) {
        try (var join = new Enriching(STEADY, mode.plain())) {
            join.upsert("v", 0).closeBoth(100).job.restore();
            assertThat(join.fact("p", 100).expect().takeLate()).containsExactly("p");
            join.job.upgrade(Enriching.wired(mode.with(LookupJoin::acceptLate)));
            assertThat(Words.stamped(join.fact("q", 50).job.take(OUT))).containsExactly("(q,v)@101");
            assertThat(join.metric("fact.rowsLate")).isEqualTo(2);
        }
    }

    @Test
    void unshuffledFactsAreNotLateByAnotherPartitionsTimeAfterARescale() {
        try (var join = new Enriching(STEADY, Mode.BROADCAST.plain())) {
            join.upsert("v", 0).closeBoth(100).job.restore(options -> options.parallelism(2));
            assertThat(join.fact("p", 50).take()).containsExactly("(p,v)");
        }
    }

    @Test
    void aBroadcastTableFailsPastItsCapAndDeletesMakeRoom() {
        try (var join = new Enriching(STEADY, Mode.PARTITIONED.with(j -> j.broadcast(2)))) {
            for (int i = 0; i < 5; i++) {
                join.change(row(i + ":v")).change(Change.delete("" + i)).job.processingTime(i + 1);
            }
            join.change(row("a:v")).change(row("b:v")).change(row("b:w")).closeTable(0);
            join.fact("2:p").fact("3:q").expect("(2:p,NO_VERSION_YET)", "(3:q,DELETED)");
            assertThatThrownBy(() -> join.job.upgrade(Enriching.wired(Mode.PARTITIONED.with(j -> j.broadcast(1)))))
                    .hasStackTraceContaining("outgrown its cap of 1 rows");
            assertThatThrownBy(() -> join.change(row("c:v")))
                    .hasStackTraceContaining("The broadcast table of \"join\" has outgrown its cap of 2 rows");
        }
    }

    @Test
    void mistakesAreNamed() {
        assertRefused("cap 0 is not positive", Mode.PARTITIONED.with(join -> join.broadcast(0)));
        assertRefused(
                "contradict", Mode.PARTITIONED.with(join -> join.acceptLate().failOnLate()));
        assertRefused(
                "can only be used on a 'keyed stream'",
                (facts, table) -> Mode.BROADCAST
                        .of(facts, forever(table))
                        .on(Words::key)
                        .uid("j")
                        .inner(new Stateful()));
        try (var join = new Enriching(STEADY, Mode.PARTITIONED.plain())) {
            join.change(row("v"));
            assertThatThrownBy(() -> join.job.upgrade(Enriching.wired(Mode.BROADCAST.plain())))
                    .hasStackTraceContaining("\"lookup join (partitioned)\" into \"lookup join (broadcast)\"");
        }
    }

    private static final class Stateful extends RichJoiner<String, String, String> {
        private static final long serialVersionUID = 1L;

        @Override
        public void open(OpenContext context) {
            getRuntimeContext().getState(new ValueStateDescriptor<>("seen", Types.LONG));
        }

        @Override
        public String join(String fact, String row) {
            return fact;
        }
    }
}
