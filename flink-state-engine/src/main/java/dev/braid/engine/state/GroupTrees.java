package dev.braid.engine.state;

import dev.braid.engine.keys.Key;
import dev.braid.engine.keys.KeyGroups;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One tree of a paged state for each key group, under the group's anchor. They are found without a lookup by key. */
public final class GroupTrees<T> {
    private final PagedState<T> state;
    private final Key[] anchors;
    private final @Nullable Tree[] trees;

    /** The slot tells those of one paged state apart, and is part of the stored format. */
    public GroupTrees(PagedState<T> state, int slot) {
        KeyGroups groups = state.storage().groups();
        this.state = state;
        this.anchors = new Key[groups.count()];
        this.trees = new Tree[groups.count()];
        Arrays.setAll(anchors, group -> groups.anchor(group, slot));
    }

    public int count() {
        return anchors.length;
    }

    public Cursor<T> open(int group) throws IOException {
        Tree tree = trees[group];
        if (tree == null || tree.evicted) {
            tree = state.tree(anchors[group]);
            trees[group] = tree;
        } else {
            tree.hit();
        }
        return state.open(tree);
    }
}
