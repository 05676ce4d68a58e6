package dev.braid.view.sql.internal.plan.validate;

import dev.braid.connect.spi.ColumnType;
import dev.braid.view.sql.internal.code.Lambda;
import dev.braid.view.sql.internal.code.LambdaOperator;
import dev.braid.view.sql.internal.code.NestedCast;
import dev.braid.view.sql.internal.code.ScalarOperator;
import dev.braid.view.sql.internal.code.SqlTypes;
import dev.braid.view.sql.internal.code.StructOperators;
import dev.braid.view.sql.internal.code.Unsupported;
import dev.braid.view.sql.internal.parse.Respelling;
import dev.braid.view.sql.internal.parse.TypeParser;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlUnresolvedFunction;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.util.SqlShuttle;
import org.jspecify.annotations.Nullable;

/** Turns what {@link Respelling} made of nested values and lambdas into Braid's own operators. */
class NestedSpellings extends SqlShuttle {
    /** Innermost first. */
    private final Deque<Lambda> lambdas = new ArrayDeque<>();

    @Override
    public SqlNode visit(SqlIdentifier name) {
        int outward = 0;
        for (Lambda lambda : lambdas) {
            for (int i = 0; i < lambda.names().size() && name.isSimple(); i++) {
                if (lambda.names().get(i).equalsIgnoreCase(name.getSimple())) {
                    return lambda.parameter(i, outward, name.getParserPosition());
                }
            }
            outward++;
        }
        return name;
    }

    @Override
    public @Nullable SqlNode visit(SqlCall original) {
        String name = nameOf(original);
        if (Respelling.TAKE_LAMBDAS.contains(name)) {
            return withLambdas(name, original);
        }
        SqlNode visited = super.visit(original);
        if (!(visited instanceof SqlCall call)) {
            return visited;
        }
        SqlParserPos at = call.getParserPosition();
        List<SqlNode> operands = call.getOperandList();
        if (call.getKind() == SqlKind.ITEM) {
            if (!call.getOperator().equals(SqlStdOperatorTable.ITEM)) {
                throw new Unsupported(
                        at, call.getOperator().getName() + " is not supported; a[1] is the first element");
            }
            return subscript(operands.get(0), operands.get(1), at);
        } else if (call.getKind() == SqlKind.ARRAY_VALUE_CONSTRUCTOR) {
            return ScalarOperator.ARRAY.createCall(at, operands);
        } else if (call.getKind() == SqlKind.MAP_VALUE_CONSTRUCTOR && operands.size() == 1) {
            // It is a column of that name.
            return subscript(visit(new SqlIdentifier("map", at)), operands.get(0), at);
        } else if (call.getKind() == SqlKind.MAP_VALUE_CONSTRUCTOR || name.equals(Respelling.MAP)) {
            return ScalarOperator.MAP.createCall(at, operands);
        } else if (name.equals(Respelling.STRUCT) && operands.size() % 2 == 0) {
            return StructOperators.STRUCT.createCall(at, operands);
        } else if (name.equals(Respelling.CAST) && operands.size() == 2) {
            ColumnType type = TypeParser.parse(((SqlLiteral) operands.get(1)).getValueAs(String.class));
            return new NestedCast(SqlTypes.toCalcite(type)).createCall(at, operands.get(0));
        }
        return call;
    }

    private static SqlCall subscript(SqlNode value, SqlNode index, SqlParserPos at) {
        return nameOf(index).equals(Respelling.FIELD)
                ? StructOperators.field(value, texts(index).get(0), at)
                : ScalarOperator.SUBSCRIPT.createCall(at, value, index);
    }

    private SqlCall withLambdas(String name, SqlCall call) {
        List<SqlNode> operands = new ArrayList<>();
        List<Lambda> taken = new ArrayList<>();
        boolean ordered = true;
        for (int i = 0; i < call.operandCount(); i++) {
            SqlNode operand = call.operand(i);
            if (nameOf(operand).equals(Respelling.LAMBDA) && i + 1 < call.operandCount()) {
                List<String> names = texts(operand);
                if (names.stream()
                                .map(each -> each.toUpperCase(Locale.ROOT))
                                .distinct()
                                .count()
                        < names.size()) {
                    throw new Unsupported(operand.getParserPosition(), "two parameters of this lambda have one name");
                }
                lambdas.push(new Lambda(names));
                operands.add(Objects.requireNonNull(call.operand(++i).accept(this)));
                taken.add(lambdas.pop());
            } else {
                ordered &= taken.isEmpty();
                operands.add(Objects.requireNonNull(operand.accept(this)));
            }
        }
        LambdaOperator operator = new LambdaOperator(name, taken);
        if (!ordered) {
            throw operator.misused(call.getParserPosition());
        }
        return operator.createCall(call.getParserPosition(), operands);
    }

    /** Of a function that the parser did not know, or else empty. */
    private static String nameOf(SqlNode node) {
        return node instanceof SqlCall call && call.getOperator() instanceof SqlUnresolvedFunction function
                ? function.getName().toUpperCase(Locale.ROOT)
                : "";
    }

    private static List<String> texts(SqlNode call) {
        return ((SqlCall) call)
                .getOperandList().stream()
                        .map(literal -> ((SqlLiteral) literal).getValueAs(String.class))
                        .toList();
    }
}
