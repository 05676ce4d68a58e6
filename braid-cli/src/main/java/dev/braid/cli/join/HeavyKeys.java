package dev.braid.cli.join;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.accumulators.Accumulator;

/**
 * The most frequent keys in bounded memory, after Misra and Gries. Counts are exact while there are few keys, and
 * otherwise short by at most one in {@link #KEPT} of all rows.
 */
final class HeavyKeys implements Accumulator<String, HeavyKeys> {
    private static final long serialVersionUID = 1L;
    private static final int KEPT = 50_000;

    private final HashMap<String, Long> counts = new HashMap<>();
    private boolean exact = true;

    @Override
    public void add(String key) {
        counts.merge(key, 1L, Long::sum);
        if (counts.size() > KEPT) {
            counts.replaceAll((each, count) -> count - 1);
            counts.values().removeIf(count -> count == 0);
            exact = false;
        }
    }

    List<Map.Entry<String, Long>> heaviest(int count) {
        return counts.entrySet().stream()
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed().thenComparing(Map.Entry.comparingByKey()))
                .limit(count)
                .toList();
    }

    boolean isExact() {
        return exact;
    }

    @Override
    public HeavyKeys getLocalValue() {
        return this;
    }

    @Override
    public void resetLocal() {
        counts.clear();
        exact = true;
    }

    @Override
    public void merge(Accumulator<String, HeavyKeys> other) {
        other.getLocalValue().counts.forEach((key, count) -> counts.merge(key, count, Long::sum));
        exact &= other.getLocalValue().exact;
    }

    @Override
    public HeavyKeys clone() {
        HeavyKeys copy = new HeavyKeys();
        copy.merge(this);
        return copy;
    }
}
