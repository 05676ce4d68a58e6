package dev.braid.engine.keys;

import org.apache.flink.api.common.typeutils.TypeSerializer;

/** A serializer that writes the keys of one of Flink's in fewer bytes. */
public interface PackedKeys {
    TypeSerializer<?> flinks();

    /** The serializer by which Flink knows the keys that the given one writes. */
    static TypeSerializer<?> unpacked(TypeSerializer<?> keys) {
        return keys instanceof PackedKeys packed ? packed.flinks() : keys;
    }
}
