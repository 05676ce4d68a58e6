package dev.braid.join.testing;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.Metric;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.runtime.checkpoint.SnapshotType;
import org.apache.flink.runtime.state.CheckpointableKeyedStateBackend;
import org.apache.flink.runtime.state.FullSnapshotResources;
import org.apache.flink.runtime.state.KeyValueStateIterator;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.AbstractStreamOperatorV2;
import org.apache.flink.streaming.api.operators.BoundedMultiInput;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.Input;
import org.apache.flink.streaming.api.operators.MultipleInputStreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.io.RecordProcessorUtils;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.tasks.mailbox.TaskMailbox;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.apache.flink.util.function.ThrowingConsumer;

/** One parallel instance of an operator, with its inputs, its mailbox, its clock and its metrics. */
final class Subtask {
    final List<InputGate> gates = new ArrayList<>();
    private final Map<String, Metric> metrics = new TreeMap<>();
    private final OperatorHarness harness;
    private final OutputRouter output;
    private int endedInputs;
    private boolean finished;

    Subtask(StreamGraph graph, StreamNode node, int index, Host host, OutputRouter output) throws Exception {
        this.output = output;
        harness = new OperatorHarness(graph, node, index, host, output, metrics);
        setClock(host.processingTime);
        for (int input = 0; input < node.getTypeSerializersIn().length; input++) {
            gates.add(new InputGate(new OperatorInput(input)));
        }
    }

    /** Starts from {@code state}, or afresh if that is null. */
    void open(OperatorSubtaskState state) throws Exception {
        harness.initializeState(state);
        harness.open();
    }

    /** As in Flink, an operator that had finished before a restore takes no input and does not finish again. */
    void stayFinished() {
        finished = true;
        output.emitWatermark(Watermark.MAX_WATERMARK);
        output.end();
    }

    boolean isFinished() {
        return finished;
    }

    void setClock(long now) throws Exception {
        harness.setStateTtlProcessingTime(now);
        if (!finished) {
            harness.setProcessingTime(now);
        }
    }

    boolean hasMail() {
        return harness.getTaskMailbox().hasMail();
    }

    void runOneMail() throws Exception {
        harness.getTaskMailbox().tryTake(TaskMailbox.MIN_PRIORITY).orElseThrow().run();
    }

    OperatorSubtaskState snapshot(long id, long now, SnapshotType type) throws Exception {
        harness.prepareSnapshotPreBarrier(id);
        return harness.snapshotWithLocalState(id, now, type).getJobManagerOwnedState();
    }

    void notifyComplete(long id) throws Exception {
        harness.notifyOfCompletedCheckpoint(id);
    }

    long metric(String name) {
        Metric metric = metrics.get(name);
        if (metric instanceof Counter counter) {
            return counter.getCount();
        }
        if (metric instanceof Gauge<?> gauge && gauge.getValue() instanceof Number number) {
            return number.longValue();
        }
        throw new IllegalArgumentException(
                "No counter or numeric gauge is named '" + name + "'; the operator has " + metrics.keySet());
    }

    /** Walks the backend as a savepoint does, so it sees every state and timer, registered in this run or not. */
    void countState(Map<String, Long> counts) throws Exception {
        if (!(keyedBackend() instanceof CheckpointableKeyedStateBackend<?> backend)) {
            return;
        }
        FullSnapshotResources<?> resources = backend.savepoint().getSnapshotResources();
        try (KeyValueStateIterator entries = resources.createKVStateIterator()) {
            for (; entries.isValid(); entries.next()) {
                counts.merge(
                        resources
                                .getMetaInfoSnapshots()
                                .get(entries.kvStateId())
                                .getName(),
                        1L,
                        Long::sum);
            }
        } finally {
            resources.release();
        }
    }

    void kill() throws Exception {
        harness.kill();
    }

    private KeyedStateBackend<?> keyedBackend() {
        StreamOperator<Object> operator = harness.operator();
        if (operator instanceof AbstractStreamOperator<?> first) {
            return first.getKeyedStateBackend();
        }
        return operator instanceof AbstractStreamOperatorV2<?> second ? second.getKeyedStateBackend() : null;
    }

    /** Hides the differences between Flink's interfaces for one, two and many inputs. */
    @SuppressWarnings("unchecked") // The graph has already matched each operator's types to its edges.
    private final class OperatorInput implements InputGate.Receiver {
        private final int index;
        private Input<Object> resolved;
        private ThrowingConsumer<StreamRecord<Object>, Exception> rows;

        OperatorInput(int index) {
            this.index = index;
        }

        @Override
        public void row(StreamRecord<Object> row, long channelWatermark) throws Exception {
            if (rows == null) {
                rows = rowProcessor();
            }
            rows.accept(row);
        }

        @Override
        public void watermark(Watermark watermark) throws Exception {
            if (finished) {
                return;
            }
            if (twoInputs() == null) {
                input().processWatermark(watermark);
            } else if (index == 0) {
                twoInputs().processWatermark1(watermark);
            } else {
                twoInputs().processWatermark2(watermark);
            }
        }

        @Override
        public void status(WatermarkStatus status) throws Exception {
            if (twoInputs() == null) {
                input().processWatermarkStatus(status);
            } else if (index == 0) {
                twoInputs().processWatermarkStatus1(status);
            } else {
                twoInputs().processWatermarkStatus2(status);
            }
        }

        @Override
        public void end() throws Exception {
            if (finished) {
                return;
            }
            if (harness.operator() instanceof BoundedOneInput bounded) {
                bounded.endInput();
            } else if (harness.operator() instanceof BoundedMultiInput bounded) {
                bounded.endInput(index + 1);
            }
            if (++endedInputs == gates.size()) {
                finished = true;
                harness.operator().finish();
                output.end();
            }
        }

        /** Flink's own, which sets the current key only for an operator that asks for it. */
        private ThrowingConsumer<StreamRecord<Object>, Exception> rowProcessor() {
            if (twoInputs() == null) {
                return RecordProcessorUtils.getRecordProcessor(input());
            }
            return index == 0
                    ? RecordProcessorUtils.getRecordProcessor1(twoInputs())
                    : RecordProcessorUtils.getRecordProcessor2(twoInputs());
        }

        private TwoInputStreamOperator<Object, Object, Object> twoInputs() {
            return harness.operator() instanceof TwoInputStreamOperator<?, ?, ?> two
                    ? (TwoInputStreamOperator<Object, Object, Object>) two
                    : null;
        }

        private Input<Object> input() {
            if (resolved == null) {
                resolved = harness.operator() instanceof MultipleInputStreamOperator<?> many
                        ? many.getInputs().get(index)
                        : (Input<Object>) harness.operator();
            }
            return resolved;
        }
    }
}
