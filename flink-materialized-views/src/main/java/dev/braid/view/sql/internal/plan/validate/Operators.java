package dev.braid.view.sql.internal.plan.validate;

import dev.braid.view.sql.internal.code.Convertlets;
import dev.braid.view.sql.internal.code.NestedCast;
import dev.braid.view.sql.internal.code.OwnOperator;
import dev.braid.view.sql.internal.code.ScalarOperator;
import dev.braid.view.sql.internal.code.SqlTypes;
import dev.braid.view.sql.internal.code.Twin;
import dev.braid.view.sql.internal.plan.algebra.Markers;
import dev.braid.view.sql.internal.plan.model.ScriptCatalog;
import dev.braid.view.sql.internal.scalar.Operand;
import dev.braid.view.sql.internal.scalar.ScalarCall;
import dev.braid.view.sql.internal.scalar.ScalarForm;
import dev.braid.view.sql.internal.scalar.ScalarTable;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlBasicCall;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlOperatorTable;
import org.apache.calcite.sql.fun.SqlLibraryOperators;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.util.SqlOperatorTables;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.apache.calcite.sql2rel.SqlRexConvertletTable;

/** The functions that a query may call: the standard's, and the commonest of other dialects. */
public final class Operators {

    static final SqlOperatorTable TABLE = SqlOperatorTables.chain(
            SqlStdOperatorTable.instance(),
            SqlOperatorTables.of(
                    SqlLibraryOperators.CONCAT_FUNCTION_WITH_NULL,
                    SqlLibraryOperators.CONCAT_WS,
                    SqlLibraryOperators.ENDS_WITH,
                    SqlLibraryOperators.GREATEST_PG,
                    SqlLibraryOperators.IF,
                    SqlLibraryOperators.ILIKE,
                    SqlLibraryOperators.INFIX_CAST,
                    SqlLibraryOperators.INSTR,
                    SqlLibraryOperators.LEAST_PG,
                    SqlLibraryOperators.LEFT,
                    SqlLibraryOperators.LPAD,
                    SqlLibraryOperators.LTRIM,
                    SqlLibraryOperators.MD5,
                    SqlLibraryOperators.NOT_ILIKE,
                    SqlLibraryOperators.REGEXP_EXTRACT,
                    SqlLibraryOperators.REGEXP_LIKE,
                    SqlLibraryOperators.REGEXP_REPLACE_3,
                    SqlLibraryOperators.REGEXP_SUBSTR,
                    SqlLibraryOperators.REPEAT,
                    SqlLibraryOperators.REVERSE,
                    SqlLibraryOperators.RIGHT,
                    SqlLibraryOperators.RPAD,
                    SqlLibraryOperators.RTRIM,
                    SqlLibraryOperators.SPLIT_PART,
                    SqlLibraryOperators.STARTS_WITH,
                    SqlLibraryOperators.SUBSTR_POSTGRESQL,
                    SqlLibraryOperators.TIMESTAMP_MILLIS,
                    SqlLibraryOperators.TIMESTAMP_SECONDS,
                    SqlLibraryOperators.UNIX_MILLIS));

    /** How each call becomes an expression of the plan. */
    static final SqlRexConvertletTable CONVERTLETS =
            call -> call.getKind() == SqlKind.CAST ? ConstantFolder::convertCast : Convertlets.of(call);

    /** All that the validator looks up by name. */
    static final SqlOperatorTable ALL = SqlOperatorTables.chain(AggregateFunctions.TABLE, Markers.TABLE, TABLE);

    private Operators() {}

    /** Gives a call Braid's own operator, where the types of its arguments ask for that and not for Calcite's. */
    static void choose(SqlBasicCall call, SqlValidator validator, SqlValidatorScope scope, ScriptCatalog catalog) {
        if (call.getOperator() instanceof OwnOperator) {
            return;
        }
        if (call.getKind() == SqlKind.OVER && call.operand(0) instanceof SqlCall inner) {
            FunctionRefusals.requireAggregate(inner, catalog);
        }
        if (call.getKind() == SqlKind.CAST) {
            if (call.operandCount() == 2 && SqlTypes.isNested(validator.deriveType(scope, call.operand(0)))) {
                call.setOperator(new NestedCast(validator.deriveType(scope, call.operand(1))));
            }
            return;
        }
        String name = call.getOperator().getName().toUpperCase(Locale.ROOT);
        if (!(call.getOperator() instanceof SqlFunction function)
                || !function.getNameAsId().isSimple()) {
            return;
        }
        ScalarOperator declared = catalog.functions().operator(name);
        if (declared != null) {
            call.setOperator(declared);
            return;
        }
        FunctionRefusals.requireListed(call, catalog);
        if (name.matches("CHAR(ACTER)?_LENGTH")
                && call.operandCount() == 1
                && SqlTypeUtil.isBinary(validator.deriveType(scope, call.operand(0)))) {
            call.setOperator(Twin.lengthOfBytes());
            return;
        }
        List<ScalarForm> forms = ScalarTable.forms(name);
        if (forms.stream().allMatch(ScalarForm::ofCalcite)) {
            return;
        }
        List<Operand> operands = ScalarOperator.operands(validator, scope, call);
        ScalarCall fit = operands == null ? null : ScalarCall.resolve(forms, operands);
        if (fit == null ? forms.stream().noneMatch(ScalarForm::ofCalcite) : !fit.isOfCalcite()) {
            call.setOperator(new ScalarOperator(name, forms));
        }
    }

    /** Whether a script can call a function of this name in capitals without registering it. */
    public static boolean isBuiltIn(String name) {
        return !ScalarTable.forms(name).isEmpty()
                || Set.of("ARRAY", "MAP", "STRUCT", "COUNT_DISTINCT").contains(name)
                || FunctionRefusals.isUnsteady(name)
                || AggregateFunctions.isOwn(name)
                || ALL.getOperatorList().stream()
                        .anyMatch(operator -> operator.getName().equalsIgnoreCase(name));
    }

    /** The names of the aggregates that the validator looks up, whether or not Braid can compute them. */
    static Stream<String> aggregateNames() {
        return ALL.getOperatorList().stream().filter(SqlOperator::isAggregator).map(SqlOperator::getName);
    }
}
