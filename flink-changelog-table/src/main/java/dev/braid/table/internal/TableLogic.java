package dev.braid.table.internal;

import dev.braid.ttl.internal.Times;
import dev.braid.ttl.internal.core.Core;
import dev.braid.ttl.internal.core.Logic;
import dev.braid.ttl.internal.rows.Chunk;
import java.util.ArrayList;
import java.util.List;

/** What operators on tables share: their stores expire, and the watermark trails whatever is still to be emitted. */
public abstract class TableLogic implements Logic {
    private final Core<?> core;
    private final List<TableStore<?>> stores = new ArrayList<>();
    private long expiredThrough = Times.START;

    protected TableLogic(Core<?> core) {
        this.core = core;
        core.time().resumeAfterEnd();
    }

    /** Has a store expire as time passes, and returns it. */
    protected final <V> TableStore<V> expiring(TableStore<V> store) {
        stores.add(store);
        return store;
    }

    /** Does work that edits have left, and returns whether none remains. */
    protected boolean work(Chunk chunk) throws Exception {
        return true;
    }

    /** A time that no result of the remaining {@link #work} is before. */
    protected long workingFrom() {
        return Times.END;
    }

    @Override
    public final boolean advance(Chunk chunk) throws Exception {
        for (TableStore<?> store : stores) {
            if (!store.expire(chunk)) {
                return false;
            }
        }
        expiredThrough = core.time().through();
        return work(chunk);
    }

    @Override
    public final long watermark() {
        long from = workingFrom();
        return from == Times.END ? expiredThrough : Math.min(expiredThrough, Times.minus(from, 1));
    }
}
