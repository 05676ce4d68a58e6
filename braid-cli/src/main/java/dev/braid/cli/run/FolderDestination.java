package dev.braid.cli.run;

import dev.braid.connect.file.FileInput;
import dev.braid.connect.file.FileOutput;
import java.io.IOException;
import java.util.Optional;
import org.apache.flink.core.fs.Path;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/** Part files in a folder, exactly once. A local folder is locked, so its uncommitted files are this run's or dead. */
final class FolderDestination implements Destination {
    private static final String UNCOMMITTED = "\\.part-.*\\.inprogress\\..*";
    private static final String LOCK = ".braid-lock";

    private final String name;
    private final Path folder;
    private @Nullable ProcessLock lock;
    private boolean ownsUncommitted;

    FolderDestination(String name) {
        this.name = name;
        this.folder = FileInput.resolve(name);
    }

    @Override
    public void check(Flink flink, Start start) throws IOException {
        boolean fresh = start == Start.ONE_OFF || start == Start.FIRST;
        if (fresh) {
            Folders.create(folder, "--out " + name);
        } else if (!Folders.exists(folder)) {
            throw new Failure("--out " + name + " is gone, with the results of the earlier run;"
                    + " delete the checkpoints too, to start afresh");
        }
        Optional<java.nio.file.Path> local = Folders.local(name);
        if (local.isPresent()) {
            lock = ProcessLock.take(local.get().resolve(LOCK), "--out " + name);
        }
        ownsUncommitted = lock != null || start != Start.ONE_OFF;
        if (fresh && !Folders.list(folder, "part-.*").isEmpty()) {
            throw new Failure("--out " + name + " already holds results, and there is no checkpoint to go on from;"
                    + " empty it or choose another folder");
        }
        if (fresh && lock != null) {
            finish();
        } else if (!ownsUncommitted && !Folders.list(folder, UNCOMMITTED).isEmpty()) {
            throw new Failure("--out " + name + " holds the uncommitted results of another run; if that has ended,"
                    + " empty the folder");
        }
    }

    @Override
    public void attach(DataStream<Result> results) {
        FileOutput.toFolder(Result.lines(results), name, "out");
    }

    /** Whatever is still uncommitted was left by a run that was stopped, and has been written again since. */
    @Override
    public void finish() throws IOException {
        if (ownsUncommitted) {
            for (Path leftover : Folders.list(folder, UNCOMMITTED)) {
                Folders.delete(leftover);
            }
        }
    }

    @Override
    public void close() throws IOException {
        if (lock != null) {
            Folders.delete(new Path(folder, LOCK));
            lock.close();
        }
    }
}
