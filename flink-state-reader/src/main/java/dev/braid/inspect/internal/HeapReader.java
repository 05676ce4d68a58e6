package dev.braid.inspect.internal;

import dev.braid.engine.keys.Key;
import dev.braid.engine.types.Varints;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.core.memory.DataInputViewStreamWrapper;

/**
 * The form of the heap backend's checkpoints and native savepoints. After a key group's number, each state has its own
 * number, a count, and so many entries without their lengths. So the only way past a state that is not the engine's is
 * through its serializers.
 */
final class HeapReader implements SubtaskReader {
    private final GroupStream file;
    private final KeyedStates states;
    private final ClassLoader classes;
    private final Map<KeyedStates.Declared, List<StoredSerializer>> decoders = new HashMap<>();

    HeapReader(GroupStream file, KeyedStates states, ClassLoader classes) {
        this.file = file;
        this.states = states;
        this.classes = classes;
    }

    @Override
    public void scan(int group, Set<String> wanted, Visitor visitor) throws IOException {
        try (DataInputViewStreamWrapper in = file.open(group, Integer.BYTES)) {
            for (int left = wanted.size(); left > 0; ) {
                KeyedStates.Declared declared = states.all.get(in.readUnsignedShort());
                String state = declared.engineName();
                for (int entries = in.readInt(); entries > 0; entries--) {
                    if (state == null) {
                        skipForeign(declared, in);
                        continue;
                    }
                    in.readLong();
                    Key key = Key.read(in);
                    if (wanted.contains(state)) {
                        visitor.visit(state, key, in);
                    } else if (state.equals(KeyedStates.LEDGER)) {
                        states.ledger.deserialize(in);
                    } else {
                        in.skipNBytes(Varints.read(in));
                    }
                }
                left -= state != null && wanted.contains(state) ? 1 : 0;
            }
        }
    }

    private void skipForeign(KeyedStates.Declared state, DataInputViewStreamWrapper in) throws IOException {
        List<StoredSerializer> parts = decoders.get(state);
        if (parts == null) {
            StoredSerializer value = decoder(state, "VALUE_SERIALIZER");
            parts = state.isQueue() ? List.of(value) : List.of(value, decoder(state, "NAMESPACE_SERIALIZER"));
            decoders.put(state, parts);
        }
        if (!state.isQueue()) {
            parts.get(1).read(in);
            Key.read(in);
        }
        parts.get(0).read(in);
    }

    private StoredSerializer decoder(KeyedStates.Declared state, String role) throws IOException {
        return new StoredSerializer(
                states.header,
                states.header.snapshot(role, state.start()),
                classes,
                "past the state \"" + state.name() + "\", which the heap backend stores without lengths");
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
