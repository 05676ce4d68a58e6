package dev.braid.connect.file.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.List;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.util.Collector;
import org.apache.flink.util.function.ThrowingRunnable;
import org.jspecify.annotations.Nullable;

/** Appends lines to one local file. Its length is checkpointed, and a restore cuts it back to that length. */
public final class SingleFileWriter<T> extends ProcessFunction<T, Void> implements CheckpointedFunction {
    private static final long serialVersionUID = 1L;

    private final File file;
    private transient @Nullable ListState<Long> length;
    private transient long restoredLength;
    private transient FileOutputStream stream;
    private transient OutputStream out;

    public SingleFileWriter(File file) {
        this.file = file;
    }

    @Override
    public void initializeState(FunctionInitializationContext context) throws Exception {
        length = context.getOperatorStateStore().getListState(new ListStateDescriptor<>("braid.length.v1", Types.LONG));
        for (long stored : length.get()) {
            restoredLength = stored;
        }
    }

    @Override
    public void open(OpenContext context) throws IOException {
        if (file.length() < restoredLength) {
            throw new IOException(file + " has lost rows that were written to it before the checkpoint");
        }
        Files.createDirectories(file.getParentFile().getCanonicalFile().toPath());
        stream = new FileOutputStream(file, true);
        out = new BufferedOutputStream(stream);
        if (file.isFile()) {
            stream.getChannel().truncate(restoredLength);
        }
    }

    @Override
    public void processElement(T row, Context context, Collector<Void> none) {
        naming(() -> out.write((row + "\n").getBytes(UTF_8)));
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) throws Exception {
        naming(out::flush);
        if (length != null && file.isFile()) {
            stream.getFD().sync();
            length.update(List.of(stream.getChannel().size()));
        }
    }

    /** The operating system's message has the cause and not the path. */
    private void naming(ThrowingRunnable<IOException> write) {
        try {
            write.run();
        } catch (IOException e) {
            throw new UncheckedIOException("cannot write to " + file + ": " + e.getMessage(), e);
        }
    }

    @Override
    public void close() {
        if (out != null) {
            naming(out::close);
        }
    }
}
