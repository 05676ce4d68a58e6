package dev.braid.view.sql.internal.plan.subquery;

import dev.braid.view.sql.internal.code.SqlTypes;
import dev.braid.view.sql.internal.code.Unsupported;
import dev.braid.view.sql.internal.plan.algebra.Markers;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexCorrelVariable;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexWindow;
import org.jspecify.annotations.Nullable;

/**
 * The distinct values of some outer columns. It has no rows if it has no columns.
 *
 * @param guarded whether the subquery may fail for other values, and so must not be computed for them
 */
record SubqueryDomain(List<Outer> columns, @Nullable RelNode rows, boolean guarded) {
    static final SubqueryDomain NONE = new SubqueryDomain(List.of(), null, false);

    /** A column of an outer query. */
    record Outer(int variable, int column) {
        static @Nullable Outer of(RexNode node) {
            return node instanceof RexFieldAccess access && access.getReferenceExpr() instanceof RexCorrelVariable row
                    ? new Outer(row.id.getId(), access.getField().getIndex())
                    : null;
        }
    }

    int size() {
        return columns.size();
    }

    /** Rewrites an expression for an input that has the domain's columns in front of its own. */
    RexNode bind(RexNode node, RelDataType input) {
        return node.accept(new RexShuttle() {
            @Override
            public RexNode visitInputRef(RexInputRef column) {
                return RexInputRef.of(column.getIndex() + size(), input);
            }

            @Override
            public RexNode visitCall(RexCall call) {
                return call.getOperator().equals(Markers.OUTER)
                        ? call.getOperands().get(0).accept(this)
                        : super.visitCall(call);
            }

            @Override
            public RexNode visitFieldAccess(RexFieldAccess access) {
                Outer outer = Outer.of(access);
                if (outer == null || !columns.contains(outer)) {
                    throw new Unsupported("this reference to a nested field or an outer query is not supported");
                }
                return RexInputRef.of(columns.indexOf(outer), input);
            }

            @Override
            public RexWindow visitWindow(RexWindow original) {
                RexWindow window = super.visitWindow(original);
                List<RexNode> groups = new ArrayList<>(window.partitionKeys);
                IntStream.range(0, size()).forEach(i -> groups.add(RexInputRef.of(i, input)));
                return new RexBuilder(SqlTypes.FACTORY)
                        .makeWindow(groups, window.orderKeys, window.getLowerBound(), window.getUpperBound(), true);
            }
        });
    }
}
