package dev.braid.join;

import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** The driver runs no sources or sinks, so those of the manual's examples are only built into a job's graph. */
public final class UnstartedJobs {
    private UnstartedJobs() {}

    public static <T> Source<T, ?, ?> sourceOf(Class<T> type) {
        return new DataGeneratorSource<>(
                index -> {
                    throw new AssertionError("The job is never started");
                },
                1,
                TypeInformation.of(type));
    }

    /** Builds the job's graph, which throws for a job that Flink would refuse. */
    public static int sinksOf(StreamExecutionEnvironment env) {
        return env.getStreamGraph().getSinkIDs().size();
    }
}
