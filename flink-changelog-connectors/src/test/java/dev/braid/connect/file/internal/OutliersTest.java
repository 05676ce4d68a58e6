package dev.braid.connect.file.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.connect.file.internal.MergedRow.Verdict;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.function.LongUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.file.src.util.RecordAndPosition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;

class OutliersTest {
    private static final long SECOND = 1_000;
    private static final long MINUTE = 60 * SECOND;
    private static final long HOUR = 60 * MINUTE;
    private static final long DAY = 24 * HOUR;
    private static final long YEAR = 365 * DAY;

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"0,", "0,60000", "1,60000", "10,", "10,60000", "500,", "997,", "997,0"})
    void aLoneRowAYearAheadIsSetApartAndMovesNoWatermark(long odd, Long disorder) throws IOException {
        ReadPlan plan = plan(1_000, row -> row * SECOND + (row == odd ? YEAR : 0), disorder);
        List<MergedRow> readings =
                all(plan).stream().map(RecordAndPosition::getRecord).toList();

        assertThat(rowsThatAre(Verdict.OUTLIER, plan)).containsExactly(odd);
        assertThat(readings)
                .filteredOn(reading -> reading.verdict() == Verdict.ON_TIME)
                .hasSize(999)
                .allSatisfy(reading ->
                        assertThat(reading.time() - reading.watermark()).isBetween(1L, MINUTE + 1));
        assertThat(readings).endsWith(MergedRow.end(999 * SECOND));
    }

    @ParameterizedTest
    @NullSource
    @ValueSource(longs = MINUTE)
    void twoOutliersDoNotHideEachOther(Long disorder) throws IOException {
        ReadPlan plan = plan(1_000, row -> row == 40 || row == 41 ? 7_000 * YEAR : row * SECOND, disorder);
        assertThat(rowsThatAre(Verdict.OUTLIER, plan)).containsExactly(40L, 41L);
        assertThat(rowsThatAre(Verdict.LATE, plan)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"1000,3600000", "86400000,31536000000"})
    void withAStatedDisorderSoIsANearerRowThatWouldMakeItsFollowersLate(long step, long lead) throws IOException {
        LongUnaryOperator times = row -> row * step + (row == 100 ? lead : 0);
        ReadPlan stated = plan(1_000, times, MINUTE);
        assertThat(rowsThatAre(Verdict.OUTLIER, stated)).containsExactly(100L);
        assertThat(rowsThatAre(Verdict.LATE, stated)).isEmpty();
        assertAllOnTime(plan(1_000, times, null));
    }

    @ParameterizedTest
    @NullSource
    @ValueSource(longs = MINUTE)
    void aJumpInTimeIsNoOutlierWhereverItIs(Long disorder) throws IOException {
        for (long jump : new long[] {1, 500, 997, 999}) {
            assertAllOnTime(plan(1_000, row -> row * SECOND + (row >= jump ? YEAR : 0), disorder));
        }
        assertAllOnTime(plan(300, row -> row * row * DAY, disorder));
    }

    @Test
    void rowsBehindAJumpAreLateAndTheJumpStands() throws IOException {
        ReadPlan plan = plan(1_000, row -> row * SECOND + (row == 500 || row > 505 ? YEAR : 0), MINUTE);
        assertThat(rowsThatAre(Verdict.OUTLIER, plan)).isEmpty();
        assertThat(rowsThatAre(Verdict.LATE, plan)).containsExactly(501L, 502L, 503L, 504L, 505L);
    }

    @Test
    void aRowWithinTheStatedDisorderIsNoOutlier() throws IOException {
        assertAllOnTime(plan(1_000, row -> row * SECOND + (row == 10 ? YEAR : 0), YEAR));
    }

    @Test
    void aMeasuredFileThatIsInAnotherOrderOrSmallLosesNoRow() throws IOException {
        Random random = new Random(3);
        assertAllOnTime(plan(1_000, row -> random.nextLong(YEAR), null));
        assertAllOnTime(plan(1_000, row -> YEAR - row * HOUR, null));
        assertAllOnTime(plan(1_000, row -> row % 50 == 7 ? 9 * DAY + random.nextLong(YEAR) : 0, null));
        assertAllOnTime(plan(1_000, row -> row * SECOND + (row == 10 || row > 800 ? YEAR : 0), null));
        assertAllOnTime(plan(20, row -> row * SECOND + (row == 10 ? YEAR : 0), null));
    }

    @ParameterizedTest
    @NullSource
    @ValueSource(longs = MINUTE)
    void aRestoreGivesTheSameVerdicts(Long disorder) throws IOException {
        ReadPlan plan = plan(1_000, row -> row * SECOND + (row == 10 ? YEAR : 0), disorder);
        List<RecordAndPosition<MergedRow>> all = all(plan);
        for (int done : new int[] {1, 10, 11, 12, 42, 1_000}) {
            assertThat(restored(all.get(done - 1), plan))
                    .isEqualTo(all.stream()
                            .skip(done)
                            .map(RecordAndPosition::getRecord)
                            .toList());
        }
    }

    /** In format 1 the outlier held the rest of its file back until the other file had ended. */
    @Test
    void aCheckpointOfFormatOneGoesOnInItsOwnOrder() throws IOException {
        ReadPlan other = Samples.plan(write("other", 100, row -> row * SECOND), MINUTE, false);
        ReadPlan odd = plan(100, row -> row * SECOND + (row == 10 ? YEAR : 0), MINUTE);
        long formatOne = new MergeFormat(List.of(odd, other)).fingerprint(1);

        List<MergedRow> rest = restored(new RecordAndPosition<>(null, formatOne, 111), odd, other);

        assertThat(rest.subList(0, 89))
                .allMatch(reading -> reading.input() == 0 && reading.verdict() == Verdict.LATE)
                .extracting(MergedRow::line)
                .isEqualTo(LongStream.range(13, 102).boxed().toList());
        assertThat(rest).hasSize(90);
    }

    private static void assertAllOnTime(ReadPlan plan) {
        assertThat(Samples.read(plan)).isNotEmpty().allMatch(reading -> reading.verdict() == Verdict.ON_TIME);
    }

    private static List<Long> rowsThatAre(Verdict verdict, ReadPlan plan) {
        return Samples.read(plan).stream()
                .filter(reading -> reading.verdict() == verdict)
                .map(reading -> Long.valueOf(reading.row().text("id")))
                .toList();
    }

    private static List<RecordAndPosition<MergedRow>> all(ReadPlan plan) throws IOException {
        return MergeTest.drain(new MergeFormat(List.of(plan)).createReader(new Configuration(), null));
    }

    private static List<MergedRow> restored(RecordAndPosition<MergedRow> last, ReadPlan... plans) throws IOException {
        return MergeTest.drain(
                        new MergeFormat(List.of(plans)).restoreReader(new Configuration(), MergeTest.after(last)))
                .stream()
                .map(RecordAndPosition::getRecord)
                .toList();
    }

    private ReadPlan plan(int rows, LongUnaryOperator times, Long disorder) throws IOException {
        return Samples.plan(write("rows", rows, times), disorder, false);
    }

    private Path write(String name, int rows, LongUnaryOperator times) throws IOException {
        return Files.writeString(
                folder.resolve(name),
                LongStream.range(0, rows)
                        .mapToObj(row -> row + "," + Instant.ofEpochMilli(times.applyAsLong(row)))
                        .collect(Collectors.joining("\n", "id,at\n", "\n")));
    }
}
