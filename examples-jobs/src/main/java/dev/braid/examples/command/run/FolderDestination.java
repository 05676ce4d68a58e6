package dev.braid.examples.command.run;

import dev.braid.connect.file.FileOutput;
import dev.braid.connect.file.internal.Location;
import java.io.IOException;
import org.apache.flink.core.fs.Path;
import org.apache.flink.streaming.api.datastream.DataStream;

/** Part files in a folder, exactly once. */
final class FolderDestination implements Destination {
    private final String name;
    private final Path folder;

    FolderDestination(String name) {
        this.name = name;
        this.folder = Location.resolve(name);
    }

    @Override
    public void check(Flink flink, Start start) throws IOException {
        if (start == Start.RESUMED || start == Start.FINISHED) {
            if (!folder.getFileSystem().exists(folder)) {
                throw new Failure("--out " + name + " is gone, with the results of the earlier run;"
                        + " delete the checkpoints too, to start afresh");
            }
            return;
        }
        Folders.create(folder, "--out " + name);
        if (!Folders.list(folder, "part-.*").isEmpty()) {
            throw new Failure("--out " + name + " already holds results, and there is no checkpoint to go on from;"
                    + " empty it or choose another folder");
        }
    }

    @Override
    public void attach(DataStream<Result> results) {
        FileOutput.toFolder(Result.lines(results), name, "out");
    }

    /** Whatever is still uncommitted was left by a run that was stopped, and has been written again since. */
    @Override
    public void finish() throws IOException {
        for (Path leftover : Folders.list(folder, "\\.part-.*\\.inprogress\\..*")) {
            Folders.delete(leftover);
        }
    }
}
