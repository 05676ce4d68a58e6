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
    private final Map<String, KeyGroupCounter> declared = new HashMap<>();
    private boolean keepsUndeclared;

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
        KeyGroupCounter counter = new KeyGroupCounter(groups.count(), initial);
        for (int group = 0; group < groups.count(); group++) {
            counter.set(group, stored.get(group).getOrDefault(name, initial));
        }
        if (declared.put(name, counter) != null) {
            throw new IllegalStateException("The counter " + name + " is declared twice");
        }
        return counter;
    }

    /** For state that may be declared at any time, or in a later run: its counters stay stored until then. */
    public void keepUndeclared() {
        keepsUndeclared = true;
    }

    void flush() throws IOException {
        for (int group = 0; group < groups.count(); group++) {
            Map<String, Long> entries = new TreeMap<>(keepsUndeclared ? stored.get(group) : Map.of());
            entries.keySet().removeAll(declared.keySet());
            for (Map.Entry<String, KeyGroupCounter> counter : declared.entrySet()) {
                long value = counter.getValue().get(group);
                if (value != counter.getValue().initial) {
                    entries.put(counter.getKey(), value);
                }
            }
            if (!entries.equals(stored.get(group))) {
                state.put(groups.anchor(group, 0), 0, entries);
                stored.set(group, entries);
            }
        }
    }
}
