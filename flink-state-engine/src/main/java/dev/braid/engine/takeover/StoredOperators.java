package dev.braid.engine.takeover;

import java.io.IOException;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.streaming.api.graph.StreamGraphHasherV2;

/** The operators of the job that took a savepoint or a checkpoint, whether or not they had state. */
public record StoredOperators(Set<OperatorID> ids) {
    /** Reads only the metadata. The path is one that Flink would restore from. */
    public static StoredOperators at(String path) throws IOException {
        return new StoredOperators(
                StockSavepoint.load(path, Thread.currentThread().getContextClassLoader()).operators().stream()
                        .map(OperatorState::getOperatorID)
                        .collect(Collectors.toUnmodifiableSet()));
    }

    public boolean has(String uid) {
        return ids.contains(new OperatorID(StreamGraphHasherV2.generateUserSpecifiedHash(uid)));
    }
}
