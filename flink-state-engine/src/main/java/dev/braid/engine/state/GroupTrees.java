package dev.braid.engine.state;

import dev.braid.engine.keys.Key;
import dev.braid.engine.keys.KeyGroups;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One tree of a shelf for each key group, under the group's anchor. They are found without a lookup by key. */
public final class GroupTrees<T> {
    private final Shelf<T> shelf;
    private final Key[] anchors;
    private final @Nullable Tree[] trees;

    /** The slot tells those of one shelf apart, and is part of the stored format. */
    public GroupTrees(Shelf<T> shelf, int slot) {
        KeyGroups groups = shelf.storage().groups();
        this.shelf = shelf;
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
            tree = shelf.tree(anchors[group]);
            trees[group] = tree;
        } else {
            tree.hit();
        }
        return shelf.open(tree);
    }
}
