package dev.braid.join.testing;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.checkpoint.CheckpointType;
import org.apache.flink.runtime.checkpoint.SavepointType;
import org.apache.flink.runtime.checkpoint.SnapshotType;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.OutputTag;
import org.apache.flink.util.function.RunnableWithException;

/**
 * Runs a graph of DataStream operators on the calling thread. When a call returns, all that follows from it has
 * happened, unless deliveries or mail are held. What an operator throws is thrown to the caller, a checked exception
 * as the cause of an unchecked one.
 *
 * <p>The job's definition is called again at each restore, and its classes are loaded by the thread's context class
 * loader. Use a driver from one thread, and close it.
 */
public final class PipelineDriver implements AutoCloseable {
    /** Braid's bookkeeping: one value of fixed size for each key group, whatever the job holds. */
    private static final String LEDGER = "braid.ledger";

    private static final SnapshotType CHECKPOINT = CheckpointType.FULL_CHECKPOINT;
    private static final SnapshotType SAVEPOINT = SavepointType.savepoint(SavepointFormatType.CANONICAL);

    private final Host host = new Host();
    private final InputProgress progress = new InputProgress();
    private Consumer<Wiring> job;
    private DriverOptions options;
    private Deployment deployment;
    private Random interleaving;
    private boolean fedSinceRestore;
    private boolean holdsDeliveries;
    private boolean holdsMail;

    private PipelineDriver() {}

    /** Builds the job and opens its operators, with the clock at 0. */
    public static PipelineDriver start(DriverOptions options, Consumer<Wiring> job) {
        PipelineDriver driver = new PipelineDriver();
        try {
            return driver.unchecked(() -> {
                driver.deploy(job, options, Map.of());
                driver.settle();
            });
        } catch (RuntimeException e) {
            IOUtils.closeQuietly(driver);
            throw e;
        }
    }

    public <T> PipelineDriver send(Inlet<T> inlet, T row, long timestamp) {
        return feed(inlet, () -> activate(inlet).collect(new StreamRecord<>(row, timestamp)));
    }

    public <T> PipelineDriver sendUntimed(Inlet<T> inlet, T row) {
        return feed(inlet, () -> activate(inlet).collect(new StreamRecord<>(row)));
    }

    public PipelineDriver watermark(Inlet<?> inlet, long watermark) {
        return feed(inlet, () -> {
            activate(inlet).emitWatermark(new Watermark(watermark));
            progress.watermark(inlet.name(), watermark);
        });
    }

    /** Marks the input idle until its next row or watermark. */
    public PipelineDriver idle(Inlet<?> inlet) {
        return feed(inlet, () -> {
            deployment.inlet(inlet.name()).emitWatermarkStatus(WatermarkStatus.IDLE);
            progress.idle(inlet.name());
        });
    }

    /** Ends the input as a bounded source does: the final watermark, then the end of data. */
    public PipelineDriver end(Inlet<?> inlet) {
        return feed(inlet, () -> {
            OutputRouter router = activate(inlet);
            router.emitWatermark(Watermark.MAX_WATERMARK);
            router.end();
            progress.ended(inlet.name());
        });
    }

    /** Moves the clock of every operator and of Flink's state TTL, and fires the timers that are due. */
    public PipelineDriver processingTime(long now) {
        if (now < host.processingTime) {
            throw new IllegalArgumentException("The clock is at " + host.processingTime + " and cannot go to " + now);
        }
        return input(() -> host.processingTime = now);
    }

    /** Removes and returns the rows that have reached the outlet since the last call, in their order. */
    public <T> List<Emitted<T>> take(Outlet<T> outlet) {
        return tap(outlet).take();
    }

    /** The same for what any operator has sent to a side output, whether or not the job reads it. */
    public <T> List<Emitted<T>> take(OutputTag<T> tag) {
        return host.sideOutput(tag.getId()).take();
    }

    /** The greatest watermark that has reached the outlet, or {@code Long.MIN_VALUE}. */
    public long outputWatermark(Outlet<?> outlet) {
        return tap(outlet).greatestWatermark();
    }

    public boolean isIdle(Outlet<?> outlet) {
        return tap(outlet).isIdle();
    }

    /** A counter or a numeric gauge of each subtask, by its path in the operator's group: "braid.left.rowsHeld". */
    public List<Long> metric(String uid, String name) {
        return deployment.subtasksOf(uid).stream()
                .map(subtask -> subtask.metric(name))
                .toList();
    }

    /**
     * Takes a checkpoint, so that caches are written out, and counts the entries of every keyed state and timer queue
     * in the backends, by name. Empty states and Braid's fixed bookkeeping are left out: a drained job gives no entry.
     */
    public Map<String, Long> stateEntries() {
        Map<String, Long> counts = new TreeMap<>();
        unchecked(() -> {
            deployment.snapshot(CHECKPOINT, interleaving);
            for (Subtask subtask : deployment.subtasks()) {
                subtask.countState(counts);
            }
        });
        counts.remove(LEDGER);
        return counts;
    }

    /** Takes an aligned checkpoint and carries on. Like every snapshot, it first makes the deliveries that are held. */
    public PipelineDriver checkpoint() {
        return unchecked(() -> {
            deployment.snapshot(CHECKPOINT, interleaving);
            settle();
        });
    }

    /**
     * Takes a checkpoint, kills the job and restores it. As on a cluster, the inputs then start without a watermark and
     * are not idle; those that had ended stay ended.
     */
    public PipelineDriver restore() {
        return unchecked(() -> restart(job, options, CHECKPOINT, false));
    }

    /** Restores from a canonical savepoint with other options: another parallelism, backend or configuration. */
    public PipelineDriver restore(UnaryOperator<DriverOptions> change) {
        return unchecked(() -> restart(job, change.apply(options), SAVEPOINT, false));
    }

    /**
     * Restores from a canonical savepoint into another job, whose operators find their state by uid. If the new job
     * cannot start, the old one carries on.
     */
    public PipelineDriver upgrade(Consumer<Wiring> changedJob) {
        return unchecked(() -> restart(changedJob, options, SAVEPOINT, false));
    }

    /**
     * Leaves all that is fed or emitted in its channel until {@link #step} or {@link #release}. With {@link
     * DriverOptions#interleaved}, rows fed one after another can then overtake each other. No restore comes between
     * inputs meanwhile.
     */
    public PipelineDriver holdDeliveries() {
        holdsDeliveries = true;
        return this;
    }

    /** Leaves the operators' mail unrun until {@link #step} or {@link #release}, to stop in the middle of a drain. */
    public PipelineDriver holdMail() {
        holdsMail = true;
        return this;
    }

    /** Runs one of the held mails or deliveries, and what follows that is not held. False if none was waiting. */
    public boolean step() {
        try {
            boolean stepped = deployment.step(holdsMail, holdsDeliveries, interleaving);
            settle();
            return stepped;
        } catch (Exception e) {
            throw e instanceof RuntimeException runtime ? runtime : new RuntimeException(e);
        }
    }

    /** Ends both kinds of hold, and runs all that was waiting. */
    public PipelineDriver release() {
        holdsDeliveries = false;
        holdsMail = false;
        return unchecked(this::settle);
    }

    /** Kills the job without letting it finish, and deletes its files. */
    @Override
    public void close() {
        Deployment last = deployment;
        deployment = null;
        unchecked(() -> IOUtils.closeAll(last, host));
    }

    private PipelineDriver feed(Inlet<?> inlet, RunnableWithException send) {
        if (progress.hasEnded(inlet.name())) {
            throw new IllegalStateException("The input '" + inlet.name() + "' has ended");
        }
        return input(send);
    }

    private PipelineDriver input(RunnableWithException input) {
        return unchecked(() -> {
            if (options.restoresBetweenInputs() && fedSinceRestore && !holdsDeliveries) {
                restart(job, options, CHECKPOINT, true);
            }
            fedSinceRestore = true;
            input.run();
            settle();
        });
    }

    private OutputRouter activate(Inlet<?> inlet) {
        OutputRouter router = deployment.inlet(inlet.name());
        router.emitWatermarkStatus(WatermarkStatus.ACTIVE);
        progress.active(inlet.name());
        return router;
    }

    private void restart(Consumer<Wiring> nextJob, DriverOptions next, SnapshotType type, boolean repeatWatermarks)
            throws Exception {
        deploy(nextJob, next, deployment.snapshot(type, interleaving));
        if (!repeatWatermarks) {
            progress.keepOnlyEnds();
        }
        progress.repeatTo(deployment, () -> unchecked(this::settle));
    }

    private void deploy(Consumer<Wiring> nextJob, DriverOptions next, Map<String, Stage.Saved> snapshot)
            throws Exception {
        Deployment previous = deployment;
        deployment = new Deployment(nextJob, next, host, snapshot);
        if (options == null || !options.seed().equals(next.seed())) {
            interleaving = next.seed().isPresent() ? new Random(next.seed().getAsLong()) : null;
        }
        job = nextJob;
        options = next;
        fedSinceRestore = false;
        if (previous != null) {
            previous.close();
        }
    }

    /** Setting the clock fires due timers, among them those that the work just done has set in the past. */
    private void settle() throws Exception {
        boolean worked;
        do {
            for (Subtask subtask : deployment.subtasks()) {
                subtask.setClock(host.processingTime);
            }
            worked = false;
            while (deployment.step(!holdsMail, !holdsDeliveries, interleaving)) {
                worked = true;
            }
        } while (worked);
    }

    private Tap tap(Outlet<?> outlet) {
        Tap tap = host.outlets.get(outlet.name());
        if (tap == null) {
            throw new IllegalArgumentException(
                    "The job has no output '" + outlet.name() + "'; it has " + host.outlets.keySet());
        }
        return tap;
    }

    private PipelineDriver unchecked(RunnableWithException action) {
        try {
            action.run();
        } catch (Exception e) {
            ExceptionUtils.rethrow(e);
        }
        return this;
    }
}
