package dev.braid.inspect.internal;

import dev.braid.common.Times;
import dev.braid.engine.keys.Key;
import dev.braid.engine.state.LeafReader;
import dev.braid.engine.types.Varints;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;

/** One subtask's ledger, and the rows in its pages. No tree is followed: each leaf says enough by itself. */
final class SubtaskRows {
    /** Each counter, summed over the key groups. That is meaningless for a time. */
    final Map<String, Long> ledger = new HashMap<>();

    final Map<String, SideStore> stores;

    private final SubtaskReader reader;
    private final int maxParallelism;
    private final Map<String, StoredSerializer> decoders = new HashMap<>();
    private long closed = Times.END;

    SubtaskRows(
            String uid,
            SubtaskReader reader,
            KeyedStates states,
            KeyGroupRange groups,
            int maxParallelism,
            ClassLoader classes)
            throws IOException {
        this.reader = reader;
        this.maxParallelism = maxParallelism;
        for (int group : groups) {
            Map<String, Long> counters = new HashMap<>();
            reader.scan(
                    group,
                    Set.of(KeyedStates.LEDGER),
                    (state, key, value) -> counters.putAll(states.ledger.deserialize(value)));
            counters.forEach((name, value) -> ledger.merge(name, value, Long::sum));
            closed = Math.min(closed, counters.getOrDefault("closed", Times.START));
        }
        stores = SideStore.all(states, ledger);
        for (SideStore store : stores.values()) {
            decoders.put(
                    store.state(),
                    new StoredSerializer(states.header, store.snapshot(), classes, "the rows of \"" + uid + "\""));
        }
    }

    /** The time that has closed in every key group. */
    long closed() {
        return closed;
    }

    long counter(String name) {
        return ledger.getOrDefault(name, 0L);
    }

    RowSource group(int group) throws IOException {
        Map<String, LiveEntries> logs = journals(group);
        return visitor -> reader.scan(group, stores.keySet(), (state, tree, value) -> {
            LeafReader entries = new LeafReader(Varints.readBytes(value));
            visit(Objects.requireNonNull(stores.get(state)), tree, entries, logs, group, visitor);
        });
    }

    private void visit(
            SideStore store,
            Key tree,
            LeafReader entry,
            Map<String, LiveEntries> logs,
            int group,
            Consumer<RawRow> visitor) {
        EntryLayout layout = store.layout();
        LiveEntries live = logs.get(store.state());
        StoredSerializer decoder = Objects.requireNonNull(decoders.get(store.state()));
        Predicate<Key> inGroup = key -> KeyGroupRangeAssignment.assignToKeyGroup(key, maxParallelism) == group;
        while (entry.next()) {
            if ((entry.hasRow() || layout.isMarker(tree)) && (live == null || live.has(entry.order()))) {
                Key key = layout.key(tree, entry, inGroup);
                for (long copy = 0; copy < layout.copies(entry); copy++) {
                    visitor.accept(new RawRow(
                            store.sideOf(entry.order()),
                            key,
                            layout.time(tree, entry, key),
                            copy == 0 ? entry.size() : 0,
                            entry.hasRow() ? entry::row : null,
                            layout,
                            decoder));
                }
            }
        }
    }

    private Map<String, LiveEntries> journals(int group) throws IOException {
        Map<String, LiveEntries> logs = new HashMap<>();
        stores.values().stream()
                .filter(store -> store.layout() == EntryLayout.LOG)
                .forEach(store -> logs.put(store.state(), new LiveEntries()));
        reader.scan(group, logs.keySet(), (state, tree, value) -> {
            byte[] page = Varints.readBytes(value);
            if (tree.isAnchor() && EntryLayout.slotOf(tree) == LiveEntries.JOURNAL_SLOT) {
                for (LeafReader notes = new LeafReader(page); notes.next(); ) {
                    Objects.requireNonNull(logs.get(state)).note(notes.id());
                }
            }
        });
        return logs;
    }
}
