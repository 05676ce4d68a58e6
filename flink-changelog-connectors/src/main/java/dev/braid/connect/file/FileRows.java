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
 * Files read together as streams with timestamps and watermarks, aligned in event time.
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
     * Surveys the files now, and adds their source to the job. They must not change until the job has ended.
     *
     * @throws InputException if a file or a column is missing, or the survey meets a row that would stop the job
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
     * A checksum of each file or folder that the job reads so far, by its path as it was given. A restore does not open
     * a file that had been read to its end, so only the program that submits the job can notice that one has changed.
     */
    public static Map<String, String> checksums(StreamExecutionEnvironment env) {
        return FileChecksums.of(env);
    }

    /** The rows of one input that are readable and on time. */
    public <T> DataStream<T> rows(FileInput<T> input) {
        return routed.getSideOutput(input.output(indexOf(input)));
    }

    /**
     * The late rows of all inputs, each as {@code input}, {@code file}, {@code line}, {@code reason}, {@code row}. If
     * no operator reads this stream, a late row stops the job, unless its input has {@link FileInput#dropLate()} or
     * {@link FileInput#keepLate()}. Outliers come here if nothing reads {@link #rejected()}.
     */
    public DataStream<JsonRecord> late() {
        return routed.getSideOutput(RowRouter.LATE);
    }

    /**
     * Diverted unreadable rows, and outliers: lone rows whose time is far ahead of the rows around them. They have the
     * form of {@link #late()}, and the row is its text if it has no fields to show. If no operator reads this stream,
     * an unreadable row stops the job, unless its input has {@link FileInput#dropUnreadable()}.
     */
    public DataStream<JsonRecord> rejected() {
        return routed.getSideOutput(RowRouter.REJECTED);
    }

    /** Differs if the input's contents, or the settings for its times, differ. A restore needs it to be the same. */
    public long fingerprint(FileInput<?> input) {
        return plans.get(indexOf(input)).fingerprint();
    }

    /** Whether any of the input's files is delimited. The values of such a file are all strings. */
    public boolean isDelimited(FileInput<?> input) {
        return plans.get(indexOf(input)).isDelimited();
    }

    /** Whether any of the input's files has rows in JSON. */
    public boolean isJson(FileInput<?> input) {
        return plans.get(indexOf(input)).isJson();
    }

    /** An input's counts since the job last started or was restored, from the job's accumulators. */
    public Counts counts(FileInput<?> input, Map<String, Object> accumulators) {
        long late = count(input, Verdict.LATE, accumulators);
        long rejected = count(input, Verdict.REJECTED, accumulators);
        long setAside = plans.get(indexOf(input)).policy().keepLate() ? rejected : late + rejected;
        return new Counts(count(input, Verdict.ON_TIME, accumulators) + setAside, late, rejected);
    }

    /** The rows read, and how many of those were late or rejected. */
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
