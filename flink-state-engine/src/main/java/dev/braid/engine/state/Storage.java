package dev.braid.engine.state;

import dev.braid.engine.keys.Key;
import dev.braid.engine.keys.KeyGroups;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.typeutils.runtime.EitherSerializer;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.types.Either;
import org.apache.flink.util.function.ThrowingRunnable;

/** All the state of one subtask: its shelves, its ledger and the cache in front of them. */
public final class Storage {
    final PageFormat format = new PageFormat();

    private final KeyedStateBackend<Key> backend;
    private final KeyGroups groups;
    private final PageCache cache;
    private final Ledger ledger;
    private final List<ThrowingRunnable<IOException>> beforeFlush = new ArrayList<>();
    private final KeyAudit audit = new KeyAudit(this);
    private int forests;

    public Storage(KeyedStateBackend<Key> backend, KeyGroups groups, PageCache cache, Layout layout) throws Exception {
        this.backend = backend;
        this.groups = groups;
        this.cache = cache;
        this.ledger = new Ledger(groups, new NumberedState<>(backend, "braid.ledger", new LedgerSerializer(layout)));
    }

    /** The name is part of the stored format. The shelf takes the serializer for its own use. */
    public <T> Shelf<T> shelf(String name, TypeSerializer<T> rows) throws Exception {
        Forest<T> forest = new Forest<>(this, forests++, name, null, rows);
        return new Shelf<>(forest, forest.body, new RowCodec<>(rows));
    }

    /** As {@link #shelf}, for two that share their trees. The state has the body's name. */
    public <H, B> Shelf.Headed<H, B> headedShelf(
            String headName, TypeSerializer<H> heads, String name, TypeSerializer<B> body) throws Exception {
        TypeSerializer<Either<H, B>> rows = new EitherSerializer<>(heads, body);
        return Shelf.Headed.in(new Forest<>(this, forests++, name, headName, rows), rows);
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

    public KeyAudit audit() {
        return audit;
    }

    /** For an owner that gathers entries on the heap before it puts them on a shelf. */
    public void beforeFlush(ThrowingRunnable<IOException> putAll) {
        beforeFlush.add(putAll);
    }

    /** After this, the backend alone holds everything. */
    public void flush() throws IOException {
        for (ThrowingRunnable<IOException> owner : beforeFlush) {
            owner.run();
        }
        cache.flush();
        ledger.flush();
    }

    <V> NumberedState<V> state(String name, TypeSerializer<V> serializer) throws Exception {
        return new NumberedState<>(backend, "braid." + name, serializer);
    }
}
