package dev.braid.engine.takeover;

import java.io.IOException;
import java.util.Set;
import java.util.stream.Collectors;

/** The uids of the operators of the job that took a savepoint or a checkpoint, whether or not they had state. */
public record StoredOperators(Set<String> uids) {
    /** Reads only the metadata. The path is one that Flink would restore from. */
    public static StoredOperators at(String path) throws IOException {
        return new StoredOperators(
                StockSavepoint.load(path, Thread.currentThread().getContextClassLoader()).operators().stream()
                        .flatMap(operator -> operator.getOperatorUid().stream())
                        .collect(Collectors.toUnmodifiableSet()));
    }

    public boolean has(String uid) {
        return uids.contains(uid);
    }
}
