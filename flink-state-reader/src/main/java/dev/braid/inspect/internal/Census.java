package dev.braid.inspect.internal;

import dev.braid.common.Times;
import dev.braid.engine.state.StateSignature;
import dev.braid.inspect.KeySummary;
import dev.braid.inspect.OperatorSummary;
import dev.braid.inspect.SideSummary;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;
import org.apache.flink.runtime.state.KeyGroupRange;

/** Adds an operator's subtasks up. The rows that it finds must be as many as the ledgers say. */
final class Census {
    private static final long MOST_MEMORY = 256L << 20;

    private final KeyTally keys;
    private final Map<String, Side> sides = new TreeMap<>();
    private long closed = Times.END;
    private long indexBytes;

    private static final class Side {
        long recorded;
        long rows;
        long bytes;
        long withoutKey;
        long oldest = Times.END;
    }

    Census(int heaviestKeys) {
        keys = new KeyTally(
                heaviestKeys, Math.min(MOST_MEMORY, Runtime.getRuntime().maxMemory() / 8));
    }

    void add(SubtaskRows subtask, KeyedStates states, KeyGroupRange groups) throws IOException {
        closed = Math.min(closed, subtask.closed());
        for (String state : states.paged.keySet()) {
            SideStore store = subtask.stores.get(state);
            if (store == null) {
                indexBytes += subtask.counter(state + ".bytes");
                continue;
            } else if (store.layout() == EntryLayout.BOTH_SIDES) {
                // The ledger has one size for both sides and their index. The scan moves each row's to its side.
                indexBytes += subtask.counter(state + ".bytes");
                for (String name : List.of(SideStore.LEFT, SideStore.RIGHT)) {
                    side(name).recorded += subtask.counter("metric." + name + ".rowsHeld");
                }
                continue;
            }
            addLedger(subtask, state, store.side());
            String heads = store.heads();
            if (heads != null) {
                addLedger(subtask, heads, heads);
            }
            indexBytes += subtask.counter(state + ".journal.bytes");
            indexBytes += states.paged.containsKey(state + ".log") ? 0 : subtask.counter(state + ".log.bytes");
        }
        for (int group : groups) {
            keys.count(subtask.group(group), this::add);
        }
    }

    /** It has no ledger. */
    void add(BroadcastTable table) throws IOException {
        Side side = side(table.side());
        if (table.isSorted()) {
            long entries = table.entries();
            side.recorded += entries;
            side.rows += entries;
            side.withoutKey += entries;
            side.bytes += table.storedBytes();
        }
        keys.count(table, row -> {
            add(row);
            side.bytes += row.size();
            side.recorded += row.bytes() == null ? 0 : 1;
        });
    }

    OperatorSummary summary(StateSignature signature, KeyTexts texts) throws IOException {
        List<SideSummary> summaries = new ArrayList<>();
        for (Map.Entry<String, Side> each : sides.entrySet()) {
            Side side = each.getValue();
            if (side.rows != side.recorded) {
                throw new IOException("it is damaged: \"" + each.getKey() + "\" should have " + side.recorded
                        + " rows, and its pages hold " + side.rows);
            }
            summaries.add(new SideSummary(
                    each.getKey(),
                    side.rows,
                    side.bytes,
                    side.oldest == Times.END ? OptionalLong.empty() : OptionalLong.of(side.oldest),
                    side.withoutKey,
                    keys.heaviest(each.getKey()).stream()
                            .map(heavy -> new KeySummary(texts.text(heavy.key()), heavy.rows(), heavy.bytes()))
                            .toList()));
        }
        return new OperatorSummary(
                signature.operator(),
                signature.format(),
                signature.fixedSettings(),
                closed <= Times.LOADED ? OptionalLong.empty() : OptionalLong.of(closed),
                summaries,
                indexBytes);
    }

    private void addLedger(SubtaskRows subtask, String counters, String name) {
        Side side = side(name);
        side.recorded += subtask.counter(counters + ".rows") - subtask.counter(counters + ".dead");
        side.bytes += subtask.counter(counters + ".bytes");
    }

    private void add(RawRow row) {
        if (row.bytes() != null) {
            Side side = side(row.side());
            side.rows++;
            if (row.layout() == EntryLayout.BOTH_SIDES) {
                side.bytes += row.size();
                indexBytes -= row.size();
            }
            side.withoutKey += row.key() == null ? 1 : 0;
            if (row.time() != Times.START) {
                side.oldest = Math.min(side.oldest, row.time());
            }
        }
    }

    private Side side(String name) {
        return sides.computeIfAbsent(name, absent -> new Side());
    }
}
