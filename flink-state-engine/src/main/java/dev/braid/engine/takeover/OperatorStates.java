package dev.braid.engine.takeover;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.braid.engine.FlinkRelease;
import java.nio.charset.Charset;
import java.util.Optional;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.streaming.api.graph.StreamGraphHasherV2;
import org.jspecify.annotations.Nullable;

/** An operator's entry in the metadata of a savepoint. Flink 1.20 stores its id there, and Flink 2 its names too. */
public final class OperatorStates {
    private static final String GUAVA_OF_1_20 = "org.apache.flink.shaded.guava31.com.google.common.hash.";

    private OperatorStates() {}

    /** Empty if it had none, or if Flink 1.20 stored it and it left no {@linkplain UidNote note}. */
    public static Optional<String> uid(OperatorState operator) {
        Optional<String> stored = FlinkRelease.IS_1_20 ? Optional.empty() : operator.getOperatorUid();
        // State that has moved to another operator takes its note along.
        return stored.or(() -> UidNote.in(operator)
                .filter(noted -> idOf(noted).equals(operator.getOperatorID()))
                .findAny());
    }

    public static Optional<String> name(OperatorState operator) {
        return FlinkRelease.IS_1_20 ? Optional.empty() : operator.getOperatorName();
    }

    /** The id that Flink gives the operator with this uid. It is the same on every version. */
    public static OperatorID idOf(String uid) {
        return new OperatorID(FlinkRelease.IS_1_20 ? murmur3(uid) : StreamGraphHasherV2.generateUserSpecifiedHash(uid));
    }

    /** An entry with no state yet, and the parallelism of another. */
    static OperatorState empty(@Nullable String name, @Nullable String uid, OperatorID id, OperatorState like) {
        if (!FlinkRelease.IS_1_20) {
            return new OperatorState(name, uid, id, like.getParallelism(), like.getMaxParallelism());
        }
        try {
            return OperatorState.class
                    .getConstructor(OperatorID.class, int.class, int.class)
                    .newInstance(id, like.getParallelism(), like.getMaxParallelism());
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Flink 1.20 makes an OperatorState in an unknown way", e);
        }
    }

    private static byte[] murmur3(String uid) {
        try {
            Object function = guava("Hashing").getMethod("murmur3_128").invoke(null);
            Object hash = guava("HashFunction")
                    .getMethod("hashString", CharSequence.class, Charset.class)
                    .invoke(function, uid, UTF_8);
            return (byte[]) guava("HashCode").getMethod("asBytes").invoke(hash);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Flink 1.20 hashes a uid in an unknown way", e);
        }
    }

    private static Class<?> guava(String name) throws ClassNotFoundException {
        return Class.forName(GUAVA_OF_1_20 + name, true, OperatorState.class.getClassLoader());
    }
}
