package dev.braid.connect.debezium.internal;

import dev.braid.connect.debezium.internal.Place.Kind;
import dev.braid.engine.types.InferredTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.state.BroadcastState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.OperatorStateStore;
import org.apache.flink.api.common.typeinfo.Types;
import org.jspecify.annotations.Nullable;

/**
 * The records that remove a table's earlier rows: a truncate, and the last row of a snapshot. Each lies in one
 * partition, so rows of the others may come before or after it in either order. Every subtask knows them all.
 */
public final class Cuts {
    /** Enough to tell a redelivered truncate, and to date the end of a row that lags behind several. */
    private static final int MOST_TRUNCATES = 64;

    /**
     * One of them. Checkpoints hold this class by name.
     *
     * @param time the event time of the deletes that it makes
     * @param version its position as one number, if it has one
     * @param counted whether it is a truncate that a transaction's marker counts
     */
    public record Cut(Place place, long time, long version, boolean counted) {}

    /**
     * What is known of a table's snapshots. Checkpoints hold this class by name.
     *
     * @param firstEnd the last row of the earliest whole snapshot
     * @param border the first row of the latest snapshot, or the last row of the one before it
     * @param end the last row of the latest whole snapshot
     * @param swept the same of the latest whose missing rows have been deleted
     */
    public record Snapshots(
            @Nullable Place firstEnd,
            @Nullable Place border,
            @Nullable Cut end,
            @Nullable Cut swept) {}

    private static final Snapshots NONE = new Snapshots(null, null, null, null);

    private final BroadcastState<Integer, List<Cut>> truncates;
    private final BroadcastState<Integer, Snapshots> snapshots;

    Cuts(OperatorStateStore store) throws Exception {
        truncates = store.getBroadcastState(new MapStateDescriptor<>(
                "braid.debezium.truncates.v1", Types.INT, Types.LIST(InferredTypes.of(Cut.class))));
        snapshots = store.getBroadcastState(
                new MapStateDescriptor<>("braid.debezium.snapshots.v1", Types.INT, InferredTypes.of(Snapshots.class)));
    }

    /** False for a repeat. */
    boolean addTruncate(Cut truncate) throws Exception {
        List<Cut> known = new ArrayList<>(truncatesOf(truncate.place));
        if (known.stream().anyMatch(cut -> cut.place.isSameChange(truncate.place) || cut.equals(truncate))) {
            return false;
        }
        int at = known.size();
        while (at > 0 && !known.get(at - 1).place.precedesTruncate(truncate.place)) {
            at--;
        }
        known.add(at, truncate);
        if (known.size() > MOST_TRUNCATES) {
            known.remove(0);
        }
        truncates.put(truncate.place.table(), known);
        return true;
    }

    /** Takes the first or last row of a snapshot. True if it ends one that is later than all before. */
    boolean addSnapshotRow(Cut row) throws Exception {
        Snapshots known = snapshotsOf(row.place);
        boolean ends = row.place.kind() == Kind.SNAPSHOT_LAST
                && (known.end == null || row.place.amongSnapshots(known.end.place) > 0);
        Place border = !ends ? row.place : known.end == null ? null : known.end.place;
        if (known.end != null && row.place.equals(known.end.place)) {
            return false;
        }
        if (border == null || (known.border != null && border.amongSnapshots(known.border) <= 0)) {
            border = known.border;
        }
        boolean earliest = row.place.kind() == Kind.SNAPSHOT_LAST
                && (known.firstEnd == null || row.place.amongSnapshots(known.firstEnd) < 0);
        snapshots.put(
                row.place.table(),
                new Snapshots(earliest ? row.place : known.firstEnd, border, ends ? row : known.end, known.swept));
        return ends;
    }

    /** The ends of snapshots whose missing rows have yet to be deleted. */
    List<Cut> unswept() throws Exception {
        List<Cut> ends = new ArrayList<>();
        for (Map.Entry<Integer, Snapshots> table : snapshots.immutableEntries()) {
            Cut end = table.getValue().end;
            if (end != null && !end.equals(table.getValue().swept)) {
                ends.add(end);
            }
        }
        return ends;
    }

    void markSwept(Cut end) throws Exception {
        Snapshots known = snapshotsOf(end.place);
        snapshots.put(end.place.table(), new Snapshots(known.firstEnd, known.border, end, end));
    }

    /** The earliest cut that removes a record which has just arrived, if one is known. */
    @Nullable
    Cut after(Place place, KeyHistory history) throws Exception {
        // The key's own partition has the last word: nothing that follows a surviving record is removed.
        Place last = history.last();
        for (Cut truncate : truncatesOf(place)) {
            if (place.precedesTruncate(truncate.place) && (last == null || last.precedesTruncate(truncate.place))) {
                return truncate;
            }
        }
        Cut end = snapshotsOf(place).swept;
        return end != null && precedes(place, end) && (last == null || removes(end, history)) ? end : null;
    }

    /** Whether a truncate or a whole snapshot is known that came before this row of a snapshot. */
    boolean anyBefore(Place row) throws Exception {
        List<Cut> known = truncatesOf(row);
        Place firstEnd = snapshotsOf(row).firstEnd;
        return (!known.isEmpty() && !row.precedesTruncate(known.get(0).place))
                || (firstEnd != null && row.amongSnapshots(firstEnd) > 0 && !row.hasPositionOf(firstEnd));
    }

    /** Whether the cut comes after everything that the key has had. */
    boolean removes(Cut cut, KeyHistory history) throws Exception {
        Place last = history.last();
        if (last == null || last.table() != cut.place.table()) {
            return false;
        }
        if (cut.place.kind() == Kind.TRUNCATE) {
            return last.precedesTruncate(cut.place);
        }
        return precedes(last, cut) && (history.read == null || precedes(history.read, cut));
    }

    /** Whether a record was sent before the snapshot with this end began. */
    boolean precedes(Place place, Cut end) throws Exception {
        if (!place.isSnapshot()) {
            return place.precedesSnapshot(end.place);
        }
        if (place.hasPositionOf(end.place) || place.amongSnapshots(end.place) >= 0) {
            return false;
        }
        Place border = snapshotsOf(end.place).border;
        if (border != null && border.amongSnapshots(end.place) < 0) {
            int side = place.amongSnapshots(border);
            if (side < 0 || (side == 0 && border.kind() == Kind.SNAPSHOT_LAST)) {
                return true;
            }
        }
        // Compaction may have removed the border.
        return place.log() != Place.Log.NONE && place.isLongBefore(end.place);
    }

    private List<Cut> truncatesOf(Place place) throws Exception {
        List<Cut> known = truncates.get(place.table());
        return known == null ? List.of() : known;
    }

    private Snapshots snapshotsOf(Place place) throws Exception {
        Snapshots known = snapshots.get(place.table());
        return known == null ? NONE : known;
    }
}
