package dev.braid.cli.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.braid.connect.file.FileInput;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.zip.CRC32C;
import org.apache.flink.core.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * What {@code --checkpoints} holds, in format 1. A process may be killed between any two writes to it.
 *
 * <pre>
 * settings.json      the format, and the flags and inputs of the run
 * added-N            those that a run gained when it resumed from checkpoint N
 * flink/JOB/chk-N/   Flink's checkpoints; N keeps rising from one job to the next
 * stopped-N          the path of savepoint N, which {@code flink stop} began; it counts once its metadata is there
 * completed-N-SUM    checkpoint N was completed, with this checksum, so results up to it may have been committed
 * finished           every result has been committed
 * </pre>
 */
final class CheckpointFolder implements Serializable {
    private static final long serialVersionUID = 1L;
    private static final String COMPLETED = "completed-\\d{1,18}-\\d+";
    private static final String STOPPED = "stopped-\\d{1,18}";

    record Checkpoint(long id, Path folder) {}

    private final String name;
    private final Path root;

    CheckpointFolder(String name) {
        this.name = name;
        this.root = FileInput.resolve(name);
    }

    Path root() {
        return root;
    }

    Path jobs() {
        return new Path(root, "flink");
    }

    boolean isFinished() throws IOException {
        return Folders.exists(new Path(root, "finished"));
    }

    /** A job that reaches the end of its input takes a last checkpoint, which clears the marks of earlier stops. */
    boolean markFinishedUnlessStopped() throws IOException {
        boolean finished = Folders.list(root, STOPPED).isEmpty();
        if (finished) {
            Folders.write(new Path(root, "finished"), new byte[0]);
        }
        return finished;
    }

    void markStopping(long id, Path savepoint) {
        Folders.write(stopMark(id), savepoint.toString().getBytes(UTF_8));
    }

    /** The newest checkpoint. An older one will not do, since results that follow it may be committed. */
    @Nullable
    Checkpoint latest() throws IOException {
        Checkpoint latest = null;
        for (Checkpoint begun : begun()) {
            if (Folders.exists(metadata(begun.folder())) && (latest == null || begun.id() > latest.id())) {
                latest = begun;
            }
        }
        for (Path mark : Folders.list(root, COMPLETED)) {
            long id = idOf(mark);
            if (latest == null || id > latest.id()) {
                Path savepoint = savepoint(id);
                throw damaged((savepoint == null ? "checkpoint " + id : "the savepoint " + savepoint) + " is missing");
            }
            if (id == latest.id() && !mark.getName().equals(markOf(latest))) {
                throw damaged("checkpoint " + id + " has changed since it was written");
            }
        }
        return latest;
    }

    private List<Checkpoint> begun() throws IOException {
        List<Checkpoint> begun = new ArrayList<>();
        for (Path job : Folders.list(jobs(), "\\p{XDigit}{32}")) {
            Folders.list(job, "chk-\\d{1,18}").forEach(folder -> begun.add(new Checkpoint(idOf(folder), folder)));
        }
        for (Path mark : Folders.list(root, STOPPED)) {
            Path savepoint = savepoint(idOf(mark));
            if (savepoint != null) {
                begun.add(new Checkpoint(idOf(mark), savepoint));
            }
        }
        return begun;
    }

    private @Nullable Path savepoint(long id) throws IOException {
        String path = Folders.exists(stopMark(id)) ? new String(Folders.read(stopMark(id)), UTF_8).strip() : "";
        return path.isEmpty() ? null : new Path(path);
    }

    void markCompleted(String job, long id) throws IOException {
        for (Path stop : Folders.list(root, STOPPED)) {
            if (idOf(stop) < id) {
                Folders.delete(stop);
            }
        }
        Path folder = Objects.requireNonNullElse(savepoint(id), new Path(new Path(jobs(), job), "chk-" + id));
        String mark;
        try {
            mark = markOf(new Checkpoint(id, folder));
        } catch (IOException e) {
            if (Folders.exists(metadata(folder))) {
                throw e;
            }
            // A newer checkpoint has replaced it, or this was the savepoint of a drain.
            return;
        }
        Folders.write(new Path(root, mark), new byte[0]);
        for (Path other : Folders.list(root, COMPLETED)) {
            if (!other.getName().equals(mark)) {
                Folders.delete(other);
            }
        }
    }

    /** A job's first checkpoint is a full one, so the newest needs no other job's files. */
    void dropJobsOtherThan(@Nullable Checkpoint kept) throws IOException {
        for (Path job : Folders.list(jobs(), "\\p{XDigit}{32}")) {
            if (kept == null || !job.getName().equals(kept.folder().getParent().getName())) {
                Folders.delete(job);
            }
        }
    }

    Failure damaged(String how) {
        return new Failure(this + " is damaged: " + how + "; to start afresh, delete it and the results");
    }

    @Override
    public String toString() {
        return "--checkpoints " + name;
    }

    private Path stopMark(long id) {
        return new Path(root, "stopped-" + id);
    }

    static long idOf(Path markOrCheckpoint) {
        return Long.parseLong(markOrCheckpoint.getName().split("-", -1)[1]);
    }

    private static Path metadata(Path checkpoint) {
        return new Path(checkpoint, "_metadata");
    }

    private static String markOf(Checkpoint checkpoint) throws IOException {
        CRC32C checksum = new CRC32C();
        checksum.update(Folders.read(metadata(checkpoint.folder())));
        return "completed-" + checkpoint.id() + "-" + checksum.getValue();
    }
}
