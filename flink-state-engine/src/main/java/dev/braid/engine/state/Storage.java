package dev.braid.engine.state;

import dev.braid.engine.keys.Key;
import dev.braid.engine.keys.KeyGroups;
import dev.braid.engine.memory.ManagedMemory;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.typeutils.runtime.EitherSerializer;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.types.Either;
import org.apache.flink.util.function.ThrowingRunnable;
import org.jspecify.annotations.Nullable;

/** All the state of one subtask: its paged states, its counters and the cache in front of them. */
public final class Storage implements AutoCloseable {
    final PageFormat format = new PageFormat();

    private final KeyedStateBackend<Key> backend;
    private final String uid;
    private final KeyGroups groups;
    private final PageCache cache;
    private final KeyGroupCounters counters;
    private final List<ThrowingRunnable<IOException>> beforeFlush = new ArrayList<>();
    private final KeyAudit audit = new KeyAudit(this);
    private final IndexMemory indexMemory;
    private final List<PageStore<?>> stores = new ArrayList<>();
    private @Nullable Key selected;

    public Storage(
            KeyedStateBackend<Key> backend,
            KeyGroups groups,
            PageCache cache,
            ManagedMemory managed,
            StateSignature signature,
            String uid)
            throws Exception {
        this.uid = uid;
        this.backend = backend;
        this.groups = groups;
        this.cache = cache;
        this.indexMemory = new IndexMemory(managed, cache);
        this.counters = new KeyGroupCounters(groups, state("ledger", new CountersSerializer(signature)));
        cache.spill().follow(this::bytesHeld);
    }

    /** The name is part of the stored format. The paged state takes the serializer for its own use. */
    public <T> PagedState<T> pagedState(String name, TypeSerializer<T> rows) throws Exception {
        PageStore<T> store = newStore(name, null, rows);
        return new PagedState<>(store, store.body, new RowCodec<>(rows));
    }

    /** As {@link #pagedState}, for two that share their trees. The state has the body's name. */
    public <H, B> PagedState.Headed<H, B> headedState(
            String headName, TypeSerializer<H> heads, String name, TypeSerializer<B> body) throws Exception {
        TypeSerializer<Either<H, B>> rows = new EitherSerializer<>(heads, body);
        return PagedState.Headed.in(newStore(name, headName, rows), rows);
    }

    public KeyGroups groups() {
        return groups;
    }

    public PageCache cache() {
        return cache;
    }

    public IndexMemory indexMemory() {
        return indexMemory;
    }

    public KeyGroupCounters counters() {
        return counters;
    }

    public KeyAudit audit() {
        return audit;
    }

    /** Makes this the backend's current key whenever the engine is not reading or writing a page. */
    public void select(Key key) {
        selected = key;
        reselect();
    }

    private void reselect() {
        if (selected != null) {
            backend.setCurrentKey(selected);
        }
    }

    /** For an owner that gathers entries on the heap before it puts them in paged state. */
    public void beforeFlush(ThrowingRunnable<IOException> putAll) {
        beforeFlush.add(putAll);
    }

    /** After this, the backend alone holds everything. */
    public void flush() throws IOException {
        for (ThrowingRunnable<IOException> owner : beforeFlush) {
            owner.run();
        }
        cache.flush();
        counters.flush();
    }

    /** Gives memory and disk back. Nothing is written. */
    @Override
    public void close() throws IOException {
        indexMemory.close();
        cache.close();
        stores.forEach(PageStore::forgetAll);
    }

    <T> PageStore<T> newStore(String name, @Nullable String headName, TypeSerializer<T> rows) throws Exception {
        PageStore<T> store = new PageStore<>(this, stores.size(), name, headName, rows);
        stores.add(store);
        return store;
    }

    private long bytesHeld() {
        return stores.stream().mapToLong(store -> store.body.bytes().sum()).sum();
    }

    <V> NumberedState<V> state(String name, TypeSerializer<V> serializer) throws Exception {
        return new NumberedState<>(backend, uid, "braid." + name, serializer, this::reselect);
    }
}
