package dev.braid.inspect;

import dev.braid.inspect.internal.SnapshotMetadata;
import java.util.List;
import java.util.Objects;

/**
 * Reads what Braid's operators hold in a savepoint or a retained checkpoint, without a cluster and without changing
 * anything. This finds the left key with the most rows in the join whose uid is {@code interval}, and reads them:
 *
 * <pre>{@code
 * StoredOperator join = StateReader.open(savepoint).operator("interval");
 * SideSummary left = join.summary(5).side("left");
 * List<StoredRow> rows = join.rowsOf(left.heaviestKeys().get(0).key(), 100);
 * }</pre>
 *
 * <p>A reader is immutable, and holds nothing open between calls. Reading runs the serializers that the snapshot names,
 * as a restore does, so read only snapshots that you trust.
 */
public final class StateReader {
    private final SnapshotMetadata metadata;
    private final ClassLoader classes;

    private StateReader(SnapshotMetadata metadata, ClassLoader classes) {
        this.metadata = metadata;
        this.classes = classes;
    }

    /**
     * Opens a savepoint or a retained checkpoint. It reads the list of operators, and checks that their files are
     * there.
     *
     * @param path the folder that holds {@code _metadata}, or that file, as a local path or a URI on one of Flink's
     *     file systems
     * @return a reader that decodes rows with the classes of the thread's context class loader
     * @throws UnreadableStateException if there is no snapshot at the path, or it is damaged or incomplete
     */
    public static StateReader open(String path) throws UnreadableStateException {
        ClassLoader context = Thread.currentThread().getContextClassLoader();
        return new StateReader(
                SnapshotMetadata.read(Objects.requireNonNull(path, "path")),
                context == null ? StateReader.class.getClassLoader() : context);
    }

    /**
     * Names the class loader with which rows and keys are decoded. The default is the context class loader of the
     * thread that opened the snapshot.
     *
     * @param loader the job's classes, with Flink's and Braid's in its parent
     * @return a new reader of the same snapshot
     */
    public StateReader withClasses(ClassLoader loader) {
        return new StateReader(metadata, Objects.requireNonNull(loader, "loader"));
    }

    /** {@return the number that the job gave this savepoint or checkpoint} */
    public long checkpointId() {
        return metadata.checkpointId();
    }

    /** {@return the operators that have state in this snapshot, Braid's and others, in the order of their uids} */
    public List<StoredOperator> operators() {
        return metadata.operators().stream()
                .map(operator -> new StoredOperator(operator, classes))
                .toList();
    }

    /**
     * Finds an operator in this snapshot by its uid.
     *
     * @param uid the uid that the job gave it, or its {@linkplain StoredOperator#uid generated id}
     * @return the operator's part of the snapshot
     * @throws IllegalArgumentException if no operator with state has that uid; the message lists those that there are
     */
    public StoredOperator operator(String uid) {
        List<StoredOperator> operators = operators();
        return operators.stream()
                .filter(operator -> operator.hasUid(uid))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("no operator with state has the uid \"" + uid
                        + "\"; choose from "
                        + operators.stream().map(StoredOperator::uid).toList()));
    }
}
