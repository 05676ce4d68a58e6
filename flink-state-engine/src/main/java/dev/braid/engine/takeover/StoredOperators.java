package dev.braid.engine.takeover;

import java.io.IOException;
import java.util.Collection;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.jobgraph.OperatorID;

/**
 * The operators of the job that took a savepoint or a checkpoint, whether or not they had state.
 *
 * @param finished those whose input had ended, which Flink does not run again
 * @param uids those that can be told: all from Flink 2, and from 1.20 those that left a {@link UidNote}
 */
public record StoredOperators(Set<OperatorID> ids, Set<OperatorID> finished, Set<String> uids) {
    /** Reads only the metadata. The path is one that Flink would restore from. */
    public static StoredOperators at(String path) throws IOException {
        Collection<OperatorState> operators = StockSavepoint.load(
                        path, Thread.currentThread().getContextClassLoader())
                .operators();
        return new StoredOperators(
                idsOf(operators.stream()),
                idsOf(operators.stream().filter(OperatorState::isFullyFinished)),
                operators.stream()
                        .flatMap(operator -> OperatorStates.uid(operator).stream())
                        .collect(Collectors.toUnmodifiableSet()));
    }

    public boolean has(String uid) {
        return uids.contains(uid) || ids.contains(OperatorStates.idOf(uid));
    }

    public boolean hasFinished(String uid) {
        return finished.contains(OperatorStates.idOf(uid));
    }

    public boolean isEmpty() {
        return ids.isEmpty() && uids.isEmpty();
    }

    private static Set<OperatorID> idsOf(Stream<OperatorState> operators) {
        return operators.map(OperatorState::getOperatorID).collect(Collectors.toUnmodifiableSet());
    }
}
