package dev.braid.engine.state;

import dev.braid.engine.keys.Key;
import java.io.IOException;

/**
 * The cached part of one key's B+ tree. Page 0 is the root, so a key with few rows is one small value. An empty tree is
 * stored as nothing, and while cached spares the read that would find that out.
 */
final class Tree {
    static final long ROOT = 0;

    /** The objects around a page's arrays, and those around a root: tree, key and the forest's map entry. */
    private static final int FRAME_OVERHEAD = 168;

    private static final int ROOT_OVERHEAD = 144;

    final Key key;
    final int group;

    /** Sorts trees as the backend does, before their keys. */
    final int forestAndGroup;

    Frame root;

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

    private final Forest<?> forest;
    private final PageCache cache;
    private final int rootOverhead;

    Tree(Forest<?> forest, PageCache cache, Key key, int group) throws IOException {
        this.forest = forest;
        this.cache = cache;
        this.key = key;
        this.group = group;
        this.forestAndGroup = forest.number << Short.SIZE | group;
        this.rootOverhead = ROOT_OVERHEAD + key.bytes().length;
        PageImage image = forest.read(key, ROOT);
        root = new Frame(this, image == null ? new Page(0) : image.page(), ROOT, image != null);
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
    Frame chosenChild(Frame parent) throws IOException {
        Frame child = parent.cachedChild(parent.chosen);
        if (child == null) {
            return load(parent);
        }
        cache.hit(child);
        return child;
    }

    /** Splits a page on the cursor's way, and chooses its new sibling in the parent. */
    void split(Frame left, int index) {
        long order = left.order(index);
        boolean orderAloneSeparates = left.level == 0 && left.order(index - 1) != order;
        byte[] id = orderAloneSeparates ? Page.NO_BYTES : left.id(index);
        Frame right = left.split(index, ++counter);
        Frame parent = left.parent;
        parent.insertChild(++parent.chosen, order, id, right);
        cache.add(right);
        cache.changed(right);
        cache.changed(root);
        cache.changed(left);
        cache.changed(parent);
    }

    /** Puts a new root above the old one, which becomes its only child. */
    void grow() {
        Frame old = root;
        root = new Frame(this, new Page(old.level + 1), ROOT, old.stored);
        old.number = ++counter;
        old.stored = false;
        root.insertChild(0, Long.MIN_VALUE, Page.NO_BYTES, old);
        cache.add(root);
        cache.changed(root);
        cache.changed(old);
    }

    /** Deletes the cursor's leaf, and each page above it that has no other child. An inner root always has two. */
    void delete(Frame leaf) throws IOException {
        Frame frame = leaf;
        for (; frame.count() == 1; frame = frame.parent) {
            unstore(frame);
            cache.remove(frame);
        }
        frame.removeChild(frame.chosen);
        cache.changed(frame);
        while (root.level > 0 && root.count() == 1) {
            shrink();
        }
    }

    void write(Frame frame) throws IOException {
        if (frame.count() == 0) {
            unstore(frame);
            return;
        }
        forest.write(key, frame.number, imageOf(frame));
        frame.stored = true;
    }

    boolean canEvict(Frame frame) {
        return !frame.hasCachedChildren() && !(frame.isRoot() ? open : frame.pinned);
    }

    void evicted(Frame frame) {
        if (frame.isRoot()) {
            evicted = true;
            forest.forget(key);
            if (key.isAnchor()) {
                // GroupTrees points here until the group is next opened, and must not keep the page on the heap.
                root = new Frame(this, new Page(0), ROOT, false);
            }
        } else {
            int index = frame.parent.indexOf(frame);
            frame.parent.detach(index, spill(frame, frame.parent.ticket(index)));
        }
    }

    int weigh(Frame frame) {
        return FRAME_OVERHEAD + frame.heapBytes() + (frame.number == ROOT ? rootOverhead : 0);
    }

    private PageImage imageOf(Frame frame) {
        return frame.isRoot()
                ? new PageImage(frame, frame.liveBytes(), forest.headBytes(frame), size, counter, tag)
                : new PageImage(frame, frame.liveBytes(), forest.headBytes(frame), 0, 0, 0);
    }

    /** Returns the ticket of a copy that is up to date, if there is one or one is worth making. */
    private long spill(Frame frame, long oldTicket) {
        Spill spill = cache.spill();
        if (!frame.changed && spill.holds(oldTicket)) {
            return oldTicket;
        }
        return spill.wants(frame.changed) ? spill.add(PageCopy.of(frame)) : Spill.NO_TICKET;
    }

    private Frame load(Frame parent) throws IOException {
        long number = parent.mark(parent.chosen, 0);
        byte[] copy = cache.readSpilled(parent.ticket(parent.chosen));
        if (copy != null) {
            Frame child = admit(parent, PageCopy.open(copy), number);
            cache.lodge(child, copy);
            return child;
        }
        PageImage image = forest.read(key, number);
        if (image == null) {
            throw new IOException("Page " + number + " of a key is missing from state " + forest.name()
                    + "; the snapshot is damaged or was changed outside Braid");
        }
        Frame child = admit(parent, image.page(), number);
        reconcile(child, image);
        return child;
    }

    private Frame admit(Frame parent, Page page, long number) {
        Frame child = new Frame(this, page, number, true);
        parent.attach(parent.chosen, child);
        cache.add(child);
        return child;
    }

    /** Replaces the root with its only child. */
    private void shrink() throws IOException {
        root.chosen = 0;
        Frame child = chosenChild(root);
        unstore(child);
        child.number = ROOT;
        child.stored = root.stored;
        child.parent = child;
        cache.remove(root);
        root = child;
        cache.changed(root);
    }

    private void unstore(Frame frame) {
        if (frame.stored) {
            forest.delete(key, frame.number);
            frame.stored = false;
        }
    }

    private void reconcile(Frame frame, PageImage image) {
        int migratedGrowth = frame.liveBytes() - image.accountedBytes();
        int ofHead = forest.headBytes(frame) - image.accountedToHead();
        if (migratedGrowth != 0 || ofHead != 0) {
            forest.body.bytes().add(group, migratedGrowth - ofHead);
            if (forest.heads != null) {
                forest.heads.bytes().add(group, ofHead);
            }
            cache.changed(frame);
        }
    }
}
