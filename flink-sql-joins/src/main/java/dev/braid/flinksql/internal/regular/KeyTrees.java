package dev.braid.flinksql.internal.regular;

import dev.braid.engine.keys.Key;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.state.KeyAudit;
import dev.braid.engine.state.PagedState;
import dev.braid.flinksql.internal.common.SqlOperator;
import java.io.IOException;
import org.apache.flink.api.java.typeutils.runtime.EitherSerializer;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.Either;

/**
 * The state of a regular join. Both sides' rows of a join key share one tree, since every change reads one side and
 * writes the other: a key with few rows is then one read and one write in all.
 */
final class KeyTrees {
    final SideRows left;
    final SideRows right;
    final RowExpiry expiry;

    private final PagedState<Either<RowData, RowData>> state;

    KeyTrees(OperatorContext<?> context, SqlRegularJoin plan) throws Exception {
        var rows = new EitherSerializer<>(
                context.serializer(plan.types().left()),
                context.serializer(plan.types().right()));
        state = context.storage()
                .pagedState("rows", rows)
                .holdingRows(row -> row.isLeft()
                        ? new KeyAudit.InputRow(SqlOperator.LEFT, row.left())
                        : new KeyAudit.InputRow(SqlOperator.RIGHT, row.right()));
        context.metrics().gauge("bytesHeld", state::bytesHeld);
        left = new SideRows(context, state, plan.left(), true);
        right = new SideRows(context, state, plan.right(), false);
        expiry = new RowExpiry(context, state, left, right);
    }

    Cursor<Either<RowData, RowData>> open(Key key) throws IOException {
        return state.open(key);
    }
}
