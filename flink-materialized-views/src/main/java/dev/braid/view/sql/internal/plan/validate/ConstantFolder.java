package dev.braid.view.sql.internal.plan.validate;

import dev.braid.table.spi.Decimals;
import dev.braid.view.sql.internal.code.Casts;
import dev.braid.view.sql.internal.code.ExactTimes;
import dev.braid.view.sql.internal.code.SqlTypes;
import dev.braid.view.sql.internal.plan.model.PlanVersion;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexExecutor;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql2rel.SqlRexContext;
import org.apache.calcite.sql2rel.StandardConvertletTable;

/**
 * Calcite's evaluation of constant casts, but for a text such as '1e99999999', all of whose digits it would write out.
 * That cast is left to Braid's own, which refuses it. So is a time with digits beyond the millisecond, which it would
 * cut, and any cast that Calcite's rules give another value than a column's would have.
 */
final class ConstantFolder implements RexExecutor {
    private final PlanVersion version;

    ConstantFolder(PlanVersion version) {
        this.version = version;
    }

    /** Calcite folds some casts as it first makes them. */
    static RexNode convertCast(SqlRexContext context, SqlCall call) {
        RexNode cast = Objects.requireNonNull(StandardConvertletTable.INSTANCE.get(call))
                .convertCall(context, call);
        return cast instanceof RexLiteral folded
                        && context.getValidator() instanceof Validator validator
                        && validator.version != PlanVersion.FIRST
                        && !folded.isNull()
                        && SqlUtil.isLiteral(call.operand(0), true)
                        && context.convertExpression(call.operand(0)) instanceof RexLiteral operand
                        && !Casts.agrees(operand, folded)
                ? context.getRexBuilder().makeAbstractCast(call.getParserPosition(), cast.getType(), operand, false)
                : cast;
    }

    @Override
    public void reduce(RexBuilder rex, List<RexNode> constants, List<RexNode> reduced) {
        if (constants.stream()
                .anyMatch(constant ->
                        isNested(constant) || (!SqlTypeUtil.isString(constant.getType()) && needsOwnCast(constant)))) {
            reduced.addAll(constants);
        } else {
            List<RexNode> values = new ArrayList<>();
            RexUtil.EXECUTOR.reduce(rex, constants, values);
            for (int i = 0; i < values.size(); i++) {
                boolean differs = version != PlanVersion.FIRST
                        && constants.get(i) instanceof RexCall cast
                        && cast.isA(SqlKind.CAST)
                        && cast.getOperands().get(0) instanceof RexLiteral operand
                        && values.get(i) instanceof RexLiteral folded
                        && !Casts.agrees(operand, folded);
                reduced.add((differs ? constants : values).get(i));
            }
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
