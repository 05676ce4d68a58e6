package dev.braid.ttl.internal.pages;

import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Reads and changes one key's entries, which are sorted by order and then by id. Each entry has seven bits of flags, up
 * to three long marks, and perhaps a row. A cursor keeps the pages under it cached, so it must be closed, and a key has
 * one at a time. It walks any number of entries in bounded heap.
 */
public final class Cursor<T> implements AutoCloseable {
    public static final byte[] NO_ID = Page.NO_BYTES;

    /** About what an entry's order and length take in a stored page, and what a key's root takes beside its entries. */
    private static final int ENTRY_OVERHEAD = 4;

    private static final int KEY_OVERHEAD = 20;

    private final Shelf<T> shelf;
    private final PageCache cache;
    private final Tree tree;

    /** The pages from the leaf, at index 0, up to the root, and the entry chosen in each. */
    private Frame[] path = new Frame[4];

    private int[] chosen = new int[4];
    private Page leaf;

    /** Cursors are not reused: the collector makes stores into an old object cost more than a new object does. */
    Cursor(Shelf<T> shelf, PageCache cache, Tree tree) {
        if (tree.open) {
            throw new IllegalStateException("A key of state " + shelf.name() + " is open twice");
        }
        tree.open = true;
        this.shelf = shelf;
        this.cache = cache;
        this.tree = tree;
        this.leaf = tree.root.page;
    }

    /** The number of entries under this key. */
    public long size() {
        return tree.size;
    }

    /** A figure kept with the key for as long as it has entries; zero at first. */
    public long tag() {
        return tree.tag;
    }

    public void setTag(long tag) {
        tree.tag = tag;
        cache.changed(tree.root);
    }

    /** An id that sorts after every one given before under this key, for the entry that is put next. */
    public byte[] nextId() {
        long sequence = ++tree.counter;
        int length = (71 - Long.numberOfLeadingZeros(sequence)) / 8;
        byte[] id = new byte[1 + length];
        id[0] = (byte) length;
        for (int i = length; i > 0; i--, sequence >>>= 8) {
            id[i] = (byte) sequence;
        }
        return id;
    }

    /** Moves to the first entry. Like every move, it returns whether there is one. */
    public boolean first() throws IOException {
        return seek(Long.MIN_VALUE, NO_ID);
    }

    /** Moves to the first entry at or after the given place. */
    public boolean seek(long order, byte[] id) throws IOException {
        descend(order, id);
        return chosen[0] < leaf.count() || stepLeaf(1);
    }

    /** Moves to the entry at exactly this place. */
    public boolean find(long order, byte[] id) throws IOException {
        descend(order, id);
        return chosen[0] < leaf.count() && leaf.compare(chosen[0], order, id) == 0;
    }

    /** Moves to the last entry before the given place. */
    public boolean seekBefore(long order, byte[] id) throws IOException {
        descend(order, id);
        return previous();
    }

    public boolean next() throws IOException {
        return ++chosen[0] < leaf.count() || stepLeaf(1);
    }

    public boolean previous() throws IOException {
        return --chosen[0] >= 0 || stepLeaf(-1);
    }

    public long order() {
        return leaf.order(chosen[0]);
    }

    public byte[] id() {
        return leaf.id(chosen[0]);
    }

    public boolean idStartsWith(byte[] prefix) {
        return leaf.idStartsWith(chosen[0], prefix);
    }

    public int flags() {
        return leaf.flags(chosen[0]);
    }

    public void setFlags(int flags) {
        leaf.setFlags(chosen[0], flags);
        cache.changed(path[0]);
    }

    public long mark() {
        return leaf.mark(chosen[0]);
    }

    /** Marks are numbered from zero; one that was not given is zero. */
    public long mark(int number) {
        return leaf.mark(chosen[0], number);
    }

    public boolean hasRow() {
        return leaf.hasRow(chosen[0]);
    }

    /** A new object on every call. */
    public T row() throws IOException {
        return shelf.decode(rowBytes());
    }

    /** Stays valid after the entry has changed or gone. */
    public RowBytes rowBytes() {
        return leaf.row(chosen[0]);
    }

    /** Adds an entry, or replaces the one at that place. The cursor must be moved again before it is read. */
    public void put(long order, byte[] id, int flags, long mark, @Nullable RowBytes row) throws IOException {
        put(order, id, flags, mark, 0, 0, row);
    }

    /** The same with all three marks. Trailing zeros take no room. */
    public void put(long order, byte[] id, int flags, long mark, long second, long third, @Nullable RowBytes row)
            throws IOException {
        if (find(order, id)) {
            account(-1);
            leaf.remove(chosen[0]);
        } else {
            resize(1);
        }
        leaf.insert(chosen[0], order, id, flags, mark, second, third, row);
        account(1);
        cache.changed(path[0]);
        splitFullPages();
    }

    /** Gives the current entry other marks and another row. The cursor must be moved again before it is read. */
    public void replace(long mark, long second, long third, @Nullable RowBytes row) {
        long order = order();
        byte[] id = id();
        int flags = flags();
        account(-1);
        leaf.remove(chosen[0]);
        leaf.insert(chosen[0], order, id, flags, mark, second, third, row);
        account(1);
        cache.changed(path[0]);
        splitFullPages();
    }

    /** Removes the current entry and moves to the next. */
    public boolean remove() throws IOException {
        account(-1);
        resize(-1);
        if (leaf.count() > 1 || path[0] == tree.root) {
            leaf.remove(chosen[0]);
            cache.changed(path[0]);
            return chosen[0] < leaf.count() || stepLeaf(1);
        }
        long order = order();
        byte[] id = id();
        deleteLeaf();
        return seek(order, id);
    }

    @Override
    public void close() throws IOException {
        tree.open = false;
        for (Frame frame : path) {
            if (frame != null) {
                frame.pinned = false;
            }
        }
        cache.trim();
    }

    private void standOn(Frame frame, int level) {
        if (path[level] != null) {
            path[level].pinned = false;
        }
        frame.pinned = true;
        path[level] = frame;
    }

    private void descend(long order, byte[] id) throws IOException {
        cache.trim();
        Frame frame = tree.root;
        makeRoomFor(frame);
        for (int level = frame.page.level; ; level--) {
            standOn(frame, level);
            chosen[level] = frame.page.search(order, id);
            if (level == 0) {
                leaf = frame.page;
                return;
            }
            frame = tree.child(frame.page.mark(chosen[level]));
        }
    }

    /** Moves to the nearest entry of the next leaf (1) or of the one before (-1). No leaf but the root is empty. */
    private boolean stepLeaf(int direction) throws IOException {
        int top = tree.root.page.level;
        int level = 1;
        while (level <= top && chosen[level] == (direction > 0 ? path[level].page.count() - 1 : 0)) {
            level++;
        }
        if (level > top) {
            return false;
        }
        cache.trim();
        chosen[level] += direction;
        for (; level > 0; level--) {
            Frame child = tree.child(path[level].page.mark(chosen[level]));
            standOn(child, level - 1);
            chosen[level - 1] = direction > 0 ? 0 : child.page.count() - 1;
        }
        leaf = path[0].page;
        return true;
    }

    private void splitFullPages() {
        for (int level = 0; isFull(path[level].page); level++) {
            Frame frame = path[level];
            if (frame == tree.root) {
                tree.grow();
                makeRoomFor(tree.root);
                standOn(tree.root, level + 1);
                chosen[level + 1] = 0;
            }
            Page left = frame.page;
            Page right = left.splitAt(splitPoint(level));
            cache.changed(frame);
            boolean orderAloneSeparates = level == 0 && left.order(left.count() - 1) != right.order(0);
            byte[] separator = orderAloneSeparates ? NO_ID : right.id(0);
            Frame parent = path[level + 1];
            parent.page.insert(++chosen[level + 1], right.order(0), separator, 0, tree.newChild(right).number, null);
            cache.changed(parent);
        }
    }

    /** Rows mostly come in order, so an append to the last page leaves that page full. Any other split is even. */
    private int splitPoint(int level) {
        int count = path[level].page.count();
        for (int above = level; above <= tree.root.page.level; above++) {
            if (chosen[above] != path[above].page.count() - 1) {
                return count / 2;
            }
        }
        return count - 1;
    }

    private boolean isFull(Page page) {
        return page.liveBytes() + ENTRY_OVERHEAD * page.count() > cache.pageSize()
                && page.count() >= (page.level == 0 ? 2 : 4);
    }

    /** Pages are freed when they empty and never merged: rows leave in about the order in which they came. */
    private void deleteLeaf() throws IOException {
        int level = 0;
        while (path[level].page.count() == 1) {
            tree.delete(path[level++]);
        }
        path[level].page.remove(chosen[level]);
        cache.changed(path[level]);
        tree.shrink();
    }

    private void makeRoomFor(Frame root) {
        if (root.page.level >= path.length) {
            path = Arrays.copyOf(path, 2 * root.page.level);
            chosen = Arrays.copyOf(chosen, path.length);
        }
    }

    private void account(int sign) {
        shelf.account(tree.group, hasRow() ? sign : 0, sign * (leaf.length(chosen[0]) + ENTRY_OVERHEAD));
    }

    private void resize(int change) {
        boolean wasEmpty = tree.size == 0;
        tree.size += change;
        if (wasEmpty || tree.size == 0) {
            shelf.account(tree.group, 0, change * (tree.key.bytes().length + KEY_OVERHEAD));
        }
        if (tree.size == 0) {
            tree.counter = 0;
            tree.tag = 0;
        }
        cache.changed(tree.root);
    }
}
