package dev.braid.engine.state;

import dev.braid.engine.keys.KeyGroups;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * An operator's bookkeeping: named longs for each key group, such as closed time and the counts behind its metrics.
 * They live on the heap, and go to keyed state under each group's anchor before a checkpoint.
 */
public final class KeyGroupCounters {
    private final KeyGroups groups;
    private final NumberedState<Map<String, Long>> state;
    private final List<Map<String, Long>> stored = new ArrayList<>();
    private final Map<String, KeyGroupCounter> columns = new HashMap<>();

    KeyGroupCounters(KeyGroups groups, NumberedState<Map<String, Long>> state) throws IOException {
        this.groups = groups;
        this.state = state;
        for (int group = 0; group < groups.count(); group++) {
            Map<String, Long> entries = state.get(groups.anchor(group, 0), 0);
            stored.add(entries == null ? Map.of() : entries);
        }
    }

    /** The name and the initial value are part of the stored format: a value equal to the initial one is left out. */
    public KeyGroupCounter counter(String name, long initial) {
        KeyGroupCounter column = new KeyGroupCounter(groups.count(), initial);
        for (int group = 0; group < groups.count(); group++) {
            column.set(group, stored.get(group).getOrDefault(name, initial));
        }
        if (columns.put(name, column) != null) {
            throw new IllegalStateException("Ledger column " + name + " is declared twice");
        }
        return column;
    }

    void flush() throws IOException {
        for (int group = 0; group < groups.count(); group++) {
            Map<String, Long> entries = new TreeMap<>();
            for (Map.Entry<String, KeyGroupCounter> column : columns.entrySet()) {
                long value = column.getValue().get(group);
                if (value != column.getValue().initial) {
                    entries.put(column.getKey(), value);
                }
            }
            if (!entries.equals(stored.get(group))) {
                state.put(groups.anchor(group, 0), 0, entries);
                stored.set(group, entries);
            }
        }
    }
}
