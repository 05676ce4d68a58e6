package dev.braid.view.internal;

import dev.braid.engine.state.Cursor;
import java.io.IOException;

/**
 * When the keys that a table has lately lost were deleted, so that an older record of another partition does not bring
 * one back. The entries follow the rows in their key group's tree: first one for each key, then a queue by clock time.
 * Each new delete frees two that are a day old, so they need no timer.
 */
final class RecentDeletes {
    private static final long BY_KEY = StepSlice.ROWS + 1;
    private static final long QUEUE = BY_KEY + 1;
    private static final long DAY_MILLIS = 86_400_000;

    private RecentDeletes() {}

    /** When the key's delete was written, or zero. */
    static long writtenAt(Cursor<Cell> tree, byte[] key) throws IOException {
        return tree.find(BY_KEY, key) ? tree.mark() : 0;
    }

    static void add(Cursor<Cell> tree, byte[] key, long writtenAt, long now) throws IOException {
        for (int i = 0; i < 2 && tree.seek(QUEUE, Cursor.NO_ID) && tree.order() < now - DAY_MILLIS; i++) {
            byte[] old = tree.id();
            tree.remove();
            if (tree.find(BY_KEY, old)) {
                tree.remove();
            }
        }
        long place = Math.max(QUEUE, now);
        if (tree.find(BY_KEY, key) && tree.find(tree.mark(1), key)) {
            tree.remove();
        }
        tree.put(BY_KEY, key, 0, writtenAt, place, 0, null);
        tree.put(place, key, 0, 0, null);
    }
}
