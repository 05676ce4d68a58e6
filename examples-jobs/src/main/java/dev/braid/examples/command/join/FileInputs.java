package dev.braid.examples.command.join;

import dev.braid.connect.JsonRecord;
import dev.braid.connect.file.FileInput;
import dev.braid.connect.file.FileSources;
import dev.braid.connect.file.FileSources.Counts;
import java.util.Map;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Two files, read together. */
final class FileInputs implements Inputs {
    private final FileInput<JsonRecord> left;
    private final FileInput<JsonRecord> right;
    private final FileSources files;

    FileInputs(StreamExecutionEnvironment env, FileInput<JsonRecord> left, FileInput<JsonRecord> right) {
        this.left = left;
        this.right = right;
        this.files = FileSources.read(env, "files", left, right);
    }

    @Override
    public DataStream<JsonRecord> left() {
        return files.rows(left);
    }

    @Override
    public DataStream<JsonRecord> right() {
        return files.rows(right);
    }

    @Override
    public DataStream<JsonRecord> late() {
        return files.late();
    }

    @Override
    public DataStream<JsonRecord> rejected() {
        return files.rejected();
    }

    @Override
    public Map<String, String> identity() {
        return Map.of(
                "the checksum of the --left input", Long.toHexString(files.fingerprint(left)),
                "the checksum of the --right input", Long.toHexString(files.fingerprint(right)));
    }

    @Override
    public Counts leftCounts(Map<String, Object> accumulators) {
        return files.counts(left, accumulators);
    }

    @Override
    public Counts rightCounts(Map<String, Object> accumulators) {
        return files.counts(right, accumulators);
    }
}
