package dev.braid.view.sql.internal.code;

import com.google.common.collect.Lists;
import dev.braid.connect.InputException;
import dev.braid.connect.spi.ColumnType;
import dev.braid.view.sql.internal.scalar.CollectionScalars;
import dev.braid.view.sql.internal.scalar.Conversions;
import dev.braid.view.sql.internal.scalar.Operand;
import dev.braid.view.sql.internal.scalar.ScalarCall;
import dev.braid.view.sql.internal.scalar.ScalarForm;
import dev.braid.view.sql.internal.scalar.ScalarTable;
import dev.braid.view.sql.internal.scalar.TypeRules;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.apache.calcite.sql2rel.SqlRexContext;
import org.jspecify.annotations.Nullable;

/**
 * A function whose forms are in {@link ScalarTable}, or are a user's. The public static method is for generated code.
 */
public final class ScalarOperator extends OwnOperator {
    public static final ScalarOperator ARRAY = new ScalarOperator("ARRAY", CollectionScalars.ARRAY);
    public static final ScalarOperator MAP = new ScalarOperator("MAP", CollectionScalars.MAP);
    public static final ScalarOperator SUBSCRIPT = new ScalarOperator("ITEM", CollectionScalars.SUBSCRIPT);

    /** The operators whose functions have other names in the table. */
    private static final Map<String, String> SIGNS =
            Map.of("&", "BITAND", "^", "BITXOR", "<<", "LEFTSHIFT", "CHARACTER_LENGTH", "CHAR_LENGTH");

    private final List<ScalarForm> forms;

    /** Its name in a plan, which the uid of a query digests. */
    private final String planned;

    public ScalarOperator(String name, List<ScalarForm> forms) {
        this(name, name, forms);
    }

    private ScalarOperator(String name, String planned, List<ScalarForm> forms) {
        super(name, SqlKind.OTHER_FUNCTION);
        this.planned = planned;
        this.forms = forms;
    }

    /** A user's function, whose types are part of a uid. */
    static ScalarOperator declared(ScalarForm form) {
        return new ScalarOperator(form.name(), form.usage(), List.of(form));
    }

    private record Invocation(ScalarCall call, ColumnType type, boolean exact) implements Serializable {}

    /** What is known of the arguments of a call as it was written, or null if one is of no column's type. */
    public static @Nullable List<Operand> operands(SqlValidator validator, SqlValidatorScope scope, SqlCall call) {
        List<Operand> operands = new ArrayList<>();
        for (SqlNode node : call.getOperandList()) {
            RelDataType type = validator.deriveType(scope, node);
            if (SqlTypes.find(type) == null) {
                return null;
            }
            operands.add(
                    operand(type, node instanceof SqlCharStringLiteral text ? text.getValueAs(String.class) : null));
        }
        return operands;
    }

    private static Operand operand(RelDataType type, @Nullable String text) {
        return new Operand(SqlTypeUtil.isNull(type) ? null : SqlTypes.held(type), text);
    }

    @Override
    public RelDataType deriveType(SqlValidator validator, SqlValidatorScope scope, SqlCall call) {
        List<Operand> operands = operands(validator, scope, call);
        ScalarCall bound = operands == null ? null : ScalarCall.resolve(forms, operands);
        if (operands == null || bound == null) {
            throw new Unsupported(
                    call.getParserPosition(),
                    misfit(call.getOperandList().stream()
                            .map(node -> SqlTypes.describe(validator.deriveType(scope, node)))
                            .collect(Collectors.joining(", "))));
        }
        for (int i = 0; i < operands.size(); i++) {
            String text = operands.get(i).text();
            try {
                if (text != null) {
                    bound.checkLiteral(i, text);
                }
            } catch (InputException e) {
                throw new Unsupported(call.operand(i).getParserPosition(), String.valueOf(e.getMessage()), e);
            }
        }
        return SqlTypes.toCalcite(bound.result());
    }

    @Override
    public RexNode convert(SqlRexContext context, SqlCall call) {
        return planned.equals(getName())
                ? super.convert(context, call)
                : new ScalarOperator(planned, forms).convert(context, call);
    }

    private String misfit(String types) {
        return switch (getName()) {
            case "ARRAY" -> "an array's elements need one type, and these are " + types + "; CAST them";
            case "MAP" ->
                "a map's keys need one type that is not nested, and so do its values, nested or not; these are "
                        + types;
            case "ITEM" -> "a subscript is an integer for an array and a key for a map, and here the two are " + types;
            default ->
                forms.get(0).name() + " does not take (" + types + "); there is "
                        + forms.stream().map(ScalarForm::usage).collect(Collectors.joining(" and "));
        };
    }

    @Override
    RexNode rewrite(RexCall call, RelDataType as, ExpressionRewriter rewriter) {
        return Objects.requireNonNull(invocation(forms, call.getOperands(), call.getType(), as, rewriter));
    }

    /** A call of Calcite's operator that the table has code for, or null. The operands are not rewritten yet. */
    static @Nullable RexNode mended(RexCall call, ExpressionRewriter rewriter) {
        String name = call.getOperator().getName();
        List<ScalarForm> forms = ScalarTable.forms(SIGNS.getOrDefault(name, name));
        if (forms.isEmpty()) {
            return null;
        }
        List<RexNode> operands = new ArrayList<>(call.getOperands());
        if (call.isA(SqlKind.TRIM) && operands.get(0) instanceof RexLiteral ends) {
            operands.set(0, rewriter.rex.makeLiteral(String.valueOf(ends.getValue())));
        }
        return invocation(
                forms.stream().filter(ScalarForm::ofCalcite).toList(),
                operands,
                call.getType(),
                call.getType(),
                rewriter);
    }

    /** A call of the first form that the operands fit, or null. They are not rewritten yet. */
    static @Nullable RexNode invocation(
            List<ScalarForm> forms,
            List<RexNode> operands,
            RelDataType type,
            RelDataType as,
            ExpressionRewriter rewriter) {
        if (operands.stream().anyMatch(node -> SqlTypes.find(node.getType()) == null)) {
            return null;
        }
        ScalarCall bound = ScalarCall.resolve(
                forms,
                operands.stream()
                        .map(node -> operand(node.getType(), PlanLiterals.text(node)))
                        .toList());
        return bound == null
                ? null
                : rewriter.calls.ofArray(
                        ScalarOperator.class,
                        "invoke",
                        new Invocation(bound, SqlTypes.held(type), as.equals(ExactTimes.ANY)),
                        as,
                        operands.stream().map(rewriter::whole).toList());
    }

    public static @Nullable Object invoke(Object how, @Nullable Object[] values) {
        Invocation invocation = (Invocation) how;
        ScalarCall call = invocation.call;
        for (int i = 0; i < values.length; i++) {
            values[i] = Functions.external(values[i], call.given(i));
        }
        Object result = call.apply(values);
        if (invocation.type.kind().isNested() && !TypeRules.sameForm(call.result(), invocation.type)) {
            return Conversions.cast(result, call.result(), invocation.type);
        }
        result = Functions.external(result, invocation.type);
        return invocation.exact ? result : Functions.internal(result);
    }

    @Override
    String print(RexCall call, List<String> operands) {
        return switch (getName()) {
            case "ARRAY" -> "ARRAY" + operands;
            case "ITEM" -> operands.get(0) + "[" + operands.get(1) + "]";
            case "MAP" ->
                Lists.partition(operands, 2).stream()
                        .map(entry -> String.join(" := ", entry))
                        .collect(Collectors.joining(", ", "MAP(", ")"));
            default -> forms.get(0).name() + "(" + String.join(", ", operands) + ")";
        };
    }
}
