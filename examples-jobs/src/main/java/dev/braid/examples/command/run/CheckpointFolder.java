package dev.braid.examples.command.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.braid.connect.InputException;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.file.internal.Location;
import java.io.IOException;
import java.io.Serializable;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.zip.CRC32C;
import org.apache.flink.core.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * What {@code --checkpoints} holds, in format 1. A process may be killed between any two writes to it.
 *
 * <pre>
 * settings.json      the format, and the flags and inputs of the run
 * flink/JOB/chk-N/   Flink's checkpoints; N keeps rising from one job to the next
 * completed-N-SUM    checkpoint N was completed, with this checksum, so results up to it may have been committed
 * finished           every result has been committed
 * </pre>
 */
final class CheckpointFolder implements Serializable {
    private static final long serialVersionUID = 1L;
    private static final String FORMAT = "1";
    private static final String COMPLETED = "completed-\\d{1,18}-\\d+";

    record Checkpoint(long id, Path folder) {}

    private final String name;
    private final Path root;

    CheckpointFolder(String name) {
        this.name = name;
        this.root = Location.resolve(name);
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

    void markFinished() throws IOException {
        Folders.write(new Path(root, "finished"), new byte[0]);
    }

    /** The newest checkpoint. An older one will not do, since results that follow it may be committed. */
    @Nullable
    Checkpoint latest() throws IOException {
        Checkpoint latest = null;
        for (Path job : Folders.list(jobs(), "\\p{XDigit}{32}")) {
            for (Path folder : Folders.list(job, "chk-\\d{1,18}")) {
                long id = Long.parseLong(folder.getName().substring("chk-".length()));
                if (Folders.exists(metadata(folder)) && (latest == null || id > latest.id())) {
                    latest = new Checkpoint(id, folder);
                }
            }
        }
        for (Path mark : Folders.list(root, COMPLETED)) {
            long id = Long.parseLong(mark.getName().split("-", -1)[1]);
            if (latest == null || id > latest.id()) {
                throw damaged("checkpoint " + id + " is missing");
            }
            if (id == latest.id() && !mark.getName().equals(markOf(latest))) {
                throw damaged("checkpoint " + id + " has changed since it was written");
            }
        }
        return latest;
    }

    void markCompleted(String job, long id) throws IOException {
        Path folder = new Path(new Path(jobs(), job), "chk-" + id);
        String mark;
        try {
            mark = markOf(new Checkpoint(id, folder));
        } catch (IOException e) {
            if (Folders.exists(metadata(folder))) {
                throw e;
            }
            // A newer checkpoint has replaced it, or this was a savepoint.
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

    void writeSettings(Map<String, String> settings) throws IOException {
        if (!Folders.exists(settingsFile()) && !Folders.list(root, "[^.].*").isEmpty()) {
            throw new Failure("--checkpoints " + name + " holds other files; choose an empty or a new folder");
        }
        JsonRecord stored = JsonRecord.of(Map.of("format", FORMAT, "settings", JsonRecord.of(settings)));
        Folders.write(settingsFile(), (stored + "\n").getBytes(UTF_8));
    }

    void requireSettings(Map<String, String> settings) throws IOException {
        JsonRecord earlier = readSettings();
        Set<String> keys = new LinkedHashSet<>(settings.keySet());
        keys.addAll(earlier.fields().keySet());
        for (String key : keys) {
            Object before = earlier.fields().get(key);
            if (!Objects.equals(before, settings.get(key))) {
                throw new Failure("--checkpoints " + name + " belongs to another run: " + key + " was "
                        + Objects.requireNonNullElse(before, "not given") + " and is now "
                        + settings.getOrDefault(key, "not given") + "; put that back, or use new folders");
            }
        }
    }

    private JsonRecord readSettings() throws IOException {
        if (!Folders.exists(settingsFile())) {
            throw damaged("settings.json is missing");
        }
        try {
            JsonRecord stored = JsonRecord.parse(new String(Folders.read(settingsFile()), UTF_8));
            if (stored.has("format") && !FORMAT.equals(stored.text("format"))) {
                throw new Failure("--checkpoints " + name + " is in format " + stored.text("format")
                        + ", and this Braid reads format " + FORMAT + "; use a newer Braid");
            }
            if (stored.get("settings") instanceof JsonRecord settings) {
                return settings;
            }
            throw damaged("settings.json has no settings");
        } catch (InputException e) {
            throw damaged("settings.json is not JSON");
        }
    }

    private Failure damaged(String how) {
        return new Failure(
                "--checkpoints " + name + " is damaged: " + how + "; to start afresh, delete it and the results");
    }

    private Path settingsFile() {
        return new Path(root, "settings.json");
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
