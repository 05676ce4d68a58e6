package dev.braid.view.sql.internal.plan.algebra;

import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;

/** A guard is a condition that is true wherever an expression is evaluated, such as the WHEN before its THEN. */
public final class Guards {
    private Guards() {}

    /** The value where every guard is true, and null elsewhere. Each guard guards those after it too. */
    public static RexNode only(RexBuilder rex, List<RexNode> guards, RexNode value) {
        RelDataType type = rex.getTypeFactory().createTypeWithNullability(value.getType(), true);
        List<RexNode> operands = new ArrayList<>();
        for (RexNode guard : guards) {
            operands.add(rex.makeCall(SqlStdOperatorTable.IS_NOT_TRUE, guard));
            operands.add(rex.makeNullLiteral(type));
        }
        operands.add(value);
        return guards.isEmpty() ? value : rex.makeCall(type, SqlStdOperatorTable.CASE, operands);
    }

    /**
     * The guards that a call gives to its next operand.
     *
     * @param earlier what stands for the operands before that one
     */
    public static List<RexNode> ofNextOperand(RexBuilder rex, RexCall call, List<RexNode> earlier) {
        List<RexNode> guards = new ArrayList<>();
        if (call.isA(SqlKind.CASE)) {
            for (int when = 0; when < earlier.size(); when += 2) {
                RexNode test = earlier.get(when);
                guards.add(when == earlier.size() - 1 ? test : rex.makeCall(SqlStdOperatorTable.IS_NOT_TRUE, test));
            }
        } else if (call.isA(SqlKind.COALESCE)) {
            earlier.forEach(value -> guards.add(rex.makeCall(SqlStdOperatorTable.IS_NULL, value)));
        } else if (call.isA(SqlKind.AND) || call.isA(SqlKind.OR)) {
            // The operands that cannot fail are evaluated first, wherever they are written.
            List<RexNode> first = new ArrayList<>();
            call.getOperands().stream()
                    .skip(earlier.size() + 1L)
                    .filter(later -> !Conditions.mayFail(later) && RexUtil.SubQueryFinder.find(later) == null)
                    .forEach(first::add);
            earlier.stream().filter(each -> !Conditions.mayFail(each)).forEach(first::add);
            earlier.stream().filter(Conditions::mayFail).forEach(first::add);
            var undecided = call.isA(SqlKind.AND) ? SqlStdOperatorTable.IS_NOT_FALSE : SqlStdOperatorTable.IS_NOT_TRUE;
            first.forEach(operand -> guards.add(rex.makeCall(undecided, operand)));
        }
        return guards;
    }
}
