package dev.braid.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.benchmarks.feed.Event;
import dev.braid.benchmarks.feed.Feed;
import dev.braid.benchmarks.job.Checksum;
import dev.braid.benchmarks.job.Pair;
import dev.braid.benchmarks.workload.Engine;
import dev.braid.benchmarks.workload.Workload;
import dev.braid.benchmarks.workload.Workloads;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** On a few seconds of input, Braid and the peer both give the checksum of a nested loop. Nothing is timed. */
class AgreementTest {
    private static final Duration LENGTH = Duration.ofSeconds(3);

    @ParameterizedTest
    @CsvSource({"orders, 0, 60000, false", "orders-left, 0, 60000, true", "hot-keys, -50, 50, false"})
    void enginesAgreeWithANestedLoop(String name, long lower, long upper, boolean outer, @TempDir Path directory)
            throws Exception {
        Workload workload = Workloads.named(name);
        Checksum expected = nestedLoop(workload.feed().get(), lower, upper, outer);

        assertThat(expected.rows()).isGreaterThan(100);
        for (Engine engine : List.of(Engine.BRAID, workload.peer())) {
            assertThat(Filled.run(workload, engine, LENGTH, directory).checksum())
                    .as("%s", engine)
                    .isEqualTo(expected);
        }
    }

    private static Checksum nestedLoop(Feed feed, long lower, long upper, boolean outer) {
        List<Event> lefts = new ArrayList<>();
        List<Event> rights = new ArrayList<>();
        while (feed.elapsed() < LENGTH.toMillis()) {
            Event event = feed.next();
            (event.isLeft ? lefts : rights).add(event);
        }
        Checksum checksum = Checksum.EMPTY;
        for (Event left : lefts) {
            long before = checksum.rows();
            for (Event right : rights) {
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
