package dev.braid.engine.index;

import dev.braid.engine.state.Column;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.state.Ledger;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Where an interrupted scan of {@link TimedRows} goes on, for at most one scan in each key group. It is checkpointed.
 * The scan has seen the key's packed rows by then, and will see no row that is paged afterwards: such a row is new, or
 * is one that it has seen in another place.
 */
public final class Bookmark {
    private final Column order;
    private final Column id;
    /** The first id given after the scan began; zero when there is no scan. */
    private final Column idLimit;

    /** The name is part of the stored format. */
    public Bookmark(Ledger ledger, String name) {
        order = ledger.column(name + ".order", 0);
        id = ledger.column(name + ".id", 0);
        idLimit = ledger.column(name + ".limit", 0);
    }

    public boolean isSet(int group) {
        return idLimit.get(group) != 0;
    }

    public boolean isSetInAnyGroup() {
        return idLimit.max() != 0;
    }

    void setAt(int group, Cursor<?> unseen) {
        order.set(group, unseen.order());
        id.set(group, asLong(unseen.id()));
        if (!isSet(group)) {
            idLimit.set(group, asLong(unseen.comingId()));
        }
    }

    /** Moves to the first unseen row that is not before {@code from}. */
    boolean resume(int group, long from, Cursor<?> rows) throws IOException {
        if (order.get(group) < from) {
            return rows.seek(from, Cursor.NO_ID);
        }
        byte[] justBefore =
                ByteBuffer.allocate(Long.BYTES).putLong(id.get(group) - 1).array();
        return rows.seek(order.get(group), justBefore);
    }

    boolean predates(int group, Cursor<?> row) {
        return asLong(row.id()) >= idLimit.get(group);
    }

    void clear(int group) {
        order.set(group, 0);
        id.set(group, 0);
        idLimit.set(group, 0);
    }

    /** Keeps the order of {@link Cursor#nextId}'s ids, which fit until a key has had 2^55 rows without emptying. */
    private static long asLong(byte[] id) {
        return ByteBuffer.wrap(Arrays.copyOf(id, Long.BYTES)).getLong();
    }
}
