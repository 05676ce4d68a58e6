package dev.braid.connect;

import dev.braid.engine.report.Claims;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * Turns late rows, which came after their time had been settled, into JSON reports. The reports have the fields of
 * those that a file's reader gives, without a file and a line, so one sink can take both.
 */
public final class LateReports {
    private LateReports() {}

    /**
     * Makes a report with the fields {@code input}, {@code reason} and {@code row} for each of a join's late rows. The
     * operator joins the job only if something reads the reports, so until then a late row still stops the job.
     *
     * @param <T> the type of the late rows
     * @param late a join's late output, such as {@code lateLeft()}
     * @param input what the reports call the join's input
     * @param uid the uid of the operator, which has no state
     * @param shown gives the row as text or as a {@link JsonRecord}
     * @return the reports
     */
    public static <T> DataStream<JsonRecord> of(
            DataStream<T> late, String input, String uid, MapFunction<T, Object> shown) {
        return reports(late, input, uid, shown, "the join had already closed its time");
    }

    /**
     * Makes a report with the fields {@code input}, {@code reason} and {@code row} for each row whose window had
     * already closed. The operator joins the job only if something reads the reports, so until then a late row still
     * stops the job.
     *
     * @param <T> the type of the late rows
     * @param late the late output of a windowed aggregate
     * @param input what the reports call the aggregate's input
     * @param uid the uid of the operator, which has no state
     * @param shown gives the row as text or as a {@link JsonRecord}
     * @return the reports
     */
    public static <T> DataStream<JsonRecord> ofWindows(
            DataStream<T> late, String input, String uid, MapFunction<T, Object> shown) {
        return reports(late, input, uid, shown, "a window of its time had already closed");
    }

    private static <T> DataStream<JsonRecord> reports(
            DataStream<T> late, String input, String uid, MapFunction<T, Object> shown, String cause) {
        return Claims.mapIfRead(late, uid, row -> report(input, cause, shown.map(row)), JsonRecord.TYPE);
    }

    private static JsonRecord report(String input, String cause, Object row) {
        Map<String, Object> report = new LinkedHashMap<>();
        report.put("input", input);
        report.put("reason", "late: " + cause);
        report.put("row", row);
        return JsonRecord.of(report);
    }
}
