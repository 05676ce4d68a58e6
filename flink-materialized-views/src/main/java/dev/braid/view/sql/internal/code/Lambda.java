package dev.braid.view.sql.internal.code;

import dev.braid.connect.spi.ColumnType;
import java.util.List;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.jspecify.annotations.Nullable;

/**
 * The parameters of one {@code x => …}. Its body is an ordinary operand of the function that takes it, so the planner
 * sees the columns that it reads. Calcite's own lambdas can neither read columns nor nest.
 */
public final class Lambda {
    private final List<String> names;

    /** Known once the collection's type is. */
    private List<ColumnType> types = List.of();

    public Lambda(List<String> names) {
        this.names = List.copyOf(names);
    }

    public List<String> names() {
        return names;
    }

    /**
     * A use of a parameter.
     *
     * @param outward how many lambdas lie between the use and this one. It names the parameter in a uid, and when two
     *     expressions are compared, so that its spelling does not matter
     */
    public SqlCall parameter(int index, int outward, SqlParserPos at) {
        return new Parameter(this, index, outward).createCall(at);
    }

    void bind(List<ColumnType> given) {
        types = given;
    }

    @Override
    public String toString() {
        return (names.size() == 1 ? names.get(0) : "(" + String.join(", ", names) + ")") + " => ";
    }

    private static final class Parameter extends OwnOperator {
        private final Lambda lambda;
        private final int index;

        Parameter(Lambda lambda, int index, int outward) {
            super("$PARAMETER_" + outward + "_" + index, SqlKind.OTHER_FUNCTION);
            this.lambda = lambda;
            this.index = index;
        }

        @Override
        public RelDataType deriveType(SqlValidator validator, SqlValidatorScope scope, SqlCall call) {
            if (lambda.types.isEmpty()) {
                throw outside(call.getParserPosition());
            }
            return SqlTypes.toCalcite(lambda.types.get(index));
        }

        @Override
        RexNode rewrite(RexCall call, RelDataType as, ExpressionRewriter rewriter) {
            int distance = 0;
            for (Lambda open : rewriter.lambdas) {
                if (open.equals(lambda)) {
                    String method = as.equals(ExactTimes.ANY) ? "exactParameter" : "internalParameter";
                    return rewriter.calls.ofRow(LambdaCalls.class, method, distance + lambda.names.size() - index, as);
                }
                distance += open.names.size() + 1;
            }
            throw outside(call.getParserPosition());
        }

        private Unsupported outside(SqlParserPos at) {
            return new Unsupported(
                    at,
                    "an aggregate or a subquery cannot read " + lambda.names.get(index)
                            + ", which is a lambda's parameter; use REDUCE");
        }

        @Override
        String print(RexCall call, List<String> operands) {
            return lambda.names.get(index);
        }

        /** What Calcite knows of one lambda's parameter must not be taken to hold for another's. */
        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Parameter that && lambda.equals(that.lambda) && index == that.index;
        }

        @Override
        public int hashCode() {
            return index;
        }
    }
}
