package dev.braid.ttl.internal.pages;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The write-back cache that all of a subtask's shelves share. It bounds their heap, evicting by second chance, and
 * bounds the work of a flush, writing the longest dirty page first.
 */
public final class PageCache {
    /** About 100 ms of writes to RocksDB. */
    private static final long MOST_DIRTY = 48L << 20;

    /** A write, and each entry in it, cost about as much as this many more bytes would. */
    private static final int WRITE_COST = 768;

    private static final int ENTRY_COST = 24;

    private final long limit;
    private final int pageSize;
    private @Nullable Frame hand;
    private @Nullable Frame oldestDirty;
    private int frames;
    private long pageBytes;
    private long reservedBytes;
    private long dirtyCost;
    private long hits;
    private long misses;

    public PageCache(long limit, int pageSize) {
        this.limit = limit;
        this.pageSize = pageSize;
    }

    /** Sets heap aside for an index, or refuses: indexes get at most half of the cache. */
    public boolean reserve(long bytes) {
        if (reservedBytes + bytes > limit / 2) {
            return false;
        }
        reservedBytes += bytes;
        return true;
    }

    public void release(long bytes) {
        reservedBytes -= bytes;
    }

    /** Writes every dirty page to the backend. They stay cached. */
    public void flush() throws IOException {
        List<Frame> dirty = new ArrayList<>();
        for (Frame frame = oldestDirty;
                frame != null;
                frame = frame.nextDirty == oldestDirty ? null : frame.nextDirty) {
            dirty.add(frame);
        }
        // RocksDB sorts by key group first, and inserts faster near its last insert.
        dirty.sort(Comparator.comparingInt(frame -> frame.tree.group));
        for (Frame frame : dirty) {
            write(frame);
        }
    }

    public long limit() {
        return limit;
    }

    public long bytes() {
        return pageBytes + reservedBytes;
    }

    public long hits() {
        return hits;
    }

    public long misses() {
        return misses;
    }

    int pageSize() {
        return pageSize;
    }

    void hit(Frame frame) {
        frame.touched = true;
        hits++;
    }

    void missed() {
        misses++;
    }

    void add(Frame frame) {
        if (hand == null) {
            hand = frame;
        } else {
            frame.next = hand;
            frame.previous = hand.previous;
            frame.previous.next = frame;
            hand.previous = frame;
        }
        frames++;
        reweigh(frame);
    }

    /** To be called after every change to a page. */
    void changed(Frame frame) {
        reweigh(frame);
        boolean wasDirty = frame.writeCost > 0;
        int cost = WRITE_COST + frame.liveBytes() + ENTRY_COST * frame.count();
        dirtyCost += cost - frame.writeCost;
        frame.writeCost = cost;
        if (wasDirty) {
            return;
        }
        if (oldestDirty == null) {
            oldestDirty = frame;
        } else {
            frame.nextDirty = oldestDirty;
            frame.previousDirty = oldestDirty.previousDirty;
            frame.previousDirty.nextDirty = frame;
            oldestDirty.previousDirty = frame;
        }
    }

    /** Forgets a frame without writing it. */
    void remove(Frame frame) {
        markClean(frame);
        if (hand == frame) {
            hand = frame.next == frame ? null : frame.next;
        }
        frame.previous.next = frame.next;
        frame.next.previous = frame.previous;
        // Otherwise one stale reference, as from a spare cursor, would keep every frame evicted after this one.
        frame.previous = frame;
        frame.next = frame;
        frames--;
        pageBytes -= frame.weight;
    }

    /** Brings the cache within its bounds, but for the pages that open cursors stand on. */
    void trim() throws IOException {
        if (dirtyCost > MOST_DIRTY || bytes() > limit) {
            writeAndEvict();
        }
    }

    private void writeAndEvict() throws IOException {
        while (dirtyCost > MOST_DIRTY && oldestDirty != null) {
            write(oldestDirty);
        }
        // One turn clears the marks, so two without an eviction mean that all the rest is in use.
        for (long steps = 2L * frames; bytes() > limit && steps > 0 && hand != null; steps--) {
            Frame frame = hand;
            hand = frame.next;
            if (frame.touched) {
                frame.touched = false;
            } else if (frame.tree.canEvict(frame)) {
                if (frame.writeCost > 0) {
                    write(frame);
                }
                remove(frame);
                frame.tree.evicted(frame);
                steps = 2L * frames + 1;
            }
        }
    }

    private void write(Frame frame) throws IOException {
        frame.tree.write(frame);
        markClean(frame);
    }

    private void markClean(Frame frame) {
        if (frame.writeCost == 0) {
            return;
        }
        if (oldestDirty == frame) {
            oldestDirty = frame.nextDirty == frame ? null : frame.nextDirty;
        }
        frame.previousDirty.nextDirty = frame.nextDirty;
        frame.nextDirty.previousDirty = frame.previousDirty;
        frame.previousDirty = frame;
        frame.nextDirty = frame;
        dirtyCost -= frame.writeCost;
        frame.writeCost = 0;
    }

    private void reweigh(Frame frame) {
        int growth = frame.tree.weigh(frame) - frame.weight;
        frame.weight += growth;
        pageBytes += growth;
    }
}
