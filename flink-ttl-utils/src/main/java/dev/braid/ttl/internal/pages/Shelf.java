package dev.braid.ttl.internal.pages;

import dev.braid.ttl.internal.keys.Key;
import java.io.IOException;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.jspecify.annotations.Nullable;

/** One Flink state that holds a sorted tree of entries for each key. The backend sees only point reads and writes. */
public final class Shelf<T> {
    private final Storage storage;
    private final PageSerializer<T> serializer;
    private final RowCodec<T> codec;
    private final NumberedState<StoredPage<T>> state;
    private final Column rows;
    private final Column bytes;
    private final Map<Key, Tree> trees = new HashMap<>();

    Shelf(Storage storage, String name, TypeSerializer<T> rowSerializer) throws Exception {
        this.storage = storage;
        this.serializer = new PageSerializer<>(rowSerializer);
        this.codec = new RowCodec<>(rowSerializer);
        this.state = storage.state(name, serializer);
        this.rows = storage.ledger().column(name + ".rows", 0);
        this.bytes = storage.ledger().column(name + ".bytes", 0);
    }

    public Cursor<T> open(Key key) throws IOException {
        PageCache cache = storage.cache();
        Tree tree = trees.get(key);
        if (tree == null) {
            tree = new Tree(this, cache, key, storage.groups().of(key));
            trees.put(key, tree);
        } else {
            cache.hit(tree.root);
        }
        return new Cursor<>(this, cache, tree);
    }

    /** The result is valid until the next call. */
    public RowBytes encode(T row) throws IOException {
        return codec.encode(row);
    }

    public T decode(RowBytes row) throws IOException {
        return codec.decode(row);
    }

    /** Visits every user's key. It scans the whole state, so it is for a restore, not for a running job. */
    public void forEachKey(KeyVisitor visitor) throws Exception {
        storage.cache().flush();
        try (Stream<Key> keys = state.keysWith(Tree.ROOT)) {
            for (Iterator<Key> each = keys.iterator(); each.hasNext(); ) {
                Key key = each.next();
                if (!key.isAnchor()) {
                    visitor.visit(key);
                }
            }
        }
    }

    public Storage storage() {
        return storage;
    }

    /** The entries that have a row. */
    public long rowsHeld() {
        return rows.sum();
    }

    /** The size of all entries, before the backend compresses them. */
    public long bytesHeld() {
        return bytes.sum();
    }

    String name() {
        return state.name();
    }

    @Nullable
    PageImage read(Key key, long number) throws IOException {
        storage.cache().missed();
        StoredPage<T> page = state.get(key, number);
        return page == null ? null : PageImage.decode(page.bytesFor(serializer));
    }

    void write(Key key, long number, PageImage image) throws IOException {
        state.put(key, number, new StoredPage<>(image.encode(), serializer));
    }

    void delete(Key key, long number) {
        state.delete(key, number);
    }

    void forget(Key key) {
        trees.remove(key);
    }

    void account(int group, int rowChange, int byteChange) {
        rows.add(group, rowChange);
        bytes.add(group, byteChange);
    }

    /** Called with each key of a shelf. */
    @FunctionalInterface
    public interface KeyVisitor {
        void visit(Key key) throws Exception;
    }
}
