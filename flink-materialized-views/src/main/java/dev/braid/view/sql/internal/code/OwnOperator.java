package dev.braid.view.sql.internal.code;

import java.util.List;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.OperandTypes;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.apache.calcite.sql2rel.SqlRexContext;

/** An operator whose arguments Braid checks and whose value it computes. Calcite only carries it through the plan. */
public abstract class OwnOperator extends SqlFunction {
    OwnOperator(String name, SqlKind kind) {
        super(name, kind, null, null, OperandTypes.VARIADIC, SqlFunctionCategory.SYSTEM);
    }

    /** Checks a call as it was written. */
    @Override
    public abstract RelDataType deriveType(SqlValidator validator, SqlValidatorScope scope, SqlCall call);

    /** The expression of the plan for a call that has been checked. */
    public RexNode convert(SqlRexContext context, SqlCall call) {
        return context.getRexBuilder()
                .makeCall(
                        call.getParserPosition(),
                        context.getValidator().getValidatedNodeType(call),
                        this,
                        call.getOperandList().stream()
                                .map(context::convertExpression)
                                .toList());
    }

    /**
     * What computes a call whose operands are not rewritten yet.
     *
     * @param as the call's type, or {@link ExactTimes#ANY} for the exact form of a time
     */
    RexNode rewrite(RexCall call, RelDataType as, ExpressionRewriter rewriter) {
        throw new IllegalStateException("a plan has another operator in place of " + getName());
    }

    /** The call much as it was written, from the text of its operands. */
    String print(RexCall call, List<String> operands) {
        return getName() + "(" + String.join(", ", operands) + ")";
    }
}
