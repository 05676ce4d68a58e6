package dev.braid.inspect.internal;

import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.core.memory.DataInputViewStreamWrapper;
import org.apache.flink.runtime.state.KeyGroupsStateHandle;
import org.apache.flink.runtime.state.SnappyStreamCompressionDecorator;

/** A file of key groups, each at a known offset and perhaps compressed. */
final class GroupStream implements Closeable {
    private final KeyGroupsStateHandle handle;
    private final boolean compressed;
    private final FSDataInputStream file;

    GroupStream(KeyGroupsStateHandle handle, boolean compressed) throws IOException {
        this.handle = handle;
        this.compressed = compressed;
        this.file = handle.openInputStream();
    }

    boolean isEmpty(int group) {
        return handle.getOffsetForKeyGroup(group) == 0;
    }

    /** Reads from so many bytes into the group. Closing the result leaves the file open. */
    DataInputViewStreamWrapper open(int group, int skipped) throws IOException {
        file.seek(handle.getOffsetForKeyGroup(group) + skipped);
        InputStream in = new BufferedInputStream(file) {
            @Override
            public void close() {}
        };
        return new DataInputViewStreamWrapper(
                compressed ? SnappyStreamCompressionDecorator.INSTANCE.decorateWithCompression(in) : in);
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
