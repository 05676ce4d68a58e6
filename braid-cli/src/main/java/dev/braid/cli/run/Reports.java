package dev.braid.cli.run;

import dev.braid.connect.JsonRecord;
import dev.braid.connect.file.FileOutput;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.flink.core.fs.CloseableRegistry;
import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * Takes a job's reports of rows set aside to the files that the flags name. Whatever reads such a stream claims its
 * rows, so a stream for which there is no flag is left alone, and its first row stops the job.
 */
public final class Reports {
    /** The accumulator of results that the destination would not take. */
    public static final String UNWRITTEN = "unwritten";

    private final ReportOptions options;
    private final List<DataStream<JsonRecord>> late = new ArrayList<>();
    private final List<DataStream<JsonRecord>> rejected = new ArrayList<>();

    public Reports(ReportOptions options) {
        this.options = options;
    }

    /** The start of a warning, such as "2 rows were". */
    public static String rowsWere(long count) {
        return count == 1 ? "1 row was" : String.format(Locale.ROOT, "%,d rows were", count);
    }

    public ReportOptions options() {
        return options;
    }

    /** For the reports of a source that counts them itself. */
    public void addCounted(DataStream<JsonRecord> lateRows, DataStream<JsonRecord> rejectedRows) {
        late.add(lateRows);
        rejected.add(rejectedRows);
    }

    /** If they are claimed, {@code counter} is the accumulator that counts them. */
    public void addLate(DataStream<JsonRecord> reports, String counter) {
        if (options.claimsLate()) {
            late.add(Counted.unchained(reports, counter));
        }
    }

    public void addRejected(DataStream<JsonRecord> reports, String counter) {
        if (options.claimsRejected()) {
            rejected.add(Counted.unchained(reports, counter));
        }
    }

    /**
     * Adds the writers of the files, once every stream has been added. No other run gets a file until {@code locks}
     * closes.
     */
    void write(CloseableRegistry locks) throws IOException {
        Map<String, String> files = options.written();
        for (Map.Entry<String, String> file : files.entrySet()) {
            String flag = file.getKey();
            List<DataStream<JsonRecord>> reports = new ArrayList<>();
            if (file.getValue().equals(options.lateFile())) {
                reports.addAll(late);
            }
            if (options.claimsRejected() && (flag.equals(ReportOptions.REJECTS) || files.size() == 1)) {
                reports.addAll(rejected);
            }
            if (!reports.isEmpty()) {
                DataStream<JsonRecord> all =
                        reports.stream().reduce(DataStream::union).orElseThrow();
                FileOutput.toFile(all.global(), file.getValue(), flag.substring("--".length()));
                Path path = Folders.local(file.getValue()).orElseThrow();
                // A device or a pipe, such as /dev/null, may be shared.
                if (!Files.exists(path) || Files.isRegularFile(path)) {
                    Files.createDirectories(
                            path.toFile().getParentFile().getCanonicalFile().toPath());
                    locks.registerCloseable(ProcessLock.take(path, flag + " " + file.getValue()));
                }
            }
        }
    }
}
