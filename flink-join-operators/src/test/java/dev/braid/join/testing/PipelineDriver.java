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
 * Runs any graph of DataStream operators on the calling thread, for a test that feeds it rows and watermarks one at a
 * time. {@link Inlet}s stand in for sources, and {@link Outlet}s for sinks.
 *
 * <pre>{@code
 * Inlet<String> words = new Inlet<>("words", Types.STRING);
 * Outlet<String> lines = new Outlet<>("lines");
 * try (var job = PipelineDriver.start(DriverOptions.defaults().parallelism(3), wiring -> {
 *     DataStream<String> input = wiring.input(words);
 *     wiring.output(lines, input.keyBy(word -> word.charAt(0)).reduce(String::concat));
 * })) {
 *     job.send(words, "ab", 1).send(words, "ac", 2);
 *     assertThat(job.take(lines)).extracting(Emitted::value).containsExactly("ab", "abac");
 * }
 * }</pre>
 *
 * <p>When a call returns, all that follows from it has happened, unless deliveries or mail are held. What an operator
 * throws is thrown to the caller, a checked exception as the cause of an unchecked one.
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

    /**
     * Builds a job and opens its operators, with the clock at 0.
     *
     * @param options how to run it, such as {@link DriverOptions#defaults()}
     * @param job builds the operators between the inlets and the outlets. It is called again at each restore
     * @return the driver, which must be closed
     * @throws IllegalArgumentException if the job has a source of its own
     */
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

    /**
     * Sends a row with a timestamp to an input. No watermark follows by itself.
     *
     * @param inlet the input
     * @param row the row
     * @param timestamp its event time, in epoch milliseconds
     * @param <T> the rows
     * @return this driver
     * @throws IllegalArgumentException if the job has no such inlet
     * @throws IllegalStateException if that input has ended
     */
    public <T> PipelineDriver send(Inlet<T> inlet, T row, long timestamp) {
        return feed(inlet, () -> activate(inlet).collect(new StreamRecord<>(row, timestamp)));
    }

    /**
     * Sends a row without a timestamp to an input.
     *
     * @param inlet the input
     * @param row the row
     * @param <T> the rows
     * @return this driver
     * @throws IllegalArgumentException if the job has no such inlet
     * @throws IllegalStateException if that input has ended
     */
    public <T> PipelineDriver sendUntimed(Inlet<T> inlet, T row) {
        return feed(inlet, () -> activate(inlet).collect(new StreamRecord<>(row)));
    }

    /**
     * Sends a watermark on an input.
     *
     * @param inlet the input
     * @param watermark the watermark, in epoch milliseconds
     * @return this driver
     * @throws IllegalArgumentException if the job has no such inlet
     * @throws IllegalStateException if that input has ended
     */
    public PipelineDriver watermark(Inlet<?> inlet, long watermark) {
        return feed(inlet, () -> {
            activate(inlet).emitWatermark(new Watermark(watermark));
            progress.watermark(inlet.name(), watermark);
        });
    }

    /**
     * Marks an input idle until its next row or watermark.
     *
     * @param inlet the input
     * @return this driver
     * @throws IllegalArgumentException if the job has no such inlet
     * @throws IllegalStateException if that input has ended
     */
    public PipelineDriver idle(Inlet<?> inlet) {
        return feed(inlet, () -> {
            deployment.inlet(inlet.name()).emitWatermarkStatus(WatermarkStatus.IDLE);
            progress.idle(inlet.name());
        });
    }

    /**
     * Ends an input as a bounded source does, with the final watermark and then the end of data.
     *
     * @param inlet the input
     * @return this driver
     * @throws IllegalArgumentException if the job has no such inlet
     * @throws IllegalStateException if that input has ended already
     */
    public PipelineDriver end(Inlet<?> inlet) {
        return feed(inlet, () -> {
            OutputRouter router = activate(inlet);
            router.emitWatermark(Watermark.MAX_WATERMARK);
            router.end();
            progress.ended(inlet.name());
        });
    }

    /**
     * Moves the clock of every operator and of Flink's state TTL, and fires the processing-time timers that are due.
     * The clock starts at 0.
     *
     * @param now the new time, in epoch milliseconds
     * @return this driver
     * @throws IllegalArgumentException if that is before the clock's present time
     */
    public PipelineDriver processingTime(long now) {
        if (now < host.processingTime) {
            throw new IllegalArgumentException("The clock is at " + host.processingTime + " and cannot go to " + now);
        }
        return input(() -> host.processingTime = now);
    }

    /**
     * Removes and returns the rows that have reached an outlet and have not been read yet.
     *
     * @param outlet the output
     * @param <T> the rows
     * @return the rows, in the order in which they came out
     * @throws IllegalArgumentException if the job has no such outlet
     */
    public <T> List<Emitted<T>> take(Outlet<T> outlet) {
        return tap(outlet).take();
    }

    /**
     * Removes and returns the unread values that any operator has sent to a side output, whether or not the job reads
     * it.
     *
     * @param tag names the side output
     * @param <T> the rows
     * @return the rows, in the order in which they came out
     */
    public <T> List<Emitted<T>> take(OutputTag<T> tag) {
        return host.sideOutput(tag.getId()).take();
    }

    /**
     * Returns the greatest watermark that has reached an outlet.
     *
     * @param outlet the output
     * @return that watermark, or {@code Long.MIN_VALUE} if none has
     * @throws IllegalArgumentException if the job has no such outlet
     */
    public long outputWatermark(Outlet<?> outlet) {
        return tap(outlet).greatestWatermark();
    }

    /**
     * Says whether the stream that reaches an outlet is marked idle.
     *
     * @param outlet the output
     * @return true if it is idle
     * @throws IllegalArgumentException if the job has no such outlet
     */
    public boolean isIdle(Outlet<?> outlet) {
        return tap(outlet).isIdle();
    }

    /**
     * Reads a counter or a numeric gauge of one operator.
     *
     * @param uid the operator's uid
     * @param name the metric's path in the operator's group, such as {@code braid.left.rowsHeld}
     * @return its value in each subtask
     * @throws IllegalArgumentException if there is no such operator or metric
     */
    public List<Long> metric(String uid, String name) {
        return deployment.subtasksOf(uid).stream()
                .map(subtask -> subtask.metric(name))
                .toList();
    }

    /**
     * Counts the entries of every keyed state and timer queue in the backends. It first takes a checkpoint, so that
     * caches are written out. Braid keeps many rows in one entry. Empty states and Braid's fixed bookkeeping are left
     * out.
     *
     * @return the counts by state name, which is an empty map once the job has freed everything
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

    /**
     * Takes an aligned checkpoint and carries on. Like every snapshot, it first makes the deliveries that are held.
     *
     * @return this driver
     */
    public PipelineDriver checkpoint() {
        return unchecked(() -> {
            deployment.snapshot(CHECKPOINT, interleaving);
            settle();
        });
    }

    /**
     * Takes a checkpoint, kills the job and restores it. As on a cluster, the inputs then start without a watermark and
     * are not idle, while those that had ended stay ended.
     *
     * @return this driver
     */
    public PipelineDriver restore() {
        return unchecked(() -> restart(job, options, CHECKPOINT, false));
    }

    /**
     * Restores the job from a canonical savepoint with other options, such as another parallelism or backend. As on a
     * cluster, the inputs then start without a watermark and are not idle, while those that had ended stay ended. If
     * the restore fails, this throws and the old job carries on.
     *
     * @param change makes the new options from the present ones
     * @return this driver
     */
    public PipelineDriver restore(UnaryOperator<DriverOptions> change) {
        return unchecked(() -> restart(job, change.apply(options), SAVEPOINT, false));
    }

    /**
     * Restores a changed job from a canonical savepoint of the running one. Its operators find their state by uid. As
     * on a cluster, the inputs then start without a watermark and are not idle, while those that had ended stay ended.
     * If the new job cannot start, this throws and the old one carries on.
     *
     * @param changedJob builds the new job
     * @return this driver
     * @throws IllegalStateException if the savepoint holds state of a uid that the new job lacks
     */
    public PipelineDriver upgrade(Consumer<Wiring> changedJob) {
        return unchecked(() -> restart(changedJob, options, SAVEPOINT, false));
    }

    /**
     * Leaves all that is fed or emitted in its channel until {@link #step} or {@link #release}. With
     * {@link DriverOptions#interleaved}, rows that are fed one after another can then overtake each other. No restore
     * comes between inputs meanwhile.
     *
     * @return this driver
     */
    public PipelineDriver holdDeliveries() {
        holdsDeliveries = true;
        return this;
    }

    /**
     * Leaves the work in the operators' mailboxes unrun until {@link #step} or {@link #release}. Braid does long work,
     * such as expiring very many rows, a chunk for each mail, so a test can stop and restore in the middle of it.
     *
     * @return this driver
     */
    public PipelineDriver holdMail() {
        holdsMail = true;
        return this;
    }

    /**
     * Runs one of the held mails or deliveries, and whatever follows from it that is not held.
     *
     * @return false if none was waiting
     */
    public boolean step() {
        try {
            boolean stepped = deployment.step(holdsMail, holdsDeliveries, interleaving);
            settle();
            return stepped;
        } catch (Exception e) {
            throw e instanceof RuntimeException runtime ? runtime : new RuntimeException(e);
        }
    }

    /**
     * Ends the holds on deliveries and on mail, and runs all that was waiting.
     *
     * @return this driver
     */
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
