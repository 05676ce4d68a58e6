package dev.braid.inspect.internal;

import dev.braid.inspect.UnreadableStateException;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.flink.FlinkVersion;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.runtime.checkpoint.metadata.CheckpointMetadata;
import org.apache.flink.runtime.checkpoint.metadata.MetadataSerializers;
import org.apache.flink.runtime.state.IncrementalRemoteKeyedStateHandle;
import org.apache.flink.runtime.state.KeyGroupsStateHandle;
import org.apache.flink.runtime.state.OperatorStateHandle;
import org.apache.flink.runtime.state.StateObject;
import org.apache.flink.runtime.state.filesystem.FileStateHandle;

/** A snapshot's {@code _metadata} file, which lists its operators and their files. */
public record SnapshotMetadata(long checkpointId, List<OperatorSnapshot> operators) {
    private static final String FILE = "_metadata";

    /** From the command's {@code --checkpoints} folder, a checkpoint is in {@code flink/JOB/chk-N}. */
    private static final int DEEPEST_HINT = 3;

    private static final int MOST_FOLDERS_SEARCHED = 200;

    public static SnapshotMetadata read(String name) throws UnreadableStateException {
        try {
            CheckpointMetadata metadata = load(find(name), name);
            List<OperatorSnapshot> operators = new ArrayList<>();
            for (OperatorState operator : metadata.getOperatorStates()) {
                for (OperatorSubtaskState subtask : operator.getStates()) {
                    requireFiles(subtask, name);
                }
                if (operator.getStateSize() > 0) {
                    operators.add(new OperatorSnapshot(operator));
                }
            }
            operators.sort(Comparator.comparing(OperatorSnapshot::uid));
            return new SnapshotMetadata(metadata.getCheckpointId(), List.copyOf(operators));
        } catch (IOException | RuntimeException | OutOfMemoryError e) {
            throw ReadFailures.of(name, e);
        }
    }

    private static CheckpointMetadata load(Path file, String name) throws IOException {
        try (DataInputStream in =
                new DataInputStream(new BufferedInputStream(file.getFileSystem().open(file)))) {
            in.mark(2 * Integer.BYTES);
            if (in.readNBytes(Integer.BYTES).length < Integer.BYTES || !startsAsMetadata(in)) {
                throw ReadFailures.refusal(name + " is not a savepoint or a checkpoint, or its " + FILE
                        + " is damaged: " + file.getName() + " does not start as Flink's metadata does");
            }
            requireKnownVersion(in.readInt());
            in.reset();
            return Checkpoints.loadCheckpointMetadata(in, SnapshotMetadata.class.getClassLoader(), file.toString());
        }
    }

    private static void requireKnownVersion(int version) throws IOException {
        try {
            MetadataSerializers.getSerializer(version);
        } catch (IllegalArgumentException e) {
            throw new IOException(
                    "a later Flink than this one (" + FlinkVersion.current() + ") wrote it, or it is damaged", e);
        }
    }

    private static boolean startsAsMetadata(DataInputStream in) throws IOException {
        in.reset();
        return in.readInt() == Checkpoints.HEADER_MAGIC_NUMBER;
    }

    private static Path find(String name) throws IOException {
        Path path = resolve(name);
        FileSystem files = path.getFileSystem();
        if (!files.exists(path)) {
            throw ReadFailures.refusal(name + " does not exist");
        } else if (!files.getFileStatus(path).isDir()) {
            return path;
        } else if (files.exists(new Path(path, FILE))) {
            return new Path(path, FILE);
        }
        List<FileStatus> below = new ArrayList<>();
        search(files, path, DEEPEST_HINT, new int[] {MOST_FOLDERS_SEARCHED}, below);
        throw ReadFailures.refusal(name + " has no " + FILE + ", so it is not a savepoint or a checkpoint, or one that"
                + " was never completed"
                + below.stream()
                        .max(Comparator.comparingLong(FileStatus::getModificationTime))
                        .map(newest -> "; the newest under it is "
                                + shown(newest.getPath().getParent()))
                        .orElse(""));
    }

    private static void search(FileSystem files, Path folder, int depth, int[] budget, List<FileStatus> found)
            throws IOException {
        FileStatus[] entries = budget[0]-- > 0 ? files.listStatus(folder) : null;
        for (FileStatus entry : entries == null ? new FileStatus[0] : entries) {
            if (entry.getPath().getName().equals(FILE)) {
                found.add(entry);
            } else if (entry.isDir() && depth > 0) {
                search(files, entry.getPath(), depth - 1, budget, found);
            }
        }
    }

    private static Path resolve(String name) throws IOException {
        try {
            return name.matches("(?s)(?:[a-zA-Z][\\w+.-]+://|file:/).*")
                    ? new Path(name)
                    : new Path(new URI("file", null, new File(name).getAbsolutePath(), null).normalize());
        } catch (URISyntaxException | IllegalArgumentException e) {
            throw new UnreadableStateException(name + " is not a valid path", false, e);
        }
    }

    private static String shown(Path path) {
        return "file".equals(path.toUri().getScheme()) ? path.getPath() : path.toString();
    }

    private static void requireFiles(OperatorSubtaskState subtask, String name) throws IOException {
        List<StateObject> handles = new ArrayList<>(subtask.getManagedKeyedState());
        handles.addAll(subtask.getRawKeyedState());
        handles.addAll(subtask.getManagedOperatorState());
        handles.addAll(subtask.getRawOperatorState());
        for (StateObject handle : handles) {
            requireFiles(handle, name);
        }
    }

    private static void requireFiles(StateObject handle, String name) throws IOException {
        if (handle instanceof KeyGroupsStateHandle groups) {
            requireFiles(groups.getDelegateStateHandle(), name);
        } else if (handle instanceof OperatorStateHandle lists) {
            requireFiles(lists.getDelegateStateHandle(), name);
        } else if (handle instanceof IncrementalRemoteKeyedStateHandle database) {
            for (StateObject part : database.streamSubHandles().toList()) {
                requireFiles(part, name);
            }
        } else if (handle instanceof FileStateHandle file) {
            Path path = file.getFilePath();
            if (!path.getFileSystem().exists(path)) {
                throw ReadFailures.refusal(name + " is incomplete: " + shown(path) + " is missing. A savepoint can be"
                        + " moved as a whole folder, but a checkpoint's shared files cannot");
            }
            long length = path.getFileSystem().getFileStatus(path).getLen();
            if (length < file.getStateSize()) {
                throw ReadFailures.refusal(name + " is incomplete: " + shown(path) + " has " + length + " of its "
                        + file.getStateSize() + " bytes");
            }
        }
    }
}
