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
 * Drives one join of two streams: {@code driver.left(order, 10).right(payment, 12).expect(receipt)}. It is a typed
 * front for a {@link PipelineDriver}, whose methods of the same names give the details.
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

    /** Starts the join that {@code join} builds on the left and the right stream. */
    public static <L, R, O> JoinDriver<L, R, O> start(
            TypeInformation<L> leftType,
            TypeInformation<R> rightType,
            DriverOptions options,
            BiFunction<DataStream<L>, DataStream<R>, JoinResult<L, R, O>> join) {
        return new JoinDriver<>(leftType, rightType, options, join);
    }

    public JoinDriver<L, R, O> left(L row, long timestamp) {
        pipeline.send(left, row, timestamp);
        return this;
    }

    public JoinDriver<L, R, O> right(R row, long timestamp) {
        pipeline.send(right, row, timestamp);
        return this;
    }

    /** Sends the watermark on both inputs. Without grace, that closes time through {@code watermark - 1}. */
    public JoinDriver<L, R, O> watermark(long watermark) {
        return leftWatermark(watermark).rightWatermark(watermark);
    }

    public JoinDriver<L, R, O> leftWatermark(long watermark) {
        pipeline.watermark(left, watermark);
        return this;
    }

    public JoinDriver<L, R, O> rightWatermark(long watermark) {
        pipeline.watermark(right, watermark);
        return this;
    }

    public JoinDriver<L, R, O> leftIdle() {
        pipeline.idle(left);
        return this;
    }

    public JoinDriver<L, R, O> rightIdle() {
        pipeline.idle(right);
        return this;
    }

    public JoinDriver<L, R, O> endLeft() {
        pipeline.end(left);
        return this;
    }

    public JoinDriver<L, R, O> endRight() {
        pipeline.end(right);
        return this;
    }

    public JoinDriver<L, R, O> processingTime(long now) {
        pipeline.processingTime(now);
        return this;
    }

    /**
     * Takes the results since the last look, and throws an {@link AssertionError} unless they are exactly these, in any
     * order. With no argument, it expects that there are none.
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

    /** Removes and returns the results since the last look, in their order. */
    public List<Emitted<O>> take() {
        return pipeline.take(results);
    }

    /** The same for a side output of the joiner. */
    public <T> List<Emitted<T>> take(OutputTag<T> tag) {
        return pipeline.take(tag);
    }

    public List<Emitted<L>> takeLateLeft() {
        return pipeline.take(lateLeft);
    }

    public List<Emitted<R>> takeLateRight() {
        return pipeline.take(lateRight);
    }

    public List<Emitted<L>> takeOverflowLeft() {
        return pipeline.take(overflowLeft);
    }

    public List<Emitted<R>> takeOverflowRight() {
        return pipeline.take(overflowRight);
    }

    public long outputWatermark() {
        return pipeline.outputWatermark(results);
    }

    /** One of the join's metrics, such as "left.rowsHeld" or "pairs", summed over its subtasks. */
    public long metric(String name) {
        return pipeline.metric(uid, "braid." + name).stream()
                .mapToLong(Long::longValue)
                .sum();
    }

    public Map<String, Long> stateEntries() {
        return pipeline.stateEntries();
    }

    public JoinDriver<L, R, O> restore() {
        pipeline.restore();
        return this;
    }

    public JoinDriver<L, R, O> restore(UnaryOperator<DriverOptions> change) {
        pipeline.restore(change);
        return this;
    }

    public JoinDriver<L, R, O> upgrade(BiFunction<DataStream<L>, DataStream<R>, JoinResult<L, R, O>> changedJoin) {
        pipeline.upgrade(wire(changedJoin));
        return this;
    }

    /** The driver underneath, for checkpoints, holds and the metrics of each subtask. */
    public PipelineDriver pipeline() {
        return pipeline;
    }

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
