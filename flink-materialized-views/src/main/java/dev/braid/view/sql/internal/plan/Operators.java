package dev.braid.view.sql.internal.plan;

import dev.braid.view.sql.internal.code.Rewrites;
import java.util.Map;
import org.apache.calcite.sql.SqlBasicFunction;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlOperatorTable;
import org.apache.calcite.sql.fun.SqlLibraryOperators;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.OperandTypes;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.util.SqlOperatorTables;
import org.jspecify.annotations.Nullable;

/** The functions that a query may call: the standard's, and the commonest of other dialects. */
final class Operators {
    /** Stands in a join's condition for its WITHIN clause. The argument is the clause's index in the query. */
    static final SqlOperator WITHIN = SqlBasicFunction.create("$WITHIN", ReturnTypes.BOOLEAN, OperandTypes.NUMERIC);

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
                    WITHIN,
                    Rewrites.WINDOW_START,
                    SqlLibraryOperators.BOOL_AND,
                    SqlLibraryOperators.BOOL_OR,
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

    private Operators() {}

    /** What computes an aggregate function, or null if nothing does. */
    static Op.@Nullable Function aggregate(SqlOperator function) {
        return switch (function.getKind()) {
            case COUNT -> Op.Function.COUNT;
            case SUM -> Op.Function.SUM;
            case AVG -> Op.Function.AVG;
            case MIN, ANY_VALUE -> Op.Function.MIN;
            case MAX -> Op.Function.MAX;
            default -> null;
        };
    }
}
