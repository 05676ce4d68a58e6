package dev.braid.join.internal.enrich;

import dev.braid.common.Times;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.state.RowBytes;
import dev.braid.table.spi.Marks;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * What {@link VersionsByValidity} knows of when one key's versions were published: the changes whose turn has not come,
 * the last one that it took, and the times at which the key lost its rows. The orders and flags are stored.
 *
 * <p>A key's <em>lives</em> are numbered. Each runs from an upsert to the next delete or expiry, its <em>end</em>.
 */
final class PublicationLog<V> implements AutoCloseable {
    private static final long LAST = 0;
    private static final long LIFE = 1;
    private static final long ENDS = 2;
    private static final long PENDING = 3;

    private static final int SNAPSHOT = 1;
    private static final int EXPIRED = 2;
    private static final int ALIVE = 4;
    private static final int PURGED = 8;

    /**
     * One change. Without a row it is a delete or an expiry.
     *
     * @param time when it was published
     * @param since the time from which it ages
     */
    record Publication(
            long time,
            long version,
            long since,
            boolean snapshot,
            boolean expired,
            @Nullable RowBytes row) {}

    /** The last change that was taken, and whether it left the key with rows. */
    record Last(long time, long version, long since, boolean snapshot, boolean alive) {}

    /** The end of a life. Once it is purged, the rows of that life have been freed. */
    record End(long time, long life, long since, boolean expired, boolean purged) {}

    private final Cursor<V> at;

    PublicationLog(Cursor<V> at) {
        this.at = at;
    }

    boolean isEmpty() {
        return at.size() == 0;
    }

    /** Changes wait in the order of time, then of version, then of arrival. */
    void addPending(Publication change) throws IOException {
        byte[] sequence = at.nextId();
        byte[] id = ByteBuffer.allocate(2 * Long.BYTES + sequence.length)
                .put(idOf(change.time(), change.version()))
                .put(sequence)
                .array();
        int flags = (change.snapshot() ? SNAPSHOT : 0) | (change.expired() ? EXPIRED : 0);
        put(PENDING, id, flags, change.time(), change.version(), change.since(), change.row());
    }

    /** The end of time if there is none. */
    long firstPendingTime() throws IOException {
        return at.seek(PENDING, Cursor.NO_ID) ? mark(0) : Times.END;
    }

    /** The start of time if there is none. */
    long lastPendingTime() throws IOException {
        return at.seekBefore(PENDING + 1, Cursor.NO_ID) && at.order() == PENDING ? mark(0) : Times.START;
    }

    /** There must be one. */
    Publication takePending() throws IOException {
        at.seek(PENDING, Cursor.NO_ID);
        var change = new Publication(
                mark(0), mark(1), mark(2), has(SNAPSHOT), has(EXPIRED), at.hasRow() ? at.rowBytes() : null);
        at.remove();
        return change;
    }

    @Nullable
    Last last() throws IOException {
        return at.find(LAST, Cursor.NO_ID) ? new Last(mark(0), mark(1), mark(2), has(SNAPSHOT), has(ALIVE)) : null;
    }

    void setLast(Last last) throws IOException {
        int flags = (last.snapshot() ? SNAPSHOT : 0) | (last.alive() ? ALIVE : 0);
        put(LAST, Cursor.NO_ID, flags, last.time(), last.version(), last.since(), null);
    }

    long life() throws IOException {
        return at.find(LIFE, Cursor.NO_ID) ? mark(0) : 0;
    }

    /** Changes before this time may have been lost. It is the start of time if none was. */
    long gapUntil() throws IOException {
        return at.find(LIFE, Cursor.NO_ID) ? mark(1) : Times.START;
    }

    void noteGapUntil(long time) throws IOException {
        put(LIFE, Cursor.NO_ID, 0, life(), time, Times.START, null);
    }

    void endLife(long time, long since, boolean expired) throws IOException {
        long life = life();
        put(LIFE, Cursor.NO_ID, 0, life + 1, gapUntil(), Times.START, null);
        setEnd(new End(time, life, since, expired, false));
    }

    void setEnd(End end) throws IOException {
        int flags = (end.expired() ? EXPIRED : 0) | (end.purged() ? PURGED : 0);
        put(ENDS, idOf(end.time(), end.life()), flags, end.time(), end.life(), end.since(), null);
    }

    /** The last end at or before a time. */
    @Nullable
    End endAsOf(long time) throws IOException {
        return endIf(at.seekBefore(ENDS, idOf(time, Long.MAX_VALUE)));
    }

    @Nullable
    End firstEnd() throws IOException {
        return endIf(at.seek(ENDS, Cursor.NO_ID));
    }

    @Nullable
    End endAfter(End end) throws IOException {
        return endIf(at.seek(ENDS, idOf(end.time(), end.life() + 1)));
    }

    void removeEnd(End end) throws IOException {
        at.find(ENDS, idOf(end.time(), end.life()));
        at.remove();
    }

    /** For a key that has neither rows nor ends. Changes that are pending keep the note of a gap. */
    void forgetLives() throws IOException {
        if (at.find(LAST, Cursor.NO_ID)) {
            at.remove();
        }
        if (firstPendingTime() == Times.END && at.find(LIFE, Cursor.NO_ID)) {
            at.remove();
        }
    }

    /** The key's place in the index of due work, or the end of time. */
    long scheduledAt() {
        return at.tag() == 0 ? Times.END : Marks.unpack(at.tag());
    }

    void setScheduledAt(long time) {
        if (at.size() > 0) {
            at.setTag(time == Times.END ? 0 : Marks.pack(time));
        }
    }

    @Override
    public void close() throws IOException {
        at.close();
    }

    private @Nullable End endIf(boolean found) {
        return found && at.order() == ENDS ? new End(mark(0), mark(1), mark(2), has(EXPIRED), has(PURGED)) : null;
    }

    private void put(long order, byte[] id, int flags, long first, long second, long third, @Nullable RowBytes row)
            throws IOException {
        at.put(order, id, flags, Marks.pack(first), Marks.pack(second), Marks.pack(third), row);
    }

    private long mark(int number) {
        return Marks.unpack(at.mark(number));
    }

    private boolean has(int flag) {
        return (at.flags() & flag) != 0;
    }

    /** Bytes that sort as the two numbers do. */
    private static byte[] idOf(long first, long second) {
        return ByteBuffer.allocate(2 * Long.BYTES)
                .putLong(first ^ Long.MIN_VALUE)
                .putLong(second ^ Long.MIN_VALUE)
                .array();
    }
}
