package dev.braid.engine.state;

import java.io.IOException;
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

    private final PagedState<T> state;
    private final PageCache cache;
    private final Tree tree;

    private CachedPage leaf;

    /** Whether the leaf and each page above it have their entry chosen. */
    private boolean onPath;

    /** Cursors are not reused: the collector makes stores into an old object cost more than a new object does. */
    Cursor(PagedState<T> state, PageCache cache, Tree tree) {
        if (tree.open) {
            throw new IllegalStateException("A key of state " + state.name() + " is open twice");
        }
        tree.open = true;
        this.state = state;
        this.cache = cache;
        this.tree = tree;
        this.leaf = tree.root;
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
        return idOf(++tree.counter);
    }

    /** The least id that {@link #nextId} will give, also after a restore. It is not used up. */
    public byte[] comingId() {
        return idOf(tree.counter + 1);
    }

    /** The id that {@link #nextId} gives for a sequence number: its length, then its bytes. */
    public static byte[] idOf(long number) {
        long sequence = number;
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
        descend(Math.max(order, state.leastOrder()), id);
        return leaf.chosen < leaf.count() || stepLeaf(1);
    }

    /** Moves to the entry at exactly this place. */
    public boolean find(long order, byte[] id) throws IOException {
        return descend(order, id);
    }

    /** Moves to the last entry before the given place. */
    public boolean seekBefore(long order, byte[] id) throws IOException {
        descend(order, id);
        return previous();
    }

    public boolean next() throws IOException {
        return ++leaf.chosen < leaf.count() || stepLeaf(1);
    }

    public boolean previous() throws IOException {
        return --leaf.chosen >= 0 || stepLeaf(-1);
    }

    public long order() {
        return leaf.order(leaf.chosen);
    }

    public byte[] id() {
        return leaf.id(leaf.chosen);
    }

    public boolean idStartsWith(byte[] prefix) {
        return leaf.idStartsWith(leaf.chosen, prefix);
    }

    public int flags() {
        return leaf.flags(leaf.chosen);
    }

    public void setFlags(int flags) {
        leaf.setFlags(leaf.chosen, flags);
        cache.changed(leaf);
    }

    public long mark() {
        return leaf.mark(leaf.chosen, 0);
    }

    /** Marks are numbered from zero; one that was not given is zero. */
    public long mark(int number) {
        return leaf.mark(leaf.chosen, number);
    }

    public boolean hasRow() {
        return leaf.hasRow(leaf.chosen);
    }

    /** A new object on every call. */
    public T row() throws IOException {
        return state.decode(leaf.row(leaf.chosen));
    }

    /** A copy, which stays valid after the entry has changed or gone. */
    public RowBytes rowBytes() {
        return leaf.row(leaf.chosen).copy();
    }

    /** As {@link #rowBytes}, but no copy: it is valid only until the cursor moves or changes an entry. */
    public RowBytes rowView() {
        return leaf.row(leaf.chosen);
    }

    /** Whether the entry's page has yet to be written anyway, so that a change to it costs no further write. */
    public boolean isUnwritten() {
        return leaf.writeCost > 0;
    }

    public boolean rowIs(RowBytes other) {
        return leaf.row(leaf.chosen).sameAs(other);
    }

    /** Adds an entry, or replaces the one at that place. The cursor must be moved again before it is read. */
    public void put(long order, byte[] id, int flags, long mark, @Nullable RowBytes row) throws IOException {
        put(order, id, flags, mark, 0, 0, row);
    }

    /** Adds or replaces an entry that has up to three marks. Trailing marks of zero take no room. */
    public void put(long order, byte[] id, int flags, long mark, long second, long third, @Nullable RowBytes row)
            throws IOException {
        if ((onPath && leaf.isAt(leaf.chosen, order, id)) || find(order, id)) {
            account(-1);
            leaf.replace(leaf.chosen, id, flags, mark, second, third, row);
        } else {
            resize(1);
            leaf.insert(leaf.chosen, order, id, flags, mark, second, third, row);
        }
        account(1);
        cache.changed(leaf);
        splitFullPages();
    }

    /** Gives the current entry other marks and another row. The cursor must be moved again before it is read. */
    public void replace(long mark, long second, long third, @Nullable RowBytes row) {
        account(-1);
        leaf.replace(leaf.chosen, id(), flags(), mark, second, third, row);
        account(1);
        cache.changed(leaf);
        splitFullPages();
    }

    /** Removes the current entry and moves to the next. */
    public boolean remove() throws IOException {
        account(-1);
        resize(-1);
        if (leaf.count() > 1 || leaf.isRoot()) {
            leaf.remove(leaf.chosen);
            cache.changed(leaf);
            return leaf.chosen < leaf.count() || stepLeaf(1);
        }
        long order = order();
        byte[] id = id();
        // Pages are freed when they empty and never merged: rows leave in about the order in which they came.
        tree.delete(leaf);
        onPath = false;
        return seek(order, id);
    }

    @Override
    public void close() throws IOException {
        tree.open = false;
        leaf.pinned = false;
        cache.trim();
    }

    private void standOn(CachedPage page) {
        leaf.pinned = false;
        leaf = page;
        leaf.pinned = true;
        onPath = true;
    }

    /** Returns whether there is an entry at exactly this place. Near the last one it skips the pages above. */
    private boolean descend(long order, byte[] id) throws IOException {
        cache.trim();
        if (!onPath || !leaf.surrounds(order, id)) {
            CachedPage page = tree.root;
            while (page.level > 0) {
                int found = page.search(order, id);
                page.chosen = found >= 0 ? found : ~found - 1;
                page = tree.chosenChild(page);
            }
            standOn(page);
        }
        int found = leaf.search(order, id);
        leaf.chosen = found >= 0 ? found : ~found;
        return found >= 0;
    }

    /** Moves to the nearest entry of the next leaf (1) or of the one before (-1). No leaf but the root is empty. */
    private boolean stepLeaf(int direction) throws IOException {
        CachedPage page = leaf;
        do {
            if (page.isRoot()) {
                return false;
            }
            page = page.parent;
        } while (page.chosen == (direction > 0 ? page.count() - 1 : 0));
        cache.trim();
        page.chosen += direction;
        while (page.level > 0) {
            page = tree.chosenChild(page);
            page.chosen = direction > 0 ? 0 : page.count() - 1;
        }
        standOn(page);
        return true;
    }

    private void splitFullPages() {
        for (CachedPage page = leaf; isFull(page); page = page.parent) {
            if (page.isRoot()) {
                tree.grow();
            }
            tree.split(page, splitPoint(page));
            onPath = false;
        }
    }

    /** Rows mostly come in order, so an append to the last page leaves that page full. Any other split is even. */
    private static int splitPoint(CachedPage page) {
        for (CachedPage above = page; above.chosen == above.count() - 1; above = above.parent) {
            if (above.isRoot()) {
                return page.count() - 1;
            }
        }
        return page.count() / 2;
    }

    private boolean isFull(Page page) {
        return page.liveBytes() + ENTRY_OVERHEAD * page.count() > cache.pageSize()
                && page.count() >= (page.level == 0 ? 2 : 4);
    }

    private void account(int sign) {
        state.account(tree.group, hasRow() ? sign : 0, sign * (leaf.length(leaf.chosen) + ENTRY_OVERHEAD));
    }

    private void resize(int change) {
        if (state.holdsHeads()) {
            return;
        }
        boolean wasEmpty = tree.size == 0;
        tree.size += change;
        if (wasEmpty || tree.size == 0) {
            state.account(tree.group, 0, change * (tree.key.bytes().length + KEY_OVERHEAD));
        }
        if (tree.size == 0) {
            tree.counter = 0;
            tree.tag = 0;
        }
        cache.changed(tree.root);
    }
}
