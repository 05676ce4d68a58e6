package dev.braid.view.sql.internal.plan;

import dev.braid.view.sql.internal.code.Rewrites;
import dev.braid.view.sql.internal.code.Unsupported;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.calcite.rel.RelHomogeneousShuttle;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.RelFactories;
import org.apache.calcite.rel.core.TableFunctionScan;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.tools.RelBuilder;

/** Rewrites the clauses of streaming SQL into relational operators that the optimizer knows or leaves alone. */
final class Expansion {
    private Expansion() {}

    static RelNode expand(RelNode root) {
        return root.accept(new RelHomogeneousShuttle() {
            @Override
            public RelNode visit(RelNode original) {
                RelNode rel = super.visit(original);
                if (rel instanceof TableFunctionScan scan) {
                    return tumble(scan);
                }
                return rel instanceof Join join ? anchorWithin(join) : rel;
            }
        });
    }

    /** A condition that names no column would be pushed out of its join, so WITHIN is given one of each side. */
    private static RelNode anchorWithin(Join join) {
        int left = join.getLeft().getRowType().getFieldCount();
        RexBuilder rex = join.getCluster().getRexBuilder();
        return join.accept(new RexShuttle() {
            @Override
            public RexNode visitCall(RexCall call) {
                if (!call.getOperator().equals(Markers.WITHIN)) {
                    return super.visitCall(call);
                }
                int right = join.getRight().getRowType().getFieldCount();
                RexNode ofLeft = rex.makeInputRef(join.getLeft(), left - 1);
                RexNode ofRight = RexUtil.shift(rex.makeInputRef(join.getRight(), right - 1), left);
                return call.clone(call.getType(), List.of(call.getOperands().get(0), ofLeft, ofRight));
            }
        });
    }

    /** {@code TABLE(TUMBLE(TABLE t, DESCRIPTOR(time), size))} only adds two columns. */
    private static RelNode tumble(TableFunctionScan scan) {
        RexCall call = (RexCall) scan.getCall();
        if (!call.getOperator().getName().equals("TUMBLE") || call.getOperands().size() != 2) {
            throw new Unsupported("the only table function is TUMBLE(TABLE name, DESCRIPTOR(column), size)");
        }
        RelBuilder b =
                RelFactories.LOGICAL_BUILDER.create(scan.getCluster(), null).push(scan.getInput(0));
        RexNode named = ((RexCall) call.getOperands().get(0)).getOperands().get(0);
        RexNode time = named instanceof RexInputRef column
                ? b.field(column.getIndex())
                : b.field(Objects.requireNonNull(
                                scan.getInput(0).getRowType().getField(RexLiteral.stringValue(named), false, false))
                        .getIndex());
        RexNode size = call.getOperands().get(1);
        RexNode start = b.call(Rewrites.WINDOW_START, time, size);
        List<RexNode> columns = new ArrayList<>(b.fields());
        columns.addAll(List.of(start, b.call(SqlStdOperatorTable.DATETIME_PLUS, start, size)));
        // Calcite has promised that the bounds are never null.
        return b.filter(b.isNotNull(time))
                .project(columns, scan.getRowType().getFieldNames())
                .convert(scan.getRowType(), true)
                .build();
    }
}
