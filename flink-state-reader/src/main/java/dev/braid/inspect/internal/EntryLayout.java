package dev.braid.inspect.internal;

import dev.braid.common.Times;
import dev.braid.engine.keys.Key;
import dev.braid.engine.state.LeafReader;
import dev.braid.engine.types.Varints;
import dev.braid.table.spi.Marks;
import java.util.Arrays;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Where the entries of a paged state keep their key and their time. It follows from the structure that wrote them, and
 * not from the kind of operator. An entry in a key's own tree is always that key's. One in a tree that a key group
 * shares has its key in its id, if anywhere.
 */
enum EntryLayout {
    /** A join's buffer, in {@code TimedRows}. The time is the order plus the mark. */
    BUFFER,
    /** A function's value, list or map, whose times are those of the TTL's clock. */
    FUNCTION_STATE,
    /** A table's current rows, in {@code TableEntries}. The mark is the stamp from which a row ages. */
    TABLE,
    /** The same in a {@code KeyedLog}, where some are dead. */
    LOG,
    /** A table's rows as the heads of the rows that refer to them. */
    HEADED,
    /** A table's history. The order is the time from which a version holds. */
    VERSIONS,
    /** A table's rows in another order, such as by range or by validity. The mark is the time of the change. */
    SORTED,
    /** A view's rows, which have no time. An id starts with its key, after the key's length. */
    VIEW,
    /** Both sides of Flink SQL's regular join. Left rows have negative orders, and equal rows share an entry. */
    BOTH_SIDES,
    /** The facts of Flink SQL's temporal join. Those that a round has released lie by number, with the key as id. */
    SQL_FACTS,
    /** Rows by route, rows that wait in a {@code TimeIndex}, and the rest: each entry is read by its shape. */
    OTHER;

    /** Starts the id of a view's note for a whole key group. */
    private static final byte[] VIEW_NOTE = {-1, -1, -1, -1, -1, -1};

    /** The slot of a buffer's rows that wait to be joined. Their ids are eight bytes and the key. */
    private static final int QUEUE_SLOT = 3;

    private static final int RELEASED_SLOT = 1;

    static int slotOf(Key anchor) {
        return anchor.bytes()[Integer.BYTES];
    }

    /** Whether an entry without a row says that its key's row was removed, and is not bookkeeping. */
    boolean isMarker(Key tree) {
        return switch (this) {
            case TABLE, LOG -> !tree.isAnchor() || slotOf(tree) == 0;
            case HEADED, VERSIONS -> !tree.isAnchor();
            default -> false;
        };
    }

    /** Returns null if the entry does not say. A key that belongs to another group is taken for a misreading. */
    @Nullable
    Key key(Key tree, LeafReader entry, Predicate<Key> inGroup) {
        if (!tree.isAnchor()) {
            return tree;
        }
        byte[] id = entry.id();
        int from = 0;
        int to = id.length;
        if (this == VIEW && Arrays.mismatch(id, VIEW_NOTE) == VIEW_NOTE.length) {
            return null;
        } else if (this == VIEW && id.length > 0) {
            from = Varints.skip(id, 0);
            to = from + (int) Varints.read(id, 0);
        } else if (this == BUFFER && slotOf(tree) == QUEUE_SLOT) {
            from = Long.BYTES;
        } else if (id.length > 0 && (this == OTHER ? !isPlaced(entry) : isWaitingFact(tree))) {
            // The key follows a sequence number, whose length is never zero. Any other id is not laid out so.
            from = id[0] > 0 && id[0] <= Long.BYTES ? 1 + id[0] : to;
        }
        if (from < 0 || from >= to || to > id.length) {
            return null;
        }
        Key key = Key.of(Arrays.copyOfRange(id, from, to));
        // A view may file a row under its checksum, which says nothing of its group.
        return this == VIEW || inGroup.test(key) ? key : null;
    }

    /** Returns {@code Times.START} if the entry has none. */
    long time(Key tree, LeafReader entry, @Nullable Key key) {
        long time = switch (this) {
            case BUFFER -> tree.isAnchor() && slotOf(tree) == QUEUE_SLOT ? entry.mark() : entry.order() + entry.mark();
            case TABLE, LOG, HEADED -> Marks.unpack(entry.mark());
            case SORTED -> entry.id().length == 0 ? Times.START : Marks.unpack(entry.mark());
            case VERSIONS -> entry.order();
            case FUNCTION_STATE, VIEW, BOTH_SIDES -> Times.START;
            case SQL_FACTS -> isWaitingFact(tree) ? entry.order() : Times.START;
            case OTHER -> timeByShape(tree, entry, key);
        };
        return time <= Times.LOADED ? Times.START : time;
    }

    /** How many equal rows the entry stands for. */
    long copies(LeafReader entry) {
        return this == BOTH_SIDES ? 1 + entry.mark(1) : 1;
    }

    private boolean isWaitingFact(Key tree) {
        return this == SQL_FACTS && slotOf(tree) != RELEASED_SLOT;
    }

    private static long timeByShape(Key tree, LeafReader entry, @Nullable Key key) {
        byte[] id = entry.id();
        boolean numbered = id.length > 0 && id.length == 1 + id[0];
        if (!tree.isAnchor() && isPlaced(entry)) {
            return Marks.unpack(entry.mark());
        } else if (!tree.isAnchor()) {
            return numbered && entry.mark() == 0 && entry.order() != 0 ? entry.order() : Times.START;
        } else if (key == null) {
            return numbered ? Marks.unpack(entry.mark()) : Times.START;
        }
        return isPlaced(entry) ? Times.START : entry.order();
    }

    /** Whether the id is a key, and the order is that key's place among others. */
    private static boolean isPlaced(LeafReader entry) {
        byte[] id = entry.id();
        return id.length > 0 && Key.of(id).place() == entry.order();
    }
}
