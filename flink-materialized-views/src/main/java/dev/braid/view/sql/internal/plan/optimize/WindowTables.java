package dev.braid.view.sql.internal.plan.optimize;

import dev.braid.view.sql.internal.code.PlannerOperators;
import dev.braid.view.sql.internal.code.Unsupported;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.RelFactories;
import org.apache.calcite.rel.core.TableFunctionScan;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.tools.RelBuilder;
import org.apache.calcite.util.Util;

/** The table functions that give each row of a relation its windows. Those never close. */
final class WindowTables {
    /** Each of a row's windows is a branch of a union. */
    private static final int MOST_HOPS = 100;

    private WindowTables() {}

    /** {@code TUMBLE(TABLE t, DESCRIPTOR(time), size)} adds two columns, and {@code HOP} does so for each window. */
    static RelNode expand(TableFunctionScan scan) {
        RexCall call = (RexCall) scan.getCall();
        List<RexNode> operands = call.getOperands();
        String name = call.getOperator().getName();
        if (operands.size() != (name.equals("TUMBLE") ? 2 : name.equals("HOP") ? 3 : -1)) {
            throw new Unsupported("the table functions are TUMBLE(TABLE name, DESCRIPTOR(column), size) and"
                    + " HOP(TABLE name, DESCRIPTOR(column), advance, size)");
        }
        RelBuilder b = RelFactories.LOGICAL_BUILDER.create(scan.getCluster(), null);
        RelNode input = scan.getInput(0);
        RexNode named = ((RexCall) operands.get(0)).getOperands().get(0);
        int column = named instanceof RexInputRef reference
                ? reference.getIndex()
                : Objects.requireNonNull(input.getRowType().getField(RexLiteral.stringValue(named), false, false))
                        .getIndex();
        RexNode advance = operands.get(1);
        RexNode size = Util.last(operands);
        long hops = operands.size() == 2 ? 1 : hops(advance, size);
        for (int hop = 0; hop < hops; hop++) {
            RexNode time = b.push(input).field(column);
            RexNode start = b.call(PlannerOperators.WINDOW_START, time, advance);
            if (hop > 0) {
                start = b.call(
                        SqlStdOperatorTable.DATETIME_PLUS,
                        start,
                        b.getRexBuilder()
                                .makeIntervalLiteral(
                                        BigDecimal.valueOf(-hop * millis(advance)),
                                        advance.getType().getIntervalQualifier()));
            }
            List<RexNode> columns = new ArrayList<>(b.fields());
            columns.addAll(List.of(start, b.call(SqlStdOperatorTable.DATETIME_PLUS, start, size)));
            // Calcite has promised that the bounds are never null.
            b.filter(b.isNotNull(time))
                    .project(columns, scan.getRowType().getFieldNames())
                    .convert(scan.getRowType(), true);
        }
        return b.union(true, (int) hops).build();
    }

    private static long hops(RexNode advance, RexNode size) {
        long hops = millis(size) / millis(advance);
        if (millis(size) % millis(advance) != 0 || hops > MOST_HOPS) {
            throw new Unsupported("HOP needs a size of 1 to " + MOST_HOPS
                    + " whole advances; for any other, use WINDOW HOPPING (SIZE …, ADVANCE BY …)");
        }
        return hops;
    }

    private static long millis(RexNode span) {
        Long millis = span instanceof RexLiteral literal
                        && !span.getType().getSqlTypeName().isYearMonth()
                ? literal.getValueAs(Long.class)
                : null;
        if (millis == null || millis <= 0) {
            throw new Unsupported("HOP needs lengths of time such as INTERVAL '10' SECOND");
        }
        return millis;
    }
}
