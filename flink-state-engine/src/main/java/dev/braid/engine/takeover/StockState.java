package dev.braid.engine.takeover;

import dev.braid.common.JobStoppedException;
import dev.braid.engine.keys.Key;
import dev.braid.engine.keys.KeyGroups;
import dev.braid.engine.keys.PackedKeys;
import dev.braid.engine.state.StateSignature;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.state.CompositeKeySerializationUtils;
import org.apache.flink.runtime.state.KeyGroupsStateHandle;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.StateSerializerProvider;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.runtime.state.metainfo.StateMetaInfoSnapshot;
import org.apache.flink.runtime.state.metainfo.StateMetaInfoSnapshot.BackendStateType;
import org.apache.flink.runtime.state.metainfo.StateMetaInfoSnapshot.CommonOptionsKeys;
import org.apache.flink.runtime.state.metainfo.StateMetaInfoSnapshot.CommonSerializerKeys;
import org.apache.flink.runtime.state.restore.FullSnapshotRestoreOperation;
import org.apache.flink.runtime.state.restore.KeyGroupEntry;
import org.apache.flink.runtime.state.restore.SavepointRestoreResult;
import org.apache.flink.util.function.FunctionWithException;
import org.jspecify.annotations.Nullable;

/**
 * A stock operator's keyed state and timers, as one subtask of its heir reads them. Braid's keys fall into other key
 * groups than Flink's, so each subtask reads all of the state, one entry at a time, and keeps those that it owns.
 */
public final class StockState {
    private final TakeoverNote note;
    private final String uid;
    private final StateSignature signature;
    private final TypeSerializer<?> keyType;
    private final KeyGroups groups;
    private final ClassLoader classes;

    /**
     * A state that has entries.
     *
     * @param kind the name of a {@code StateDescriptor.Type}, or {@link #TIMERS}
     */
    public record Declaration(String name, String kind, StockStateType type) {
        public static final String TIMERS = "TIMERS";
    }

    public StockState(
            TakeoverNote note,
            String uid,
            StateSignature signature,
            TypeSerializer<?> keyType,
            KeyGroups groups,
            ClassLoader classes) {
        this.note = note;
        this.uid = uid;
        this.signature = signature;
        this.keyType = PackedKeys.unpacked(keyType);
        this.groups = groups;
        this.classes = classes;
    }

    /** The kind of operator that must have written the state, for its heir to take it. */
    public StockOperator expected() {
        StockOperator replaced = StockOperator.replacedBy(signature);
        if (replaced == null) {
            throw refusal("only an inner IntervalJoin or a CoProcessJoin can take it");
        }
        return replaced;
    }

    public JobStoppedException refusal(String fault) {
        return new JobStoppedException(
                "\"" + uid + "\" cannot take over the state in " + note.savepoint() + ": " + fault);
    }

    /**
     * Reads every entry whose key this subtask owns.
     *
     * @param keys gives Braid's key for a user's
     * @param readers asked at a state's first entry in each file. It throws for a state that cannot be carried over,
     *     and gives null for one that is not needed
     */
    public void read(FunctionWithException<Object, Key, Exception> keys, Readers readers) throws Exception {
        StockSavepoint savepoint = StockSavepoint.load(note.savepoint(), classes);
        OperatorState operator = savepoint.operators().stream()
                .filter(each -> each.getOperatorID().toHexString().equals(note.operator()))
                .findAny()
                .orElseThrow(() -> refusal("it has been replaced by a savepoint without operator " + note.operator()));
        int prefix = CompositeKeySerializationUtils.computeRequiredBytesInKeyGroupPrefix(operator.getMaxParallelism());
        for (KeyedStateHandle handle : StockSavepoint.keyedState(operator)) {
            TypeSerializerSnapshot<?> stored = savepoint.keysOf((KeyGroupsStateHandle) handle);
            TypeSerializer<?> stockKeys = new StockStateType(this, "its keys", stored).readerFor(keyType);
            new FileScan(prefix, stockKeys, keys, readers).read(handle);
        }
    }

    /** Says how each state is to be read. */
    @FunctionalInterface
    public interface Readers {
        StockEntry.@Nullable Reader of(Declaration state) throws Exception;
    }

    /** One pass over the file of one stock subtask. */
    private final class FileScan {
        private final int prefix;
        private final TypeSerializer<?> stockKeys;
        private final FunctionWithException<Object, Key, Exception> keys;
        private final Readers readers;
        private final Map<Integer, StockEntry.@Nullable Reader> byState = new HashMap<>();

        FileScan(
                int prefix,
                TypeSerializer<?> stockKeys,
                FunctionWithException<Object, Key, Exception> keys,
                Readers readers) {
            this.prefix = prefix;
            this.stockKeys = stockKeys;
            this.keys = keys;
            this.readers = readers;
        }

        void read(KeyedStateHandle handle) throws Exception {
            var restore = new FullSnapshotRestoreOperation<>(
                    handle.getKeyGroupRange(),
                    classes,
                    List.of(handle),
                    StateSerializerProvider.fromNewRegisteredSerializer(stockKeys));
            try (var files = restore.restore()) {
                SavepointRestoreResult file = files.next();
                try (var keyGroups = file.getRestoredKeyGroups()) {
                    while (keyGroups.hasNext()) {
                        try (var entries = keyGroups.next().getKeyGroupEntries()) {
                            while (entries.hasNext()) {
                                KeyGroupEntry entry = entries.next();
                                visit(entry, file.getStateMetaInfoSnapshots().get(entry.getKvStateId()));
                            }
                        }
                    }
                }
            }
        }

        private void visit(KeyGroupEntry entry, StateMetaInfoSnapshot state) throws Exception {
            if (!byState.containsKey(entry.getKvStateId())) {
                byState.put(entry.getKvStateId(), readers.of(declaration(state)));
            }
            StockEntry.Reader reader = byState.get(entry.getKvStateId());
            if (reader == null) {
                return;
            }
            var in = new DataInputDeserializer(entry.getKey());
            in.skipBytesToRead(prefix);
            // A timer's time comes first, with its sign flipped so that the bytes sort.
            long time = isTimers(state) ? in.readLong() ^ Long.MIN_VALUE : 0;
            Object stockKey = stockKeys.deserialize(in);
            Key key = keys.apply(stockKey);
            if (groups.owns(key)) {
                skipNamespace(in);
                reader.read(new StockEntry(key, stockKey, in, new DataInputDeserializer(entry.getValue()), time));
            }
        }

        private void skipNamespace(DataInputDeserializer in) throws IOException {
            VoidNamespaceSerializer.INSTANCE.deserialize(in);
        }

        private Declaration declaration(StateMetaInfoSnapshot state) {
            String what = "the state \"" + state.getName() + "\"";
            var type = new StockStateType(
                    StockState.this, what, state.getTypeSerializerSnapshot(CommonSerializerKeys.VALUE_SERIALIZER));
            if (isTimers(state)) {
                return new Declaration(state.getName(), Declaration.TIMERS, type);
            }
            if (state.getBackendStateType() != BackendStateType.KEY_VALUE
                    || !(state.getTypeSerializerSnapshot(CommonSerializerKeys.NAMESPACE_SERIALIZER)
                            instanceof VoidNamespaceSerializer.VoidNamespaceSerializerSnapshot)) {
                throw refusal(what + " is asynchronous or belongs to windows. Keep the operator that wrote it");
            }
            return new Declaration(state.getName(), state.getOption(CommonOptionsKeys.KEYED_STATE_TYPE), type);
        }

        private boolean isTimers(StateMetaInfoSnapshot state) {
            return state.getBackendStateType() == BackendStateType.PRIORITY_QUEUE;
        }
    }
}
