package dev.braid.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.benchmarks.feed.Feed;
import dev.braid.benchmarks.feed.FeedRow;
import dev.braid.benchmarks.job.Checksum;
import dev.braid.benchmarks.job.Pair;
import dev.braid.benchmarks.workload.Engine;
import dev.braid.benchmarks.workload.Workload;
import dev.braid.benchmarks.workload.Workloads;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** On a few seconds of input, Braid and the peers give the checksum of a nested loop. Nothing is timed. */
@Tag("long")
class AgreementTest {
    private static final Duration LENGTH = Duration.ofSeconds(3);
    private static final Duration INTO_THE_ORDERS = Duration.ofSeconds(5);

    @ParameterizedTest
    @CsvSource({
        "orders, 0, 60000, false",
        "orders-left, 0, 60000, true",
        "own-function, 0, 60000, false",
        "hot-keys, -50, 50, false"
    })
    void enginesAgreeWithANestedLoop(String name, long lower, long upper, boolean outer, @TempDir Path directory)
            throws Exception {
        Workload workload = Workloads.named(name);
        assertEnginesGive(nestedLoop(workload.feed().get(), lower, upper, outer), workload, LENGTH, directory);
    }

    @Test
    void theTemporalJoinTakesTheNewestVersionAtOrBeforeEachFact(@TempDir Path directory) throws Exception {
        Workload workload = Workloads.named("temporal");
        assertEnginesGive(newestVersions(workload.feed().get()), workload, LENGTH, directory);
    }

    @Test
    void theForeignKeyJoinEndsAsTheJoinOfTheFinalTables(@TempDir Path directory) throws Exception {
        Workload workload = Workloads.named("foreign-key");
        assertEnginesGive(finalTables(workload.feed().get()), workload, INTO_THE_ORDERS, directory);
    }

    @Test
    void aLookupFindsTheRowThatWasWrittenLastBeforeItsFact(@TempDir Path directory) throws Exception {
        Workload workload = Workloads.lookup("small-table", 2_000, 50);
        Map<Long, FeedRow> table = new HashMap<>();
        Checksum expected = Checksum.EMPTY;
        for (FeedRow event : read(workload.feed().get(), workload.fill())) {
            if (event.isLeft) {
                expected = expected.plus(Pair.of(event, table.get(event.joinKey)), 1);
            } else {
                table.put(event.joinKey, event);
            }
        }
        assertEnginesGive(expected, workload, workload.fill(), directory);
    }

    @Test
    void fourTablesGiveAResultForEachLine(@TempDir Path directory) throws Exception {
        Workload workload = Workloads.named("four-tables");
        List<FeedRow> events = read(workload.feed().get(), LENGTH);
        Checksum expected = Checksum.EMPTY;
        for (int at = 0; at < events.size(); at += 5) {
            for (FeedRow line : events.subList(at + 1, at + 3)) {
                expected = expected.plus(Pair.of(events.get(at), line, events.get(at + 3), events.get(at + 4)), 1);
            }
        }
        assertEnginesGive(expected, workload, LENGTH, directory);
    }

    @ParameterizedTest
    @ValueSource(strings = {"sql-interval", "sql-temporal", "sql-regular"})
    void flinkSqlOnBraidAgreesWithANestedLoop(String name, @TempDir Path directory) throws Exception {
        assertSqlGivesTheNestedLoop(name, Engine.BRAID, directory);
    }

    /** The other peer of each is that of an earlier workload, which is checked above. */
    @ParameterizedTest
    @CsvSource({"sql-interval, SQL_MINI_BATCH", "sql-temporal, SQL_MINI_BATCH", "sql-regular, SQL"})
    void soDoesTheSecondPeer(String name, Engine peer, @TempDir Path directory) throws Exception {
        assertSqlGivesTheNestedLoop(name, peer, directory);
    }

    @ParameterizedTest
    @CsvSource({
        "views-q3, nexmark-q3",
        "views-q4, nexmark-q4",
        "views-q9, nexmark-q9",
        "views-q20, nexmark-q20",
        "views-transfers,"
    })
    void aQueryEndsAsFlinkSqlsDoes(String name, @Nullable String inFlinkSql, @TempDir Path directory) throws Exception {
        Workload view = Workloads.named(name);
        Checksum expected = Filled.run(view, Engine.SQL, LENGTH, directory).checksum();

        assertThat(expected.rows()).isPositive();
        assertGives(expected, view, Engine.BRAID, LENGTH, directory);
        if (inFlinkSql != null) {
            assertGives(expected, Workloads.named(inFlinkSql), Engine.BRAID, LENGTH, directory);
            assertGives(expected, Workloads.named(inFlinkSql), Engine.SQL, LENGTH, directory);
        }
    }

    @Test
    void theHighestBidIsOutByTheBarrierAtItsWindowsEnd(@TempDir Path directory) throws Exception {
        Workload workload = Workloads.named("nexmark-q7");
        Duration window = Duration.ofSeconds(10);
        Checksum expected = Filled.run(workload, Engine.SQL, window, directory).checksum();

        assertThat(expected.rows()).isOne();
        assertGives(expected, workload, Engine.SQL_MINI_BATCH, window, directory);
        assertGives(expected, workload, Engine.BRAID, window, directory);
    }

    private static void assertSqlGivesTheNestedLoop(String name, Engine engine, Path directory) throws Exception {
        Workload workload = Workloads.named(name);
        Feed feed = workload.feed().get();
        switch (name) {
            case "sql-interval" -> assertGives(nestedLoop(feed, 0, 60_000, true), workload, engine, LENGTH, directory);
            case "sql-temporal" -> assertGives(newestVersions(feed), workload, engine, LENGTH, directory);
            default -> assertGives(finalTables(feed), workload, engine, INTO_THE_ORDERS, directory);
        }
    }

    private static void assertGives(
            Checksum expected, Workload workload, Engine engine, Duration length, Path directory) throws Exception {
        assertThat(Filled.run(workload, engine, length, directory).checksum())
                .as("%s on %s", workload.name(), engine)
                .isEqualTo(expected);
    }

    private static void assertEnginesGive(Checksum expected, Workload workload, Duration length, Path directory)
            throws Exception {
        assertThat(expected.rows()).isGreaterThan(100);
        for (Engine engine : Stream.concat(Stream.of(Engine.BRAID, Engine.FORST), workload.peers().stream())
                .filter(workload::runsOn)
                .toList()) {
            assertGives(expected, workload, engine, length, directory);
        }
    }

    private static Checksum newestVersions(Feed feed) {
        List<FeedRow> events = read(feed, LENGTH);
        List<FeedRow> versions = events.stream().filter(event -> !event.isLeft).toList();
        Checksum expected = Checksum.EMPTY;
        for (FeedRow fact : events.stream().filter(event -> event.isLeft).toList()) {
            FeedRow newest = versions.stream()
                    .filter(version -> version.joinKey == fact.joinKey && version.millis <= fact.millis)
                    .reduce((earlier, later) -> later.millis >= earlier.millis ? later : earlier)
                    .orElse(null);
            expected = newest == null ? expected : expected.plus(Pair.of(fact, newest), 1);
        }
        return expected;
    }

    private static Checksum finalTables(Feed feed) {
        Map<Long, FeedRow> orders = new HashMap<>();
        Map<Long, FeedRow> customers = new HashMap<>();
        read(feed, INTO_THE_ORDERS).forEach(e -> (e.isLeft ? orders : customers).put(e.id, e));
        Checksum expected = Checksum.EMPTY;
        for (FeedRow order : orders.values()) {
            expected = expected.plus(Pair.of(order, customers.get(order.joinKey)), 1);
        }
        return expected;
    }

    private static List<FeedRow> read(Feed feed, Duration length) {
        List<FeedRow> events = new ArrayList<>();
        while (feed.elapsed() < length.toMillis()) {
            events.add(feed.next());
        }
        return events;
    }

    private static Checksum nestedLoop(Feed feed, long lower, long upper, boolean outer) {
        List<FeedRow> lefts = new ArrayList<>();
        List<FeedRow> rights = new ArrayList<>();
        while (feed.elapsed() < LENGTH.toMillis()) {
            FeedRow event = feed.next();
            (event.isLeft ? lefts : rights).add(event);
        }
        Checksum checksum = Checksum.EMPTY;
        for (FeedRow left : lefts) {
            long before = checksum.rows();
            for (FeedRow right : rights) {
                long gap = right.millis - left.millis;
                if (left.joinKey == right.joinKey && lower <= gap && gap <= upper) {
                    checksum = checksum.plus(Pair.of(left, right), 1);
                }
            }
            if (outer && checksum.rows() == before) {
                checksum = checksum.plus(Pair.of(left, null), 1);
            }
        }
        return checksum;
    }
}
