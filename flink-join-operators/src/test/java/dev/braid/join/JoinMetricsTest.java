package dev.braid.join;

import static dev.braid.join.Words.STEADY;
import static dev.braid.join.Words.closing;
import static dev.braid.join.Words.drive;
import static dev.braid.join.Words.interval;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.join.testing.Inlet;
import dev.braid.join.testing.JoinDriver;
import dev.braid.join.testing.Outlet;
import dev.braid.join.testing.PipelineDriver;
import dev.braid.ttl.EventTimeTtl;
import dev.braid.ttl.Retention;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.testutils.logging.LoggerAuditingExtension;
import org.apache.flink.util.Collector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.slf4j.event.Level;

/** What an operator tells the people who run it: metrics and warnings. */
class JoinMetricsTest {
    private static final Words.Definition FULL_JOIN =
            (l, r) -> interval(l, r, 0, 10).full(Words::pair);

    @RegisterExtension
    final LoggerAuditingExtension log = new LoggerAuditingExtension("dev.braid", Level.WARN);

    @Test
    void countsAreRightAtOnceAfterARestoreARescaleAndAChangeOfBackend() {
        Map<String, Long> expected = new TreeMap<>(Map.of(
                "pairs",
                20L,
                "left.rowsIn",
                70L,
                "left.rowsHeld",
                10L,
                "left.rowsLate",
                10L,
                "left.rowsExpired",
                50L,
                "left.rowsMatched",
                20L,
                "left.rowsUnmatched",
                30L,
                "right.rowsIn",
                20L,
                "right.rowsHeld",
                0L,
                "right.rowsMatched",
                20L));
        try (var join = drive(STEADY.parallelism(2), FULL_JOIN)) {
            for (int key = 0; key < 50; key++) {
                join.left(key + ":a", 100);
            }
            for (int key = 0; key < 20; key++) {
                join.right(key + ":x", 105);
            }
            join.watermark(closing(110));
            for (int key = 0; key < 10; key++) {
                join.left(key + ":late", 110).left(key + ":held", 111);
            }
            assertThat(join.metric("left.bytesHeld")).isGreaterThan(10 * "0:held".length());
            expected.put("left.bytesHeld", join.metric("left.bytesHeld"));

            assertMetrics(join, expected);
            assertMetrics(join.restore(), expected);
            assertMetrics(join.restore(options -> options.parallelism(5)), expected);
            assertMetrics(join.restore(options -> options.parallelism(1).onRocksDb()), expected);
            assertThat(join.metric("closedTime")).isEqualTo(110);
        }
    }

    @Test
    void aUsersOwnStateCountsTheEntriesThatExpire() {
        Inlet<String> words = new Inlet<>("words", Types.STRING);
        try (var job = PipelineDriver.start(
                STEADY,
                wiring -> wiring.output(
                        new Outlet<>("none"),
                        EventTimeTtl.process(wiring.input(words).keyBy(word -> word), new Remembering())
                                .uid("memory")))) {
            job.send(words, "a", 100)
                    .send(words, "b", 100)
                    .send(words, "c", 101)
                    .watermark(words, 111);

            assertThat(job.metric("memory", "braid.seen.entriesExpired")).containsExactly(2L);
        }
    }

    private static final class Remembering extends KeyedProcessFunction<String, String, String> {
        private transient ValueState<String> seen;

        @Override
        public void open(OpenContext context) {
            seen = EventTimeTtl.of(this).value("seen", Types.STRING, Retention.eventTime(Duration.ofMillis(10)));
        }

        @Override
        public void processElement(String word, Context context, Collector<String> out) throws IOException {
            seen.update(word);
        }
    }

    private static void assertMetrics(JoinDriver<?, ?, ?> join, Map<String, Long> expected) {
        Map<String, Long> actual = new TreeMap<>(expected);
        actual.replaceAll((name, unused) -> join.metric(name));
        assertThat(actual).isEqualTo(expected);
    }

    @Test
    void showsEachWatermarkAndTheGapBetweenThem() {
        try (var join = drive(STEADY, FULL_JOIN)) {
            join.leftWatermark(500).rightWatermark(200);
            assertMetrics(
                    join,
                    Map.of("left.watermark", 500L, "right.watermark", 200L, "watermarkGap", 300L, "closedTime", 199L));
        }
    }

    @Test
    void aSecondProbeOfTheSamePagesHitsTheCache() {
        try (var join = drive(STEADY, FULL_JOIN)) {
            for (int row = 0; row < 10; row++) {
                join.left("a", 100);
            }
            join.restore().right("x", 100).right("x", 100);
            long misses = join.metric("cacheMisses");
            long hits = join.metric("cacheHits");
            join.right("x", 100).pipeline().checkpoint();
            assertThat(join.metric("cacheMisses")).isPositive().isEqualTo(misses);
            assertThat(join.metric("cacheHits")).isGreaterThan(hits);
            assertThat(join.metric("cacheBytes")).isPositive();
            assertThat(join.metric("lastFlushMillis")).isNotNegative();
        }
    }

    @Test
    void warnsOnceAMinuteWhichInputsWatermarkIsStuck() {
        try (var join = drive(STEADY, FULL_JOIN)) {
            join.rightWatermark(50).leftWatermark(100);
            grow(join, 2000, 200);
            assertThat(log.getMessages()).isEmpty();

            grow(join.processingTime(60_000), 2000, 200);
            assertThat(log.getMessages())
                    .singleElement()
                    .asString()
                    .contains("\"join\"", "right input's watermark is stuck");
            grow(join.processingTime(120_000), 300, 200);
            assertThat(log.getMessages())
                    .filteredOn(line -> line.contains("is stuck"))
                    .hasSize(2);
        }
    }

    @Test
    void doesNotWarnOfGrowthWhileTimeMoves() {
        try (var join = drive(STEADY, FULL_JOIN)) {
            for (int minute = 1; minute < 4; minute++) {
                grow(join.processingTime(minute * 60_000L).watermark(minute), 2000, 200);
            }
            assertThat(log.getMessages()).isEmpty();
        }
    }

    @Test
    void warnsOfAKeyThatHoldsMostRowsWithoutLoggingIt() {
        try (var join = drive(STEADY, FULL_JOIN)) {
            for (int row = 0; row < 15_000; row++) {
                join.right("secret:x", 100);
            }
            assertThat(log.getMessages())
                    .singleElement()
                    .asString()
                    .contains("one key", "right rows")
                    .doesNotContain("secret");
        }
    }

    @Test
    void doesNotWarnOfALargeKeyAmongOthersAsLarge() {
        try (var join = drive(STEADY, FULL_JOIN)) {
            for (int row = 0; row < 36_000; row++) {
                join.right(row % 3 + ":x", 100);
            }
            assertThat(log.getMessages()).isEmpty();
        }
    }

    @Test
    void lateRowsAreLoggedAtALimitedRate() {
        try (var join = drive(STEADY, FULL_JOIN)) {
            grow(join.watermark(1000), 100, 200);
            assertThat(log.getMessages()).singleElement().asString().contains("left row", "late");
        }
    }

    private static void grow(JoinDriver<String, String, String> join, int keys, long time) {
        for (int key = 0; key < keys; key++) {
            join.left(key + ":a", time);
        }
    }
}
