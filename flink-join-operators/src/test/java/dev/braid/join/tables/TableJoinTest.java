package dev.braid.join.tables;

import static dev.braid.join.tables.Tables.A;
import static dev.braid.join.tables.Tables.B;
import static dev.braid.join.tables.Tables.C;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.join.MultiJoin;
import dev.braid.join.TableJoin;
import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Emitted;
import dev.braid.table.Change;
import dev.braid.table.ChangelogTable;
import dev.braid.table.OnExpiry;
import dev.braid.ttl.BraidOptions;
import dev.braid.ttl.Retention;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.configuration.MemorySize;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Table joins by example. Results show only the two rows' values. */
class TableJoinTest {
    private static final Retention TTL = Retention.eventTime(Duration.ofMillis(100));
    private static final DriverOptions LONG_INPUT = DriverOptions.defaults().restoreBetweenInputs(false);

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void expiryAsADeleteComesOnce(boolean foreign) {
        try (var job = new Tables(
                in -> inner(in.builder(A).retain(TTL, OnExpiry.DELETE).uid("a"), in.forever(B), foreign))) {
            job.put(B, 1, null, 7, 0).put(A, 1, 1, 5, 0).expectTimed("1: 5,7 @0");
            job.watermark(201).expectTimed("1 deleted @200");
            job.send(A, Change.delete(1), 210).expect();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void expiryAsForgettingLeavesTheResultUntilTheRealDelete(boolean foreign) {
        try (var job = new Tables(
                in -> inner(in.builder(A).retain(TTL, OnExpiry.FORGET).uid("a"), in.forever(B), foreign))) {
            job.put(B, 1, null, 7, 0).put(A, 1, 1, 5, 0).expect("1: 5,7");
            job.watermark(201).put(B, 1, null, 8, 205).expect();
            assertThat(job.metric("join", "left.rowsHeld")).isZero();
            job.send(A, Change.delete(1), 210).expect("1 deleted");
            job.send(B, Change.delete(1), 220).expect();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void forgettingBothSidesFreesAllStateAndDeletesStillPass(boolean foreign) {
        try (var job = new Tables(in -> inner(
                in.builder(A).retain(TTL, OnExpiry.FORGET).uid("a"),
                in.builder(B).retain(TTL, OnExpiry.FORGET).uid("b"),
                foreign))) {
            job.put(B, 1, null, 7, 0).put(A, 1, 1, 5, 0).expect("1: 5,7");
            job.watermark(201).clock(Duration.ofHours(2).toMillis()).expect();
            assertThat(job.driver.stateEntries()).isEmpty();
            job.send(A, Change.delete(1), 210).expect("1 deleted");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theDeleteOfAForgottenRightRowReachesItsResults(boolean foreign) {
        try (var job = new Tables(in ->
                inner(in.forever(A), in.builder(B).retain(TTL, OnExpiry.FORGET).uid("b"), foreign))) {
            job.put(B, 1, null, 7, 0).put(A, 1, 1, 5, 0).expect("1: 5,7");
            job.watermark(201).expect();
            job.send(B, Change.delete(1), 210).send(B, Change.delete(1), 210).expect("1 deleted");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aResultOutlivedByNoRowIsDeletedWhenOneReturnsAndGoes(boolean foreign) {
        try (var job = new Tables(in -> inner(
                in.builder(A).retain(TTL, OnExpiry.FORGET).uid("a"),
                in.builder(B).retain(TTL, OnExpiry.FORGET).uid("b"),
                foreign))) {
            job.put(B, 1, null, 7, 0).put(A, 1, 1, 5, 0).watermark(201).expect("1: 5,7");
            job.put(A, 1, 1, 6, 210).send(A, Change.delete(1), 220).expect("1 deleted");
        }
    }

    @Test
    void retentionIsForEachSide() {
        try (var job = new Tables(
                in -> inner(in.builder(A).retain(TTL, OnExpiry.DELETE).uid("a"), in.forever(B), true))) {
            job.put(B, 1, null, 7, 0).watermark(4_000).put(A, 9, 1, 5, 5_000).expectTimed("9: 5,7 @5000");
        }
    }

    @Test
    void aLookUpKeepsARowAliveIfItsTtlCountsFromAccess() {
        try (var job = new Tables(in -> inner(
                in.forever(A),
                in.builder(B).retain(TTL.sinceLastAccess(), OnExpiry.DELETE).uid("b"),
                true))) {
            job.put(B, 1, null, 7, 0).put(A, 9, 1, 5, 80).expect("9: 5,7");
            job.watermark(170).expect();
            job.watermark(190).expect("9 deleted");
        }
    }

    @Test
    void aLeftJoinFollowsItsRightRowEvenIfChangesComeTwice() {
        try (var job = new Tables(in -> TableJoin.of(in.forever(A), in.forever(B))
                .onPrimaryKey()
                .left((l, r) -> values(l, r))
                .uid("join"))) {
            job.put(A, 1, null, 1).put(A, 1, null, 1).expect("1: 1,-");
            job.put(B, 1, null, 5).put(B, 1, null, 5).expect("1: 1,5");
            job.put(B, 1, null, 6).put(B, 1, null, 6).expect("1: 1,6");
            job.delete(B, 1).delete(B, 1).expect("1: 1,-");
        }
    }

    @Test
    void aForeignKeyMovesWithoutFlicker() {
        try (var job = new Tables(in -> inner(in.forever(A), in.forever(B), true))) {
            job.put(B, 1, null, 11).put(B, 2, null, 22);
            job.put(A, 9, null, 0).expect();
            job.put(A, 9, 1, 0).expect("9: 0,11");
            job.put(A, 9, 2, 0).expect("9: 0,22");
            job.put(A, 9, 3, 0).expect("9 deleted");
            job.put(A, 9, null, 0).expect();
            job.delete(A, 9).expect();
            job.put(B, 1, null, 12).expect();
        }
    }

    @Test
    void theLastVersionWinsInEveryInterleaving() {
        Set<Long> staleAnswers = new HashSet<>();
        for (int seed = 0; seed < 12; seed++) {
            try (var job = new Tables(
                    LONG_INPUT.parallelism(4).interleaved(seed), in -> inner(in.forever(A), in.forever(B), true))) {
                for (int id = 1; id <= 4; id++) {
                    job.put(B, id, null, 10 * id);
                }
                job.driver.holdDeliveries();
                job.put(A, 9, 1, 0)
                        .put(A, 9, 2, 0)
                        .delete(A, 9)
                        .put(A, 9, 3, 0)
                        .put(A, 9, 4, 0)
                        .put(A, 9, 1, 0);
                job.driver.release();
                assertThat(job.take()).map(Emitted::value).endsWith(Change.upsert("9", "0,10"));
                staleAnswers.add(job.metric("join-results", "table.rowsStale"));
            }
        }
        assertThat(staleAnswers).as("answers did overtake each other").anyMatch(count -> count > 0);
    }

    @Test
    void aCompositeForeignKeyWithANullPartMatchesNothing() {
        try (var job = new Tables(in -> {
            ChangelogTable<Item, Item> byAll = in.forever(B)
                    .rekey(item -> item, TypeInformation.of(Item.class))
                    .uid("all");
            return TableJoin.of(in.forever(A), byAll)
                    .onForeignKey(item -> item)
                    .full((l, r) -> values(l, r))
                    .uid("join");
        })) {
            job.put(B, 1, 2, 3).expect("right(1>2=3): -,3");
            job.put(A, 1, null, 3).expect("left(1): 3,-");
            job.put(A, 1, 2, 3).expect("left(1): 3,3", "right(1>2=3) deleted");
        }
    }

    @Test
    void aRowWithManyDependantsIsAnsweredInChunksBetweenCheckpoints() {
        int dependants = Integer.getInteger("braid.dependants", 20_000);
        DriverOptions smallCache = LONG_INPUT.onRocksDb().set(BraidOptions.CACHE_SIZE, MemorySize.parse("256k"));
        try (var job = new Tables(smallCache, in -> inner(in.forever(A), in.forever(B), true))) {
            for (int id = 0; id < dependants; id++) {
                job.put(A, id, 1, 0, 0);
            }
            job.driver.holdMail();
            job.put(B, 1, null, 1, 10).driver.step();
            job.put(B, 1, null, 2, 20).watermark(100).driver.restore();
            job.watermark(100);

            Map<String, String> table = new HashMap<>();
            do {
                var chunk = job.take();
                assertThat(chunk).hasSizeLessThan(500).noneMatch(Emitted::trailsWatermark);
                chunk.forEach(emitted ->
                        table.put(emitted.value().key(), emitted.value().value()));
            } while (job.driver.step());
            assertThat(table).hasSize(dependants);
            assertThat(Set.copyOf(table.values())).containsExactly("0,2");
            assertThat(job.metric("join", "cacheBytes")).isLessThan(300_000);

            long reads = job.metric("join", "cacheHits") + job.metric("join", "cacheMisses");
            job.put(A, 5, 1, 1, 200).expect("5: 1,2");
            assertThat(job.metric("join", "cacheHits") + job.metric("join", "cacheMisses") - reads)
                    .isLessThan(12);
        }
    }

    @Test
    void threeInputsOfTenRowsGiveAThousandResultsFromThirty() {
        try (var job = new Tables(LONG_INPUT, in -> {
            MultiJoin<Integer> join = MultiJoin.on(Types.INT);
            var a = join.inner(in.forever(A), Item::ref);
            var b = join.inner(in.forever(B), Item::ref);
            var c = join.inner(in.forever(C), Item::ref);
            return join.select(rows -> 100 * rows.get(a).id()
                            + 10 * rows.get(b).id()
                            + rows.get(c).id())
                    .uid("join");
        })) {
            for (int id = 0; id < 30; id++) {
                job.put(id % 3, id / 3, 1, 0);
            }
            assertThat(job.take())
                    .map(emitted -> emitted.value().value())
                    .hasSize(1_000)
                    .doesNotHaveDuplicates();
            assertThat(List.of("input0", "input1", "input2", "queue"))
                    .map(label -> job.metric("join", label + ".rowsHeld"))
                    .containsExactly(10L, 10L, 10L, 0L);
            job.put(A, 0, 1, 99).expect();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 200})
    void aChangeReachesLeftRowsOfEveryLongKey(int rows) {
        KeySelector<Item, Long> scattered = item -> item.id() * 0x9E37_79B9_7F4A_7C15L;
        try (var job = new Tables(
                LONG_INPUT,
                in -> TableJoin.of(in.forever(A).rekey(scattered, Types.LONG).uid("scattered"), in.forever(B))
                        .onForeignKey(Item::ref)
                        .inner(TableJoinTest::values)
                        .uid("join"))) {
            for (int id = 0; id < rows; id++) {
                job.put(A, id, 1, id);
            }
            assertThat(job.put(B, 1, null, 7).take()).hasSize(rows);
        }
    }

    private static ChangelogTable<Integer, String> inner(
            ChangelogTable<Integer, Item> left, ChangelogTable<Integer, Item> right, boolean foreign) {
        var join = TableJoin.of(left, right);
        return foreign
                ? join.onForeignKey(Item::ref).inner(TableJoinTest::values).uid("join")
                : join.onPrimaryKey().inner(TableJoinTest::values).uid("join");
    }

    private static String values(Item left, Item right) {
        return (left == null ? "-" : left.value()) + "," + (right == null ? "-" : right.value());
    }
}
