package dev.braid.inspect.internal;

import dev.braid.common.Times;
import dev.braid.engine.keys.Key;
import dev.braid.table.spi.KeyedChange;
import dev.braid.table.spi.KeyedChangeType;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.flink.api.common.serialization.SerializerConfigImpl;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.core.memory.DataInputViewStreamWrapper;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.runtime.state.OperatorStateHandle;
import org.apache.flink.runtime.state.SnappyStreamCompressionDecorator;

/**
 * One subtask's copy of a broadcast table: for each key, its last change and a stamp.
 *
 * @param isSorted whether it is instead an index by column or range. The rows of that have no lengths, and its keys
 *     are places in the index, so it is only counted
 */
record BroadcastTable(
        String side,
        OperatorStateHandle handle,
        long offset,
        boolean compressed,
        boolean isSorted,
        StoredSerializer decoder)
        implements RowSource {
    private static final String PREFIX = "braid.broadcast.";

    /** What starts a stream of Snappy's frames. Flink writes it once, before the first state. */
    private static final String SNAPPY_START = "ff060000734e61507059";

    /** What Flink writes before the snapshots of a tuple's fields, their version and their number. */
    private static final int NESTED_SNAPSHOTS = 1333245;

    static List<BroadcastTable> all(String uid, OperatorStateHandle handle, ClassLoader classes) throws IOException {
        List<BroadcastTable> tables = new ArrayList<>();
        for (Map.Entry<String, OperatorStateHandle.StateMetaInfo> state :
                handle.getStateNameToPartitionOffsets().entrySet()) {
            if (state.getKey().startsWith(PREFIX)
                    && state.getValue().getDistributionMode() == OperatorStateHandle.Mode.BROADCAST) {
                BackendHeader header = header(handle);
                int rows = header.snapshot("VALUE_SERIALIZER", header.after(BackendHeader.pattern(state.getKey()), 0));
                tables.add(new BroadcastTable(
                        state.getKey().substring(PREFIX.length()),
                        handle,
                        state.getValue().getOffsets()[0],
                        header.isCompressed(),
                        header.from(header.after(BackendHeader.pattern(NESTED_SNAPSHOTS, 1, 2), rows))
                                .readUTF()
                                .equals(LongSerializer.LongSerializerSnapshot.class.getName()),
                        new StoredSerializer(header, rows, classes, "the rows of \"" + uid + "\"")));
            }
        }
        return tables;
    }

    private static BackendHeader header(OperatorStateHandle handle) throws IOException {
        long length = handle.getStateNameToPartitionOffsets().values().stream()
                .flatMapToLong(state -> Arrays.stream(state.getOffsets()))
                .min()
                .orElseThrow();
        try (InputStream in = handle.openInputStream()) {
            return new BackendHeader(in.readNBytes(Math.toIntExact(length)));
        }
    }

    long entries() throws IOException {
        try (FSDataInputStream file = handle.openInputStream();
                DataInputViewStreamWrapper in = new DataInputViewStreamWrapper(start(file))) {
            return in.readInt();
        }
    }

    /** Up to the next state in the file, after any compression. */
    long storedBytes() {
        long end = handle.getStateNameToPartitionOffsets().values().stream()
                .flatMapToLong(state -> Arrays.stream(state.getOffsets()))
                .filter(other -> other > offset)
                .min()
                .orElse(handle.getStateSize());
        return end - offset;
    }

    @Override
    public void scan(Consumer<RawRow> visitor) throws IOException {
        if (isSorted) {
            return;
        }
        // This serializer passes a row on as its bytes, so the type that it is given does not matter.
        TypeSerializer<KeyedChange<Boolean>> changes =
                new KeyedChangeType<>(Types.BOOLEAN).createSerializer(new SerializerConfigImpl());
        DataOutputSerializer copy = new DataOutputSerializer(256);
        try (FSDataInputStream file = handle.openInputStream();
                DataInputViewStreamWrapper in = new DataInputViewStreamWrapper(start(file))) {
            for (int left = in.readInt(); left > 0; left--) {
                Key key = Key.read(in);
                KeyedChange<Boolean> change = changes.deserialize(in);
                long stamp = in.readLong();
                copy.clear();
                changes.serialize(change, copy);
                copy.writeLong(stamp);
                visitor.accept(new RawRow(
                        side,
                        key,
                        stamp <= Times.LOADED ? Times.START : stamp,
                        copy.length(),
                        change.isUpsert() ? copy::getCopyOfBuffer : null,
                        EntryLayout.TABLE,
                        decoder));
            }
        }
    }

    private InputStream start(FSDataInputStream file) throws IOException {
        file.seek(offset);
        InputStream in = new BufferedInputStream(file);
        return compressed
                ? SnappyStreamCompressionDecorator.INSTANCE.decorateWithCompression(new SequenceInputStream(
                        new ByteArrayInputStream(HexFormat.of().parseHex(SNAPPY_START)), in))
                : in;
    }
}
