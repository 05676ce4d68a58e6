package dev.braid.view.server.internal.store;

import dev.braid.view.server.internal.schema.Entry;
import dev.braid.view.server.internal.schema.Shape;
import dev.braid.view.server.internal.store.Store.Family;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicInteger;
import org.rocksdb.Snapshot;

/** A view as it stood after one step. Later steps do not show in it. Each holder closes it once. */
public final class Version implements AutoCloseable {
    public interface Rows {
        /** Returns whether to go on. */
        boolean accept(String row, long copies) throws IOException;
    }

    private final Store store;
    private final Keys keys;
    private final Shape shape;
    private final long step;
    private final Snapshot snapshot;
    private final AtomicInteger holders = new AtomicInteger(1);

    Version(Store store, Keys keys, Shape shape, long step) {
        this.store = store;
        this.keys = keys;
        this.shape = shape;
        this.step = step;
        snapshot = store.snapshot();
    }

    public Shape shape() {
        return shape;
    }

    public long step() {
        return step;
    }

    /** Passes on a range's rows in key order. Returns false if told to stop. */
    public boolean read(KeyRange range, Rows rows) throws IOException {
        byte[] from = keys.row(range.from());
        if (range.single()) {
            byte[] packed = store.get(Family.ROWS, snapshot, from);
            return packed == null || pass(packed, rows);
        }
        return store.scan(Family.ROWS, snapshot, from, keys.row(range.to()), (key, packed) -> pass(packed, rows));
    }

    private static boolean pass(byte[] packed, Rows rows) throws IOException {
        Entry entry = Entry.unpack("", packed);
        return rows.accept(entry.row(), entry.copies());
    }

    Version hold() {
        holders.incrementAndGet();
        return this;
    }

    @Override
    public void close() {
        if (holders.decrementAndGet() == 0) {
            store.release(snapshot);
        }
    }
}
