package dev.braid.inspect.internal;

import dev.braid.common.Times;
import dev.braid.engine.keys.Key;
import dev.braid.inspect.StoredRow;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Keeps the oldest rows that each side has under a key, and decodes only those. */
final class RowsOfKey {
    @SuppressWarnings("ArrayRecordComponent") // Only the order below compares it.
    private record Kept(long time, byte @Nullable [] bytes, EntryLayout layout, StoredSerializer decoder) {}

    /** Ties go by the rows' bytes, so that every form of a snapshot gives the same rows. */
    private static final Comparator<Kept> OLDEST_FIRST =
            Comparator.comparingLong(Kept::time).thenComparing((a, b) -> Arrays.compareUnsigned(a.bytes(), b.bytes()));

    private final Predicate<Key> wanted;
    private final int limit;
    private final Map<String, Leaders<Kept>> sides = new TreeMap<>();

    RowsOfKey(Predicate<Key> wanted, int limit) {
        this.wanted = wanted;
        this.limit = limit;
    }

    void offer(RawRow row) {
        Key key = row.key();
        if (key != null && wanted.test(key)) {
            Supplier<byte[]> bytes = row.bytes();
            sides.computeIfAbsent(row.side(), side -> new Leaders<>(limit, OLDEST_FIRST))
                    .offer(new Kept(row.time(), bytes == null ? null : bytes.get(), row.layout(), row.decoder()));
        }
    }

    List<StoredRow> decode() throws IOException {
        List<StoredRow> rows = new ArrayList<>();
        for (Map.Entry<String, Leaders<Kept>> side : sides.entrySet()) {
            for (Kept kept : side.getValue().inOrder()) {
                byte[] bytes = kept.bytes();
                rows.add(new StoredRow(
                        side.getKey(),
                        kept.time() == Times.START ? OptionalLong.empty() : OptionalLong.of(kept.time()),
                        bytes == null ? null : kept.decoder().row(bytes, kept.layout())));
            }
        }
        return List.copyOf(rows);
    }
}
