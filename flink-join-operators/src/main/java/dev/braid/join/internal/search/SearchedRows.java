package dev.braid.join.internal.search;

import dev.braid.common.JobStoppedException;
import dev.braid.common.Times;
import dev.braid.engine.keys.Key;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.state.KeyGroupCounter;
import dev.braid.join.Found;
import dev.braid.join.Miss;
import dev.braid.join.internal.JoinSide;
import dev.braid.join.internal.search.SortedEntries.Walk;
import dev.braid.table.spi.KeyedChange;
import java.util.Arrays;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/**
 * A table as it stands at one moment, by column and range. Its changes come from a router, which has applied the
 * table's order and TTL. Without {@code inRange} every row has the range of all values, so two rows of a key are tied.
 */
final class SearchedRows<F, V> {
    /** So many matches after each start are checked against the selectors of their bounds. */
    private static final int CHECKED_MATCHES = 1_024;

    private final OperatorContext<?> context;
    private final @Nullable RangeColumns<F, V> range;
    private final RangeIndex<V> rows;

    /** The id of each row's range under its primary key, because a delete brings no row. Null without bounds. */
    private final @Nullable SortedEntries<byte[]> ids;

    private final Departures departures;
    private final KeyGroupCounter unreachable;
    private final KeyGroupCounter storedKind;
    private int kind;
    private int checked;

    SearchedRows(
            OperatorContext<?> context,
            SortedEntries.Place place,
            TypeInformation<V> type,
            @Nullable RangeColumns<F, V> range)
            throws Exception {
        this.context = context;
        this.range = range;
        rows = new RangeIndex<>(place, JoinSide.TABLE, type, range != null);
        ids = range == null ? null : place.entries("table.ids", PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO);
        departures = new Departures(place, range != null);
        storedKind = context.storage().counters().counter("range.kind", 0);
        kind = (int) storedKind.max();
        unreachable = context.metrics().of(JoinSide.TABLE).count("rowsWithoutKey");
        context.metrics().of(JoinSide.TABLE).gauge("rowsHeld", rows::size);
        context.metrics().of("gone").gauge("rowsHeld", departures::size);
    }

    long size() {
        return rows.size();
    }

    Departures departures() {
        return departures;
    }

    /** What the fact searches for among its key's ranges, or null if it can find nothing. */
    byte @Nullable [] valueOf(Key key, F fact) throws Exception {
        if (key.isNull() || range == null) {
            return key.isNull() ? null : RangeIds.NO_START;
        }
        byte[] value = range.valueOf(fact);
        if (value != null) {
            requireKind(value[0], "a fact's value");
        }
        return value;
    }

    Found<V> find(Key key, byte @Nullable [] value) throws Exception {
        if (value == null) {
            return Found.none(Miss.NULL_KEY);
        }
        RangeIndex.Winner<V> winner = rows.find(key, value);
        if (winner == null) {
            return Found.none(departures.reason(key, value));
        }
        if (checked < CHECKED_MATCHES) {
            checked++;
            requireSameBounds(winner);
        }
        return winner.isTied() ? Found.none(Miss.AMBIGUOUS) : Found.row(winner.row(), winner.time());
    }

    /** The id of an upsert's range, or null if no fact can find its row. */
    byte @Nullable [] idOf(KeyedChange<V> upsert) throws Exception {
        byte[] id =
                upsert.route().isNull() ? null : idOf(upsert.row(), upsert.key().bytes());
        return id == null || RangeIds.isEmpty(id) ? null : id;
    }

    /** If the change takes a row from a range, that is remembered under the stamp, unless it is {@code Times.START}. */
    void apply(KeyedChange<V> change, long time, long stamp) throws Exception {
        byte[] id = change.isUpsert() ? idOf(change) : null;
        if (change.isUpsert() && id == null) {
            unreachable.add(0, 1);
        }
        Key route = change.route();
        byte[] old = route.isNull() ? null : swapId(route, change.key(), id);
        if (old != null && !Arrays.equals(old, id) && rows.remove(route, old) && stamp != Times.START) {
            departures.add(route, old, change.op() == KeyedChange.Op.FORGET, stamp);
        }
        if (id != null) {
            adoptKind(RangeIds.kindOf(id));
            rows.put(route, id, time, change.row());
        }
    }

    private byte[] idOf(V row, byte[] holder) throws Exception {
        return range == null
                ? RangeIds.of(RangeIds.NO_START, RangeIds.NO_END, holder)
                : range.idOf(row, holder, context.uid());
    }

    /** Records the row's id, and returns the one under which it may have been until now. */
    private byte @Nullable [] swapId(Key route, Key holder, byte @Nullable [] id) throws Exception {
        if (ids == null) {
            return RangeIds.of(RangeIds.NO_START, RangeIds.NO_END, holder.bytes());
        }
        try (Walk<byte[]> at = ids.open(route)) {
            byte[] old = at.find(holder.place(), holder.bytes()) ? at.row() : null;
            if (id == null && old != null) {
                at.remove();
            } else if (id != null && !Arrays.equals(old, id)) {
                at.put(holder.place(), holder.bytes(), Times.START, id);
            }
            return old;
        }
    }

    private void adoptKind(int ofRow) {
        if (ofRow != 0) {
            requireKind(ofRow, "a row's bound");
            if (kind == 0) {
                kind = ofRow;
                storedKind.fill(kind);
            }
        }
    }

    private void requireKind(int given, String what) {
        if (kind != 0 && given != kind) {
            throw new JobStoppedException("In \"" + context.uid() + "\", " + what + " is " + RangeValues.nameOf(given)
                    + " and each stored bound is " + RangeValues.nameOf(kind) + ", so they do not compare. Convert it"
                    + " in the selectors of inRange, or give the join a new uid and read the table again");
        }
    }

    private void requireSameBounds(RangeIndex.Winner<V> winner) throws Exception {
        if (!RangeIds.haveSameBounds(winner.id(), idOf(winner.row(), Cursor.NO_ID))) {
            throw new JobStoppedException("In \"" + context.uid() + "\", the selectors of inRange give the row "
                    + JobStoppedException.quote(winner.row()) + " other bounds than those under which it is stored."
                    + " Put the old selectors back, or give the join a new uid and read the table again");
        }
    }
}
