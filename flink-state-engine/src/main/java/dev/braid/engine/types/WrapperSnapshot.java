package dev.braid.engine.types;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSchemaCompatibility;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/**
 * The snapshot of a serializer that nests others. Unlike Flink's composite snapshot it checks the old snapshot's format
 * by name and number, and it answers a nested serializer that wants reconfiguring with a migration. So the backend
 * always ends up with the very serializer that it was given, and bytes written outside the backend with that one stay
 * readable.
 */
public abstract class WrapperSnapshot<T> implements TypeSerializerSnapshot<T> {
    private final String formatName;
    private final int version;
    private final List<TypeSerializerSnapshot<?>> nested = new ArrayList<>();

    protected WrapperSnapshot(String formatName, int version) {
        this.formatName = formatName;
        this.version = version;
    }

    /** Records the nested serializers, in the order in which {@link #restore} gets them back. */
    public final TypeSerializerSnapshot<T> of(TypeSerializer<?>... serializers) {
        for (TypeSerializer<?> serializer : serializers) {
            nested.add(serializer.snapshotConfiguration());
        }
        return this;
    }

    protected abstract TypeSerializer<T> restore(List<TypeSerializer<?>> nested);

    /** The verdict when the old snapshot is of another serializer altogether. */
    protected TypeSerializerSchemaCompatibility<T> whenForeign(TypeSerializerSnapshot<T> old) {
        return TypeSerializerSchemaCompatibility.incompatible();
    }

    /** The verdict when every nested type can be read, and some have changed. */
    protected TypeSerializerSchemaCompatibility<T> whenNestedChanged() {
        return TypeSerializerSchemaCompatibility.compatibleAfterMigration();
    }

    @Override
    public final int getCurrentVersion() {
        return version;
    }

    @Override
    public final void writeSnapshot(DataOutputView out) throws IOException {
        out.writeInt(nested.size());
        for (TypeSerializerSnapshot<?> snapshot : nested) {
            TypeSerializerSnapshot.writeVersionedSnapshot(out, snapshot);
        }
    }

    @Override
    public final void readSnapshot(int readVersion, DataInputView in, ClassLoader loader) throws IOException {
        Formats.requireKnown(formatName, readVersion, version);
        for (int left = in.readInt(); left > 0; left--) {
            nested.add(TypeSerializerSnapshot.readVersionedSnapshot(in, loader));
        }
    }

    @Override
    public final TypeSerializer<T> restoreSerializer() {
        List<TypeSerializer<?>> serializers = new ArrayList<>();
        nested.forEach(snapshot -> serializers.add(snapshot.restoreSerializer()));
        return restore(serializers);
    }

    @Override
    public final TypeSerializerSchemaCompatibility<T> resolveSchemaCompatibility(TypeSerializerSnapshot<T> old) {
        if (!(old instanceof WrapperSnapshot<T> that) || !that.formatName.equals(formatName)) {
            return whenForeign(old);
        } else if (that.nested.size() != nested.size()) {
            return TypeSerializerSchemaCompatibility.incompatible();
        }
        boolean changed = false;
        for (int i = 0; i < nested.size(); i++) {
            TypeSerializerSchemaCompatibility<?> verdict = resolve(nested.get(i), that.nested.get(i));
            if (verdict.isIncompatible()) {
                return TypeSerializerSchemaCompatibility.incompatible();
            }
            changed |= !verdict.isCompatibleAsIs();
        }
        return changed ? whenNestedChanged() : TypeSerializerSchemaCompatibility.compatibleAsIs();
    }

    @SuppressWarnings("unchecked") // A snapshot checks the old one's class before it trusts its type.
    private static <N> TypeSerializerSchemaCompatibility<N> resolve(
            TypeSerializerSnapshot<N> current, TypeSerializerSnapshot<?> old) {
        return current.resolveSchemaCompatibility((TypeSerializerSnapshot<N>) old);
    }
}
