package dev.braid.connect.file.internal;

import dev.braid.common.Times;
import dev.braid.connect.InputException;
import dev.braid.engine.types.InferredTypes;
import java.io.Reader;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.file.src.FileSource;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.connector.file.src.assigners.SimpleSplitAssigner;
import org.apache.flink.connector.file.src.reader.BulkFormat;
import org.apache.flink.connector.file.src.util.CheckpointedPosition;
import org.apache.flink.connector.file.src.util.IteratorResultIterator;
import org.apache.flink.core.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Merge} as the one split of a Flink file source.
 *
 * <p>The checkpointed position is the plans' fingerprint and the count of rows read. A restore reads that many rows
 * again without emitting them, which works in gzip and any encoding, and brings back each file's greatest time.
 */
public final class MergeFormat implements BulkFormat<MergedRow, FileSourceSplit> {
    private static final long serialVersionUID = 1L;

    /** Part of the fingerprint. It must change if the same files would be merged in another order. */
    private static final int FORMAT = 2;

    /** It took no row for an outlier. A job that began in it keeps to it, since its place is a count of rows. */
    private static final int FORMAT_WITHOUT_OUTLIERS = 1;

    private static final int BATCH_ROWS = 512;
    private static final long BATCH_CHARACTERS = 1024 * 1024;

    private final List<ReadPlan> plans;

    MergeFormat(List<ReadPlan> plans) {
        this.plans = List.copyOf(plans);
    }

    public static FileSource<MergedRow> source(List<ReadPlan> plans) {
        return FileSource.forBulkFileFormat(new MergeFormat(plans), new Path("/merged"))
                .setFileEnumerator(() -> (paths, wanted) -> List.of(new FileSourceSplit("all", paths[0], 0, 0, 0, 0)))
                .setSplitAssigner(SimpleSplitAssigner::new)
                .build();
    }

    @Override
    public Reader<MergedRow> createReader(Configuration config, FileSourceSplit split) {
        return new MergeReader(new Merge(plans), fingerprint(FORMAT), 0);
    }

    @Override
    public Reader<MergedRow> restoreReader(Configuration config, FileSourceSplit split) {
        CheckpointedPosition position = split.getReaderPosition().orElseThrow();
        boolean plain = position.getOffset() == fingerprint(FORMAT_WITHOUT_OUTLIERS);
        if (!plain && position.getOffset() != fingerprint(FORMAT)) {
            throw new InputException("the checkpoint was taken on other files, or with other settings for their times,"
                    + " so its place in them means nothing; put them back, or start afresh");
        }
        Merge merge =
                new Merge(plain ? plans.stream().map(ReadPlan::withoutOutliers).toList() : plans);
        return new MergeReader(merge, position.getOffset(), position.getRecordsAfterOffset());
    }

    @Override
    public boolean isSplittable() {
        return false;
    }

    @Override
    public TypeInformation<MergedRow> getProducedType() {
        return InferredTypes.of(MergedRow.class);
    }

    /** Not negative, since it takes the place of an offset. */
    long fingerprint(int format) {
        long hash = format;
        for (ReadPlan plan : plans) {
            hash = 31 * hash + plan.fingerprint();
        }
        return hash & Long.MAX_VALUE;
    }

    private static final class MergeReader implements Reader<MergedRow> {
        private final Merge merge;
        private final long fingerprint;
        private final long restored;
        private long position;
        private long greatest = Times.START;

        MergeReader(Merge merge, long fingerprint, long restored) {
            this.merge = merge;
            this.fingerprint = fingerprint;
            this.restored = restored;
        }

        /** Batches are empty while catching up, so that the job can be cancelled meanwhile. */
        @Override
        public @Nullable RecordIterator<MergedRow> readBatch() {
            List<MergedRow> batch = new ArrayList<>(BATCH_ROWS);
            long characters = 0;
            for (int i = 0; i < BATCH_ROWS && characters < BATCH_CHARACTERS; i++) {
                MergedRow merged = next();
                if (merged == null) {
                    if (batch.isEmpty()) {
                        return null;
                    }
                    break;
                }
                if (position++ >= restored) {
                    batch.add(merged);
                    // The record keeps the JSON that this makes, so the task's thread need not make it.
                    characters += merged.record().toString().length();
                }
            }
            return new IteratorResultIterator<>(batch.iterator(), fingerprint, position - batch.size());
        }

        /** The final watermark expires nothing. One of the greatest time before it makes every run expire the same. */
        private @Nullable MergedRow next() {
            MergedRow merged = merge.next();
            if (merged != null) {
                greatest = merged.verdict() == MergedRow.Verdict.OUTLIER ? greatest : Math.max(greatest, merged.time());
            } else if (greatest != Times.START) {
                merged = MergedRow.end(greatest);
                greatest = Times.START;
            }
            return merged;
        }

        @Override
        public void close() {
            merge.close();
        }
    }
}
