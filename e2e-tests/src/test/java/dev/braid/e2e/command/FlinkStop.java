package dev.braid.e2e.command;

import dev.braid.cli.Braid;
import dev.braid.e2e.Job;
import dev.braid.e2e.Programs;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;

/**
 * Runs the command as {@code flink run} does, and stops its job after a few checkpoints as {@code flink stop} does,
 * with a savepoint under {@link #FOLDER}.
 */
public final class FlinkStop extends StreamExecutionEnvironment {
    static final String FOLDER = "stops";

    enum How {
        ATTACHED,
        DETACHED,
        DRAINING,
        ONCE_A_TASK_HAS_FINISHED
    }

    private final How how;

    private FlinkStop(How how) {
        super(Configuration.fromMap(Map.of(
                "execution.attached", String.valueOf(how != How.DETACHED),
                "execution.checkpointing.data-inline-threshold", "1mb",
                "parallelism.default", "1")));
        this.how = how;
    }

    /** Returns what the command said. */
    static String run(Programs programs, How how, String line) throws Exception {
        return programs.start("stop", Command.of(FlinkStop.class, how + " " + line))
                .finish();
    }

    public static void main(String[] args) {
        FlinkStop env = new FlinkStop(How.valueOf(args[0]));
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
        if (how == How.ONCE_A_TASK_HAS_FINISHED) {
            job.awaitFinishedTask();
        }
        job.awaitCheckpoints(2);
        job.stop(Path.of(FOLDER).toAbsolutePath(), how == How.DRAINING, SavepointFormatType.CANONICAL);
        return job.client();
    }
}
