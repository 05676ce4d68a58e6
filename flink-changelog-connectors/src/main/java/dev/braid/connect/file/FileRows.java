package dev.braid.connect.file;

import dev.braid.common.Wording;
import dev.braid.connect.InputException;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.file.internal.FileChecksums;
import dev.braid.connect.file.internal.MergeFormat;
import dev.braid.connect.file.internal.MergeWatermarks;
import dev.braid.connect.file.internal.MergedRow;
import dev.braid.connect.file.internal.MergedRow.Verdict;
import dev.braid.connect.file.internal.ReadPlan;
import dev.braid.connect.file.internal.RowRouter;
import dev.braid.engine.report.Claims;
import dev.braid.engine.report.Stops;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * Files that are read together, as streams with timestamps and watermarks that are aligned in event time.
 *
 * <pre>{@code
 * FileRows files = FileRows.read(env, "flight-files", schedule, weather);
 * DataStream<Flight> flights = files.rows(schedule);
 * FileOutput.toFile(files.late(), lateFile, "late-rows");
 * }</pre>
 *
 * <p>One reader takes each row from whichever file is furthest behind, so a join of these streams holds only what its
 * bounds and the files' disorder need. That reader also decides which rows are late, by line order alone: every run
 * agrees, at any parallelism and across restores.
 */
public final class FileRows {
    private final String uid;
    private final List<FileInput<?>> inputs;
    private final List<ReadPlan> plans;
    private final SingleOutputStreamOperator<Void> routed;

    private FileRows(
            String uid, List<FileInput<?>> inputs, List<ReadPlan> plans, SingleOutputStreamOperator<Void> routed) {
        this.uid = uid;
        this.inputs = inputs;
        this.plans = plans;
        this.routed = routed;
    }

    /**
     * Looks through the files now, and adds their one source to the job. They must not change until the job has ended.
     *
     * @param env the job
     * @param uid the source's uid, which must be unique in the job
     * @param inputs the files. Give all the inputs of a join to one call, so that they are aligned
     * @return the streams of these inputs
     * @throws InputException if a file cannot be read, a column is missing, the spelling of times is left open, or a
     *     row is met that would stop the job
     * @throws IllegalArgumentException if an input has a disorder and no time column
     */
    public static FileRows read(StreamExecutionEnvironment env, String uid, FileInput<?>... inputs) {
        List<RowRouter.Route<?>> routes = new ArrayList<>();
        for (FileInput<?> input : inputs) {
            RowRouter.Route<?> route = input.survey(routes.size(), Wording.of(env));
            FileChecksums.add(env, input.path(), route.plan());
            routes.add(route);
        }
        List<ReadPlan> plans = routes.stream().map(RowRouter.Route::plan).toList();
        Stops.keepLastCheckpoint(env);
        DataStream<MergedRow> merged = env.fromSource(MergeFormat.source(plans), MergeWatermarks.strategy(), uid)
                .uid(uid)
                .setParallelism(1);
        SingleOutputStreamOperator<Void> routed = Claims.process(merged, new RowRouter(uid, routes), Types.VOID)
                .uid(uid + "-rows")
                .name(uid + "-rows")
                .setParallelism(1);
        return new FileRows(uid, List.of(inputs), plans, routed);
    }

    /**
     * Gives a checksum of each file or folder that has been added to a job so far. A restore does not open a file that
     * had been read to its end, so only the program that submits the job can notice that one has changed.
     *
     * @param env the job
     * @return the checksums, by the paths as they were given
     */
    public static Map<String, String> checksums(StreamExecutionEnvironment env) {
        return FileChecksums.of(env);
    }

    /**
     * Gives the rows of one input, with their event times as timestamps.
     *
     * @param <T> the type of the rows
     * @param input one of the inputs that were given to {@link #read}
     * @return its rows that are readable and on time, and under {@link FileInput#keepLate()} the late ones too
     * @throws IllegalArgumentException if the input was not given to {@code read}
     */
    public <T> DataStream<T> rows(FileInput<T> input) {
        return routed.getSideOutput(input.output(indexOf(input)));
    }

    /**
     * Gives reports of the rows of all inputs that are further behind than their {@linkplain FileInput#disorder
     * disorder}. If no operator reads this stream, a late row stops the job, unless its input has
     * {@link FileInput#dropLate()} or {@link FileInput#keepLate()}. Outliers come here if nothing reads
     * {@link #rejected()}.
     *
     * @return the reports, each with the fields {@code input}, {@code file}, {@code line}, {@code reason} and
     *     {@code row}
     */
    public DataStream<JsonRecord> late() {
        return routed.getSideOutput(RowRouter.LATE);
    }

    /**
     * Gives reports of the {@linkplain FileInput#divertUnreadable diverted} unreadable rows of all inputs, and of
     * outliers: lone rows whose time is far ahead of the rows around them. If no operator reads this stream, an
     * unreadable row stops the job, unless its input has {@link FileInput#dropUnreadable()}.
     *
     * @return the reports, each with the fields {@code input}, {@code file}, {@code line}, {@code reason} and
     *     {@code row}. The row is its text if it has no fields to show
     */
    public DataStream<JsonRecord> rejected() {
        return routed.getSideOutput(RowRouter.REJECTED);
    }

    /**
     * Gives a hash of an input's contents and of the settings for its times. A restore needs both to be as they were,
     * so compare it before you submit the job.
     *
     * @param input one of the inputs that were given to {@link #read}
     * @return the hash
     * @throws IllegalArgumentException if the input was not given to {@code read}
     */
    public long fingerprint(FileInput<?> input) {
        return plans.get(indexOf(input)).fingerprint();
    }

    /**
     * Tells whether an input has a delimited file, such as CSV, whose values are all strings.
     *
     * @param input one of the inputs that were given to {@link #read}
     * @return whether any of its files is delimited
     * @throws IllegalArgumentException if the input was not given to {@code read}
     */
    public boolean isDelimited(FileInput<?> input) {
        return plans.get(indexOf(input)).isDelimited();
    }

    /**
     * Tells whether an input has rows in JSON. A file without rows is of no format.
     *
     * @param input one of the inputs that were given to {@link #read}
     * @return whether any of its files has a row in JSON
     * @throws IllegalArgumentException if the input was not given to {@code read}
     * @throws InputException if a file can no longer be read
     */
    public boolean isJson(FileInput<?> input) {
        return plans.get(indexOf(input)).isJson();
    }

    /**
     * Finds how many of an input's rows were read, late and rejected since the job last started or was restored.
     *
     * @param input one of the inputs that were given to {@link #read}
     * @param accumulators the job's, as from {@code JobExecutionResult.getAllAccumulatorResults()}
     * @return the counts
     * @throws IllegalArgumentException if the input was not given to {@code read}
     */
    public Counts counts(FileInput<?> input, Map<String, Object> accumulators) {
        long late = count(input, Verdict.LATE, accumulators);
        long rejected = count(input, Verdict.REJECTED, accumulators);
        long setAside = plans.get(indexOf(input)).policy().keepLate() ? rejected : late + rejected;
        return new Counts(count(input, Verdict.ON_TIME, accumulators) + setAside, late, rejected);
    }

    /**
     * How many rows of one file input a job has read, and what became of them.
     *
     * @param read all its rows, the late and the rejected ones included
     * @param late those that were reported or dropped as late
     * @param rejected those that were reported or dropped as unreadable or as outliers
     */
    public record Counts(long read, long late, long rejected) {}

    private long count(FileInput<?> input, Verdict verdict, Map<String, Object> accumulators) {
        return (Long) accumulators.getOrDefault(RowRouter.accumulator(uid, indexOf(input), verdict), 0L);
    }

    private int indexOf(FileInput<?> input) {
        int index = inputs.indexOf(input);
        if (index < 0) {
            throw new IllegalArgumentException("that input was not given to FileRows.read");
        }
        return index;
    }
}
