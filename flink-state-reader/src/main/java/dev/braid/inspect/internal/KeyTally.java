package dev.braid.inspect.internal;

import dev.braid.engine.keys.Key;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.flink.util.MathUtils;

/**
 * Finds each side's heaviest keys, exactly and in bounded memory. A scan counts the keys whose hashes lie in a range,
 * and halves that range whenever the counts outgrow their memory. Further scans take the rest.
 */
final class KeyTally {
    private static final int BYTES_PER_COUNT = 200;
    private static final long HASHES = 1L << Integer.SIZE;

    record Weight(Key key, long rows, long bytes) {}

    private record SideKey(String side, Key key) {
        long place() {
            return Integer.toUnsignedLong(MathUtils.bitMix(key.hashCode()));
        }

        long memory() {
            return BYTES_PER_COUNT + (long) key.bytes().length;
        }
    }

    private static final Comparator<Weight> HEAVIEST_FIRST = Comparator.comparingLong(Weight::rows)
            .thenComparingLong(Weight::bytes)
            .reversed()
            .thenComparing(Weight::key);

    private final int limit;
    private final long memory;
    private final Map<String, Leaders<Weight>> heaviest = new HashMap<>();
    private final Map<SideKey, long[]> counts = new HashMap<>();
    private long used;
    private long from;
    private long width;

    KeyTally(int limit, long memory) {
        this.limit = limit;
        this.memory = memory;
    }

    /** Counts keys that no other source has. The observer sees each row once. */
    void count(RowSource source, Consumer<RawRow> observer) throws IOException {
        width = HASHES;
        for (from = 0; from < HASHES; from += width) {
            source.scan(from == 0 ? observer.andThen(this::add) : this::add);
            counts.forEach((of, count) -> leaders(of.side()).offer(new Weight(of.key(), count[0], count[1])));
            counts.clear();
            used = 0;
        }
    }

    List<Weight> heaviest(String side) {
        return leaders(side).inOrder();
    }

    private Leaders<Weight> leaders(String side) {
        return heaviest.computeIfAbsent(side, name -> new Leaders<>(limit, HEAVIEST_FIRST));
    }

    private void add(RawRow row) {
        Key key = row.key();
        if (limit == 0 || key == null || row.bytes() == null) {
            return;
        }
        SideKey of = new SideKey(row.side(), key);
        if (!isInRange(of)) {
            return;
        }
        long[] count = counts.computeIfAbsent(of, absent -> new long[2]);
        used += count[0] == 0 ? of.memory() : 0;
        count[0]++;
        count[1] += row.size();
        while (used > memory && width > 1 && counts.size() > 1) {
            width /= 2;
            counts.keySet().removeIf(counted -> !isInRange(counted));
            used = counts.keySet().stream().mapToLong(SideKey::memory).sum();
        }
    }

    private boolean isInRange(SideKey key) {
        long place = key.place();
        return place >= from && place < from + width;
    }
}
