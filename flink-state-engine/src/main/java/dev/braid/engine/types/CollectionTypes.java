package dev.braid.engine.types;

import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.ListSerializer;
import org.apache.flink.api.common.typeutils.base.MapSerializer;
import org.apache.flink.api.java.typeutils.runtime.NullableSerializer;

/** Flink 2's types for a POJO's lists and maps, for 1.20. The serializers nest as there, so their state moves over. */
public final class CollectionTypes {
    private CollectionTypes() {}

    public static final class OfList<T> extends OpaqueTypeInfo<List<T>> {
        private static final long serialVersionUID = 1L;

        public final TypeInformation<T> elements;

        OfList(TypeInformation<T> elements) {
            super(List.class, elements);
            this.elements = elements;
        }

        @Override
        public TypeSerializer<List<T>> createSerializer(SerializerConfig config) {
            return nullable(new ListSerializer<>(nullable(elements.createSerializer(config))));
        }
    }

    public static final class OfMap<K, V> extends OpaqueTypeInfo<Map<K, V>> {
        private static final long serialVersionUID = 1L;

        public final TypeInformation<K> keys;
        public final TypeInformation<V> values;

        OfMap(TypeInformation<K> keys, TypeInformation<V> values) {
            super(Map.class, keys, values);
            this.keys = keys;
            this.values = values;
        }

        /** A map's serializer allows null values by itself. */
        @Override
        public TypeSerializer<Map<K, V>> createSerializer(SerializerConfig config) {
            return nullable(
                    new MapSerializer<>(nullable(keys.createSerializer(config)), values.createSerializer(config)));
        }
    }

    private static <T> TypeSerializer<T> nullable(TypeSerializer<T> serializer) {
        return NullableSerializer.wrap(serializer, false);
    }
}
