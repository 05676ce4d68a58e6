package dev.braid.engine.keys;

import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;

/** The key groups of one subtask, numbered from zero, each with anchors: keys that always land in it. */
public final class KeyGroups {
    private final int first;
    private final int total;
    private final int[] anchorHashes;

    public KeyGroups(KeyGroupRange range, int maxParallelism) {
        first = range.getStartKeyGroup();
        total = maxParallelism;
        anchorHashes = new int[range.getNumberOfKeyGroups()];
        // A group's anchor is the least positive hash that lands in it, whichever subtask asks.
        for (int hash = 1, found = 0; found < anchorHashes.length; hash++) {
            int group = groupOf(hash);
            if (owns(group) && anchorHashes[group] == 0) {
                anchorHashes[group] = hash;
                found++;
            }
        }
    }

    public int count() {
        return anchorHashes.length;
    }

    /** The key's group. A null key that strays to this subtask counts for the first. */
    public int of(Key key) {
        int group = groupOf(key.hashCode());
        if (owns(group)) {
            return group;
        }
        if (key.isNull()) {
            return 0;
        }
        throw new IllegalStateException("A row reached a subtask that does not own its key. The key selector must"
                + " give the same key, with the same serialized bytes, for a row and for a serialized copy of it");
    }

    /** One of the group's anchors; {@code slot} tells apart those that share a state. */
    public Key anchor(int group, int slot) {
        return Key.anchor(anchorHashes[group], slot);
    }

    public boolean owns(Key key) {
        return owns(groupOf(key.hashCode()));
    }

    private boolean owns(int group) {
        return group >= 0 && group < anchorHashes.length;
    }

    private int groupOf(int hash) {
        return KeyGroupRangeAssignment.computeKeyGroupForKeyHash(hash, total) - first;
    }
}
