package dev.braid.connect.file;

import dev.braid.connect.file.internal.Location;
import dev.braid.connect.file.internal.SingleFileWriter;
import java.io.File;
import org.apache.flink.api.common.serialization.SimpleStringEncoder;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.connector.file.sink.FileSink;
import org.apache.flink.core.fs.Path;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.sink.filesystem.OutputFileConfig;
import org.apache.flink.streaming.api.functions.sink.filesystem.bucketassigners.BasePathBucketAssigner;
import org.apache.flink.streaming.api.functions.sink.filesystem.rollingpolicies.OnCheckpointRollingPolicy;

/** Writes a stream as lines of UTF-8: each element's {@code toString()}, which for a {@code JsonRecord} is JSON. */
public final class FileOutput {
    private FileOutput() {}

    /**
     * Writes {@code part-*.jsonl} files in a folder, exactly once. A file's name starts with a dot until a checkpoint,
     * or the end of the input, commits it.
     */
    public static <T> void toFolder(DataStream<T> rows, String folder, String uid) {
        FileSink<T> sink = FileSink.forRowFormat(Location.resolve(folder), new SimpleStringEncoder<T>())
                .withBucketAssigner(new BasePathBucketAssigner<>())
                .withRollingPolicy(OnCheckpointRollingPolicy.build())
                .withOutputFileConfig(new OutputFileConfig("part", ".jsonl"))
                .build();
        rows.sinkTo(sink).uid(uid).name(uid);
    }

    /**
     * Replaces one file, from one subtask. A restore cuts it back to the checkpoint, so in the end it holds each row
     * once. The path must be local, or on a cluster mounted on every TaskManager.
     */
    public static <T> void toFile(DataStream<T> rows, String file, String uid) {
        Path path = Location.resolve(file);
        if (!"file".equals(path.toUri().getScheme())) {
            throw new IllegalArgumentException(
                    file + " cannot be cut back after a failure; use a local or mounted path");
        }
        rows.process(new SingleFileWriter<>(new File(path.getPath())), Types.VOID)
                .forceNonParallel()
                .uid(uid)
                .name(uid);
    }
}
