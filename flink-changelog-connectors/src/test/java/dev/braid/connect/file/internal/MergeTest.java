package dev.braid.connect.file.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.connect.file.internal.MergedRow.Verdict;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.connector.file.src.reader.BulkFormat;
import org.apache.flink.connector.file.src.util.CheckpointedPosition;
import org.apache.flink.connector.file.src.util.RecordAndPosition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MergeTest {
    private final Random random = new Random(7);

    @TempDir
    Path folder;

    @Test
    void aRowIsLateIfMoreThanTheDisorderBehindAnEarlierRowOfItsOwnFile() throws IOException {
        write("a", LongStream.of(100, 95, 94, 200, 195, 194));
        write("b", LongStream.of(1, 2));
        assertThat(Samples.read(Samples.plan(folder, 5L, false)))
                .filteredOn(reading -> reading.verdict() == Verdict.LATE)
                .extracting(reading -> reading.record().text("row.id"))
                .containsExactly("94", "194");
        assertThat(Samples.read(Samples.plan(folder, null, false)))
                .hasSize(8)
                .allMatch(reading -> reading.verdict() == Verdict.ON_TIME);
    }

    @Test
    void aSparseFileDoesNotRunAheadOfADenseOneAndNoRowTrailsTheWatermark() throws IOException {
        ReadPlan dense = Samples.plan(write("dense", jittered(5_000, 1)), null, false);
        ReadPlan sparse = Samples.plan(write("sparse", jittered(500, 10)), 20L, false);
        List<MergedRow> readings = Samples.read(dense, sparse);
        assertThat(readings).hasSize(5_500);
        long watermark = readings.get(0).watermark();
        for (MergedRow reading : readings) {
            assertThat(reading.time() - watermark).isBetween(1L, 60L);
            assertThat(reading.watermark()).isGreaterThanOrEqualTo(watermark);
            watermark = reading.watermark();
        }
    }

    @Test
    void aRestoreAnywhereGivesTheSameVerdictsAndOtherFilesAreRefused() throws IOException {
        ReadPlan left = Samples.plan(write("left", jittered(700, 2)), 5L, false);
        MergeFormat format = new MergeFormat(List.of(left, Samples.plan(write("right", jittered(700, 3)), 5L, false)));
        List<RecordAndPosition<MergedRow>> all = drain(format.createReader(new Configuration(), null));
        List<MergedRow> readings =
                all.stream().map(RecordAndPosition::getRecord).toList();
        assertThat(readings).hasSize(1_401).anyMatch(reading -> reading.verdict() == Verdict.LATE);
        long greatest = readings.stream().mapToLong(MergedRow::time).max().orElseThrow();
        assertThat(readings).endsWith(MergedRow.end(greatest));

        for (int done : new int[] {1, 511, 512, 513, 1_399, 1_400, 1_401}) {
            List<RecordAndPosition<MergedRow>> rest =
                    drain(format.restoreReader(new Configuration(), after(all.get(done - 1))));
            assertThat(rest)
                    .map(Object::toString)
                    .isEqualTo(all.stream().skip(done).map(Object::toString).toList());
        }

        MergeFormat other = new MergeFormat(List.of(left, Samples.plan(write("right", jittered(700, 3)), 5L, false)));
        assertThatThrownBy(() -> other.restoreReader(new Configuration(), after(all.get(9))))
                .hasMessageContaining("other files");
    }

    static FileSourceSplit after(RecordAndPosition<MergedRow> row) {
        return new FileSourceSplit("all", new org.apache.flink.core.fs.Path("/merged"), 0, 0, 0, 0)
                .updateWithCheckpointedPosition(new CheckpointedPosition(row.getOffset(), row.getRecordSkipCount()));
    }

    static List<RecordAndPosition<MergedRow>> drain(BulkFormat.Reader<MergedRow> reader) throws IOException {
        List<RecordAndPosition<MergedRow>> rows = new ArrayList<>();
        try (reader) {
            for (var batch = reader.readBatch(); batch != null; batch = reader.readBatch()) {
                for (var row = batch.next(); row != null; row = batch.next()) {
                    rows.add(new RecordAndPosition<>(row.getRecord(), row.getOffset(), row.getRecordSkipCount()));
                }
            }
        }
        return rows;
    }

    private LongStream jittered(int rows, int step) {
        return LongStream.range(0, rows).map(i -> i * step + random.nextInt(20));
    }

    private Path write(String name, LongStream times) throws IOException {
        return Files.writeString(
                folder.resolve(name),
                times.mapToObj(time -> time + "," + Instant.ofEpochMilli(time))
                        .collect(Collectors.joining("\n", "id,at\n", "\n")));
    }
}
