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

    private @Nullable Frame oldest;
    private long cost;

    /** The work of writing them all, in bytes. */
    long cost() {
        return cost;
    }

    void changed(Frame frame) {
        if (frame.writeCost == 0) {
            append(frame);
        }
        int writeCost = WRITE_COST + frame.liveBytes() + ENTRY_COST * frame.count();
        cost += writeCost - frame.writeCost;
        frame.writeCost = writeCost;
    }

    /** Writes the oldest pages, until they have cost this much or none is left. */
    void writeOldest(long batchCost) throws IOException {
        List<Write> batch = new ArrayList<>();
        long left = Math.min(batchCost, cost);
        for (Frame frame = oldest; frame != null && left > 0; frame = frame.nextDirty) {
            batch.add(new Write(frame.tree.forestAndGroup, frame.tree.key, frame));
            left -= frame.writeCost;
        }
        batch.sort(null);
        for (Write write : batch) {
            write(write.frame());
        }
    }

    void write(Frame frame) throws IOException {
        if (frame.writeCost > 0) {
            frame.tree.write(frame);
            forget(frame);
        }
    }

    void forget(Frame frame) {
        if (frame.writeCost == 0) {
            return;
        }
        if (oldest == frame) {
            oldest = frame.nextDirty == frame ? null : frame.nextDirty;
        }
        frame.previousDirty.nextDirty = frame.nextDirty;
        frame.nextDirty.previousDirty = frame.previousDirty;
        frame.previousDirty = frame;
        frame.nextDirty = frame;
        cost -= frame.writeCost;
        frame.writeCost = 0;
    }

    private void append(Frame frame) {
        if (oldest == null) {
            oldest = frame;
        } else {
            frame.nextDirty = oldest;
            frame.previousDirty = oldest.previousDirty;
            frame.previousDirty.nextDirty = frame;
            oldest.previousDirty = frame;
        }
    }

    /** Repeats what most comparisons need, so that sorting seldom waits for a frame's memory. */
    private record Write(int forestAndGroup, Key key, Frame frame) implements Comparable<Write> {
        @Override
        public int compareTo(Write other) {
            if (forestAndGroup != other.forestAndGroup) {
                return Integer.compare(forestAndGroup, other.forestAndGroup);
            }
            int byKey = key.compareTo(other.key);
            return byKey != 0 ? byKey : Long.compare(frame.number, other.frame.number);
        }
    }
}
