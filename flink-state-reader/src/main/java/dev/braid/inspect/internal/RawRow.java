package dev.braid.inspect.internal;

import dev.braid.engine.keys.Key;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A row, or the marker of a removed one, as a scan meets it.
 *
 * @param key null if it is not stored by key
 * @param time {@code Times.START} if it has none
 * @param bytes the serialized row, valid until the scan moves on; null for a marker
 */
record RawRow(
        String side,
        @Nullable Key key,
        long time,
        int size,
        @Nullable Supplier<byte[]> bytes,
        EntryLayout layout,
        StoredSerializer decoder) {}
