package dev.braid.view.sql.internal.code;

import dev.braid.connect.spi.ColumnType;
import dev.braid.view.sql.internal.scalar.TypeRules;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.apache.calcite.sql2rel.SqlRexContext;

/** A CAST to or from a nested type, which Calcite cannot check. In the plan it is a CAST like any other. */
public final class NestedCast extends OwnOperator {
    private final RelDataType target;

    public NestedCast(RelDataType target) {
        super("CAST AS " + target, SqlKind.OTHER_FUNCTION);
        this.target = SqlTypes.FACTORY.createTypeWithNullability(target, true);
    }

    @Override
    public RelDataType deriveType(SqlValidator validator, SqlValidatorScope scope, SqlCall call) {
        RelDataType given = validator.deriveType(scope, call.operand(0));
        ColumnType from = SqlTypes.find(given);
        ColumnType to = SqlTypes.find(target);
        if (!SqlTypeUtil.isNull(given) && (from == null || to == null || !TypeRules.canCast(from, to))) {
            throw new Unsupported(
                    call.getParserPosition(),
                    SqlTypes.describe(given) + " cannot be cast to " + SqlTypes.describe(target)
                            + "; a nested value can be cast to VARCHAR, or to its own kind with other parts");
        }
        return target;
    }

    @Override
    public RexNode convert(SqlRexContext context, SqlCall call) {
        RexNode value = context.convertExpression(call.operand(0));
        return RexLiteral.isNullLiteral(value)
                ? context.getRexBuilder().makeNullLiteral(target)
                : context.getRexBuilder().makeAbstractCast(call.getParserPosition(), target, value, false);
    }
}
