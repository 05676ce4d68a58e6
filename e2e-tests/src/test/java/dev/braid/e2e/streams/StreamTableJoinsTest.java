package dev.braid.e2e.streams;

import static dev.braid.e2e.streams.Write.left;
import static dev.braid.e2e.streams.Write.right;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.join.Enrichment;
import dev.braid.join.LookupJoin;
import dev.braid.join.TemporalJoin;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Joined;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.state.Stores;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A lookup join beside a stream-table join, and a temporal join beside one on a versioned store. */
class StreamTableJoinsTest {
    private static final int DISORDER = 20;
    private static final Duration GRACE = Duration.ofMillis(DISORDER + 1);
    private static final Duration HISTORY = Duration.ofSeconds(1);

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"false, 1", "true, 2"})
    void aLookupJoinAgreesAfterEveryRecord(boolean outer, long seed) {
        try (var streams = plain(outer);
                var braid = lookup(outer).watermark(0)) {
            int results = 0;
            for (Write write : script(seed, true)) {
                List<String> theirs = streams.write(write).takeValues();
                assertThat(braid.write(write).take()).as("after %s", write).isEqualTo(theirs);
                results += theirs.size();
            }
            assertThat(results).isGreaterThan(50);
        }
    }

    @ParameterizedTest
    @CsvSource({"false, 3", "true, 4"})
    void aTemporalJoinAgreesWithAVersionedStoreAndAGracePeriod(boolean outer, long seed) {
        try (var streams = versioned(outer, GRACE);
                var braid = temporal(outer)) {
            long latest = 0;
            for (Write write : script(seed, !outer)) {
                latest = Math.max(latest, write.time());
                streams.write(write);
                braid.write(write).watermark(latest - DISORDER);
            }
            long end = latest + 2 * DISORDER;
            List<String> theirs =
                    streams.write(left("k0", "moves stream time", end)).takeValues();

            assertThat(braid.watermark(end).take())
                    .containsExactlyInAnyOrderElementsOf(theirs)
                    .hasSizeGreaterThan(50);
        }
    }

    @Test
    void onlyBraidWaitsForTheTableToLoad() {
        Write[] script = {left("k", "p", 100), right("k", "v1", 500)};
        try (var streams = plain(true);
                var braid = lookup(true)) {
            assertThat(streams.write(script).takeValues()).containsExactly("p+null");
            assertThat(braid.write(script).watermark(0).take()).containsExactly("p+v1");
        }
    }

    @Test
    void withoutAGracePeriodOnlyBraidWaitsForAVersionThatIsBehind() {
        Write[] script = {right("k", "v1", 10), left("k", "p", 100), right("k", "v2", 90)};
        try (var streams = versioned(true, null);
                var braid = temporal(true)) {
            assertThat(streams.write(script).takeValues()).containsExactly("p+v1");
            assertThat(braid.write(script).watermark(101).take()).containsExactly("p+v2");
        }
    }

    @Test
    void withAGracePeriodOnlyBraidAnswersTheLastFact() {
        Write[] script = {right("k", "v1", 10), left("k", "p", 100), right("k", "v2", 900)};
        try (var streams = versioned(true, GRACE);
                var braid = temporal(true)) {
            assertThat(streams.write(script).takeValues()).isEmpty();
            assertThat(braid.write(script).watermark(101).take()).containsExactly("p+v1");
        }
    }

    @Test
    void aFactFromBeforeTheHistoryIsUnmatchedThereAndLateHere() {
        Write[] versions = {right("k", "v1", 10), right("k", "v2", 5000)};
        Write fact = left("k", "p", 15);
        try (var streams = versioned(true, null);
                var late = new BraidRun<>((facts, rows) -> TemporalJoin.of(facts, BraidRun.table(rows, "table"))
                        .on(Write::key)
                        .history(HISTORY)
                        .uid("join")
                        .left((write, row) -> Write.pair(write.value(), row))
                        .late())) {
            assertThat(streams.write(versions).write(fact).takeValues()).containsExactly("p+null");
            assertThat(late.write(versions).watermark(5000).write(fact).take()).containsExactly(fact);
        }
    }

    @Test
    void withAGracePeriodOnlyBraidsLeftJoinTakesANullKey() {
        Write fact = left(null, "p", 100);
        try (var streams = versioned(true, GRACE);
                var braid = temporal(true)) {
            assertThatThrownBy(() -> streams.write(fact)).hasRootCauseMessage("key cannot be null");
            assertThat(braid.write(fact).watermark(101).take()).containsExactly("p+null");
        }
    }

    /** Facts, versions and deletes, with many ties and bounded disorder. */
    private static List<Write> script(long seed, boolean nullKeys) {
        Random random = new Random(seed);
        return IntStream.range(0, 300)
                .mapToObj(i -> {
                    String key = "k" + random.nextInt(4);
                    long time = 100 + i / 2 + random.nextInt(DISORDER);
                    boolean rare = random.nextInt(6) == 0;
                    return random.nextBoolean()
                            ? left(rare && nullKeys ? null : key, "f" + i, time)
                            : right(key, rare ? null : "v" + i, time);
                })
                .toList();
    }

    private StreamsRun plain(boolean outer) {
        return new StreamsRun(folder, builder -> join(builder, builder.table("right"), outer, null));
    }

    private StreamsRun versioned(boolean outer, @Nullable Duration grace) {
        var store = Stores.persistentVersionedKeyValueStore("versions", HISTORY);
        return new StreamsRun(
                folder, builder -> join(builder, builder.table("right", Materialized.as(store)), outer, grace));
    }

    private static KStream<String, String> join(
            StreamsBuilder builder, KTable<String, String> table, boolean outer, @Nullable Duration grace) {
        KStream<String, String> facts = builder.stream("left");
        Joined<String, String, String> joined =
                Joined.<String, String, String>as("join").withGracePeriod(grace);
        return outer ? facts.leftJoin(table, Write::pair, joined) : facts.join(table, Write::pair, joined);
    }

    private static BraidRun<String> lookup(boolean outer) {
        return new BraidRun<>((facts, rows) -> join(LookupJoin.of(facts, BraidRun.table(rows, "table")), outer));
    }

    private static BraidRun<String> temporal(boolean outer) {
        return new BraidRun<>((facts, rows) -> join(TemporalJoin.of(facts, BraidRun.table(rows, "table")), outer));
    }

    private static DataStream<String> join(Enrichment<Write, String, String, ?> join, boolean outer) {
        join.on(Write::key).uid("join");
        return outer
                ? join.left((fact, row) -> Write.pair(fact.value(), row)).output()
                : join.inner((fact, row) -> Write.pair(fact.value(), row)).output();
    }
}
