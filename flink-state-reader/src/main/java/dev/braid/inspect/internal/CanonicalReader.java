package dev.braid.inspect.internal;

import dev.braid.engine.keys.Key;
import java.io.EOFException;
import java.io.IOException;
import java.util.Set;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataInputViewStreamWrapper;
import org.apache.flink.runtime.state.FullSnapshotUtil;

/**
 * The form of canonical savepoints. In a key group, each state's number is followed by its keys and values, with their
 * lengths. A flag in a key says that another number follows its value.
 */
final class CanonicalReader implements SubtaskReader {
    private final GroupStream file;
    private final KeyedStates states;
    private final int prefixBytes;

    CanonicalReader(GroupStream file, KeyedStates states, int prefixBytes) {
        this.file = file;
        this.states = states;
        this.prefixBytes = prefixBytes;
    }

    @Override
    public void scan(int group, Set<String> wanted, Visitor visitor) throws IOException {
        if (file.isEmpty(group)) {
            return;
        }
        try (DataInputViewStreamWrapper in = file.open(group, 0)) {
            for (int left = wanted.size(); left > 0; ) {
                int number = in.readUnsignedShort();
                if (number == FullSnapshotUtil.END_OF_KEY_GROUP_MARK) {
                    return;
                }
                String state = states.all.get(number).engineName();
                byte[] key;
                do {
                    key = sized(in);
                    if (state != null && wanted.contains(state)) {
                        Key read = Key.read(new DataInputDeserializer(key, prefixBytes, key.length - prefixBytes));
                        visitor.visit(state, read, new DataInputDeserializer(sized(in)));
                    } else {
                        in.skipNBytes(in.readInt());
                    }
                } while (!FullSnapshotUtil.hasMetaDataFollowsFlag(key));
                left -= state != null && wanted.contains(state) ? 1 : 0;
            }
        }
    }

    /** The array grows as it is filled, so a damaged length claims no more memory than the file has bytes. */
    private static byte[] sized(DataInputViewStreamWrapper in) throws IOException {
        int length = in.readInt();
        byte[] bytes = in.readNBytes(length);
        if (bytes.length < length) {
            throw new EOFException();
        }
        return bytes;
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
