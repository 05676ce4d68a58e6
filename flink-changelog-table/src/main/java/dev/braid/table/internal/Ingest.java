package dev.braid.table.internal;

import dev.braid.engine.keys.Key;
import dev.braid.engine.keys.KeyCodec;
import dev.braid.table.Change;
import dev.braid.table.spi.FoldRules;
import dev.braid.table.spi.KeyedChange;
import dev.braid.table.spi.LazyRow;
import java.io.Serializable;
import org.apache.flink.api.common.functions.FilterFunction;
import org.apache.flink.api.common.functions.MapFunction;
import org.jspecify.annotations.Nullable;

/**
 * Turns a user's {@link Change}s into {@link KeyedChange}s, with the table's key, version and delete condition applied.
 *
 * @param keepsVersions whether the changes' own versions order them
 */
public record Ingest<K, V>(
        String uid,
        KeyCodec<K> keys,
        @Nullable FilterFunction<V> deleteWhen,
        @Nullable MapFunction<V, Long> versionOf,
        boolean keepsVersions,
        boolean acceptsTruncates)
        implements Serializable {

    public KeyedChange<V> keyed(Change<K, V> change) throws Exception {
        long version = keepsVersions
                ? change.version()
                : versionOf == null ? FoldRules.versionOfWriting(change) : Change.NO_VERSION;
        if (change.isTruncate()) {
            return truncate(version);
        }
        V value = change.isUpsert() ? change.value() : null;
        if (value != null && versionOf != null) {
            Long own = versionOf.map(value);
            if (own == null) {
                throw new IllegalStateException("A row of table \"" + uid + "\" has a null version");
            }
            version = own;
        }
        if (value != null && deleteWhen != null && deleteWhen.filter(value)) {
            value = null;
        }
        Key key = keys.encode(change.key());
        return new KeyedChange<>(
                        value == null ? KeyedChange.Op.DELETE : KeyedChange.Op.UPSERT,
                        key,
                        LazyRow.of(value),
                        version,
                        change.isSnapshot(),
                        key)
                .withAfterGap(change.isAfterGap());
    }

    private KeyedChange<V> truncate(long version) {
        if (!acceptsTruncates) {
            throw new IllegalStateException("Table \"" + uid + "\" got a truncate. Build it with"
                    + " orderByChangeVersions(…) and acceptTruncates(), or filter truncates out");
        }
        if (version == Change.NO_VERSION) {
            throw new IllegalStateException("Table \"" + uid + "\" got a truncate without a version, so it cannot"
                    + " tell which rows came before it. Give it its log position with withVersion(…)");
        }
        Key anywhere = Key.ofNull(0);
        return new KeyedChange<>(KeyedChange.Op.TRUNCATE, anywhere, null, version, false, anywhere);
    }
}
