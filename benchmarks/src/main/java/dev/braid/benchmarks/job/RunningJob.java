package dev.braid.benchmarks.job;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.MetricOptions;
import org.apache.flink.runtime.checkpoint.CompletedCheckpointStats;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.executiongraph.AccessExecutionGraph;
import org.apache.flink.runtime.executiongraph.AccessExecutionVertex;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.jspecify.annotations.Nullable;

/** A job on an embedded cluster of its own, which checkpoints only when told to. */
public final class RunningJob implements AutoCloseable {
    private static final String SOURCE = "Source: feed";
    private static final long POLL_MILLIS = 50;

    private final MiniCluster cluster;
    private final JobID id;
    private final Probe probe;
    private final CompletableFuture<JobResult> result;

    /**
     * A completed checkpoint. Barriers are aligned, so the join had taken exactly {@code rows} when its usage was read.
     *
     * @param ended whether the source had reached the end of its schedule
     */
    public record Checkpoint(String path, long rows, boolean ended, Usage usage) {}

    private RunningJob(MiniCluster cluster, JobGraph graph, Probe probe) throws Exception {
        this.cluster = cluster;
        this.probe = probe;
        this.id = cluster.submitJob(graph).get().getJobID();
        this.result = cluster.requestJobResult(id);
    }

    /** Returns once every task is running. All files go under {@code directory}. */
    public static RunningJob start(JobSpec spec, Schedule schedule, Path directory, @Nullable String restoreFrom)
            throws Exception {
        JobGraph graph = spec.graph(schedule, directory.resolve("checkpoints"), restoreFrom);
        MiniCluster cluster = cluster(spec, directory);
        try {
            cluster.start();
            RunningJob job = new RunningJob(cluster, graph, Probe.install(schedule.ends()));
            job.await(job.probe.started);
            while (!job.allTasksRun()) {
                job.runFor(Duration.ofMillis(POLL_MILLIS));
            }
            job.probe.taskThreads = job.threadsAfterTheSource();
            return job;
        } catch (Exception failure) {
            cluster.close();
            throw failure;
        }
    }

    private static MiniCluster cluster(JobSpec spec, Path directory) {
        Configuration config = LoopbackOnly.with(DefaultTaskManager.withManagedMemory(spec.managedMemory()))
                .set(CoreOptions.TMP_DIRS, directory.toString());
        MetricOptions.forReporter(config, "gauges").set(MetricOptions.REPORTER_FACTORY_CLASS, Gauges.class.getName());
        return new MiniCluster(new MiniClusterConfiguration.Builder()
                .setConfiguration(config)
                .setCommonBindAddress(LoopbackOnly.HOST)
                .setNumSlotsPerTaskManager(spec.parallelism())
                .build());
    }

    private boolean allTasksRun() throws Exception {
        AccessExecutionGraph graph = cluster.getExecutionGraph(id).get();
        for (AccessExecutionVertex task : graph.getAllExecutionVertices()) {
            if (task.getExecutionState() != ExecutionState.RUNNING) {
                return false;
            }
        }
        return graph.getState() == JobStatus.RUNNING;
    }

    /** Flink names a task's thread after the task and its attempt. */
    private List<Long> threadsAfterTheSource() throws Exception {
        List<String> names = tasksAfterTheSource()
                .map(task -> task.getTaskNameWithSubtaskIndex() + "#0")
                .toList();
        List<Long> threads = Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> names.contains(thread.getName()))
                .map(Thread::getId)
                .toList();
        if (threads.size() != names.size()) {
            throw new IllegalStateException("found " + threads.size() + " threads for the tasks " + names);
        }
        return threads;
    }

    /** The longest that a task took to restore its state and open its operators. */
    public long restoreMillis() throws Exception {
        return tasksAfterTheSource()
                .mapToLong(task -> task.getStateTimestamp(ExecutionState.RUNNING)
                        - task.getStateTimestamp(ExecutionState.INITIALIZING))
                .max()
                .orElseThrow();
    }

    private Stream<? extends AccessExecutionVertex> tasksAfterTheSource() throws Exception {
        return cluster.getExecutionGraph(id).get().getAllVertices().values().stream()
                .filter(vertex -> isAfterTheSource(vertex.getName()))
                .flatMap(vertex -> Arrays.stream(vertex.getTaskVertices()));
    }

    /** Every such task is counted, whatever its operators are called. */
    static boolean isAfterTheSource(String task) {
        return !task.startsWith(SOURCE);
    }

    /** Every operator's and subtask's value of a metric. */
    public List<Long> gauges(String name) {
        return Gauges.read(name);
    }

    /** The time used so far. */
    public Usage usage() {
        return Usage.now(probe.taskThreads);
    }

    /** Holds the source to this rate from now on. */
    public Throttle throttle(double rowsPerSecond) {
        Throttle throttle = new Throttle(rowsPerSecond);
        probe.throttle = throttle;
        return throttle;
    }

    /** Stops the source, and returns when the join has finished with every row. */
    public void comeToRest() throws Exception {
        probe.stopping = true;
        awaitHold();
        checkpoint();
    }

    public Checkpoint checkpoint() throws Exception {
        String path = cluster.triggerCheckpoint(id).get();
        return new Checkpoint(path, probe.rowsAtBarrier, probe.endedAtBarrier, probe.usageAtBarrier);
    }

    /** The bytes of the last checkpoint, counting the files that it shares with earlier ones. */
    public long checkpointSize() throws Exception {
        CompletedCheckpointStats last = cluster.getExecutionGraph(id)
                .get()
                .getCheckpointStatsSnapshot()
                .getHistory()
                .getLatestCompletedCheckpoint();
        return last.getStateSize();
    }

    /** Lets the job run for this long, or until the source holds. */
    public void runFor(Duration time) throws Exception {
        long deadline = System.nanoTime() + time.toNanos();
        for (long left = time.toNanos(); left > 0; left = deadline - System.nanoTime()) {
            failIfStopped();
            if (probe.holding.tryAcquire(Math.min(left, POLL_MILLIS * 1_000_000), TimeUnit.NANOSECONDS)) {
                probe.holding.release();
                return;
            }
        }
    }

    public void awaitHold() throws Exception {
        await(probe.holding);
    }

    public void awaitDrained() throws Exception {
        await(probe.drained);
    }

    /** The results up to the last checkpoint or the draining watermark, if the schedule ends. */
    public Checksum checksum() {
        return probe.checksum;
    }

    private void await(Semaphore signal) throws Exception {
        while (!signal.tryAcquire(POLL_MILLIS, TimeUnit.MILLISECONDS)) {
            failIfStopped();
        }
    }

    private void failIfStopped() throws Exception {
        if (result.isDone()) {
            throw new IllegalStateException(
                    "the job stopped", result.get().getSerializedThrowable().orElse(null));
        }
    }

    /** Cancels the job, which retains its last checkpoint. */
    @Override
    public void close() throws Exception {
        try (cluster) {
            if (!result.isDone()) {
                cluster.cancelJob(id).get();
                result.get();
            }
        }
    }
}
