package dev.braid.inspect;

import dev.braid.inspect.internal.SnapshotMetadata;
import java.util.List;
import java.util.Objects;

/**
 * A savepoint or a retained checkpoint, read without a cluster and never changed.
 *
 * <pre>{@code
 * StoredOperator join = StateReader.open("savepoints/savepoint-1f3a").operator("order-payments");
 * for (SideSummary side : join.summary(5).sides()) {
 *     System.out.println(side.name() + " holds " + side.rows() + " rows");
 * }
 * }</pre>
 *
 * <p>A reader is immutable, and holds nothing open between calls.
 */
public final class StateReader {
    private final SnapshotMetadata metadata;
    private final ClassLoader classes;

    private StateReader(SnapshotMetadata metadata, ClassLoader classes) {
        this.metadata = metadata;
        this.classes = classes;
    }

    /**
     * Reads the list of operators, and checks that the files that it names are there.
     *
     * @param path the folder that holds {@code _metadata}, or that file: a local path, or a URI on one of Flink's file
     *     systems
     * @throws UnreadableStateException if there is no savepoint, or it is damaged or incomplete
     */
    public static StateReader open(String path) throws UnreadableStateException {
        ClassLoader context = Thread.currentThread().getContextClassLoader();
        return new StateReader(
                SnapshotMetadata.read(Objects.requireNonNull(path, "path")),
                context == null ? StateReader.class.getClassLoader() : context);
    }

    /**
     * Returns a reader that decodes rows and keys with these classes, in place of the thread's context class loader.
     *
     * @param loader the job's classes, with Flink's and Braid's as its parent
     */
    public StateReader withClasses(ClassLoader loader) {
        return new StateReader(metadata, Objects.requireNonNull(loader, "loader"));
    }

    /** Returns the number that the job gave this savepoint or checkpoint. */
    public long checkpointId() {
        return metadata.checkpointId();
    }

    /** Returns the operators that have state, Braid's and others, in the order of their uids. */
    public List<StoredOperator> operators() {
        return metadata.operators().stream()
                .map(operator -> new StoredOperator(operator, classes))
                .toList();
    }

    /**
     * Returns the operator with this {@linkplain StoredOperator#uid uid}.
     *
     * @throws IllegalArgumentException if no operator with state has it; the message lists those that there are
     */
    public StoredOperator operator(String uid) {
        List<StoredOperator> operators = operators();
        return operators.stream()
                .filter(operator -> operator.uid().equals(uid))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("no operator with state has the uid \"" + uid
                        + "\"; choose from "
                        + operators.stream().map(StoredOperator::uid).toList()));
    }
}
