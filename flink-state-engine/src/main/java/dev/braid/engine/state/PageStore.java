package dev.braid.engine.state;

import dev.braid.engine.keys.Key;
import java.io.IOException;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.jspecify.annotations.Nullable;

/** One Flink state that holds a tree of pages for each key. The backend sees only point reads and writes. */
final class PageStore<T> {
    /** Tells the page stores of a subtask apart. It is not stored. */
    final int number;

    final Storage storage;
    final Holdings body;

    /** Null unless the trees have {@linkplain PagedState.Headed heads}. */
    final @Nullable Holdings heads;

    /** Null where every evicted page is worth a copy. */
    @Nullable
    SpillCredit credit;

    private final TypeSerializer<T> rows;
    private final PageSerializer<T> serializer;
    private final NumberedState<StoredPage<T>> state;
    private final Map<Key, Tree> trees = new HashMap<>();

    PageStore(Storage storage, int number, String name, @Nullable String headName, TypeSerializer<T> rows)
            throws Exception {
        this.number = number;
        this.storage = storage;
        this.rows = rows;
        this.serializer = new PageSerializer<>(rows);
        this.state = storage.state(name, serializer);
        this.body = Holdings.named(name, storage.counters());
        this.heads = headName == null ? null : Holdings.named(headName, storage.counters());
        Memtable memtable = state.memtable();
        if (memtable != null) {
            storage.cache().writesTo(memtable);
        }
    }

    PageStore<T> sibling(String name) throws Exception {
        return storage.newStore(name, null, rows);
    }

    Tree tree(Key key) throws IOException {
        Tree tree = trees.get(key);
        if (tree == null) {
            tree = new Tree(this, storage.cache(), key, storage.groups().of(key));
            trees.put(key, tree);
        } else {
            tree.hit();
        }
        return tree;
    }

    void forEachKey(long limit, PagedState.KeyVisitor visitor) throws Exception {
        storage.cache().flush();
        try (Stream<Key> keys = state.keysWith(Tree.ROOT)) {
            Iterator<Key> each = keys.iterator();
            for (long left = limit; left > 0 && each.hasNext(); ) {
                Key key = each.next();
                if (!key.isAnchor()) {
                    visitor.visit(key);
                    left--;
                }
            }
        }
    }

    String name() {
        return state.name();
    }

    @Nullable
    PageImage read(Key key, long page) throws IOException {
        storage.cache().missed();
        StoredPage<T> stored = state.get(key, page);
        return stored == null ? null : PageFormat.decode(stored.bytesFor(serializer));
    }

    void write(Key key, long page, PageImage image) throws IOException {
        state.put(key, page, new StoredPage<>(storage.format.encode(image), serializer));
    }

    void delete(Key key, long page) {
        state.delete(key, page);
    }

    void forget(Key key) {
        trees.remove(key);
    }

    void forgetAll() {
        trees.clear();
    }

    /** The bytes of a page that are a head's. */
    int headBytes(Page page) {
        boolean hasHead = heads != null && page.level == 0 && page.count() > 0 && page.order(0) == PagedState.HEAD;
        return hasHead ? page.length(0) : 0;
    }

    /** How much a paged state holds in each key group. */
    record Holdings(KeyGroupCounter rows, KeyGroupCounter bytes) {
        static Holdings named(String name, KeyGroupCounters counters) {
            return new Holdings(counters.counter(name + ".rows", 0), counters.counter(name + ".bytes", 0));
        }
    }
}
