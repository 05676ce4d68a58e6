package dev.braid.join.testing;

import dev.braid.join.JoinResult;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.util.OutputTag;

/**
 * Runs one join of two streams on the calling thread, for a test that feeds it rows and watermarks one at a time. When
 * a call returns, everything that follows from it has happened.
 *
 * <pre>{@code
 * try (var join = JoinDriver.start(orders, payments, DriverOptions.defaults(), OrderStatusTest::settle)) {
 *     join.left(new Order("o1"), 1_000).left(new Order("o2"), 2_000);
 *     join.right(new Payment("o1"), 4_000).expect("o1 paid");
 *     join.watermark(12_001).expect("o2 unpaid");
 * }
 * }</pre>
 *
 * <p>What the join throws is thrown to the caller, a checked exception as the cause of an unchecked one. The driver
 * reads the late and overflow outputs, so such rows do not stop the job. For a join to a table, or for several
 * operators, use {@link PipelineDriver}. Use a driver from one thread, and close it.
 *
 * @param <L> the left rows
 * @param <R> the right rows
 * @param <O> the results
 */
public final class JoinDriver<L, R, O> implements AutoCloseable {
    private final Inlet<L> left;
    private final Inlet<R> right;
    private final Outlet<O> results = new Outlet<>("results");
    private final Outlet<L> lateLeft = new Outlet<>("late left");
    private final Outlet<R> lateRight = new Outlet<>("late right");
    private final Outlet<L> overflowLeft = new Outlet<>("overflow left");
    private final Outlet<R> overflowRight = new Outlet<>("overflow right");
    private final PipelineDriver pipeline;
    private String uid;

    private JoinDriver(
            TypeInformation<L> leftType,
            TypeInformation<R> rightType,
            DriverOptions options,
            BiFunction<DataStream<L>, DataStream<R>, JoinResult<L, R, O>> join) {
        left = new Inlet<>("left", leftType);
        right = new Inlet<>("right", rightType);
        pipeline = PipelineDriver.start(options, wire(join));
    }

    /**
     * Builds a join and opens its operator, with the clock at 0.
     *
     * @param leftType the type of the left rows
     * @param rightType the type of the right rows
     * @param options how to run it, such as {@link DriverOptions#defaults()}
     * @param join builds the join on the left and the right stream. It is called again at each restore
     * @param <L> the left rows
     * @param <R> the right rows
     * @param <O> the results
     * @return the driver, which must be closed
     */
    public static <L, R, O> JoinDriver<L, R, O> start(
            TypeInformation<L> leftType,
            TypeInformation<R> rightType,
            DriverOptions options,
            BiFunction<DataStream<L>, DataStream<R>, JoinResult<L, R, O>> join) {
        return new JoinDriver<>(leftType, rightType, options, join);
    }

    /**
     * Sends a row to the left input. No watermark follows by itself.
     *
     * @param row the row
     * @param timestamp its event time, in epoch milliseconds
     * @return this driver
     * @throws IllegalStateException if that input has ended
     */
    public JoinDriver<L, R, O> left(L row, long timestamp) {
        pipeline.send(left, row, timestamp);
        return this;
    }

    /**
     * Sends a row to the right input. No watermark follows by itself.
     *
     * @param row the row
     * @param timestamp its event time, in epoch milliseconds
     * @return this driver
     * @throws IllegalStateException if that input has ended
     */
    public JoinDriver<L, R, O> right(R row, long timestamp) {
        pipeline.send(right, row, timestamp);
        return this;
    }

    /**
     * Sends a watermark on both inputs. A row stamped exactly at the watermark is still on time, so without grace this
     * closes time through {@code watermark - 1}.
     *
     * @param watermark the watermark, in epoch milliseconds
     * @return this driver
     * @throws IllegalStateException if either input has ended
     */
    public JoinDriver<L, R, O> watermark(long watermark) {
        return leftWatermark(watermark).rightWatermark(watermark);
    }

    /**
     * Sends a watermark on the left input alone.
     *
     * @param watermark the watermark, in epoch milliseconds
     * @return this driver
     * @throws IllegalStateException if that input has ended
     */
    public JoinDriver<L, R, O> leftWatermark(long watermark) {
        pipeline.watermark(left, watermark);
        return this;
    }

    /**
     * Sends a watermark on the right input alone.
     *
     * @param watermark the watermark, in epoch milliseconds
     * @return this driver
     * @throws IllegalStateException if that input has ended
     */
    public JoinDriver<L, R, O> rightWatermark(long watermark) {
        pipeline.watermark(right, watermark);
        return this;
    }

    /**
     * Marks the left input idle until its next row or watermark.
     *
     * @return this driver
     * @throws IllegalStateException if that input has ended
     */
    public JoinDriver<L, R, O> leftIdle() {
        pipeline.idle(left);
        return this;
    }

    /**
     * Marks the right input idle until its next row or watermark.
     *
     * @return this driver
     * @throws IllegalStateException if that input has ended
     */
    public JoinDriver<L, R, O> rightIdle() {
        pipeline.idle(right);
        return this;
    }

    /**
     * Ends the left input as a bounded source does, with the final watermark and then the end of data.
     *
     * @return this driver
     * @throws IllegalStateException if that input has ended already
     */
    public JoinDriver<L, R, O> endLeft() {
        pipeline.end(left);
        return this;
    }

    /**
     * Ends the right input as a bounded source does, with the final watermark and then the end of data.
     *
     * @return this driver
     * @throws IllegalStateException if that input has ended already
     */
    public JoinDriver<L, R, O> endRight() {
        pipeline.end(right);
        return this;
    }

    /**
     * Moves the clock of every operator and of Flink's state TTL, and fires the processing-time timers that are due.
     * The clock starts at 0.
     *
     * @param now the new time, in epoch milliseconds
     * @return this driver
     * @throws IllegalArgumentException if that is before the clock's present time
     */
    public JoinDriver<L, R, O> processingTime(long now) {
        pipeline.processingTime(now);
        return this;
    }

    /**
     * Takes the results that have not been read yet, and checks that they are exactly the given ones, in any order.
     *
     * @param expected the results, compared by {@code equals}. With no argument, none is expected
     * @return this driver
     * @throws AssertionError if a result is missing, or one has come that is not expected
     */
    @SafeVarargs
    public final JoinDriver<L, R, O> expect(O... expected) {
        List<O> unexpected = new ArrayList<>();
        take().forEach(result -> unexpected.add(result.value()));
        List<O> missing = new ArrayList<>();
        for (O result : expected) {
            if (!unexpected.remove(result)) {
                missing.add(result);
            }
        }
        if (!missing.isEmpty() || !unexpected.isEmpty()) {
            throw new AssertionError("Results missing: " + missing + "; results not expected: " + unexpected);
        }
        return this;
    }

    /**
     * Removes and returns the results that have not been read yet.
     *
     * @return the rows, in the order in which they came out
     */
    public List<Emitted<O>> take() {
        return pipeline.take(results);
    }

    /**
     * Removes and returns the unread values of a side output, to which a joiner or a function has written.
     *
     * @param tag names the side output
     * @param <T> the side output's values
     * @return the rows, in the order in which they came out
     */
    public <T> List<Emitted<T>> take(OutputTag<T> tag) {
        return pipeline.take(tag);
    }

    /**
     * Removes and returns the unread left rows that the join has found late.
     *
     * @return the rows, in the order in which they came out
     */
    public List<Emitted<L>> takeLateLeft() {
        return pipeline.take(lateLeft);
    }

    /**
     * Removes and returns the unread right rows that the join has found late.
     *
     * @return the rows, in the order in which they came out
     */
    public List<Emitted<R>> takeLateRight() {
        return pipeline.take(lateRight);
    }

    /**
     * Removes and returns the unread left rows that the cap on rows for each key has diverted.
     *
     * @return the rows, in the order in which they came out
     */
    public List<Emitted<L>> takeOverflowLeft() {
        return pipeline.take(overflowLeft);
    }

    /**
     * Removes and returns the unread right rows that the cap on rows for each key has diverted.
     *
     * @return the rows, in the order in which they came out
     */
    public List<Emitted<R>> takeOverflowRight() {
        return pipeline.take(overflowRight);
    }

    /** {@return the greatest watermark that the join has sent, or {@code Long.MIN_VALUE} if it has sent none} */
    public long outputWatermark() {
        return pipeline.outputWatermark(results);
    }

    /**
     * Reads one of the join's metrics.
     *
     * @param name its name within the group {@code braid}, such as {@code left.rowsHeld} or {@code pairs}
     * @return its sum over the subtasks
     * @throws IllegalArgumentException if the join has no counter or numeric gauge of that name
     */
    public long metric(String name) {
        return pipeline.metric(uid, "braid." + name).stream()
                .mapToLong(Long::longValue)
                .sum();
    }

    /**
     * Counts the entries of every keyed state and timer queue in the backends. It first takes a checkpoint, so that
     * caches are written out. Braid keeps many rows in one entry. Empty states and Braid's fixed bookkeeping are left
     * out.
     *
     * @return the counts by state name, which is an empty map once the job has freed everything
     */
    public Map<String, Long> stateEntries() {
        return pipeline.stateEntries();
    }

    /**
     * Takes a checkpoint, kills the job and restores it. As on a cluster, the inputs then start without a watermark and
     * are not idle, while those that had ended stay ended.
     *
     * @return this driver
     */
    public JoinDriver<L, R, O> restore() {
        pipeline.restore();
        return this;
    }

    /**
     * Restores the job from a canonical savepoint with other options, such as another parallelism or backend. As on a
     * cluster, the inputs then start without a watermark and are not idle, while those that had ended stay ended. If
     * the restore fails, this throws and the old job carries on.
     *
     * @param change makes the new options from the present ones
     * @return this driver
     */
    public JoinDriver<L, R, O> restore(UnaryOperator<DriverOptions> change) {
        pipeline.restore(change);
        return this;
    }

    /**
     * Restores a changed join from a canonical savepoint of the running one. Its operators find their state by uid. As
     * on a cluster, the inputs then start without a watermark and are not idle, while those that had ended stay ended.
     * If the new job cannot start, this throws and the old one carries on.
     *
     * @param changedJoin builds the new join on the left and the right stream
     * @return this driver
     * @throws IllegalStateException if the savepoint holds state of a uid that the new job lacks
     */
    public JoinDriver<L, R, O> upgrade(BiFunction<DataStream<L>, DataStream<R>, JoinResult<L, R, O>> changedJoin) {
        String running = uid;
        try {
            pipeline.upgrade(wire(changedJoin));
        } catch (RuntimeException refused) {
            // Wiring the changed join has noted its uid, but it is the old join that carries on.
            uid = running;
            throw refused;
        }
        return this;
    }

    /**
     * {@return the driver underneath, which can take checkpoints, hold rows in flight and read the metrics of each
     * subtask}
     */
    public PipelineDriver pipeline() {
        return pipeline;
    }

    /** Kills the job without letting it finish, and deletes its files. */
    @Override
    public void close() {
        pipeline.close();
    }

    private Consumer<Wiring> wire(BiFunction<DataStream<L>, DataStream<R>, JoinResult<L, R, O>> join) {
        return wiring -> {
            JoinResult<L, R, O> result = join.apply(wiring.input(left), wiring.input(right));
            uid = result.output().getTransformation().getUid();
            wiring.output(results, result.output());
            wiring.output(lateLeft, result.lateLeft());
            wiring.output(lateRight, result.lateRight());
            wiring.output(overflowLeft, result.overflowLeft());
            wiring.output(overflowRight, result.overflowRight());
        };
    }
}
