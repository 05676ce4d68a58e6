package dev.braid.engine.index;

import dev.braid.engine.state.Cursor;
import dev.braid.engine.state.KeyGroupCounter;
import dev.braid.engine.state.KeyGroupCounters;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Where an interrupted scan of {@link TimedRows} goes on, for at most one scan in each key group. It is checkpointed.
 * The scan has seen the key's packed rows by then, and will see no row that is paged afterwards: such a row is new, or
 * is one that it has seen in another place.
 */
public final class Bookmark {
    private final KeyGroupCounter order;
    private final KeyGroupCounter id;
    /** The first id given after the scan began; zero when there is no scan. */
    private final KeyGroupCounter idLimit;

    /** The name is part of the stored format. */
    public Bookmark(KeyGroupCounters counters, String name) {
        order = counters.counter(name + ".order", 0);
        id = counters.counter(name + ".id", 0);
        idLimit = counters.counter(name + ".limit", 0);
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

    public void clear(int group) {
        order.set(group, 0);
        id.set(group, 0);
        idLimit.set(group, 0);
    }

    /** Keeps the order of {@link Cursor#nextId}'s ids, which fit until a key has had 2^55 rows without emptying. */
    private static long asLong(byte[] id) {
        return ByteBuffer.wrap(Arrays.copyOf(id, Long.BYTES)).getLong();
    }
}
