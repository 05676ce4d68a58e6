package dev.braid.engine.state;

import dev.braid.engine.keys.KeyGroups;

/** Copies and empties whole paged states. Both scan the state, so they are for a restore. */
public final class PagedStateCopy {
    /** No paged state has more trees than this for a key group. */
    private static final int SLOTS = 2;

    private PagedStateCopy() {}

    /** Gives an empty paged state every entry of another, with each key's tag and its place in the sequence of ids. */
    public static <T> void copy(PagedState<T> from, PagedState<T> to) throws Exception {
        forEachTree(from, key -> {
            Tree original = from.tree(key);
            try (Cursor<T> source = from.open(original)) {
                Tree copied = to.tree(key);
                try (Cursor<T> target = to.open(copied)) {
                    for (boolean more = source.first(); more && isOwn(from, source); more = source.next()) {
                        RowBytes row = source.hasRow() ? to.encode(source.row()) : null;
                        target.put(
                                source.order(),
                                source.id(),
                                source.flags(),
                                source.mark(0),
                                source.mark(1),
                                source.mark(2),
                                row);
                    }
                    if (target.size() > 0) {
                        copied.counter = Math.max(copied.counter, original.counter);
                        target.setTag(source.tag());
                    }
                }
            }
        });
    }

    public static <T> void clear(PagedState<T> state) throws Exception {
        forEachTree(state, key -> {
            try (Cursor<T> entries = state.open(key)) {
                for (boolean more = entries.first(); more && isOwn(state, entries); ) {
                    more = entries.remove();
                }
            }
        });
    }

    /** A cursor on heads goes on into the body that shares their trees. */
    private static boolean isOwn(PagedState<?> state, Cursor<?> entry) {
        return !state.holdsHeads() || entry.order() == PagedState.HEAD;
    }

    private static void forEachTree(PagedState<?> state, PagedState.KeyVisitor visitor) throws Exception {
        state.forEachKey(visitor);
        KeyGroups groups = state.storage().groups();
        for (int group = 0; group < groups.count(); group++) {
            for (int slot = 0; slot < SLOTS; slot++) {
                visitor.visit(groups.anchor(group, slot));
            }
        }
    }
}
