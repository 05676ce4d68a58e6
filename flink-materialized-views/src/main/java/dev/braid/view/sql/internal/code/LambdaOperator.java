package dev.braid.view.sql.internal.code;

import dev.braid.connect.spi.ColumnType;
import dev.braid.connect.spi.ColumnType.Kind;
import dev.braid.view.sql.internal.scalar.ScalarForm;
import dev.braid.view.sql.internal.scalar.ScalarTable;
import dev.braid.view.sql.internal.scalar.TypeRules;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.jspecify.annotations.Nullable;

/** TRANSFORM, FILTER or REDUCE. Its operands are the collection, REDUCE's initial state, and each lambda's body. */
public final class LambdaOperator extends OwnOperator {
    private final LambdaCalls.Verb verb;
    private final List<Lambda> lambdas;

    public LambdaOperator(String name, List<Lambda> lambdas) {
        super(name, SqlKind.OTHER_FUNCTION);
        this.verb = LambdaCalls.Verb.valueOf(name);
        this.lambdas = List.copyOf(lambdas);
    }

    public Unsupported misused(SqlParserPos at) {
        return new Unsupported(
                at,
                "the forms are "
                        + ScalarTable.forms(getName()).stream()
                                .map(ScalarForm::usage)
                                .collect(Collectors.joining(" and ")));
    }

    private int firstBody() {
        return verb == LambdaCalls.Verb.REDUCE ? 2 : 1;
    }

    @Override
    public RelDataType deriveType(SqlValidator validator, SqlValidatorScope scope, SqlCall call) {
        SqlParserPos at = call.getParserPosition();
        if (lambdas.isEmpty() || call.operandCount() != firstBody() + lambdas.size()) {
            throw misused(at);
        }
        ColumnType source = SqlTypes.held(validator.deriveType(scope, call.operand(0)));
        List<ColumnType> parameters = new ArrayList<>();
        if (verb == LambdaCalls.Verb.REDUCE) {
            parameters.add(SqlTypes.held(validator.deriveType(scope, call.operand(1))));
        }
        source.members().forEach(member -> parameters.add(member.type()));
        boolean ofMap = source.kind() == Kind.MAP;
        if (!(ofMap || source.kind() == Kind.ARRAY)
                || lambdas.size() != (ofMap && verb == LambdaCalls.Verb.TRANSFORM ? 2 : 1)
                || lambdas.stream().anyMatch(lambda -> lambda.names().size() != parameters.size())) {
            throw misused(at);
        }
        lambdas.forEach(lambda -> lambda.bind(parameters));
        List<RelDataType> bodies = call.getOperandList().subList(firstBody(), call.operandCount()).stream()
                .map(body -> validator.deriveType(scope, body))
                .toList();
        if (bodies.stream().anyMatch(body -> SqlTypes.find(body) == null)) {
            throw new Unsupported(at, "a lambda must give a type that a column can have; CAST it");
        }
        return SqlTypes.toCalcite(result(source, parameters.get(0), bodies, at));
    }

    private ColumnType result(ColumnType source, ColumnType state, List<RelDataType> bodies, SqlParserPos at) {
        ColumnType body = SqlTypes.held(bodies.get(0));
        boolean fitsAny = SqlTypeUtil.isNull(bodies.get(0));
        if (verb == LambdaCalls.Verb.FILTER) {
            if (body.kind() != Kind.BOOLEAN && !fitsAny) {
                throw new Unsupported(at, "FILTER's lambda is a condition, and this one gives " + body);
            }
            return source;
        }
        if (verb == LambdaCalls.Verb.REDUCE) {
            if (!fitsAny && !TypeRules.isAssignable(body, state)) {
                throw new Unsupported(
                        at,
                        "REDUCE's state is " + state + ", but its lambda gives " + body + "; CAST one to the other");
            }
            // The precision of a literal, such as 0.00, says nothing of the sum.
            return state.kind() == Kind.DECIMAL
                    ? new ColumnType(Kind.DECIMAL, ColumnType.MAX_PRECISION, state.scale())
                    : state;
        }
        if (bodies.size() == 2 && body.kind().isNested()) {
            throw new Unsupported(at, "a map's key cannot be of type " + body.kind());
        }
        return bodies.size() == 1 ? ColumnType.array(body) : ColumnType.map(body, SqlTypes.held(bodies.get(1)));
    }

    @Override
    RexNode rewrite(RexCall call, RelDataType as, ExpressionRewriter rewriter) {
        List<RexNode> operands = call.getOperands();
        List<LambdaCalls.Body> bodies = new ArrayList<>();
        for (int i = 0; i < lambdas.size(); i++) {
            RexNode body = operands.get(firstBody() + i);
            rewriter.lambdas.push(lambdas.get(i));
            bodies.add(new LambdaCalls.Body(rewriter.method(body), SqlTypes.held(body.getType())));
            rewriter.lambdas.pop();
        }
        var how = new LambdaCalls.Loop(
                verb,
                List.copyOf(bodies),
                SqlTypes.held(call.getType()),
                rewriter.lambdas.isEmpty()
                        ? 0
                        : rewriter.lambdas.element().names().size() + 1,
                as.equals(ExactTimes.ANY));
        return rewriter.calls.ofCode(
                LambdaCalls.class,
                "run",
                how,
                as,
                operands.subList(0, firstBody()).stream().map(rewriter::whole).toList());
    }

    @Override
    String print(RexCall call, List<String> operands) {
        List<String> written = new ArrayList<>(operands);
        for (int i = 0; i < lambdas.size(); i++) {
            written.set(firstBody() + i, lambdas.get(i) + operands.get(firstBody() + i));
        }
        return super.print(call, written);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof LambdaOperator that && lambdas.equals(that.lambdas);
    }

    @Override
    public int hashCode() {
        return getName().hashCode();
    }
}
