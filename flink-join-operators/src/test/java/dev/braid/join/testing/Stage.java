package dev.braid.join.testing;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.apache.flink.streaming.util.AbstractStreamOperatorTestHarness;

/** One node of a running job: an inlet, an operator or an outlet. Only an operator has subtasks. */
final class Stage {

    /** One operator's part of a snapshot. */
    record Saved(List<OperatorSubtaskState> subtasks, int maxParallelism, boolean finished) {
        boolean hasState() {
            return subtasks.stream().anyMatch(OperatorSubtaskState::hasState);
        }
    }

    final String id;
    final StreamNode node;
    final List<Subtask> subtasks = new ArrayList<>();
    final List<OutputRouter> outputs = new ArrayList<>();
    final List<List<InputGate>> gatesBySubtask = new ArrayList<>();
    final List<Channel> incoming = new ArrayList<>();

    Stage(String id, StreamNode node) {
        this.id = id;
        this.node = node;
    }

    /** The node's getter is not public in Flink 1.20. */
    static int maxParallelismOf(StreamNode node) {
        try {
            Method getter = StreamNode.class.getDeclaredMethod("getMaxParallelism");
            getter.setAccessible(true);
            int declared = (int) getter.invoke(node);
            return declared > 0 ? declared : KeyGroupRangeAssignment.DEFAULT_LOWER_BOUND_MAX_PARALLELISM;
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("The driver does not know this version of Flink", e);
        }
    }

    /** Starts from {@code saved}, or afresh if that is null. */
    void open(Saved saved) throws Exception {
        if (saved != null && saved.hasState() && saved.maxParallelism() != maxParallelismOf(node)) {
            throw new IllegalStateException("The maximum parallelism of '" + id + "' was " + saved.maxParallelism()
                    + " and cannot change to " + maxParallelismOf(node) + " across a restore");
        }
        for (int index = 0; index < subtasks.size(); index++) {
            subtasks.get(index).open(saved == null ? null : shareOf(saved, index));
            if (saved != null && saved.finished()) {
                subtasks.get(index).stayFinished();
            }
        }
    }

    private OperatorSubtaskState shareOf(Saved saved, int index) throws Exception {
        if (saved.subtasks().size() == subtasks.size()) {
            return saved.subtasks().get(index);
        }
        OperatorSubtaskState whole = AbstractStreamOperatorTestHarness.repackageState(
                saved.subtasks().toArray(OperatorSubtaskState[]::new));
        return AbstractStreamOperatorTestHarness.repartitionOperatorState(
                whole, maxParallelismOf(node), saved.subtasks().size(), subtasks.size(), index);
    }
}
