package dev.braid.engine.takeover;

import dev.braid.common.JobStoppedException;
import dev.braid.engine.keys.KeySerializer;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.memory.DataInputViewStreamWrapper;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.checkpoint.metadata.CheckpointMetadata;
import org.apache.flink.runtime.state.CompletedCheckpointStorageLocation;
import org.apache.flink.runtime.state.IncrementalRemoteKeyedStateHandle;
import org.apache.flink.runtime.state.KeyedBackendSerializationProxy;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.StreamStateHandle;
import org.apache.flink.runtime.state.filesystem.AbstractFsCheckpointStorageAccess;

/** The metadata of a savepoint that may hold stock state. */
record StockSavepoint(String folder, CheckpointMetadata metadata, ClassLoader classes) {
    static StockSavepoint load(String path, ClassLoader classes) throws IOException {
        CompletedCheckpointStorageLocation location = AbstractFsCheckpointStorageAccess.resolveCheckpointPointer(path);
        String folder = location.getExternalPointer();
        try (var in = new DataInputStream(location.getMetadataHandle().openInputStream())) {
            return new StockSavepoint(folder, Checkpoints.loadCheckpointMetadata(in, classes, folder), classes);
        }
    }

    static List<KeyedStateHandle> keyedState(OperatorState operator) {
        return operator.getStates().stream()
                .flatMap(subtask -> subtask.getManagedKeyedState().stream())
                .toList();
    }

    Collection<OperatorState> operators() {
        return metadata.getOperatorStates();
    }

    /** A form of keyed state that this cannot look into counts as not stock, and is left to the restore to judge. */
    boolean hasStockKeys(OperatorState operator) throws IOException {
        for (KeyedStateHandle handle : keyedState(operator)) {
            Object header =
                    handle instanceof IncrementalRemoteKeyedStateHandle files ? files.getMetaDataStateHandle() : handle;
            if (header instanceof StreamStateHandle stream) {
                return !(keysOf(stream) instanceof KeySerializer.Snapshot);
            }
        }
        return false;
    }

    TypeSerializerSnapshot<?> keysOf(StreamStateHandle handle) throws IOException {
        try (InputStream in = handle.openInputStream()) {
            var header = new KeyedBackendSerializationProxy<>(classes);
            header.read(new DataInputViewStreamWrapper(in));
            return header.getKeySerializerSnapshot();
        }
    }

    /**
     * Writes metadata with these operators, and returns its path. It lies beside the savepoint's own, since it names
     * files relative to the folder. Its name follows from its content, so two jobs cannot overwrite each other's.
     */
    String writeVariant(List<OperatorState> operators) throws IOException {
        var bytes = new ByteArrayOutputStream();
        Checkpoints.storeCheckpointMetadata(
                new CheckpointMetadata(
                        metadata.getCheckpointId(),
                        operators,
                        metadata.getMasterStates(),
                        metadata.getCheckpointProperties()),
                bytes);
        Path file = new Path(folder, "_metadata.braid-" + UUID.nameUUIDFromBytes(bytes.toByteArray()));
        try (OutputStream out = file.getFileSystem().create(file, FileSystem.WriteMode.OVERWRITE)) {
            bytes.writeTo(out);
        } catch (IOException e) {
            throw new JobStoppedException(
                    "Cannot write " + file + ". Taking over state adds this one file to the savepoint: allow that, or"
                            + " copy the savepoint to a folder that can be written",
                    e);
        }
        return file.toString();
    }
}
