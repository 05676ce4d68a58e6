package dev.braid.engine.state;

import dev.braid.engine.keys.Key;
import java.io.IOException;

/**
 * The cached part of one key's B+ tree. Page 0 is the root, so a key with few rows is one small value. An empty tree is
 * stored as nothing, and while cached spares the read that would find that out.
 */
final class Tree {
    static final long ROOT = 0;

    /** The objects around a page's arrays, and those around a root: tree, key and the page store's map entry. */
    private static final int PAGE_OVERHEAD = 168;

    private static final int ROOT_OVERHEAD = 144;

    final Key key;
    final int group;

    /** Sorts trees as the backend does, before their keys. */
    final int storeAndGroup;

    CachedPage root;

    /** Entries in all leaves, but for a head. */
    long size;

    /** The source of page numbers and of entry sequence numbers. It restarts when the size falls to zero. */
    long counter;

    /** The owner's to use. It is zero again when the size is. */
    long tag;

    /** Whether a cursor is open on it. */
    boolean open;

    /** Once its root has left the cache, the object is not used again. */
    boolean evicted;

    private final PageStore<?> store;
    private final PageCache cache;
    private final int rootOverhead;

    Tree(PageStore<?> store, PageCache cache, Key key, int group) throws IOException {
        this.store = store;
        this.cache = cache;
        this.key = key;
        this.group = group;
        this.storeAndGroup = store.number << Short.SIZE | group;
        this.rootOverhead = ROOT_OVERHEAD + key.bytes().length;
        PageImage image = store.read(key, ROOT);
        root = new CachedPage(this, image == null ? new Page(0) : image.page(), ROOT, image != null);
        cache.add(root);
        if (image != null) {
            size = image.size();
            counter = image.counter();
            tag = image.tag();
            reconcile(root, image);
        }
    }

    void hit() {
        cache.hit(root);
    }

    /** The child that the cursor has chosen in an inner page. */
    CachedPage chosenChild(CachedPage parent) throws IOException {
        CachedPage child = parent.cachedChild(parent.chosen);
        if (child == null) {
            return load(parent);
        }
        cache.hit(child);
        return child;
    }

    /** Splits a page on the cursor's way, and chooses its new sibling in the parent. */
    void split(CachedPage left, int index) {
        long order = left.order(index);
        boolean orderAloneSeparates = left.level == 0 && left.order(index - 1) != order;
        byte[] id = orderAloneSeparates ? Page.NO_BYTES : left.id(index);
        CachedPage right = left.split(index, ++counter);
        CachedPage parent = left.parent;
        parent.insertChild(++parent.chosen, order, id, right);
        cache.add(right);
        cache.changed(right);
        cache.changed(root);
        cache.changed(left);
        cache.changed(parent);
    }

    /** Puts a new root above the old one, which becomes its only child. */
    void grow() {
        CachedPage old = root;
        root = new CachedPage(this, new Page(old.level + 1), ROOT, old.stored);
        old.number = ++counter;
        old.stored = false;
        root.insertChild(0, Long.MIN_VALUE, Page.NO_BYTES, old);
        cache.add(root);
        cache.changed(root);
        cache.changed(old);
    }

    /** Deletes the cursor's leaf, and each page above it that has no other child. An inner root always has two. */
    void delete(CachedPage leaf) throws IOException {
        CachedPage page = leaf;
        for (; page.count() == 1; page = page.parent) {
            unstore(page);
            cache.remove(page);
        }
        page.removeChild(page.chosen);
        cache.changed(page);
        while (root.level > 0 && root.count() == 1) {
            shrink();
        }
    }

    void write(CachedPage page) throws IOException {
        if (page.count() == 0) {
            unstore(page);
            return;
        }
        store.write(key, page.number, imageOf(page));
        page.stored = true;
    }

    boolean canEvict(CachedPage page) {
        return !page.hasCachedChildren() && !(page.isRoot() ? open : page.pinned);
    }

    void evicted(CachedPage page) {
        if (page.isRoot()) {
            evicted = true;
            store.forget(key);
            if (key.isAnchor()) {
                // GroupTrees points here until the group is next opened, and must not keep the page on the heap.
                root = new CachedPage(this, new Page(0), ROOT, false);
            }
        } else {
            int index = page.parent.indexOf(page);
            page.parent.detach(index, spill(page, page.parent.ticket(index)));
        }
    }

    int weigh(CachedPage page) {
        return PAGE_OVERHEAD + page.heapBytes() + (page.number == ROOT ? rootOverhead : 0);
    }

    private PageImage imageOf(CachedPage page) {
        return page.isRoot()
                ? new PageImage(page, page.liveBytes(), store.headBytes(page), size, counter, tag)
                : new PageImage(page, page.liveBytes(), store.headBytes(page), 0, 0, 0);
    }

    /** Returns the ticket of a copy that is up to date, if there is one or one is worth making. */
    private long spill(CachedPage page, long oldTicket) {
        Spill spill = cache.spill();
        if (!page.changed && spill.holds(oldTicket)) {
            return oldTicket;
        }
        boolean copied = spill.wants(page.changed) && (store.credit == null || store.credit.take());
        return copied ? spill.add(PageCopy.of(page)) : Spill.NO_TICKET;
    }

    private CachedPage load(CachedPage parent) throws IOException {
        long number = parent.mark(parent.chosen, 0);
        if (store.credit != null) {
            store.credit.pageWasRead();
        }
        byte[] copy = cache.readSpilled(parent.ticket(parent.chosen));
        if (copy != null) {
            CachedPage child = admit(parent, PageCopy.open(copy), number);
            cache.lodge(child, copy);
            return child;
        }
        PageImage image = store.read(key, number);
        if (image == null) {
            throw new IOException("Page " + number + " of a key is missing from state " + store.name()
                    + "; the snapshot is damaged or was changed outside Braid");
        }
        CachedPage child = admit(parent, image.page(), number);
        reconcile(child, image);
        return child;
    }

    private CachedPage admit(CachedPage parent, Page page, long number) {
        CachedPage child = new CachedPage(this, page, number, true);
        parent.attach(parent.chosen, child);
        cache.add(child);
        return child;
    }

    /** Replaces the root with its only child. */
    private void shrink() throws IOException {
        root.chosen = 0;
        CachedPage child = chosenChild(root);
        unstore(child);
        child.number = ROOT;
        child.stored = root.stored;
        child.parent = child;
        cache.remove(root);
        root = child;
        cache.changed(root);
    }

    private void unstore(CachedPage page) {
        if (page.stored) {
            store.delete(key, page.number);
            page.stored = false;
        }
    }

    private void reconcile(CachedPage page, PageImage image) {
        int migratedGrowth = page.liveBytes() - image.accountedBytes();
        int ofHead = store.headBytes(page) - image.accountedToHead();
        if (migratedGrowth != 0 || ofHead != 0) {
            store.body.bytes().add(group, migratedGrowth - ofHead);
            if (store.heads != null) {
                store.heads.bytes().add(group, ofHead);
            }
            cache.changed(page);
        }
    }
}
