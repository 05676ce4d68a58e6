package dev.braid.inspect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A stored savepoint of joins under Flink SQL, in a module that has none of Flink's table classes. */
class FlinkSqlStateTest {
    private static final Path SAVED = Path.of("../e2e-tests/savepoints/5/flink-sql/savepoint.gz");

    /** The tables with an event time had read 40 changes, a second apart, from here. */
    private static final long FIRST_TIME = 1_700_000_000_000L;

    @TempDir
    Path folder;

    @Test
    void everySideIsCounted() throws IOException {
        List<String> sides = new ArrayList<>();
        for (StoredOperator operator : braids()) {
            OperatorSummary summary = operator.summary(StoredOperator.MOST_RESULTS);
            assertThat(summary.indexBytes()).isNotNegative();
            for (SideSummary side : summary.sides()) {
                sides.add(summary.kind().replace("Flink SQL ", "") + " " + side.name());
                assertThat(side.rows()).isPositive();
                assertThat(side.rowsWithoutKey()).isZero();
                assertThat(side.heaviestKeys())
                        .isNotEmpty()
                        .allMatch(key -> key.key().startsWith("0x"));
                assertThat(side.heaviestKeys().stream()
                                .mapToLong(KeySummary::bytes)
                                .sum())
                        .isBetween(1L, side.bytes());
                if (summary.kind().matches(".*(interval|temporal) join")
                        && !summary.settings().contains("processing")) {
                    assertThat(side.oldest().orElseThrow()).isBetween(FIRST_TIME, FIRST_TIME + 40_000);
                } else if (!summary.kind().contains("interval")) {
                    assertThat(side.oldest()).isEmpty();
                }
            }
        }
        assertThat(sides.stream().distinct())
                .containsExactlyInAnyOrder(
                        "interval join left",
                        "interval join right",
                        "temporal join fact",
                        "temporal join table",
                        "regular join left",
                        "regular join right",
                        "changelog normalize state[deduplicate-state]");
    }

    /** They share their pages, and some of their rows are there twice. */
    @Test
    void theSidesOfARegularJoinAreToldApart() throws IOException {
        List<SideSummary> sides = new ArrayList<>();
        for (StoredOperator operator : braids()) {
            OperatorSummary summary = operator.summary(StoredOperator.MOST_RESULTS);
            if (summary.settings().equals("FULL, left not unique, right not unique")) {
                sides.addAll(summary.sides());
            }
        }
        assertThat(sides).extracting(SideSummary::rows).containsExactly(10L, 4L);
        for (SideSummary side : sides) {
            assertThat(side.heaviestKeys().stream().mapToLong(KeySummary::bytes).sum())
                    .isEqualTo(side.bytes());
        }
    }

    @Test
    void rowsNeedFlinksTableClasses() throws IOException {
        for (StoredOperator operator : braids()) {
            String key =
                    operator.summary(1).sides().get(0).heaviestKeys().get(0).key();

            assertThatThrownBy(() -> operator.rowsOf(key, 1))
                    .isInstanceOf(UnreadableStateException.class)
                    .hasMessageMatching(".*the class org\\.apache\\.flink\\.table\\..* is missing");
        }
    }

    private List<StoredOperator> braids() throws IOException {
        try (InputStream in = new GZIPInputStream(Files.newInputStream(SAVED))) {
            Files.copy(in, folder.resolve("_metadata"));
        }
        List<StoredOperator> braids = new ArrayList<>();
        for (StoredOperator operator : StateReader.open(folder.toString()).operators()) {
            if (operator.isBraid()) {
                braids.add(operator);
            }
        }
        assertThat(braids).hasSize(12);
        return braids;
    }
}
