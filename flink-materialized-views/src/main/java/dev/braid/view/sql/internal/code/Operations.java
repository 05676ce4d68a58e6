package dev.braid.view.sql.internal.code;

import dev.braid.view.sql.internal.code.Functions.Operation;
import java.math.BigDecimal;
import java.util.List;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeUtil;

/** Rewrites the operators of numbers to Braid's own, which refuse to overflow and keep a decimal's digits. */
final class Operations {
    private Operations() {}

    /** The call itself if it is no such operator. Its operands have been rewritten. */
    static RexNode rewrite(RexCall call, ExpressionRewriter rewriter) {
        List<RexNode> operands = call.getOperands();
        if (!isCount(call.getType())
                || !operands.stream()
                        .map(RexNode::getType)
                        .allMatch(operand -> isCount(operand) || SqlTypeUtil.isNull(operand))) {
            return call;
        }
        if (call.getOperator().equals(SqlStdOperatorTable.ABS)) {
            var negation = new Functions.Arithmetic(Operation.SUBTRACT, SqlTypes.held(call.getType()));
            return rewriter.call("abs", negation, call.getType(), operands);
        }
        Operation operation = switch (call.getKind()) {
            case PLUS -> Operation.ADD;
            case MINUS, MINUS_PREFIX -> Operation.SUBTRACT;
            case TIMES -> Operation.MULTIPLY;
            case DIVIDE -> Operation.DIVIDE;
            case MOD -> Operation.REMAINDER;
            default -> null;
        };
        if (operation == null) {
            return call;
        }
        return rewriter.call(
                "arithmetic",
                new Functions.Arithmetic(operation, SqlTypes.held(call.getType())),
                call.getType(),
                operands.size() == 2
                        ? operands
                        : List.of(rewriter.rex.makeExactLiteral(BigDecimal.ZERO), operands.get(0)));
    }

    /** An interval is its count of months or milliseconds. */
    private static boolean isCount(RelDataType type) {
        return SqlTypeUtil.isNumeric(type) || SqlTypeUtil.isInterval(type);
    }
}
