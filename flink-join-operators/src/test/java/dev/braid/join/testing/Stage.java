package dev.braid.join.testing;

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

    static int maxParallelismOf(StreamNode node) {
        return node.getMaxParallelism() > 0
                ? node.getMaxParallelism()
                : KeyGroupRangeAssignment.DEFAULT_LOWER_BOUND_MAX_PARALLELISM;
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
