package dev.braid.engine.state;

import dev.braid.engine.keys.Key;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The pages that the backend has yet to see, oldest first, and what it would cost to write them. They are written in
 * batches, each in RocksDB's own order: an insert next to the last one costs a fraction of one at a random place.
 */
final class DirtyPages {
    /** A write, and each entry in it, cost about as much as this many more bytes would. */
    private static final int WRITE_COST = 512;

    private static final int ENTRY_COST = 16;

    private @Nullable CachedPage oldest;
    private long cost;

    /** The work of writing them all, in bytes. */
    long cost() {
        return cost;
    }

    void changed(CachedPage page) {
        if (page.writeCost == 0) {
            append(page);
        }
        int writeCost = WRITE_COST + page.liveBytes() + ENTRY_COST * page.count();
        cost += writeCost - page.writeCost;
        page.writeCost = writeCost;
    }

    /** Writes the oldest pages, until they have cost this much or none is left. */
    void writeOldest(long batchCost) throws IOException {
        List<Write> batch = new ArrayList<>();
        long left = Math.min(batchCost, cost);
        for (CachedPage page = oldest; page != null && left > 0; page = page.nextDirty) {
            batch.add(new Write(page.tree.storeAndGroup, page.tree.key, page));
            left -= page.writeCost;
        }
        batch.sort(null);
        for (Write write : batch) {
            write(write.page());
        }
    }

    void write(CachedPage page) throws IOException {
        if (page.writeCost > 0) {
            page.tree.write(page);
            forget(page);
        }
    }

    void forget(CachedPage page) {
        if (page.writeCost == 0) {
            return;
        }
        if (oldest == page) {
            oldest = page.nextDirty == page ? null : page.nextDirty;
        }
        page.previousDirty.nextDirty = page.nextDirty;
        page.nextDirty.previousDirty = page.previousDirty;
        page.previousDirty = page;
        page.nextDirty = page;
        cost -= page.writeCost;
        page.writeCost = 0;
    }

    private void append(CachedPage page) {
        if (oldest == null) {
            oldest = page;
        } else {
            page.nextDirty = oldest;
            page.previousDirty = oldest.previousDirty;
            page.previousDirty.nextDirty = page;
            oldest.previousDirty = page;
        }
    }

    /** Repeats what most comparisons need, so that sorting seldom waits for a cached page's memory. */
    private record Write(int storeAndGroup, Key key, CachedPage page) implements Comparable<Write> {
        @Override
        public int compareTo(Write other) {
            if (storeAndGroup != other.storeAndGroup) {
                return Integer.compare(storeAndGroup, other.storeAndGroup);
            }
            int byKey = key.compareTo(other.key);
            return byKey != 0 ? byKey : Long.compare(page.number, other.page.number);
        }
    }
}
