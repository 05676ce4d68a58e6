package dev.braid.view.sql.internal.code;

import dev.braid.view.sql.internal.scalar.ScalarForm;
import java.math.BigDecimal;
import java.util.List;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlOperatorBinding;
import org.apache.calcite.sql.SqlSyntax;
import org.apache.calcite.sql.SqlWriter;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.apache.calcite.sql2rel.SqlRexContext;
import org.jspecify.annotations.Nullable;

/**
 * Stands in a plan for an operator of Calcite's, whose name and kind it has, and computes something else. A uid digests
 * the plan's text, so a function that has always been planned as another keeps its savepoints and gets its own value.
 */
public final class Twin extends OwnOperator {
    /** Makes the code of a call, or gives null if Calcite's operator will do for it. */
    interface Rewrite {
        @Nullable
        RexNode of(RexCall call, RelDataType as, ExpressionRewriter rewriter);
    }

    private final SqlOperator original;
    private final String meaning;
    private final Rewrite rewrite;

    private Twin(SqlOperator original, String meaning, Rewrite rewrite) {
        super(original.getName(), original.getKind());
        this.original = original;
        this.meaning = meaning;
        this.rewrite = rewrite;
    }

    /** The same call of a twin. What the planner has reduced to a literal or a column stays as it is. */
    static RexNode of(RexNode planned, String meaning, Rewrite rewrite, RexBuilder rex) {
        return planned instanceof RexCall call
                ? rex.makeCall(
                        call.getParserPosition(),
                        call.getType(),
                        new Twin(call.getOperator(), meaning, rewrite),
                        call.getOperands())
                : planned;
    }

    /** A call as Calcite is to check and plan it, whose value is that of these forms. */
    public static SqlCall computedAs(List<ScalarForm> forms, SqlCall call) {
        return new Mark(forms).createCall(call.getParserPosition(), call);
    }

    /** CHAR_LENGTH of bytes, which is planned as that of their text. */
    public static OwnOperator lengthOfBytes() {
        return new LengthOfBytes();
    }

    /** What tells two calls apart whose text is the same. */
    String meaning() {
        return meaning;
    }

    @Override
    public RelDataType deriveType(SqlValidator validator, SqlValidatorScope scope, SqlCall call) {
        throw new IllegalStateException("a twin stands only in a plan");
    }

    @Override
    public RelDataType inferReturnType(SqlOperatorBinding binding) {
        return original.inferReturnType(binding);
    }

    @Override
    RexNode rewrite(RexCall call, RelDataType as, ExpressionRewriter rewriter) {
        RexNode own = rewrite.of(call, as, rewriter);
        return own != null ? own : rewriter.whole(rewriter.rex.makeCall(call.getType(), original, call.getOperands()));
    }

    @Override
    String print(RexCall call, List<String> operands) {
        return original.getSyntax() == SqlSyntax.BINARY
                ? String.join(" " + getName() + " ", operands)
                : meaning + "(" + String.join(", ", operands) + ")";
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Twin that && original.equals(that.original) && meaning.equals(that.meaning);
    }

    @Override
    public int hashCode() {
        return meaning.hashCode();
    }

    private static final class Mark extends OwnOperator {
        private final List<ScalarForm> forms;

        Mark(List<ScalarForm> forms) {
            super("$" + forms.get(0).name(), SqlKind.OTHER_FUNCTION);
            this.forms = forms;
        }

        @Override
        public RelDataType deriveType(SqlValidator validator, SqlValidatorScope scope, SqlCall call) {
            return validator.deriveType(scope, call.operand(0));
        }

        @Override
        public RexNode convert(SqlRexContext context, SqlCall call) {
            return of(
                    context.convertExpression(call.operand(0)),
                    forms.get(0).name(),
                    (twin, as, rewriter) ->
                            ScalarOperator.invocation(forms, twin.getOperands(), twin.getType(), as, rewriter),
                    context.getRexBuilder());
        }

        @Override
        public void unparse(SqlWriter writer, SqlCall call, int left, int right) {
            call.operand(0).unparse(writer, left, right);
        }
    }

    private static final class LengthOfBytes extends OwnOperator {
        LengthOfBytes() {
            super("CHAR_LENGTH", SqlKind.OTHER_FUNCTION);
        }

        @Override
        public RelDataType deriveType(SqlValidator validator, SqlValidatorScope scope, SqlCall call) {
            return like(SqlTypeName.INTEGER, validator.deriveType(scope, call.operand(0)));
        }

        @Override
        public RexNode convert(SqlRexContext context, SqlCall call) {
            RexBuilder rex = context.getRexBuilder();
            RexNode bytes = context.convertExpression(call.operand(0));
            RexNode text = rex.makeCast(like(SqlTypeName.VARCHAR, bytes.getType()), bytes);
            // The text has two digits for each byte, also where the planner has folded the cast.
            return of(
                    rex.makeCall(SqlStdOperatorTable.CHAR_LENGTH, text),
                    "LEN",
                    (twin, as, rewriter) -> rex.makeCall(
                                    twin.getType(),
                                    SqlStdOperatorTable.DIVIDE,
                                    List.of(
                                            rex.makeCall(SqlStdOperatorTable.CHAR_LENGTH, twin.getOperands()),
                                            rex.makeExactLiteral(BigDecimal.valueOf(2))))
                            .accept(rewriter),
                    rex);
        }

        private static RelDataType like(SqlTypeName name, RelDataType operand) {
            return SqlTypes.FACTORY.createTypeWithNullability(
                    SqlTypes.FACTORY.createSqlType(name), operand.isNullable());
        }
    }
}
