package dev.braid.flinksql.internal.regular;

import dev.braid.common.Times;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.flinksql.internal.common.JoinedRows;
import dev.braid.join.JoinType;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;

/** Says what each type of regular join emits, and as which kind of change. The kinds are those of Flink's operators. */
final class ChangelogResults {
    private final OperatorContext<RowData> context;
    private final JoinType type;
    private final JoinedRows joined;

    ChangelogResults(OperatorContext<RowData> context, SqlRegularJoin plan) {
        this.context = context;
        this.type = plan.type();
        this.joined = new JoinedRows(context, plan.types());
    }

    /** Whether a row of this side can be a result by itself, so that it must know how many partners it has. */
    boolean standsAlone(SideRows side) {
        return side.isLeft ? type.emitsUnmatchedLeft() || type == JoinType.SEMI : type.emitsUnmatchedRight();
    }

    boolean emitsPairs() {
        return type.emitsPairs();
    }

    /** Whether the planner counts on retractions even if the inputs only insert. */
    boolean alwaysRetracts() {
        return type != JoinType.INNER && type != JoinType.SEMI;
    }

    /** The pair of a change and a stored row of the other side. */
    void pair(SideRows side, RowChange change, RowData partner) {
        if (!type.emitsPairs()) {
            return;
        }
        boolean keepsKind = change.adds() ? type == JoinType.INNER : !standsAlone(side);
        RowKind kind = keepsKind ? change.kind() : plainKind(change.adds());
        joined.emit(kind, side.isLeft ? change.row() : partner, side.isLeft ? partner : change.row());
    }

    /** The result of a change by itself, once it is known whether its row has a partner. */
    void settled(SideRows side, RowChange change, boolean hasPartner) {
        if (standsAlone(side) && hasPartner == (type == JoinType.SEMI)) {
            alone(side, change.row(), type.emitsPairs() ? plainKind(change.adds()) : change.kind());
        }
    }

    /** The result for a stored row to which a change of the other side gives its first partner, or takes its last. */
    void turned(SideRows side, RowData row, RowChange cause) {
        alone(side, row, type == JoinType.SEMI ? cause.kind() : plainKind(!cause.adds()));
    }

    private void alone(SideRows side, RowData row, RowKind kind) {
        if (type.emitsPairs()) {
            joined.emit(kind, side.isLeft ? row : null, side.isLeft ? null : row);
        } else {
            row.setRowKind(kind);
            context.emit(row, Times.START);
        }
    }

    private static RowKind plainKind(boolean adds) {
        return adds ? RowKind.INSERT : RowKind.DELETE;
    }
}
