package dev.braid.flinksql.internal.regular;

import dev.braid.engine.keys.Key;
import dev.braid.engine.state.Cursor;
import java.io.IOException;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.generated.JoinCondition;
import org.apache.flink.types.Either;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * Joins the changes of one input with the rows of the other. A row that can be a result by itself counts its partners,
 * and turns when that count leaves or reaches zero.
 *
 * <p>A row with a unique key may be replaced without having been retracted. A partner of both the old row and the new
 * then keeps its count, and the new pair overwrites the old. A partner of the old row alone has that pair retracted.
 */
final class ChangelogHalf {
    final SideRows own;

    private final KeyTrees trees;
    private final SideRows other;
    private final @Nullable JoinCondition residual;
    private final ChangelogResults results;
    private final boolean countsOwn;
    private final boolean countsOther;

    ChangelogHalf(
            KeyTrees trees, SideRows own, SideRows other, @Nullable JoinCondition residual, ChangelogResults results) {
        this.trees = trees;
        this.own = own;
        this.other = other;
        this.residual = residual;
        this.results = results;
        this.countsOwn = results.standsAlone(own);
        this.countsOther = results.standsAlone(other);
    }

    /** A row whose key can match nothing is not stored. */
    void apply(Key key, RowChange change) throws Exception {
        if (key.isNull()) {
            results.settled(own, change, false);
        } else if (change.adds()) {
            add(key, change, null);
        } else {
            retract(key, change);
        }
    }

    /** Replaces a row by one with the same unique key, without turning a partner of both in between. */
    void update(Key key, RowChange retraction, RowChange addition) throws Exception {
        add(key, addition, retraction);
    }

    /** Deletes the stored row that has this one's unique key, if there is any. */
    void deleteStored(Key key, RowData row) throws Exception {
        RowData stored;
        try (Cursor<Either<RowData, RowData>> at = trees.open(key)) {
            stored = own.locate(at, row).isTaken() && own.isAlive(at, trees.expiry.now()) ? own.row(at) : null;
        }
        if (stored != null) {
            retract(key, new RowChange(stored, RowKind.DELETE));
        }
    }

    /** As in Flink, the pairs of a row that is not stored, or no longer, are retracted all the same. */
    private void retract(Key key, RowChange change) throws Exception {
        long now = trees.expiry.now();
        try (Cursor<Either<RowData, RowData>> at = trees.open(key)) {
            RowChange gone = change;
            if (own.locate(at, change.row()).isTaken() && own.isAlive(at, now)) {
                gone = inFull(change, at);
                own.removeCopy(key, at, now);
            }
            leavePartners(at, gone, null, true, now);
        }
    }

    /** A delete may bring no more than the unique key, which a residual condition could not judge. */
    private RowChange inFull(RowChange retraction, Cursor<Either<RowData, RowData>> stored) throws IOException {
        boolean mayBePartial = residual != null && own.isUnique() && retraction.kind() == RowKind.DELETE;
        return mayBePartial ? new RowChange(own.row(stored), RowKind.DELETE) : retraction;
    }

    private void add(Key key, RowChange change, @Nullable RowChange retraction) throws Exception {
        long now = trees.expiry.now();
        try (Cursor<Either<RowData, RowData>> at = trees.open(key)) {
            SideRows.Place place = own.locate(at, change.row());
            long before = place.isTaken() ? SideRows.copies(at) : 0;
            boolean isAlive = place.isTaken() && own.isAlive(at, now);
            RowData replaced = null;
            if (retraction != null) {
                RowChange gone = isAlive ? inFull(retraction, at) : retraction;
                replaced = gone.row();
                leavePartners(at, gone, change.row(), true, now);
            } else if (isAlive && own.isUnique()) {
                replaced = own.row(at);
                // Without a residual condition both rows have the same partners. A second insert of one unique key
                // may come in a stream whose readers take no retractions.
                if (residual != null && (change.kind() == RowKind.UPDATE_AFTER || results.alwaysRetracts())) {
                    leavePartners(at, new RowChange(replaced, RowKind.DELETE), change.row(), false, now);
                }
            }
            long partners = meetPartners(at, change, replaced, now);
            own.put(key, at, place, before, isAlive && !own.isUnique() ? before + 1 : 1, countsOwn ? partners : 0, now);
            trees.expiry.schedule(key, at, own, now);
            results.settled(own, change, partners > 0);
        }
    }

    /** Returns the row's number of partners. */
    private long meetPartners(
            Cursor<Either<RowData, RowData>> at, RowChange change, @Nullable RowData replaced, long now)
            throws IOException {
        long partners = 0;
        for (boolean more = other.first(at, now); more; more = other.next(at, now)) {
            RowData partner = other.row(at);
            if (!matches(change.row(), partner)) {
                continue;
            }
            long copies = SideRows.copies(at);
            boolean isNew = countsOther && (replaced == null || !matches(replaced, partner));
            for (long copy = 0; copy < copies; copy++) {
                if (isNew && SideRows.partners(at) == 0) {
                    results.turned(other, partner, change);
                }
                results.pair(own, change, partner);
            }
            if (countsOther) {
                other.rewrite(at, SideRows.partners(at) + (isNew ? 1 : 0), now);
            }
            partners += copies;
        }
        return partners;
    }

    /**
     * @param successor the row that takes this one's place, if any
     * @param retractsAll whether a result is retracted even if the successor's will overwrite it
     */
    private void leavePartners(
            Cursor<Either<RowData, RowData>> at,
            RowChange gone,
            @Nullable RowData successor,
            boolean retractsAll,
            long now)
            throws IOException {
        boolean hadPartner = false;
        boolean successorHasPartner = false;
        for (boolean more = other.first(at, now); more; more = other.next(at, now)) {
            RowData partner = other.row(at);
            boolean stays = successor != null && matches(successor, partner);
            successorHasPartner |= stays;
            if (!matches(gone.row(), partner)) {
                continue;
            }
            hadPartner = true;
            if (successor == null && !countsOther && !results.emitsPairs()) {
                break;
            }
            boolean isLost = countsOther && !stays;
            for (long copy = SideRows.copies(at); copy > 0 && (retractsAll || !stays); copy--) {
                results.pair(own, gone, partner);
                if (isLost && SideRows.partners(at) == 1) {
                    results.turned(other, partner, gone);
                }
            }
            if (isLost) {
                other.rewrite(at, SideRows.partners(at) - 1, now);
            }
        }
        if (retractsAll || hadPartner != successorHasPartner) {
            results.settled(own, gone, hadPartner);
        }
    }

    private boolean matches(RowData row, RowData partner) {
        return residual == null || (own.isLeft ? residual.apply(row, partner) : residual.apply(partner, row));
    }
}
