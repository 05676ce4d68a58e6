package dev.braid.engine.state;

import dev.braid.engine.types.Formats;
import dev.braid.engine.types.ValueSerializer;
import dev.braid.engine.types.Varints;
import java.io.IOException;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSchemaCompatibility;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/**
 * Writes a key group's counters. Its snapshot records the operator's signature, so a restore into another one fails.
 */
public final class CountersSerializer extends ValueSerializer<Map<String, Long>> {
    private static final long serialVersionUID = 1L;

    private final StateSignature signature;

    CountersSerializer(StateSignature signature) {
        this.signature = signature;
    }

    public StateSignature signature() {
        return signature;
    }

    @Override
    public void serialize(Map<String, Long> entries, DataOutputView target) throws IOException {
        Varints.write(entries.size(), target);
        for (Map.Entry<String, Long> entry : entries.entrySet()) {
            target.writeUTF(entry.getKey());
            Varints.write(Varints.zigzag(entry.getValue()), target);
        }
    }

    @Override
    public Map<String, Long> deserialize(DataInputView source) throws IOException {
        Map<String, Long> entries = new TreeMap<>();
        for (long left = Varints.read(source); left > 0; left--) {
            entries.put(source.readUTF(), Varints.unzigzag(Varints.read(source)));
        }
        return entries;
    }

    @Override
    protected Object identity() {
        return signature;
    }

    @Override
    public TypeSerializerSnapshot<Map<String, Long>> snapshotConfiguration() {
        Snapshot snapshot = new Snapshot();
        snapshot.signature = signature;
        return snapshot;
    }

    /** Named in stored state: never move or rename it. */
    public static class Snapshot implements TypeSerializerSnapshot<Map<String, Long>> {
        private StateSignature signature = new StateSignature("", 0, "");

        @Override
        public int getCurrentVersion() {
            return 1;
        }

        @Override
        public void writeSnapshot(DataOutputView out) throws IOException {
            out.writeUTF(signature.operator());
            out.writeInt(signature.format());
            out.writeUTF(signature.fixedSettings());
        }

        @Override
        public void readSnapshot(int readVersion, DataInputView in, ClassLoader loader) throws IOException {
            Formats.requireKnown("ledger", readVersion, getCurrentVersion());
            signature = new StateSignature(in.readUTF(), in.readInt(), in.readUTF());
        }

        @Override
        public TypeSerializer<Map<String, Long>> restoreSerializer() {
            return new CountersSerializer(signature);
        }

        /** Throws where it could answer "incompatible", because Flink's own message would not say what changed. */
        @Override
        public TypeSerializerSchemaCompatibility<Map<String, Long>> resolveSchemaCompatibility(
                TypeSerializerSnapshot<Map<String, Long>> old) {
            if (!(old instanceof Snapshot that)) {
                return TypeSerializerSchemaCompatibility.incompatible();
            }
            signature.requireCanRestore(that.signature);
            return TypeSerializerSchemaCompatibility.compatibleAsIs();
        }
    }
}
