package dev.braid.view.sql.internal.code;

import com.google.common.collect.Lists;
import dev.braid.connect.spi.ColumnType;
import dev.braid.connect.spi.ColumnType.Kind;
import dev.braid.view.sql.SqlRow;
import dev.braid.view.sql.internal.scalar.TypeRules;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.jspecify.annotations.Nullable;

/** The operators that make a struct and read its fields. The public methods of values are for generated code. */
public final class StructOperators {
    /** The name of the field in {@code a->*}, which no real one has. */
    public static final String EVERY_FIELD = "";

    /** {@code STRUCT(a := 1)}, whose operands are each name and its value. */
    public static final OwnOperator STRUCT = new Constructor();

    private StructOperators() {}

    /** {@code a->name}. */
    public static SqlCall field(SqlNode struct, String name, SqlParserPos at) {
        return new Field(name).createCall(at, struct);
    }

    /** The name after the arrow, if this is such an expression. */
    public static @Nullable String fieldOf(SqlNode node) {
        return node instanceof SqlCall call && call.getOperator() instanceof Field field ? field.field : null;
    }

    /** The fields of what stands before an arrow. */
    public static List<ColumnType.Member> fields(RelDataType type, SqlParserPos at) {
        if (!(type instanceof NestedType nested) || nested.type().kind() != Kind.STRUCT) {
            throw new Unsupported(
                    at,
                    "-> reads a field of a STRUCT, and this is " + SqlTypes.describe(type)
                            + (SqlTypes.isNested(type)
                                    ? "; use a subscript, as in a[1]"
                                    : "; for JSON use EXTRACTJSONFIELD"));
        }
        return nested.type().members();
    }

    public static Object construct(Object how, @Nullable Object[] values) {
        for (int i = 0; i < values.length; i++) {
            values[i] = Functions.external(
                    values[i], ((ColumnType) how).members().get(i).type());
        }
        return SqlRow.of(values);
    }

    public static @Nullable Object exactField(Object index, @Nullable Object struct) {
        return struct == null ? null : ((SqlRow) struct).get((Integer) index);
    }

    public static @Nullable Object internalField(Object index, @Nullable Object struct) {
        return Functions.internal(exactField(index, struct));
    }

    @SuppressWarnings("serial") // An operator never leaves the planner.
    private static final class Field extends OwnOperator {
        private final String field;

        Field(String field) {
            super("->" + field.toUpperCase(Locale.ROOT), SqlKind.OTHER_FUNCTION);
            this.field = field;
        }

        @Override
        public RelDataType deriveType(SqlValidator validator, SqlValidatorScope scope, SqlCall call) {
            RelDataType struct = validator.deriveType(scope, call.operand(0));
            List<ColumnType.Member> fields = fields(struct, call.getParserPosition());
            int index = TypeRules.indexOf(SqlTypes.held(struct), field);
            if (index < 0) {
                throw new Unsupported(
                        call.getParserPosition(),
                        field.equals(EVERY_FIELD)
                                ? "->* stands alone in a SELECT's list, without AS"
                                : "the struct has no field " + field + "; it has "
                                        + fields.stream()
                                                .map(ColumnType.Member::name)
                                                .toList());
            }
            return SqlTypes.toCalcite(fields.get(index).type());
        }

        @Override
        RexNode rewrite(RexCall call, RelDataType as, ExpressionRewriter rewriter) {
            RexNode struct = call.getOperands().get(0);
            return rewriter.call(
                    StructOperators.class,
                    as.equals(ExactTimes.ANY) ? "exactField" : "internalField",
                    TypeRules.indexOf(SqlTypes.held(struct.getType()), field),
                    as,
                    List.of(struct.accept(rewriter)));
        }

        @Override
        String print(RexCall call, List<String> operands) {
            return operands.get(0) + "->" + field;
        }
    }

    private static final class Constructor extends OwnOperator {
        Constructor() {
            super("STRUCT", SqlKind.OTHER_FUNCTION);
        }

        @Override
        public RelDataType deriveType(SqlValidator validator, SqlValidatorScope scope, SqlCall call) {
            List<ColumnType.Member> fields = new ArrayList<>();
            Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
            for (List<SqlNode> field : Lists.partition(call.getOperandList(), 2)) {
                String name = ((SqlLiteral) field.get(0)).getValueAs(String.class);
                RelDataType given = validator.deriveType(scope, field.get(1));
                ColumnType type = SqlTypes.find(given);
                if (!names.add(name) || type == null) {
                    throw new Unsupported(
                            field.get(0).getParserPosition(),
                            type == null
                                    ? "a field cannot be of type " + given + "; CAST it"
                                    : "there is already a field " + name + "; names match in any letter case");
                }
                fields.add(new ColumnType.Member(name, type));
            }
            return SqlTypes.toCalcite(ColumnType.struct(fields));
        }

        @Override
        RexNode rewrite(RexCall call, RelDataType as, ExpressionRewriter rewriter) {
            List<RexNode> values = Lists.partition(call.getOperands(), 2).stream()
                    .map(field -> rewriter.whole(field.get(1)))
                    .toList();
            return rewriter.calls.ofArray(StructOperators.class, "construct", SqlTypes.held(as), as, values);
        }

        @Override
        String print(RexCall call, List<String> operands) {
            return IntStream.range(0, operands.size() / 2)
                    .mapToObj(i -> PlanLiterals.text(call.getOperands().get(2 * i)) + " := " + operands.get(2 * i + 1))
                    .collect(Collectors.joining(", ", "STRUCT(", ")"));
        }
    }
}
