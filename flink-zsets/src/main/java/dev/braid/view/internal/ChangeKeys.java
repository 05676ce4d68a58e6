package dev.braid.view.internal;

import dev.braid.common.JobStoppedException;
import dev.braid.engine.keys.Key;
import dev.braid.engine.keys.KeyCodec;
import dev.braid.engine.keys.KeySource;
import dev.braid.table.Change;
import java.io.IOException;
import org.apache.flink.api.java.functions.KeySelector;
import org.jspecify.annotations.Nullable;

/** The keys of the changes that enter a view. They come with the changes, and do not follow from the rows. */
record ChangeKeys<K, V>(String uid, KeyCodec<K> codec) implements KeySelector<Change<K, V>, Key>, KeySource {
    @Override
    public Key getKey(Change<K, V> change) throws IOException {
        if (change.isTruncate()) {
            throw new JobStoppedException("A truncate reached \"" + uid + "\"; call acceptTruncates() on it");
        }
        return codec.encode(change.key());
    }

    @Override
    public @Nullable Key keyOfStored(Object row) {
        return null;
    }
}
