package dev.braid.join.tables;

import static dev.braid.join.tables.Tables.A;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Emitted;
import dev.braid.join.testing.Inlet;
import dev.braid.join.testing.Outlet;
import dev.braid.join.testing.PipelineDriver;
import dev.braid.table.Change;
import dev.braid.table.ChangelogTable;
import dev.braid.table.OnExpiry;
import dev.braid.table.TableRows;
import dev.braid.table.ValueMerger;
import dev.braid.ttl.Retention;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFilterFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;

/** Tables on their own. They are tested here because the driver is. */
class ChangelogTableTest {
    private static final Retention HOUR = Retention.processingTime(Duration.ofHours(1));
    private static final Duration TTL = Duration.ofMillis(100);

    @Test
    void emitsOnlyWhatChangesTheTable() {
        try (var job = new Tables(in -> in.forever(A))) {
            job.put(A, 1, null, 5).expect("1: 1>null=5");
            job.put(A, 1, null, 5).delete(A, 2).expect();
            job.put(A, 1, null, 6).expect("1: 1>null=6");
            job.delete(A, 1).delete(A, 1).expect("1 deleted");
            assertThat(job.driver.stateEntries()).isEmpty();
        }
    }

    private static final class Negative extends RichFilterFunction<Item> {
        private static final long serialVersionUID = 1L;

        private transient Integer least;

        @Override
        public void open(OpenContext context) {
            least = 0;
        }

        @Override
        public boolean filter(Item row) {
            return row.value() < least;
        }
    }

    @Test
    void aRichDeleteConditionIsOpened() {
        try (var job = new Tables(
                in -> in.builder(A).deleteWhen(new Negative()).keepForever().uid("a"))) {
            job.put(A, 1, null, 5).put(A, 1, null, -1).expect("1: 1>null=5", "1 deleted");
        }
    }

    @Test
    void itsChangesRebuildIt() {
        try (var job = new Tables(in -> ChangelogTable.fromChanges(in.forever(A).changes())
                .keepForever()
                .uid("copy"))) {
            job.put(A, 1, null, 5, 10).put(A, 2, null, 6, 20).send(A, Change.delete(1), 30);
            job.expectTimed("1: 1>null=5 @10", "2: 2>null=6 @20", "1 deleted @30");
        }
    }

    @Test
    void upsertsCanCarryTheirOwnVersionsAndDeletes() {
        var rows = new Inlet<>("rows", TypeInformation.of(Item.class));
        var changes = new Outlet<Change<Integer, Item>>("changes");
        try (var job = PipelineDriver.start(
                DriverOptions.defaults(),
                wiring -> wiring.output(
                        changes,
                        ChangelogTable.fromUpserts(wiring.input(rows), Item::id)
                                .deleteWhen(item -> item.ref() == null)
                                .orderBy(item -> (long) item.value(), HOUR)
                                .keepForever()
                                .uid("t")
                                .changes()))) {
            for (Item item : List.of(
                    new Item(1, 7, 2), new Item(1, 8, 1), new Item(1, 9, 2), new Item(1, null, 4), new Item(1, 6, 3))) {
                job.sendUntimed(rows, item);
            }
            assertThat(job.take(changes))
                    .map(Emitted::value)
                    .containsExactly(
                            Change.upsert(1, new Item(1, 7, 2)), Change.upsert(1, new Item(1, 9, 2)), Change.delete(1));
            assertThat(job.metric("t", "braid.table.rowsStale")).containsExactly(2L);

            job.processingTime(Duration.ofMinutes(59).toMillis());
            assertThat(job.stateEntries()).isNotEmpty();
            job.processingTime(Duration.ofMinutes(70).toMillis());
            assertThat(job.stateEntries()).isEmpty();
        }
    }

    @Test
    void aStreamedChangeReplacesASnapshotRowOfALaterPosition() {
        try (var job = new Tables(
                in -> in.builder(A).orderByChangeVersions(HOUR).keepForever().uid("t"))) {
            job.send(A, row(1, 5, 100).asSnapshot(), 0)
                    .send(A, row(1, 6, 90), 0)
                    .expect("1: 1>null=5", "1: 1>null=6");
            job.send(A, row(1, 7, 90).asSnapshot(), 0).expect();
            job.send(A, row(1, 8, 200).asSnapshot(), 0).expect("1: 1>null=8");
        }
    }

    @Test
    void aLateChangeAppliesAtTheFirstOpenTime() {
        try (var job = new Tables(in -> in.forever(A))) {
            job.watermark(100).put(A, 1, null, 5, 40).expectTimed("1: 1>null=5 @100");
            assertThat(job.metric("table0", "table.rowsLate")).isOne();
        }
    }

    @Test
    void aRowLivesThroughItsTtlFromItsLastWrite() {
        try (var job = new Tables(in -> in.builder(A).expireAfter(TTL).uid("t"))) {
            job.put(A, 1, null, 5, 0).put(A, 1, null, 5, 50).expect("1: 1>null=5");
            job.watermark(150).expect();
            job.watermark(151).expectTimed("1 deleted @151");
            assertThat(job.metric("t", "table.rowsExpired")).isOne();
            assertThat(job.driver.stateEntries()).isEmpty();
        }
    }

    @Test
    void theEndOfInputExpiresNothing() {
        try (var job = new Tables(in -> in.builder(A).expireAfter(TTL).uid("t"))) {
            job.put(A, 1, null, 5, 0).driver.end(job.inlets.get(A));
            job.expect("1: 1>null=5");
        }
    }

    @Test
    void rowsExpireByTheClockWithoutAnyInput() {
        try (var job =
                new Tables(in -> in.builder(A).retain(HOUR, OnExpiry.DELETE).uid("t"))) {
            job.put(A, 1, null, 5).expect("1: 1>null=5");
            job.clock(Duration.ofMinutes(59).toMillis()).expect();
            job.clock(Duration.ofMinutes(60).toMillis()).expect("1 deleted");
        }
    }

    @Test
    void retentionChangesAcrossSavepoints() {
        try (var job = new Tables(in -> in.builder(A).keepForever().uid("t"))) {
            job.put(A, 1, null, 1, 100)
                    .put(A, 2, null, 2, 200)
                    .put(A, 3, null, 3)
                    .take();
            job.upgrade(in -> in.builder(A).expireAfter(Duration.ofMillis(50)).uid("t"));
            job.watermark(160).expect("1 deleted");
            job.upgrade(in -> in.builder(A).expireAfter(TTL).uid("t"));
            job.watermark(255).expect();
            job.watermark(265).expect("3 deleted");
            job.upgrade(in -> in.builder(A).keepForever().uid("t"));
            job.watermark(1_000).expect();
            job.upgrade(in -> in.builder(A).retain(HOUR, OnExpiry.DELETE).uid("t"));
            job.clock(Duration.ofMinutes(59).toMillis()).expect();
            job.clock(Duration.ofMinutes(60).toMillis()).expect("2 deleted");
            assertThat(job.driver.stateEntries()).isEmpty();
        }
    }

    @Test
    void aTruncateDeletesEarlierRowsEverywhereAndStaysAsAFloor() {
        try (var job = new Tables(in -> in.builder(A)
                .orderByChangeVersions(HOUR)
                .acceptTruncates()
                .keepForever()
                .uid("t"))) {
            job.send(A, row(1, 1, 10), 0)
                    .send(A, row(2, 2, 11), 0)
                    .send(A, row(3, 3, 30), 0)
                    .take();
            job.send(A, Change.<Integer, Item>truncate().withVersion(20), 5)
                    .expectTimed("1 deleted @5", "2 deleted @5");
            job.driver.restore(options -> options.parallelism(3));
            job.send(A, row(4, 4, 19), 0)
                    .send(A, Change.<Integer, Item>truncate().withVersion(20), 5)
                    .expect();
            job.send(A, row(1, 1, 21), 0).put(A, 5, null, 5).expect("1: 1>null=1", "5: 5>null=5");
        }
    }

    @Test
    void aLargeTruncateSurvivesRestoresAndHoldsTheWatermark() {
        try (var job = new Tables(
                DriverOptions.defaults().restoreBetweenInputs(false),
                in -> in.builder(A)
                        .orderByChangeVersions(HOUR)
                        .acceptTruncates()
                        .keepForever()
                        .uid("t"))) {
            for (int id = 0; id < 1_000; id++) {
                job.send(A, row(id, 0, id), 0);
            }
            job.take();
            job.driver.holdMail();
            job.send(A, Change.<Integer, Item>truncate().withVersion(5_000), 5)
                    .watermark(100)
                    .driver
                    .step();
            assertThat(job.driver.outputWatermark(job.outlet)).isLessThan(5);
            var deletes = new ArrayList<>(job.take());
            assertThat(deletes).hasSizeBetween(1, 999);
            job.driver.restore(options -> options.parallelism(3)).release();
            deletes.addAll(job.take());
            assertThat(deletes)
                    .map(emitted -> emitted.value().key())
                    .hasSize(1_000)
                    .doesNotHaveDuplicates();
            assertThat(job.driver.stateEntries()).isEmpty();
        }
    }

    @Test
    void aMergerCompletesUpdatesFromTheStoredRow() {
        ValueMerger<Item> keepsRef = (stored, update) ->
                update.ref() == null && stored != null ? new Item(update.id(), stored.ref(), update.value()) : update;
        try (var job =
                new Tables(in -> in.builder(A).merge(keepsRef).keepForever().uid("t"))) {
            job.put(A, 1, 7, 1).put(A, 1, null, 2).put(A, 1, null, 2).expect("1: 1>7=1", "1: 1>7=2");
            job.delete(A, 1).put(A, 1, null, 3).expect("1 deleted", "1: 1>null=3");
        }
    }

    @Test
    void sumsLeaveNoTraceOfWhatWasTakenBack() {
        try (var job = new Tables(in -> in.forever(A)
                .groupBy(Item::ref)
                .sum(item -> Math.pow(10, item.value()))
                .uid("sum"))) {
            job.put(A, 1, 7, -1).put(A, 2, 7, 30).take();
            job.delete(A, 2).expect("7: 0.1");
        }
        try (var job = new Tables(in -> in.forever(A)
                .groupBy(Item::ref)
                .sum(item -> BigDecimal.valueOf(150, item.value()))
                .uid("sum"))) {
            job.put(A, 1, 7, 2).put(A, 2, 7, 4).delete(A, 2).expect("7: 1.50", "7: 1.5150", "7: 1.50");
        }
    }

    @Test
    void rowsThatCollideOnANewKeyGiveWayToEachOther() {
        try (var job = new Tables(in -> in.forever(A).rekey(Item::ref).uid("by-ref"))) {
            job.put(A, 1, 7, 1).put(A, 2, 8, 2).put(A, 1, 8, 1).put(A, 2, 7, 2);
            Map<String, String> table = new HashMap<>();
            job.take().stream()
                    .map(Emitted::value)
                    .forEach(change ->
                            table.compute(change.key(), (key, old) -> change.isUpsert() ? change.value() : null));
            assertThat(table).isEqualTo(Map.of("8", "1>8=1", "7", "2>7=2"));
            assertThat(job.metric("by-ref", "keyCollisions")).isOne();
        }
    }

    @Test
    void changelogRowsGoBothWays() {
        var in = new Inlet<>("in", Types.ROW(Types.INT, Types.STRING));
        var out = new Outlet<Row>("out");
        try (var job = PipelineDriver.start(DriverOptions.defaults(), wiring -> {
            var table = TableRows.fromChangelog(wiring.input(in), row -> row.<Integer>getFieldAs(0), Types.INT);
            wiring.output(out, TableRows.toChangelog(table.keepForever().uid("t"), "rows"));
        })) {
            job.sendUntimed(in, Row.ofKind(RowKind.UPDATE_AFTER, 1, "a"))
                    .sendUntimed(in, Row.ofKind(RowKind.INSERT, 1, "a"))
                    .sendUntimed(in, Row.ofKind(RowKind.UPDATE_AFTER, 1, "b"))
                    .sendUntimed(in, Row.ofKind(RowKind.DELETE, 1, null));
            assertThat(job.take(out))
                    .map(emitted -> emitted.value().toString())
                    .containsExactly("+I[1, a]", "-U[1, a]", "+U[1, b]", "-D[1, b]");
        }
    }

    private static Change<Integer, Item> row(int id, int value, long version) {
        return Change.upsert(id, new Item(id, null, value)).withVersion(version);
    }
}
