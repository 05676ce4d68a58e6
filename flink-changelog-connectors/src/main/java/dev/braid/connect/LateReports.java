package dev.braid.connect;

import dev.braid.engine.report.Claims;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.streaming.api.datastream.DataStream;

/** Reports a join's late rows in the form of those that a file's reader sets aside, so one sink can take both. */
public final class LateReports {
    private LateReports() {}

    /**
     * A report with the fields {@code input}, {@code reason} and {@code row} for each late row. The step joins the job
     * only if something reads the reports, so until then a late row still stops the job.
     *
     * @param input what the reports call the join's input
     * @param uid the uid of the step, which has no state
     * @param shown gives the row as text or as a {@link JsonRecord}
     */
    public static <T> DataStream<JsonRecord> of(
            DataStream<T> late, String input, String uid, MapFunction<T, Object> shown) {
        return Claims.mapIfRead(
                late,
                uid,
                row -> report(input, "the join had already closed its time", shown.map(row)),
                JsonRecord.TYPE);
    }

    /** Reports the rows of windows that had closed, as {@link #of} does those of a join. */
    public static <T> DataStream<JsonRecord> ofWindows(
            DataStream<T> late, String input, String uid, MapFunction<T, Object> shown) {
        return Claims.mapIfRead(
                late,
                uid,
                row -> report(input, "a window of its time had already closed", shown.map(row)),
                JsonRecord.TYPE);
    }

    private static JsonRecord report(String input, String cause, Object row) {
        Map<String, Object> report = new LinkedHashMap<>();
        report.put("input", input);
        report.put("reason", "late: " + cause);
        report.put("row", row);
        return JsonRecord.of(report);
    }
}
