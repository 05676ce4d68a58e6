package dev.braid.e2e;

import java.lang.reflect.Method;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.checkpoint.CheckpointException;
import org.apache.flink.runtime.checkpoint.CheckpointFailureReason;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.executiongraph.AccessExecutionVertex;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobgraph.SavepointRestoreSettings;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterJobClient;
import org.apache.flink.runtime.minicluster.MiniClusterJobClient.JobFinalizationBehavior;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;

/** A job on {@link LocalFlink}. Closing it cancels it. */
public final class Job implements AutoCloseable {
    private final MiniCluster cluster = LocalFlink.cluster();
    private final JobID id;
    private final CompletableFuture<JobResult> result;

    private Job(StreamGraph plan, SavepointRestoreSettings from) throws Exception {
        JobGraph graph = plan.getJobGraph();
        graph.setSavepointRestoreSettings(from);
        id = graph.getJobID();
        // By name, since its parameter has another type in Flink 1.20.
        Method submit = Stream.of(MiniCluster.class.getMethods())
                .filter(method -> method.getName().equals("submitJob"))
                .findAny()
                .orElseThrow();
        ((Future<?>) submit.invoke(cluster, graph)).get();
        result = cluster.requestJobResult(id);
    }

    public static Job start(StreamExecutionEnvironment env) throws Exception {
        return new Job(env.getStreamGraph(), SavepointRestoreSettings.none());
    }

    /** From the savepoint that the plan itself names, if any. */
    public static Job start(StreamGraph plan) throws Exception {
        return new Job(plan, plan.getSavepointRestoreSettings());
    }

    public static Job resume(StreamExecutionEnvironment env, String savepoint) throws Exception {
        return new Job(env.getStreamGraph(), SavepointRestoreSettings.forPath(savepoint));
    }

    /** Runs a job to its end, and throws if it fails. */
    public static void run(StreamExecutionEnvironment env) throws Exception {
        try (Job job = start(env)) {
            job.awaitEnd();
        }
    }

    public JobClient client() {
        return new MiniClusterJobClient(id, cluster, Job.class.getClassLoader(), JobFinalizationBehavior.NOTHING);
    }

    /** Throws the job's failure, if that comes first. */
    public void await(String what, Callable<Boolean> condition) throws Exception {
        Await.until(what, () -> {
            if (result.isDone()) {
                awaitEnd();
            }
            return condition.call();
        });
    }

    public void awaitEnd() throws Exception {
        result.get(Await.LIMIT.toSeconds(), TimeUnit.SECONDS).toJobExecutionResult(Job.class.getClassLoader());
    }

    /** Waits for checkpoints that complete after this call. */
    public void awaitCheckpoints(int count) throws Exception {
        long target = checkpoints() + count;
        await(count + " checkpoints", () -> checkpoints() >= target);
    }

    /** Stops without draining, and returns the savepoint. */
    public String stop(Path folder) throws Exception {
        return stop(folder, false, SavepointFormatType.CANONICAL);
    }

    public String stop(Path folder, boolean drain, SavepointFormatType format) throws Exception {
        awaitRunning();
        String savepoint = cluster.stopWithSavepoint(id, folder.toUri().toString(), drain, format)
                .get(Await.LIMIT.toSeconds(), TimeUnit.SECONDS);
        awaitEnd();
        return savepoint;
    }

    public void awaitRunning() throws Exception {
        await("every task to run", this::allTasksStarted);
    }

    public void awaitFinishedTask() throws Exception {
        await("a task to finish", () -> taskStates().contains(ExecutionState.FINISHED));
    }

    /** Takes a checkpoint now, and returns its path. A task that has just restored may not be ready for the first. */
    public String checkpoint() throws Exception {
        String[] path = {""};
        await("the tasks to be ready for a checkpoint", () -> {
            try {
                path[0] = cluster.triggerCheckpoint(id).get(Await.LIMIT.toSeconds(), TimeUnit.SECONDS);
                return true;
            } catch (ExecutionException e) {
                if (e.getCause() instanceof CheckpointException declined
                        && declined.getCheckpointFailureReason()
                                == CheckpointFailureReason.CHECKPOINT_DECLINED_TASK_NOT_READY) {
                    return false;
                }
                throw e;
            }
        });
        return path[0];
    }

    public long bytesCheckpointedInFlight() throws Exception {
        var history =
                cluster.getExecutionGraph(id).get().getCheckpointStatsSnapshot().getHistory();
        return history.getLatestCompletedCheckpoint().getPersistedData();
    }

    /** The most times that a task has been started again. */
    public int restarts() throws Exception {
        int most = 0;
        for (AccessExecutionVertex task : cluster.getExecutionGraph(id).get().getAllExecutionVertices()) {
            most = Math.max(most, task.getCurrentExecutionAttempt().getAttemptNumber());
        }
        return most;
    }

    @Override
    public void close() throws Exception {
        if (!result.isDone()) {
            // The job may end by itself meanwhile, which refuses the cancellation.
            cluster.cancelJob(id).handle((done, refused) -> true).get();
        }
        result.get(Await.LIMIT.toSeconds(), TimeUnit.SECONDS);
    }

    private long checkpoints() throws Exception {
        var stats = cluster.getExecutionGraph(id).get().getCheckpointStatsSnapshot();
        return stats == null ? 0 : stats.getCounts().getNumberOfCompletedCheckpoints();
    }

    private boolean allTasksStarted() throws Exception {
        Set<ExecutionState> states = taskStates();
        return !states.isEmpty()
                && Set.of(ExecutionState.RUNNING, ExecutionState.FINISHED).containsAll(states);
    }

    private Set<ExecutionState> taskStates() throws Exception {
        Set<ExecutionState> states = EnumSet.noneOf(ExecutionState.class);
        for (AccessExecutionVertex task : cluster.getExecutionGraph(id).get().getAllExecutionVertices()) {
            states.add(task.getExecutionState());
        }
        return states;
    }
}
