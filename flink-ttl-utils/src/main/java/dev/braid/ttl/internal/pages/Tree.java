package dev.braid.ttl.internal.pages;

import dev.braid.ttl.internal.keys.Key;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * The cached part of one key's B+ tree. Page 0 is the root, so a key with few rows is one small value. An empty tree is
 * stored as nothing, and while cached spares the read that would find that out.
 */
final class Tree {
    static final long ROOT = 0;

    /** The objects around a page's arrays, and those around a root: tree, key and the shelf's map entry. */
    private static final int FRAME_OVERHEAD = 176;

    private static final int ROOT_OVERHEAD = 96;

    final Key key;
    final int group;
    Frame root;

    /** Entries in all leaves. */
    long size;

    /** The source of page numbers and of entry sequence numbers. It restarts when the tree empties. */
    long counter;

    /** The owner's to use. It is zero again when the tree empties. */
    long tag;

    /** Whether a cursor is open on it. */
    boolean open;

    private final Shelf<?> shelf;
    private final PageCache cache;
    private @Nullable FrameTable children;

    Tree(Shelf<?> shelf, PageCache cache, Key key, int group) throws IOException {
        this.shelf = shelf;
        this.cache = cache;
        this.key = key;
        this.group = group;
        PageImage image = shelf.read(key, ROOT);
        root = new Frame(this, image == null ? new Page(0) : image.page(), ROOT, image != null);
        cache.add(root);
        if (image != null) {
            size = image.size();
            counter = image.counter();
            tag = image.tag();
            reconcile(root, image);
        }
    }

    Frame child(long number) throws IOException {
        Frame frame = children().get(number);
        if (frame != null) {
            cache.hit(frame);
            return frame;
        }
        PageImage image = shelf.read(key, number);
        if (image == null) {
            throw new IOException("Page " + number + " of a key is missing from state " + shelf.name()
                    + "; the snapshot is damaged or was changed outside Braid");
        }
        frame = new Frame(this, image.page(), number, true);
        children().add(frame);
        cache.add(frame);
        reconcile(frame, image);
        return frame;
    }

    Frame newChild(Page page) {
        Frame frame = new Frame(this, page, ++counter, false);
        children().add(frame);
        cache.add(frame);
        cache.changed(frame);
        cache.changed(root);
        return frame;
    }

    /** Puts a new root above the old one, which becomes its only child. */
    void grow() {
        Frame old = root;
        root = new Frame(this, new Page(old.page.level + 1), ROOT, old.stored);
        old.number = ++counter;
        old.stored = false;
        children().add(old);
        root.page.insert(0, Long.MIN_VALUE, Page.NO_BYTES, 0, old.number, null);
        cache.add(root);
        cache.changed(root);
        cache.changed(old);
    }

    /** Replaces a root that has one child with that child, so an inner root always has two. */
    void shrink() throws IOException {
        while (root.page.level > 0 && root.page.count() == 1) {
            Frame child = child(root.page.mark(0));
            release(child);
            child.number = ROOT;
            child.stored = root.stored;
            cache.remove(root);
            root = child;
            cache.changed(root);
        }
    }

    void delete(Frame child) throws IOException {
        release(child);
        cache.remove(child);
    }

    void write(Frame frame) throws IOException {
        Page page = frame.page;
        if (page.count() > 0) {
            shelf.write(
                    key,
                    frame.number,
                    frame == root
                            ? new PageImage(page, page.liveBytes(), size, counter, tag)
                            : new PageImage(page, page.liveBytes(), 0, 0, 0));
        } else if (frame.stored) {
            shelf.delete(key, frame.number);
        }
        frame.stored = page.count() > 0;
    }

    boolean canEvict(Frame frame) {
        if (frame == root) {
            return !open && (children == null || children.isEmpty());
        }
        return !frame.pinned;
    }

    void evicted(Frame frame) {
        if (frame == root) {
            shelf.forget(key);
        } else {
            forgetChild(frame);
        }
    }

    int weigh(Frame frame) {
        return FRAME_OVERHEAD
                + frame.page.heapBytes()
                + (frame.number == ROOT ? ROOT_OVERHEAD + key.bytes().length : 0);
    }

    private void release(Frame child) throws IOException {
        forgetChild(child);
        if (child.stored) {
            shelf.delete(key, child.number);
        }
    }

    private void forgetChild(Frame child) {
        FrameTable cached = children();
        cached.remove(child);
        children = cached.isEmpty() ? null : cached;
    }

    private void reconcile(Frame frame, PageImage image) {
        int migratedGrowth = frame.page.liveBytes() - image.accountedBytes();
        if (migratedGrowth != 0) {
            shelf.account(group, 0, migratedGrowth);
            cache.changed(frame);
        }
    }

    private FrameTable children() {
        if (children == null) {
            children = new FrameTable();
        }
        return children;
    }
}
