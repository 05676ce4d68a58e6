package dev.braid.e2e.command;

import dev.braid.e2e.Job;
import dev.braid.examples.command.Braid;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;

/**
 * Runs the command as {@code flink run} does, and stops its job after a few checkpoints as {@code flink stop} does,
 * with a savepoint under {@link #FOLDER}. The first argument is "attached" or "detached".
 */
public final class FlinkStop extends StreamExecutionEnvironment {
    static final String FOLDER = "stops";

    private FlinkStop(boolean attached) {
        super(Configuration.fromMap(Map.of(
                "execution.attached", String.valueOf(attached),
                "execution.checkpointing.data-inline-threshold", "1mb",
                "parallelism.default", "1")));
    }

    public static void main(String[] args) {
        FlinkStop env = new FlinkStop(args[0].equals("attached"));
        initializeContextEnvironment(settings -> env);
        try {
            Braid.main(Arrays.copyOfRange(args, 1, args.length));
        } catch (IllegalStateException failed) {
            System.exit(1);
        }
        System.exit(0);
    }

    @Override
    public JobClient executeAsync(StreamGraph plan) throws Exception {
        Job job = Job.start(plan);
        job.awaitCheckpoints(2);
        job.stop(Path.of(FOLDER).toAbsolutePath());
        return job.client();
    }
}
