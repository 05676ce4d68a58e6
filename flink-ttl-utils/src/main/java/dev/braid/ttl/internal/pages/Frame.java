package dev.braid.ttl.internal.pages;

/** A page's place in the cache. It is a link in the ring of all frames and, while dirty, in the ring of dirty ones. */
final class Frame {
    final Tree tree;
    final Page page;

    /** The page's number within its tree. It changes when the tree grows or loses a level. */
    long number;

    /** Whether the backend holds a value under this number. A page that never got there needs no delete. */
    boolean stored;

    /** Set on use, and cleared as the cache's hand passes. */
    boolean used = true;

    /** Whether a cursor stands on the page. */
    boolean pinned;

    boolean dirty;
    int weight;
    Frame previous = this;
    Frame next = this;
    Frame previousDirty = this;
    Frame nextDirty = this;

    Frame(Tree tree, Page page, long number, boolean stored) {
        this.tree = tree;
        this.page = page;
        this.number = number;
        this.stored = stored;
    }
}
