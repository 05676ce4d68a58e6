package dev.braid.view.sql.internal.plan;

import dev.braid.table.spi.Decimals;
import dev.braid.view.sql.internal.code.ExactTimes;
import dev.braid.view.sql.internal.code.SqlTypes;
import java.util.List;
import java.util.Objects;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexExecutor;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.type.SqlTypeUtil;

/**
 * Calcite's evaluation of constant casts, but for a text such as '1e99999999', all of whose digits it would write out.
 * That cast is left to Braid's own, which refuses it. So is a time with digits beyond the millisecond, which it would
 * cut.
 */
final class ConstantFolder implements RexExecutor {
    @Override
    public void reduce(RexBuilder rex, List<RexNode> constants, List<RexNode> reduced) {
        if (constants.stream()
                .anyMatch(constant ->
                        isNested(constant) || (!SqlTypeUtil.isString(constant.getType()) && needsOwnCast(constant)))) {
            reduced.addAll(constants);
        } else {
            RexUtil.EXECUTOR.reduce(rex, constants, reduced);
        }
    }

    private static boolean needsOwnCast(RexNode node) {
        if (node instanceof RexLiteral literal && SqlTypeUtil.isCharacter(literal.getType())) {
            String text = Objects.requireNonNullElse(literal.getValueAs(String.class), "");
            return Decimals.isTooLong(text) || ExactTimes.isFine(text);
        }
        return node instanceof RexCall call && call.getOperands().stream().anyMatch(ConstantFolder::needsOwnCast);
    }

    private static boolean isNested(RexNode node) {
        return SqlTypes.isNested(node.getType())
                || (node instanceof RexCall call && call.getOperands().stream().anyMatch(ConstantFolder::isNested));
    }
}
