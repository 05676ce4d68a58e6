package dev.braid.view.sql.internal.plan;

import dev.braid.view.sql.internal.code.NestedCast;
import dev.braid.view.sql.internal.code.OwnOperator;
import dev.braid.view.sql.internal.code.ScalarOperator;
import dev.braid.view.sql.internal.code.SqlTypes;
import dev.braid.view.sql.internal.scalar.Operand;
import dev.braid.view.sql.internal.scalar.ScalarCall;
import dev.braid.view.sql.internal.scalar.ScalarForm;
import dev.braid.view.sql.internal.scalar.ScalarTable;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.calcite.sql.SqlBasicCall;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperatorTable;
import org.apache.calcite.sql.fun.SqlLibraryOperators;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.util.SqlOperatorTables;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.apache.calcite.sql2rel.SqlRexConvertletTable;
import org.apache.calcite.sql2rel.StandardConvertletTable;

/** The functions that a query may call: the standard's, and the commonest of other dialects. */
final class Operators {
    /** Names in ksqlDB and elsewhere, and what Calcite calls them. */
    static final Map<String, String> ALIASES = Map.of(
            "UCASE", "UPPER",
            "LCASE", "LOWER",
            "LEN", "CHAR_LENGTH",
            "LENGTH", "CHAR_LENGTH",
            "IFNULL", "COALESCE",
            "POW", "POWER",
            "EXTRACTJSONFIELD", "JSON_VALUE",
            "FROM_UNIXTIME", "TIMESTAMP_MILLIS",
            "UNIX_TIMESTAMP", "UNIX_MILLIS");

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
    static final SqlRexConvertletTable CONVERTLETS = call ->
            call.getOperator() instanceof OwnOperator own ? own::convert : StandardConvertletTable.INSTANCE.get(call);

    private Operators() {}

    /** All that a query of this script may call. */
    static SqlOperatorTable of(Script script) {
        return SqlOperatorTables.chain(AggregateFunctions.TABLE, Markers.TABLE, TABLE);
    }

    /** Gives a call Braid's own operator, where the types of its arguments ask for that and not for Calcite's. */
    static void choose(SqlBasicCall call, SqlValidator validator, SqlValidatorScope scope) {
        if (call.getOperator() instanceof OwnOperator) {
            return;
        }
        if (call.getKind() == SqlKind.CAST) {
            if (call.operandCount() == 2 && SqlTypes.isNested(validator.deriveType(scope, call.operand(0)))) {
                call.setOperator(new NestedCast(validator.deriveType(scope, call.operand(1))));
            }
            return;
        }
        String name = call.getOperator().getName().toUpperCase(Locale.ROOT);
        List<ScalarForm> forms = call.getOperator() instanceof SqlFunction ? ScalarTable.forms(name) : List.of();
        if (forms.stream().allMatch(ScalarForm::ofCalcite)) {
            return;
        }
        List<Operand> operands = ScalarOperator.operands(validator, scope, call);
        ScalarCall fit = operands == null ? null : ScalarCall.resolve(forms, operands);
        if (fit == null ? forms.stream().noneMatch(ScalarForm::ofCalcite) : !fit.isOfCalcite()) {
            call.setOperator(new ScalarOperator(name, forms));
        }
    }
}
