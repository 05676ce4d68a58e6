package dev.braid.inspect.internal;

import dev.braid.engine.keys.KeySerializer;
import dev.braid.engine.state.CountersSerializer;
import dev.braid.engine.state.PageSerializer;
import dev.braid.engine.types.Formats;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.jspecify.annotations.Nullable;

/** The states of one subtask of Braid's operator. The engine's are named here without their prefix. */
final class KeyedStates {
    static final String LEDGER = "ledger";

    private static final String PREFIX = "braid.";
    private static final String VALUES = "VALUE_SERIALIZER";

    /** After the backend's version, its flag of compression, and the version of a snapshot's frame. */
    private static final int KEY_SNAPSHOT = 9;

    /**
     * @param name as Flink has it
     * @param start where its description starts in the header
     * @param engineName null unless it is the ledger or holds pages
     */
    record Declared(
            String name,
            int start,
            boolean isQueue,
            @Nullable String engineName) {}

    final BackendHeader header;
    final CountersSerializer ledger;

    /** A state's place here is its number in the data. */
    final List<Declared> all;

    /** For each paged state, where the snapshot of its rows' serializer starts. */
    final Map<String, Integer> paged;

    private KeyedStates(
            BackendHeader header, CountersSerializer ledger, List<Declared> all, Map<String, Integer> paged) {
        this.header = header;
        this.ledger = ledger;
        this.all = all;
        this.paged = paged;
    }

    /** Returns null for another operator's state. */
    static @Nullable KeyedStates parse(BackendHeader header) throws IOException {
        if (!names(header.from(KEY_SNAPSHOT).readUTF(), KeySerializer.Snapshot.class)) {
            return null;
        }
        byte[] table = BackendHeader.pattern(0, 1, "KEYED_STATE_TYPE");
        byte[] queue = BackendHeader.pattern(3, 0, 1, VALUES);
        List<Declared> all = new ArrayList<>();
        Map<String, Integer> paged = new LinkedHashMap<>();
        CountersSerializer ledger = null;
        for (int at = KEY_SNAPSHOT; at < header.length(); at++) {
            if (header.has(table, at) || header.has(queue, at)) {
                int start = header.startOfString(at);
                String name = header.from(start).readUTF();
                int values = header.snapshot(VALUES, at);
                String snapshot = header.from(values).readUTF();
                String engineName = null;
                if (names(snapshot, CountersSerializer.Snapshot.class)) {
                    engineName = LEDGER;
                    ledger = readLedger(header.from(values));
                } else if (names(snapshot, PageSerializer.Snapshot.class)) {
                    engineName = name.substring(PREFIX.length());
                    paged.put(engineName, nested(header, values, "page", new PageSerializer.Snapshot<>()));
                }
                all.add(new Declared(name, start, header.has(queue, at), engineName));
            }
        }
        if (ledger == null) {
            return null;
        } else if (header.unsignedShort(all.get(0).start() - Short.BYTES) != all.size()) {
            throw BackendHeader.damaged();
        }
        return new KeyedStates(header, ledger, all, paged);
    }

    /** Where the snapshot of the user's key serializer starts. */
    int keySnapshot() throws IOException {
        return nested(header, KEY_SNAPSHOT, "key", new KeySerializer.Snapshot());
    }

    /** The class of the snapshot at a position. */
    String snapshotClass(int position) throws IOException {
        return header.from(position).readUTF();
    }

    /** A snapshot that has moved leaves a subclass under its old name. */
    private static boolean names(String stored, Class<?> snapshot) {
        try {
            return stored.startsWith("dev.braid.")
                    && snapshot.isAssignableFrom(Class.forName(stored, false, KeyedStates.class.getClassLoader()));
        } catch (ClassNotFoundException | NoClassDefFoundError e) {
            return false;
        }
    }

    private static CountersSerializer readLedger(DataInputDeserializer in) throws IOException {
        return (CountersSerializer)
                TypeSerializerSnapshot.<Map<String, Long>>readVersionedSnapshot(in, KeyedStates.class.getClassLoader())
                        .restoreSerializer();
    }

    /** Steps into one of Braid's snapshots that wraps a single other. */
    private static int nested(BackendHeader header, int position, String format, TypeSerializerSnapshot<?> current)
            throws IOException {
        DataInputDeserializer in = header.from(position);
        in.readUTF();
        Formats.requireKnown(format, in.readInt(), current.getCurrentVersion());
        return in.getPosition() + Integer.BYTES;
    }
}
