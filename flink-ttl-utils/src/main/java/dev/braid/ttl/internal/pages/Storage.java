package dev.braid.ttl.internal.pages;

import dev.braid.ttl.internal.keys.Key;
import dev.braid.ttl.internal.keys.KeyGroups;
import java.io.IOException;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.runtime.state.KeyedStateBackend;

/** All the state of one subtask: its shelves, its ledger and the cache in front of them. */
public final class Storage {
    private final KeyedStateBackend<Key> backend;
    private final KeyGroups groups;
    private final PageCache cache;
    private final Ledger ledger;

    public Storage(KeyedStateBackend<Key> backend, KeyGroups groups, PageCache cache, Layout layout) throws Exception {
        this.backend = backend;
        this.groups = groups;
        this.cache = cache;
        this.ledger = new Ledger(groups, new NumberedState<>(backend, "braid.ledger", new LedgerSerializer(layout)));
    }

    /** The name is part of the stored format. The shelf takes the serializer for its own use. */
    public <T> Shelf<T> shelf(String name, TypeSerializer<T> rows) throws Exception {
        return new Shelf<>(this, name, rows);
    }

    public KeyGroups groups() {
        return groups;
    }

    public PageCache cache() {
        return cache;
    }

    public Ledger ledger() {
        return ledger;
    }

    /** After this, the backend alone holds everything. */
    public void flush() throws IOException {
        cache.flush();
        ledger.flush();
    }

    <V> NumberedState<V> state(String name, TypeSerializer<V> serializer) throws Exception {
        return new NumberedState<>(backend, "braid." + name, serializer);
    }
}
