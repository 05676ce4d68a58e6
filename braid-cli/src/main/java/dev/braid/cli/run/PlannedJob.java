package dev.braid.cli.run;

import java.util.Map;
import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * A job that lacks only its output.
 *
 * @param results lasts as long as any output of the job, since its end is what finishes a run
 * @param reports of the rows that the job sets aside
 * @param settings all that decides the results, with the empty string for a flag that is left out; a run resumes only
 *     from checkpoints taken with the same
 */
public record PlannedJob(
        String name, DataStream<Result> results, Output output, Reports reports, Map<String, String> settings) {
    public enum Output {
        EVENTS,
        /** The results have keys, and replace one another. */
        TABLE,
        /** The job has outputs of its own, and no results. */
        NONE
    }
}
