package dev.braid.join;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.engine.keys.KeyParts;
import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Emitted;
import dev.braid.join.testing.Inlet;
import dev.braid.join.testing.Outlet;
import dev.braid.join.testing.PipelineDriver;
import dev.braid.join.testing.Wiring;
import dev.braid.table.Change;
import dev.braid.table.ChangelogTable;
import java.math.BigDecimal;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Every operator matches decimals by value, and refuses state that it could not find again. */
class KeyRestoreTest {
    private static final DriverOptions OPTIONS = Words.STEADY.parallelism(2);
    private static final List<String> DECIMALS = List.of(BigDecimal.class.getName());

    private final Inlet<String> facts = new Inlet<>("facts", Types.STRING);
    private final Inlet<String> rows = new Inlet<>("rows", Types.STRING);
    private final Outlet<String> out = new Outlet<>("out");

    /** Each pairs a fact with the row of its key, which it makes by the one selector for both. */
    private enum Job {
        INTERVAL,
        TEMPORAL,
        PARTITIONED_LOOKUP,
        BROADCAST_LOOKUP,
        PRIMARY_KEY,
        FOREIGN_KEY,
        REKEY,
        MULTI_JOIN;

        DataStream<String> wire(
                DataStream<String> facts, DataStream<String> rows, KeySelector<String, BigDecimal> key) {
            return switch (this) {
                case INTERVAL ->
                    IntervalJoin.of(facts, rows)
                            .on(key, key, Types.BIG_DEC)
                            .between(Words.ms(-100), Words.ms(100))
                            .uid("join")
                            .inner(Words::pair)
                            .output();
                case TEMPORAL -> enriched(TemporalJoin.of(facts, table(rows, key, "rows")), key);
                case PARTITIONED_LOOKUP -> enriched(LookupJoin.of(facts, table(rows, key, "rows")), key);
                case BROADCAST_LOOKUP ->
                    enriched(LookupJoin.of(facts, table(rows, key, "rows")).broadcast(100), key);
                case PRIMARY_KEY -> paired(table(facts, key, "facts"), table(rows, key, "rows"));
                case FOREIGN_KEY ->
                    upserts(TableJoin.of(byRow(rows, "rows"), table(facts, key, "facts"))
                            .onForeignKey(key)
                            .inner((row, fact) -> Words.pair(fact, row))
                            .uid("join"));
                case REKEY ->
                    paired(
                            table(facts, key, "facts"),
                            byRow(rows, "rows").rekey(key, Types.BIG_DEC).uid("rekeyed"));
                case MULTI_JOIN -> {
                    MultiJoin<BigDecimal> join = MultiJoin.on(Types.BIG_DEC);
                    var fact = join.inner(table(facts, key, "facts"));
                    var row = join.inner(byRow(rows, "rows"), key);
                    yield upserts(join.select(all -> Words.pair(all.get(fact), all.get(row)))
                            .uid("join"));
                }
            };
        }
    }

    @ParameterizedTest
    @EnumSource(Job.class)
    void decimalsMatchByValueAcrossARestoreWithAnEqualSelector(Job job) {
        try (var driver = PipelineDriver.start(OPTIONS, wire(job, KeyRestoreTest::decimal))) {
            driver.send(rows, "1.50:x", 10).send(rows, "2:y", 10);
            driver.upgrade(wire(job, row -> new BigDecimal(row.split(":", -1)[0]).setScale(5)));
            assertThat(pairsOf(driver, "1.5:a", "2.000:b", "1.51:c"))
                    .containsExactlyInAnyOrder("(1.5:a,1.50:x)", "(2.000:b,2:y)");
        }
    }

    @ParameterizedTest
    @EnumSource(Job.class)
    void aChangedSelectorIsRefused(Job job) {
        try (var driver = PipelineDriver.start(OPTIONS, wire(job, KeyRestoreTest::decimal))) {
            driver.send(rows, "1:x", 10).watermark(facts, 20).watermark(rows, 20);
            assertThatThrownBy(
                            () -> driver.upgrade(wire(job, row -> decimal(row).negate())))
                    .hasStackTraceContaining("JobStoppedException: Cannot restore")
                    .hasStackTraceContaining("gives a stored row another key than the one that it lies under")
                    .hasStackTraceContaining("Put the old selector back, or give the operator a new uid");
        }
    }

    @Test
    void aChangedSelectorIsRefusedOnRocksDbForRowsInPagesOfTheirOwn() {
        try (var driver = PipelineDriver.start(OPTIONS.onRocksDb(), wire(Job.PRIMARY_KEY, KeyRestoreTest::decimal))) {
            driver.send(rows, "1:x", 10).restore();
            assertThatThrownBy(() -> driver.upgrade(wire(Job.PRIMARY_KEY, row -> new BigDecimal(row))))
                    .hasStackTraceContaining("the key selector of its input \"right\" fails on a stored row");
        }
    }

    @Test
    void aSelectorMayComeToGiveNull() {
        try (var driver = PipelineDriver.start(OPTIONS, wire(Job.INTERVAL, KeyRestoreTest::decimal))) {
            driver.send(rows, "0:x", 10).send(rows, "1:y", 10);
            driver.upgrade(wire(Job.INTERVAL, row -> row.startsWith("0") ? null : decimal(row)));
            assertThat(pairsOf(driver, "0:a", "1:b")).containsExactly("(1:b,1:y)");
        }
    }

    @ParameterizedTest
    @EnumSource(Job.class)
    void aKeyThatWasStoredInAnotherFormIsRefusedWithTheSettingThatKeepsIt(Job job) {
        try (var driver =
                PipelineDriver.start(OPTIONS.set(KeyParts.BY_BYTES, DECIMALS), wire(job, KeyRestoreTest::decimal))) {
            driver.send(rows, "1.50:x", 10).send(rows, "2.50:y", 10).restore();
            assertThat(pairsOf(driver, "1.50:a", "2.5:b")).containsExactly("(1.50:a,1.50:x)");
            assertThatThrownBy(() -> driver.restore(options -> options.set(KeyParts.BY_BYTES, List.of())))
                    .hasStackTraceContaining("add java.math.BigDecimal to the setting braid.keys.by-bytes");
        }
    }

    @ParameterizedTest
    @EnumSource(Job.class)
    void keysThatWereStoredByTheirBytesAndAreCanonicalNeedNoSetting(Job job) {
        try (var driver =
                PipelineDriver.start(OPTIONS.set(KeyParts.BY_BYTES, DECIMALS), wire(job, KeyRestoreTest::decimal))) {
            driver.send(rows, "1.5:x", 10).restore(options -> options.set(KeyParts.BY_BYTES, List.of()));
            assertThat(pairsOf(driver, "1.50:a")).containsExactly("(1.50:a,1.5:x)");
            assertThatThrownBy(() -> driver.restore(options -> options.set(KeyParts.BY_BYTES, DECIMALS)))
                    .hasStackTraceContaining("Take java.math.BigDecimal out of the setting braid.keys.by-bytes");
        }
    }

    @Test
    void aGroupsKeyComesBackInItsShortestPlainForm() {
        try (var driver = PipelineDriver.start(
                OPTIONS,
                wiring -> wiring.output(
                        out,
                        byRow(wiring.input(rows), "rows")
                                .groupBy(KeyRestoreTest::decimal)
                                .count()
                                .uid("counts")
                                .changes()
                                .map(change -> change.key() + " has " + change.value())))) {
            List.of("1.50:a", "1.5:b", "1E+2:c", "100.0:d").forEach(row -> driver.send(rows, row, 10));
            assertThat(pairsOf(driver.watermark(rows, 20)))
                    .containsExactlyInAnyOrder("1.5 has 1", "1.5 has 2", "100 has 1", "100 has 2");
        }
    }

    /** A set is read back in the order of its hashes, and the result's key is made of what was read back. */
    @Test
    void aMultiJoinsResultIsFoundByAKeyThatHoldsASet() {
        KeySelector<String, Set<String>> key = row -> Set.of("a", "q", "ab", Words.key(row));
        try (var driver = PipelineDriver.start(OPTIONS, wiring -> {
            ChangelogTable<String, String> table = byRow(wiring.input(rows), "rows");
            MultiJoin<Set<String>> join = MultiJoin.on(Types.SET(Types.STRING));
            var first = join.inner(table, key);
            join.inner(table, key);
            var found = LookupJoin.of(
                            wiring.input(facts),
                            join.select(all -> all.get(first)).uid("pairs"))
                    .on(fact -> Row.of(key.getKey(fact), "1:x", "1:x"))
                    .uid("lookup")
                    .inner(Words::pair);
            wiring.output(out, found.output());
        })) {
            assertThat(pairsOf(driver.send(rows, "1:x", 10), "1:a")).containsExactly("(1:a,1:x)");
        }
    }

    private List<String> pairsOf(PipelineDriver driver, String... sent) {
        driver.watermark(rows, 40);
        for (String fact : sent) {
            driver.send(facts, fact, 50).watermark(facts, 45);
        }
        if (sent.length > 0) {
            driver.watermark(rows, 60).watermark(facts, 60);
        }
        return driver.take(out).stream().map(Emitted::value).toList();
    }

    private Consumer<Wiring> wire(Job job, KeySelector<String, BigDecimal> key) {
        return wiring -> wiring.output(out, job.wire(wiring.input(facts), wiring.input(rows), key));
    }

    private static BigDecimal decimal(String row) {
        return new BigDecimal(Words.key(row));
    }

    private static ChangelogTable<BigDecimal, String> table(
            DataStream<String> rows, KeySelector<String, BigDecimal> key, String uid) {
        return ChangelogTable.fromUpserts(rows, key, Types.BIG_DEC)
                .keepForever()
                .uid(uid);
    }

    private static ChangelogTable<String, String> byRow(DataStream<String> rows, String uid) {
        return ChangelogTable.fromUpserts(rows, row -> row).keepForever().uid(uid);
    }

    private static DataStream<String> enriched(
            Enrichment<String, BigDecimal, String, ?> join, KeySelector<String, BigDecimal> key) {
        join.on(key);
        join.uid("join");
        return join.inner(Words::pair).output();
    }

    private static DataStream<String> paired(
            ChangelogTable<BigDecimal, String> left, ChangelogTable<BigDecimal, String> right) {
        return upserts(
                TableJoin.of(left, right).onPrimaryKey().inner(Words::pair).uid("join"));
    }

    private static <K> DataStream<String> upserts(ChangelogTable<K, String> table) {
        return table.changes().map(Change::value, Types.STRING);
    }
}
