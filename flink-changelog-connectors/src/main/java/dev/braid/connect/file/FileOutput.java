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

/**
 * Writes a stream to files as lines of UTF-8. Each line is an element's {@code toString()}, which for a
 * {@code JsonRecord} is JSON.
 *
 * <pre>{@code
 * FileOutput.toFile(report, folder + "/report.txt", "report");
 * }</pre>
 */
public final class FileOutput {
    private FileOutput() {}

    /**
     * Adds a sink that writes {@code part-*.jsonl} files in a folder, in parallel and exactly once. A file's name
     * starts with a dot until a checkpoint, or the end of the input, commits it.
     *
     * @param <T> the type of the rows
     * @param rows the rows, each written as its {@code toString()}
     * @param folder a local path, or a URI of one of Flink's file systems
     * @param uid the sink's uid, which must be unique in the job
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
     * Adds an operator that replaces one file with the rows, from one subtask. A restore cuts the file back to the
     * checkpoint, so in the end it holds each row once.
     *
     * @param <T> the type of the rows
     * @param rows the rows, each written as its {@code toString()}
     * @param file a local path, which on a cluster must be mounted on every TaskManager. Missing folders are created
     * @param uid the operator's uid, which must be unique in the job
     * @throws IllegalArgumentException if the path is a URI of another file system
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
