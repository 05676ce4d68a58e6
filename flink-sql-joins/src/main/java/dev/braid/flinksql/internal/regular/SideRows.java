package dev.braid.flinksql.internal.regular;

import dev.braid.common.Times;
import dev.braid.engine.keys.Key;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.operator.OperatorMetrics;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.state.KeyGroupCounter;
import dev.braid.engine.state.PagedState;
import dev.braid.engine.state.RowBytes;
import dev.braid.flinksql.internal.common.SqlOperator;
import java.io.IOException;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.binary.BinarySegmentUtils;
import org.apache.flink.types.Either;

/**
 * One side's entries in the {@link KeyTrees}. Left rows have negative orders, and right rows the others. Within those,
 * a unique key of one whole number sorts by its value, so that rising ids fill pages one after another. Any other row
 * sorts by a hash. An entry's marks are its row's number of partners, its copies beyond the first, and when it was
 * written.
 */
final class SideRows {
    private static final long PLACES = 1L << 62;
    private static final int PARTNERS = 0;
    private static final int MORE_COPIES = 1;
    private static final int WRITTEN = 2;

    /** A binary row of one field that has no further part: eight bytes of header and eight of value. */
    private static final int ONE_FIXED_FIELD = 16;

    final ChangelogSide plan;
    final boolean isLeft;
    final String label;

    private final OperatorContext<?> context;
    private final PagedState<Either<RowData, RowData>> state;
    private final ChangelogSide.Identity identity;
    private final long firstOrder;
    private final KeyGroupCounter held;
    private final KeyGroupCounter expired;

    /** Where a row belongs, with its bytes. They are valid until the next row is located. */
    @SuppressWarnings("ArrayRecordComponent") // Places are never compared.
    record Place(long order, byte[] id, RowBytes bytes, boolean isTaken) {}

    SideRows(
            OperatorContext<?> context,
            PagedState<Either<RowData, RowData>> state,
            ChangelogSide plan,
            boolean isLeft) {
        this.context = context;
        this.state = state;
        this.plan = plan;
        this.isLeft = isLeft;
        this.label = isLeft ? SqlOperator.LEFT : SqlOperator.RIGHT;
        this.identity = plan.identity();
        this.firstOrder = isLeft ? -PLACES : 0;
        OperatorMetrics metrics = context.metrics().of(label);
        held = metrics.count("rowsHeld");
        expired = metrics.count("rowsExpired");
    }

    boolean isUnique() {
        return identity != ChangelogSide.Identity.WHOLE_ROW;
    }

    /** If the place is taken, the cursor is left on the entry there, which may have outlived its TTL. */
    Place locate(Cursor<?> at, RowData row) throws Exception {
        RowBytes bytes = state.encode(isLeft ? Either.Left(row) : Either.Right(row));
        if (identity == ChangelogSide.Identity.WHOLE_ROW) {
            return locateCopy(at, bytes);
        }
        long order = firstOrder;
        byte[] id = Cursor.NO_ID;
        if (identity == ChangelogSide.Identity.UNIQUE_KEY) {
            BinaryRowData key = plan.uniqueKeyOf(row);
            long number = key.getSizeInBytes() == ONE_FIXED_FIELD && !key.isNullAt(0) ? key.getLong(0) : -1;
            if (number >= 0 && number < PLACES) {
                order += number;
            } else {
                order += Integer.toUnsignedLong(key.hashCode());
                id = BinarySegmentUtils.copyToBytes(key.getSegments(), key.getOffset(), key.getSizeInBytes());
            }
        }
        return new Place(order, id, bytes, at.find(order, id));
    }

    /** Different rows with one checksum are told apart by ids. */
    private Place locateCopy(Cursor<?> at, RowBytes bytes) throws IOException {
        long order = firstOrder + Integer.toUnsignedLong(bytes.checksum());
        boolean collides = false;
        for (boolean more = at.seek(order, Cursor.NO_ID); more && at.order() == order; more = at.next()) {
            if (at.rowIs(bytes)) {
                return new Place(order, at.id(), bytes, true);
            }
            collides = true;
        }
        return new Place(order, collides ? at.nextId() : Cursor.NO_ID, bytes, false);
    }

    /** Stores a row in place of what was there, which held {@code before} copies, dead or alive. */
    void put(Key key, Cursor<?> at, Place place, long before, long copies, long partners, long now) throws IOException {
        at.put(place.order(), place.id(), 0, partners, copies - 1, stamp(now), place.bytes());
        held.add(groupOf(key), copies - before);
        if (before == 0) {
            context.growth().keyHolds(label, key, at.size(), state::rowsHeld);
        }
    }

    /** Takes one copy of the current row away. As in Flink, that counts as writing the others. */
    void removeCopy(Key key, Cursor<?> at, long now) throws IOException {
        held.add(groupOf(key), -1);
        if (copies(at) == 1) {
            at.remove();
        } else {
            at.replace(partners(at), copies(at) - 2, stamp(now), at.rowBytes());
        }
    }

    /** Removes the current entry, which has outlived its TTL. Returns whether the cursor is on another, of any side. */
    boolean removeDead(Key key, Cursor<?> at) throws IOException {
        held.add(groupOf(key), -copies(at));
        expired.add(groupOf(key), copies(at));
        return at.remove();
    }

    /** Writes the current entry again, which restarts its TTL, and leaves the cursor on it. */
    void rewrite(Cursor<?> at, long partners, long now) throws IOException {
        if (partners != partners(at) || stamp(now) != written(at)) {
            long order = at.order();
            byte[] id = at.id();
            at.replace(partners, copies(at) - 1, stamp(now), at.rowBytes());
            at.find(order, id);
        }
    }

    /** Moves to this side's first row that is alive. */
    boolean first(Cursor<?> at, long now) throws IOException {
        return skipDead(at, at.seek(firstOrder, Cursor.NO_ID), now);
    }

    boolean next(Cursor<?> at, long now) throws IOException {
        return identity != ChangelogSide.Identity.JOIN_KEY && skipDead(at, at.next(), now);
    }

    private boolean skipDead(Cursor<?> at, boolean isOnEntry, long now) throws IOException {
        for (boolean more = isOnEntry; more && owns(at); more = at.next()) {
            if (isAlive(at, now)) {
                return true;
            }
        }
        return false;
    }

    boolean owns(Cursor<?> at) {
        return (at.order() < 0) == isLeft;
    }

    boolean isAlive(Cursor<?> at, long now) {
        return plan.ttl() == 0 || now < deathOf(written(at));
    }

    /** The time of the clock from which a row that was written at the given one is dead. */
    long deathOf(long written) {
        return plan.ttl() == 0 ? Times.END : Times.plus(written, plan.ttl());
    }

    RowData row(Cursor<Either<RowData, RowData>> at) throws IOException {
        return isLeft ? at.row().left() : at.row().right();
    }

    static long partners(Cursor<?> at) {
        return at.mark(PARTNERS);
    }

    static long copies(Cursor<?> at) {
        return 1 + at.mark(MORE_COPIES);
    }

    static long written(Cursor<?> at) {
        return at.mark(WRITTEN);
    }

    private long stamp(long now) {
        return plan.ttl() == 0 ? 0 : now;
    }

    private int groupOf(Key key) {
        return context.storage().groups().of(key);
    }
}
