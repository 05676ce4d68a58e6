package dev.braid.view.sql.internal.code;

import dev.braid.common.JobStoppedException;
import dev.braid.connect.spi.ColumnType;
import dev.braid.view.sql.SqlRow;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.calcite.adapter.enumerable.EnumUtils;
import org.apache.calcite.adapter.enumerable.RexImpTable;
import org.apache.calcite.adapter.enumerable.RexToLixTranslator;
import org.apache.calcite.linq4j.tree.BlockBuilder;
import org.apache.calcite.linq4j.tree.ClassDeclaration;
import org.apache.calcite.linq4j.tree.ClassDeclarationFinder;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.linq4j.tree.MemberDeclaration;
import org.apache.calcite.linq4j.tree.ParameterExpression;
import org.apache.calcite.linq4j.tree.Primitive;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.validate.SqlConformanceEnum;
import org.jspecify.annotations.Nullable;

/** Makes a {@link Program} of Calcite's expressions: one Java method for each that is more than a column or literal. */
public final class Generator {
    static final ParameterExpression IN = Expressions.parameter(SqlRow.class, "in");

    /** Of one switch. The JVM does not compile a much longer method. */
    private static final int CASES = 256;

    private static final String OTHER_TYPES = " is not supported for arguments of these types; CAST them";

    private final List<String> names;
    private final ExpressionRewriter rewrites;
    private final List<MemberDeclaration> methods = new ArrayList<>();

    private final List<String> computed = new ArrayList<>();

    private Generator(RexBuilder rex, List<String> names) {
        this.names = names;
        this.rewrites = new ExpressionRewriter(rex, this::method);
    }

    /**
     * Generates the code and compiles it, so that no job starts with code that cannot run.
     *
     * @param errors what to do with a value that cannot be computed
     * @param names the input's columns, for messages
     * @param conditions all must be true; those that can fail are tried last, in their order
     */
    public static Program program(
            RexBuilder rex, ComputeErrors errors, List<String> names, List<RexNode> conditions, List<RexNode> outputs) {
        Generator generator = new Generator(rex, names);
        List<Program.Term> tests = conditions.stream()
                .sorted(Comparator.comparing(ExpressionRewriter::mayFail))
                .map(generator::term)
                .toList();
        List<Program.Term> values = outputs.stream().map(generator::term).toList();
        String source = generator.methods.isEmpty() ? "" : generator.compiled();
        String signature = Signatures.of(rex, conditions, outputs);
        return new Program(errors, tests, values, source, generator.rewrites.calls.constants(), signature);
    }

    private Program.Term term(RexNode node) {
        ColumnType type = SqlTypes.held(node.getType());
        if (node instanceof RexInputRef column) {
            return new Program.Copied(column.getIndex());
        }
        if (node instanceof RexLiteral literal) {
            return new Program.Constant(PlanLiterals.value(literal));
        }
        String text = Printer.print(node, names);
        computed.add(text);
        return new Program.Computed(method(node), type, text);
    }

    /** Adds a method that evaluates the expression, and returns its number. */
    private int method(RexNode node) {
        Map<Integer, RelDataType> types = new HashMap<>();
        RexNode rewritten = rewrites.whole(node);
        rewritten.accept(new RexShuttle() {
            @Override
            public RexNode visitInputRef(RexInputRef column) {
                types.put(column.getIndex(), column.getType());
                return column;
            }
        });
        BlockBuilder body = new BlockBuilder();
        try {
            Expression value = RexToLixTranslator.forAggregation(
                            SqlTypes.FACTORY,
                            body,
                            (block, index, wanted) -> column(index, types, wanted),
                            SqlConformanceEnum.DEFAULT)
                    .translateList(List.of(rewritten), RexImpTable.NullAs.NULL)
                    .get(0);
            body.add(Expressions.return_(null, Expressions.box(value)));
        } catch (RuntimeException e) {
            SqlParserPos at = node instanceof RexCall call ? call.getParserPosition() : SqlParserPos.ZERO;
            throw (Unsupported) new Unsupported(at, Printer.print(node, names) + OTHER_TYPES).initCause(e);
        }
        methods.add(Expressions.methodDecl(
                Modifier.FINAL,
                Object.class,
                "e" + methods.size(),
                List.of(IN, RuntimeCalls.CONSTANTS),
                body.toBlock()));
        return methods.size() - 1;
    }

    private static Expression column(int index, Map<Integer, RelDataType> types, @Nullable Type wanted) {
        Expression value = Expressions.call(IN, "get", Expressions.constant(index));
        Type boxed = Primitive.box(SqlTypes.FACTORY.getJavaClass(Objects.requireNonNull(types.get(index))));
        if (boxed != String.class && boxed != BigDecimal.class) {
            value = Expressions.call(Functions.class, "internal", value);
        }
        return EnumUtils.convert(Expressions.convert_(value, boxed), Objects.requireNonNullElse(wanted, boxed));
    }

    private String compiled() {
        // This pass moves what is constant, such as the compiled pattern of a LIKE, into static fields.
        ClassDeclaration hoisted = Expressions.classDecl(Modifier.PUBLIC, "Generated", null, List.of(), methods)
                .accept(ClassDeclarationFinder.create());
        StringBuilder source = new StringBuilder(Expressions.toString(hoisted.memberDeclarations, "\n", false));
        String parameters = "(int e, " + SqlRow.class.getName() + " in, Object[] constants) {\n";
        StringBuilder dispatch = new StringBuilder("\npublic Object evaluate" + parameters);
        dispatch.append("switch (e / " + CASES + ") {\n");
        for (int first = 0; first < methods.size(); first += CASES) {
            dispatch.append("case " + first / CASES + ": return from" + first + "(e, in, constants);\n");
            source.append("\nfinal Object from" + first + parameters + "switch (e) {\n");
            for (int i = first; i < Math.min(first + CASES, methods.size()); i++) {
                source.append("case " + i + ": return e" + i + "(in, constants);\n");
            }
            source.append("default: return null;\n}\n}\n");
        }
        source.append(dispatch).append("default: return null;\n}\n}\n");
        try {
            Code.compile(source.toString());
        } catch (RuntimeException e) {
            String which = computed.size() == 1 ? computed.get(0) : "one of " + JobStoppedException.quote(computed);
            // What is constant is computed as the class loads.
            throw new Unsupported(
                    SqlParserPos.ZERO,
                    which
                            + (e.getCause() instanceof ExceptionInInitializerError
                                    ? " cannot be computed: " + e.getMessage()
                                    : OTHER_TYPES),
                    e);
        }
        return source.toString();
    }
}
