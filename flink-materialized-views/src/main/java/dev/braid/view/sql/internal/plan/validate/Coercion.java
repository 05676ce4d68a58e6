package dev.braid.view.sql.internal.plan.validate;

import dev.braid.connect.InputException;
import dev.braid.connect.spi.ColumnType;
import dev.braid.view.sql.internal.Values;
import dev.braid.view.sql.internal.code.SqlTypes;
import dev.braid.view.sql.internal.code.Unsupported;
import dev.braid.view.sql.internal.plan.model.PlanVersion;
import dev.braid.view.sql.internal.scalar.TimeFormats;
import dev.braid.view.sql.internal.scalar.TypeRules;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.sql.SqlBasicCall;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.type.SqlTypeMappingRule;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.apache.calcite.sql.validate.implicit.TypeCoercionImpl;
import org.jspecify.annotations.Nullable;

/** Calcite's implicit casts, without those that would fail on a word or round a number. */
final class Coercion extends TypeCoercionImpl {
    private static final Pattern NUMBER = Pattern.compile("[+-]?\\d{1,38}(?:\\.\\d{1,38})?");

    private static final Pattern MILLIS = Pattern.compile("(?i)ROWTIME|WINDOW_?(?:START|END)");

    private final PlanVersion version;

    Coercion(RelDataTypeFactory factory, SqlValidator validator, PlanVersion version) {
        super(factory, validator);
        this.version = version;
    }

    /** Calcite cannot spell a nested type. The plan gets that cast when its expressions are converted. */
    @Override
    protected boolean needToCast(SqlValidatorScope scope, SqlNode node, RelDataType target, SqlTypeMappingRule rule) {
        return !SqlTypes.isNested(target)
                && !SqlTypes.isNested(validator.deriveType(scope, node))
                && super.needToCast(scope, node, target, rule);
    }

    /** Calcite would cast a column of text wherever a number is needed, and the job would fail on the first word. */
    @Override
    protected boolean coerceOperandType(
            @Nullable SqlValidatorScope scope, SqlCall call, int index, RelDataType target) {
        SqlNode operand = call.getOperandList().get(index);
        if (scope != null
                && !(operand instanceof SqlLiteral)
                && !SqlTypeUtil.isString(target)
                && SqlTypeUtil.isCharacter(validator.deriveType(scope, operand))) {
            throw new Unsupported(
                    operand.getParserPosition(),
                    operand.toString().replace("`", "") + " is VARCHAR, but "
                            + call.getOperator().getName() + " needs "
                            + (SqlTypeUtil.isNumeric(target) ? "a number" : target.getSqlTypeName())
                            + " here; CAST it if that is what it holds"
                            + (call.getKind() == SqlKind.PLUS ? ", or join text with ||" : ""));
        }
        return super.coerceOperandType(scope, call, index, target);
    }

    /**
     * Calcite gives a literal of text the type of the integer beside it, and with it the whole of an IN list. Where
     * that would round '5.1', or narrow another value, the literals become the numbers that they spell.
     */
    void unquoteNumbers(SqlBasicCall call, SqlValidatorScope scope) {
        boolean listed = call.isA(Set.of(SqlKind.IN, SqlKind.NOT_IN)) && call.operand(1) instanceof SqlNodeList;
        if (version == PlanVersion.FIRST
                || !(listed
                        || call.isA(SqlKind.BINARY_COMPARISON)
                        || call.isA(SqlKind.BINARY_ARITHMETIC)
                        || call.getKind() == SqlKind.BETWEEN)) {
            return;
        }
        List<SqlNode> values = new ArrayList<>(call.getOperandList());
        if (listed) {
            values.addAll((SqlNodeList) values.remove(1));
        }
        if (values.stream().noneMatch(SqlCharStringLiteral.class::isInstance)) {
            return;
        }
        RelDataType first = values.stream()
                .filter(value -> !(value instanceof SqlCharStringLiteral))
                .findFirst()
                .map(value -> validator.deriveType(scope, value))
                .orElse(null);
        if (first == null
                || !SqlTypeUtil.isIntType(first)
                || values.stream().allMatch(value -> fits(unquoted(value), first, scope))) {
            return;
        }
        for (int i = 0; i < call.operandCount(); i++) {
            if (call.operand(i) instanceof SqlNodeList list) {
                call.setOperand(
                        i, new SqlNodeList(list.stream().map(Coercion::unquoted).toList(), list.getParserPosition()));
            } else {
                call.setOperand(i, unquoted(call.operand(i)));
            }
        }
    }

    /** ksqlDB's columns of milliseconds may be compared with the text of a time. */
    void countMillis(SqlBasicCall call, SqlValidatorScope scope) {
        if (!call.isA(SqlKind.BINARY_COMPARISON) && call.getKind() != SqlKind.BETWEEN) {
            return;
        }
        for (int i = 0; i < call.operandCount(); i++) {
            Instant time = call.operand(i) instanceof SqlCharStringLiteral text
                    ? TimeFormats.partial(text.getValueAs(String.class))
                    : null;
            if (time != null && call.getOperandList().stream().anyMatch(operand -> isMillis(operand, scope))) {
                call.setOperand(
                        i,
                        SqlLiteral.createExactNumeric(
                                Long.toString(time.toEpochMilli()),
                                call.operand(i).getParserPosition()));
            }
        }
    }

    /** A window's bound may have become an expression of ROWTIME. */
    private boolean isMillis(SqlNode node, SqlValidatorScope scope) {
        return validator.deriveType(scope, node).getSqlTypeName() == SqlTypeName.BIGINT
                && MILLIS.matcher(node.toString()).find();
    }

    /** In GREATEST and LEAST, a literal of text beside a date or a time is one too, as it is in a comparison. */
    void typeTimes(SqlBasicCall call, SqlValidatorScope scope) {
        if (!call.isA(Set.of(SqlKind.GREATEST_PG, SqlKind.LEAST_PG))) {
            return;
        }
        RelDataType time = call.getOperandList().stream()
                .map(operand -> validator.deriveType(scope, operand))
                .filter(SqlTypeUtil::isDatetime)
                .findFirst()
                .orElse(null);
        for (int i = 0; time != null && i < call.operandCount(); i++) {
            if (call.operand(i) instanceof SqlCharStringLiteral) {
                super.coerceOperandType(scope, call, i, time);
            }
        }
    }

    private boolean fits(SqlNode value, RelDataType target, SqlValidatorScope scope) {
        ColumnType wanted = SqlTypes.held(target);
        if (value instanceof SqlNumericLiteral literal) {
            BigDecimal number = literal.getValueAs(BigDecimal.class);
            try {
                return Values.decimal((Number) Values.cast(number, wanted)).compareTo(number) == 0;
            } catch (InputException outOfRange) {
                return false;
            }
        }
        ColumnType given = SqlTypes.find(validator.deriveType(scope, value));
        ColumnType both = given == null ? null : TypeRules.common(wanted, given);
        return both == null || TypeRules.sameForm(both, wanted);
    }

    private static SqlNode unquoted(SqlNode value) {
        String text = value instanceof SqlCharStringLiteral literal
                ? literal.getValueAs(String.class).strip()
                : "";
        return NUMBER.matcher(text).matches() ? SqlLiteral.createExactNumeric(text, value.getParserPosition()) : value;
    }
}
