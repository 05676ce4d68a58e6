package dev.braid.join.internal.search;

import dev.braid.engine.keys.Key;
import dev.braid.table.spi.KeyedChange;
import java.io.Serializable;
import java.nio.ByteBuffer;
import org.apache.flink.util.Collector;
import org.apache.flink.util.MathUtils;
import org.jspecify.annotations.Nullable;

/**
 * The keys under which ranges without an equal key are kept. Each holds the whole table. Their key groups are evenly
 * spaced, so that as many subtasks as there are copies get one each. State lies under them: they can never change.
 */
final class TableCopies implements Serializable {
    private static final long serialVersionUID = 1L;

    private final int[] numbers;

    TableCopies(int count, int keyGroups) {
        numbers = new int[count];
        for (int copy = 0; count > 1 && copy < count; copy++) {
            long wanted = (2L * copy + 1) * keyGroups / (2L * count);
            while (MathUtils.murmurHash(keyOf(copy).hashCode()) % keyGroups != wanted) {
                numbers[copy]++;
            }
        }
    }

    /** The copy that answers for a value. Facts of one value stay together, and so in order. */
    Key keyFor(byte @Nullable [] value) {
        return keyOf(value == null ? 0 : MathUtils.murmurHash(Key.of(value).hashCode()) % numbers.length);
    }

    <V> void sendToEach(KeyedChange<V> change, Collector<KeyedChange<V>> out) {
        for (int copy = 0; !change.route().isNull() && copy < numbers.length; copy++) {
            out.collect(new KeyedChange<>(
                    change.op(), change.key(), change.lazyRow(), change.version(), change.flags(), keyOf(copy)));
        }
    }

    private Key keyOf(int copy) {
        return Key.of(ByteBuffer.allocate(Integer.BYTES).putInt(numbers[copy]).array());
    }
}
