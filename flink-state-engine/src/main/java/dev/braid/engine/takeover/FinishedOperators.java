package dev.braid.engine.takeover;

import java.io.IOException;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.streaming.api.graph.StreamGraphHasherV2;

/** The operators whose input had ended when a savepoint or a checkpoint was taken. Flink does not run them again. */
public record FinishedOperators(Set<OperatorID> ids) {
    public static final FinishedOperators NONE = new FinishedOperators(Set.of());

    /** Reads only the metadata. The path is one that Flink would restore from. */
    public static FinishedOperators at(String path) throws IOException {
        return new FinishedOperators(
                StockSavepoint.load(path, Thread.currentThread().getContextClassLoader()).operators().stream()
                        .filter(OperatorState::isFullyFinished)
                        .map(OperatorState::getOperatorID)
                        .collect(Collectors.toUnmodifiableSet()));
    }

    public boolean has(String uid) {
        return ids.contains(new OperatorID(StreamGraphHasherV2.generateUserSpecifiedHash(uid)));
    }
}
