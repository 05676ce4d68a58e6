package dev.braid.view.sql.internal.code;

import java.io.Serializable;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.calcite.adapter.enumerable.CallImplementor;
import org.apache.calcite.adapter.enumerable.NullPolicy;
import org.apache.calcite.adapter.enumerable.RexImpTable;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.linq4j.tree.ParameterExpression;
import org.apache.calcite.linq4j.tree.Primitive;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.schema.FunctionParameter;
import org.apache.calcite.schema.ImplementableFunction;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.InferTypes;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.validate.SqlUserDefinedFunction;

/** Makes the expressions by which generated code calls Braid's own, and collects the constants that those take. */
final class RuntimeCalls {
    static final ParameterExpression CONSTANTS = Expressions.parameter(Object[].class, "constants");

    private static final Expression SELF = Expressions.parameter(Code.class, "this");

    private final RexBuilder rex;

    /** Each with its place, in the order of those. */
    private final Map<Serializable, Integer> constants = new LinkedHashMap<>();

    RuntimeCalls(RexBuilder rex) {
        this.rex = rex;
    }

    List<Serializable> constants() {
        return List.copyOf(constants.keySet());
    }

    /** A call of a static method, which takes the constant and then the operands. With no name, the constant itself. */
    RexNode of(Class<?> owner, String method, Serializable constant, RelDataType type, List<RexNode> operands) {
        return implemented(
                method,
                constant,
                type,
                operands,
                arguments -> method.isEmpty() ? arguments.get(0) : Expressions.call(owner, method, arguments));
    }

    /** A call of a static method, which takes the constant and an array of the operands. */
    RexNode ofArray(Class<?> owner, String method, Serializable constant, RelDataType type, List<RexNode> operands) {
        return implemented(
                method,
                constant,
                type,
                operands,
                arguments -> Expressions.call(
                        owner,
                        method,
                        arguments.get(0),
                        operands.isEmpty()
                                ? Expressions.newArrayBounds(Object.class, 1, Expressions.constant(0))
                                : Expressions.newArrayInit(Object.class, arguments.subList(1, arguments.size()))));
    }

    /** A call of a static method, which takes the constant and the row. */
    RexNode ofRow(Class<?> owner, String method, Serializable constant, RelDataType type) {
        return implemented(
                method,
                constant,
                type,
                List.of(),
                arguments -> Expressions.call(owner, method, arguments.get(0), Generator.IN));
    }

    /** A call of a static method, which takes the program's code, the row, all constants, this one and the operands. */
    RexNode ofCode(Class<?> owner, String method, Serializable constant, RelDataType type, List<RexNode> operands) {
        return implemented(
                method,
                constant,
                type,
                operands,
                arguments -> Expressions.call(
                        owner,
                        method,
                        Stream.concat(Stream.of(SELF, Generator.IN, CONSTANTS), arguments.stream())
                                .toList()));
    }

    /** A call of a method of {@link Code}, which takes the constant and the row. */
    RexNode own(Method method, Serializable constant, RelDataType type) {
        return implemented(
                method.getName(),
                constant,
                type,
                List.of(),
                arguments -> Expressions.call(SELF, method, arguments.get(0), Generator.IN, CONSTANTS));
    }

    /** A column's value as the row holds it. */
    RexNode column(int index, RelDataType type) {
        return implemented(
                "column" + index,
                "",
                type,
                List.of(),
                unused -> Expressions.call(Generator.IN, "get", Expressions.constant(index)));
    }

    private RexNode implemented(
            String method,
            Serializable constant,
            RelDataType type,
            List<RexNode> operands,
            Function<List<Expression>, Expression> code) {
        int index = constants.computeIfAbsent(constant, added -> constants.size());
        Implemented function = new Implemented(RexImpTable.createImplementor(
                (translator, call, values) -> {
                    List<Expression> arguments = new ArrayList<>();
                    arguments.add(Expressions.arrayIndex(CONSTANTS, Expressions.constant(index)));
                    values.forEach(value -> arguments.add(Expressions.box(value)));
                    return Expressions.convert_(
                            code.apply(arguments), Primitive.box(SqlTypes.FACTORY.getJavaClass(type)));
                },
                NullPolicy.NONE,
                false));
        SqlIdentifier name = new SqlIdentifier(method + "$" + index, SqlParserPos.ZERO);
        return rex.makeCall(
                type,
                new SqlUserDefinedFunction(
                        name,
                        SqlKind.OTHER_FUNCTION,
                        ReturnTypes.explicit(type),
                        InferTypes.RETURN_TYPE,
                        null,
                        function),
                operands);
    }

    private record Implemented(CallImplementor implementor) implements ImplementableFunction {
        @Override
        public CallImplementor getImplementor() {
            return implementor;
        }

        @Override
        public List<FunctionParameter> getParameters() {
            return List.of();
        }
    }
}
