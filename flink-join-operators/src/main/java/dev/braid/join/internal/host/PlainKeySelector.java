package dev.braid.join.internal.host;

import dev.braid.common.JobStoppedException;
import dev.braid.engine.keys.Key;
import dev.braid.engine.keys.KeyCodec;
import dev.braid.engine.keys.KeySource;
import dev.braid.engine.takeover.StockHeir;
import java.io.IOException;
import org.apache.flink.api.java.functions.KeySelector;
import org.jspecify.annotations.Nullable;

/** Keys as {@code keyBy} takes them: a null part is a value like any other, and a null key is an error. */
record PlainKeySelector<T, K>(KeySelector<T, K> selector, KeyCodec<K> codec)
        implements KeySelector<T, Key>, KeySource, StockHeir.Keys {
    @Override
    public Key getKey(T row) throws Exception {
        K key = selector.getKey(row);
        if (key == null) {
            throw new JobStoppedException("The key of the row " + JobStoppedException.quote(row) + " is null, which a"
                    + " plain KeyedCoProcessFunction cannot take. Filter such rows out first, or extend"
                    + " KeyedJoinFunction, which gets them in processKeyless1 and processKeyless2");
        }
        return codec.encode(key);
    }

    @SuppressWarnings("unchecked") // The stored type of the keys has been checked against this one.
    @Override
    public Key encodeStock(Object key) throws IOException {
        return codec.encode((K) key);
    }

    /** What such a function stores need not be its input's rows. */
    @Override
    public @Nullable Key keyOfStored(Object row) {
        return null;
    }
}
