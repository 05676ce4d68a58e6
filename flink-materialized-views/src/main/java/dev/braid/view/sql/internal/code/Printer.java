package dev.braid.view.sql.internal.code;

import java.util.List;
import java.util.stream.Collectors;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlSyntax;
import org.apache.calcite.sql.type.SqlTypeUtil;

/** Shows an expression much as it was written, for EXPLAIN and for messages. */
public final class Printer {
    private static final int LONGEST = 300;

    private Printer() {}

    public static String print(RexNode node, List<String> names) {
        String text = whole(node, names);
        return text.length() > LONGEST ? text.substring(0, LONGEST) + "..." : text;
    }

    public static String print(List<? extends RexNode> nodes, List<String> names, String separator) {
        return nodes.stream().map(node -> print(node, names)).collect(Collectors.joining(separator));
    }

    private static String whole(RexNode node, List<String> names) {
        if (node instanceof RexInputRef column) {
            return names.get(column.getIndex());
        }
        if (node instanceof RexLiteral literal) {
            if (SqlTypeUtil.isCharacter(literal.getType()) && !literal.isNull()) {
                return "'" + literal.getValueAs(String.class) + "'";
            }
            return literal.isNull() ? "NULL" : literal.toString().replaceFirst(":[A-Z].*", "");
        }
        if (!(node instanceof RexCall call)) {
            return node.toString();
        }
        if (call.isA(SqlKind.SEARCH)) {
            return whole(RexUtil.expandSearch(new RexBuilder(SqlTypes.FACTORY), null, call), names);
        }
        String name = call.getOperator().getName();
        boolean infix = isInfix(call);
        List<String> operands = call.getOperands().stream()
                .map(operand -> infix && isInfix(operand) ? "(" + print(operand, names) + ")" : print(operand, names))
                .toList();
        if (call.getOperator() instanceof OwnOperator own) {
            return own.print(call, operands);
        }
        if (call.isA(SqlKind.CAST)) {
            return "CAST(" + operands.get(0) + " AS " + call.getType() + ")";
        }
        if (infix) {
            return String.join(" " + name + " ", operands);
        }
        return call.getOperator().getSyntax() == SqlSyntax.POSTFIX
                ? operands.get(0) + " " + name
                : name + "(" + String.join(", ", operands) + ")";
    }

    private static boolean isInfix(RexNode node) {
        return node instanceof RexCall call
                && (call.getOperator().getSyntax() == SqlSyntax.BINARY || call.isA(SqlKind.LIKE));
    }
}
