package dev.braid.inspect.internal;

import dev.braid.engine.keys.Key;
import dev.braid.engine.takeover.OperatorStates;
import dev.braid.inspect.OperatorSummary;
import dev.braid.inspect.StoredRow;
import dev.braid.inspect.UnreadableStateException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.runtime.state.CompositeKeySerializationUtils;
import org.apache.flink.runtime.state.IncrementalRemoteKeyedStateHandle;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.runtime.state.KeyGroupsSavepointStateHandle;
import org.apache.flink.runtime.state.KeyGroupsStateHandle;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.OperatorStateHandle;
import org.apache.flink.runtime.state.StreamStateHandle;

/** One operator's state, which is read a subtask at a time. */
public final class OperatorSnapshot {
    private final OperatorState state;
    private final List<KeyedStateHandle> keyed;

    OperatorSnapshot(OperatorState state) {
        this.state = state;
        this.keyed = state.getStates().stream()
                .flatMap(subtask -> subtask.getManagedKeyedState().stream())
                .toList();
    }

    public String uid() {
        return OperatorStates.uid(state).orElseGet(() -> state.getOperatorID().toHexString());
    }

    /** Also true where Flink 1.20 has stored only the hash of the uid. */
    public boolean hasUid(String uid) {
        return uid().equals(uid) || OperatorStates.idOf(uid).equals(state.getOperatorID());
    }

    public String name() {
        return OperatorStates.name(state).orElse("");
    }

    public int parallelism() {
        return state.getParallelism();
    }

    public long storedBytes() {
        return state.getStateSize();
    }

    public boolean isBraid() throws UnreadableStateException {
        return reading(() -> !keyed.isEmpty() && KeyedStates.parse(header(keyed.get(0))) != null);
    }

    public OperatorSummary summary(int heaviestKeys, ClassLoader classes) throws UnreadableStateException {
        return reading(() -> {
            Census census = new Census(heaviestKeys);
            for (KeyedStateHandle handle : keyed) {
                KeyedStates states = states(handle);
                try (SubtaskReader reader = open(handle, states, classes)) {
                    KeyGroupRange groups = handle.getKeyGroupRange();
                    census.add(rows(reader, states, groups, classes), states, groups);
                }
            }
            for (BroadcastTable table : broadcastTables(classes)) {
                census.add(table);
            }
            return census.summary(states(keyed.get(0)).ledger.signature(), keyTexts(classes));
        });
    }

    public List<StoredRow> rowsOf(Object key, int limit, ClassLoader classes) throws UnreadableStateException {
        return reading(() -> {
            KeyTexts.Match match = keyTexts(classes).matching(key);
            RowsOfKey found = new RowsOfKey(match.test(), limit);
            Key only = match.only();
            int home = only == null ? -1 : KeyGroupRangeAssignment.assignToKeyGroup(only, state.getMaxParallelism());
            for (KeyedStateHandle handle : keyed) {
                if (only == null || handle.getKeyGroupRange().contains(home)) {
                    KeyGroupRange groups = only == null ? handle.getKeyGroupRange() : KeyGroupRange.of(home, home);
                    KeyedStates states = states(handle);
                    try (SubtaskReader reader = open(handle, states, classes)) {
                        SubtaskRows rows = rows(reader, states, groups, classes);
                        for (int group : groups) {
                            rows.group(group).scan(found::offer);
                        }
                    }
                }
            }
            for (BroadcastTable table : broadcastTables(classes)) {
                table.scan(found::offer);
            }
            return found.decode();
        });
    }

    private SubtaskRows rows(SubtaskReader reader, KeyedStates states, KeyGroupRange groups, ClassLoader classes)
            throws IOException {
        return new SubtaskRows(uid(), reader, states, groups, state.getMaxParallelism(), classes);
    }

    private KeyTexts keyTexts(ClassLoader classes) throws IOException {
        KeyedStates states = states(keyed.get(0));
        return new KeyTexts(
                states,
                new StoredSerializer(states.header, states.keySnapshot(), classes, "the keys of \"" + uid() + "\""));
    }

    /** Every subtask has a copy, so one is read. */
    private List<BroadcastTable> broadcastTables(ClassLoader classes) throws IOException {
        List<BroadcastTable> tables = new ArrayList<>();
        OperatorSubtaskState first = state.getStates().iterator().next();
        for (OperatorStateHandle handle : first.getManagedOperatorState()) {
            tables.addAll(BroadcastTable.all(uid(), handle, classes));
        }
        return tables;
    }

    private SubtaskReader open(KeyedStateHandle handle, KeyedStates states, ClassLoader classes) throws IOException {
        int prefixBytes =
                CompositeKeySerializationUtils.computeRequiredBytesInKeyGroupPrefix(state.getMaxParallelism());
        if (handle instanceof IncrementalRemoteKeyedStateHandle database) {
            return RocksReader.open(database, states, prefixBytes);
        }
        GroupStream file = new GroupStream((KeyGroupsStateHandle) handle, states.header.isCompressed());
        return handle instanceof KeyGroupsSavepointStateHandle
                ? new CanonicalReader(file, states, prefixBytes)
                : new HeapReader(file, states, classes);
    }

    private static KeyedStates states(KeyedStateHandle handle) throws IOException {
        KeyedStates states = KeyedStates.parse(header(handle));
        if (states == null) {
            throw BackendHeader.damaged();
        }
        return states;
    }

    private static BackendHeader header(KeyedStateHandle handle) throws IOException {
        StreamStateHandle file;
        long length;
        if (handle instanceof IncrementalRemoteKeyedStateHandle database) {
            file = database.getMetaDataStateHandle();
            length = file.getStateSize();
        } else if (handle instanceof KeyGroupsStateHandle groups) {
            file = groups.getDelegateStateHandle();
            length = file.getStateSize();
            for (int group : groups.getKeyGroupRange()) {
                long offset = groups.getOffsetForKeyGroup(group);
                length = offset == 0 ? length : Math.min(length, offset);
            }
        } else {
            throw new IOException("it is in a backend's own form ("
                    + handle.getClass().getSimpleName() + "); take a canonical savepoint and read that");
        }
        try (InputStream in = file.openInputStream()) {
            return new BackendHeader(in.readNBytes(Math.toIntExact(length)));
        }
    }

    private <T> T reading(Read<T> read) throws UnreadableStateException {
        try {
            return read.run();
        } catch (IOException | RuntimeException | LinkageError | OutOfMemoryError e) {
            throw ReadFailures.of("the state of \"" + uid() + "\"", e);
        }
    }

    @FunctionalInterface
    private interface Read<T> {
        T run() throws IOException;
    }
}
