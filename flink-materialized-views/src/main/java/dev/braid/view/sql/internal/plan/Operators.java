package dev.braid.view.sql.internal.plan;

import java.util.Map;
import org.apache.calcite.sql.SqlOperatorTable;
import org.apache.calcite.sql.fun.SqlLibraryOperators;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.util.SqlOperatorTables;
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
    static final SqlRexConvertletTable CONVERTLETS = StandardConvertletTable.INSTANCE;

    private Operators() {}

    /** All that a query of this script may call. */
    static SqlOperatorTable of(Script script) {
        return SqlOperatorTables.chain(AggregateFunctions.TABLE, Markers.TABLE, TABLE);
    }
}
