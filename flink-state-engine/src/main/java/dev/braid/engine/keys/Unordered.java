package dev.braid.engine.keys;

import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.jspecify.annotations.Nullable;

/** Sets and maps. Flink writes them in the order of their iterator, so the canonical one is sorted. */
final class Unordered {
    private Unordered() {}

    /** A set's elements or a map's keys, which sort by their bytes. For one thread. */
    @SuppressWarnings("serial") // Both interfaces are serializable.
    record Elements<T>(KeyPart part, TypeSerializer<T> serializer, boolean sorts) implements Serializable {
        Comparator<@Nullable Object> order() {
            return Comparator.nullsFirst(Comparator.comparing(this::bytesOf, Arrays::compareUnsigned));
        }

        @SuppressWarnings("unchecked") // A canonical value is of its part's type.
        private byte[] bytesOf(Object element) {
            DataOutputSerializer out = new DataOutputSerializer(32);
            try {
                serializer.serialize((T) element, out);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            return out.getCopyOfBuffer();
        }
    }

    record OfSet(Elements<?> elements) implements KeyPart {
        @Override
        public boolean hasNull(Object value) throws Exception {
            return Composites.anyNull(elements.part(), (Set<?>) value);
        }

        @Override
        public Object canonical(Object value) throws Exception {
            Set<@Nullable Object> copy = elements.sorts() ? new TreeSet<>(elements.order()) : new LinkedHashSet<>();
            for (Object element : (Set<?>) value) {
                copy.add(elements.part().canonicalOrNull(element));
            }
            return copy;
        }
    }

    record OfMap(Elements<?> keys, KeyPart values) implements KeyPart {
        @Override
        public boolean hasNull(Object value) throws Exception {
            Map<?, ?> map = (Map<?, ?>) value;
            return Composites.anyNull(keys.part(), map.keySet()) || Composites.anyNull(values, map.values());
        }

        @Override
        public Object canonical(Object value) throws Exception {
            Map<@Nullable Object, @Nullable Object> copy =
                    keys.sorts() ? new TreeMap<>(keys.order()) : new LinkedHashMap<>();
            for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
                copy.put(keys.part().canonicalOrNull(entry.getKey()), values.canonicalOrNull(entry.getValue()));
            }
            return copy;
        }
    }
}
