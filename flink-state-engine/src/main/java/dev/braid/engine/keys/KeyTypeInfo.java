package dev.braid.engine.keys;

import dev.braid.engine.types.OpaqueTypeInfo;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;

/** The type of {@link Key}s that hold the bytes of one type of the user's. */
public final class KeyTypeInfo extends OpaqueTypeInfo<Key> {
    private static final long serialVersionUID = 1L;

    private final TypeInformation<?> userType;

    public KeyTypeInfo(TypeInformation<?> userType) {
        super(Key.class, userType);
        this.userType = userType;
    }

    @Override
    public TypeSerializer<Key> createSerializer(SerializerConfig config) {
        return new KeySerializer(userType.createSerializer(config));
    }
}
