package dev.braid.join.internal.enrich;

import dev.braid.common.Times;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.state.RowBytes;
import dev.braid.join.internal.functions.BusinessTimes;
import dev.braid.table.spi.Marks;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.temporal.ChronoField;
import org.jspecify.annotations.Nullable;

/**
 * One key's rows in the order of their "valid from", and then of their publication. An entry's order is that time in
 * milliseconds, and its id the nanoseconds beyond them and a sequence number. Its marks are the time of its publication
 * and its {@linkplain PublicationLog life}.
 */
final class ValidRows<V> implements AutoCloseable {
    private static final int NANOS_IN_MILLI = 1_000_000;

    /** A row, with both of its times in milliseconds. */
    record Version<V>(V row, long validFrom, long published) {}

    private final Cursor<V> at;

    ValidRows(Cursor<V> at) {
        this.at = at;
    }

    /** Adds a row, and returns how many it freed that had been corrected by the time {@code closed}. */
    int add(Instant validFrom, long published, long life, RowBytes row, long closed) throws IOException {
        long order = BusinessTimes.millis(validFrom);
        byte[] prefix = nanosOf(validFrom, 0);
        byte[] sequence = at.nextId();
        byte[] id = ByteBuffer.allocate(prefix.length + sequence.length)
                .put(prefix)
                .put(sequence)
                .array();
        at.put(order, id, 0, Marks.pack(published), life, 0, row);
        int freed = 0;
        while (at.seek(order, prefix)
                && at.next()
                && at.order() == order
                && at.idStartsWith(prefix)
                && published() <= closed) {
            at.previous();
            at.remove();
            freed++;
        }
        return freed;
    }

    /** It passes over rows that were published too late or have ended: few, unless history is rewritten. */
    @Nullable
    Version<V> find(Instant businessTime, long publishedBy, long firstLife) throws IOException {
        boolean more = at.seekBefore(BusinessTimes.millis(businessTime), nanosOf(businessTime, 1));
        for (; more; more = at.previous()) {
            if (published() <= publishedBy && at.mark(1) >= firstLife) {
                return new Version<>(at.row(), at.order(), published());
            }
        }
        return null;
    }

    /**
     * The closed time from which the second row hides the first from every fact, or the end of time. Both must have
     * been published by then, or an end that is still to come could lie between them.
     */
    long firstHiddenAt(long lookBack) throws IOException {
        if (!at.first()) {
            return Times.END;
        }
        long first = published();
        return at.next() ? Math.max(Math.max(first, published()), Ages.end(at.order(), lookBack)) : Times.END;
    }

    void removeFirst() throws IOException {
        at.first();
        at.remove();
    }

    /** Returns how many rows the life had. */
    int removeLife(long life) throws IOException {
        int freed = 0;
        for (boolean more = at.first(); more; ) {
            boolean ended = at.mark(1) <= life;
            freed += ended ? 1 : 0;
            more = ended ? at.remove() : at.next();
        }
        return freed;
    }

    @Override
    public void close() throws IOException {
        at.close();
    }

    private long published() {
        return Marks.unpack(at.mark());
    }

    private static byte[] nanosOf(Instant time, int more) {
        int nanos = time.get(ChronoField.NANO_OF_SECOND) % NANOS_IN_MILLI;
        return ByteBuffer.allocate(Integer.BYTES).putInt(nanos + more).array();
    }
}
