package dev.braid.view.sql.internal.plan;

import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlOperatorTable;
import org.apache.calcite.sql.fun.SqlLibraryOperators;
import org.apache.calcite.sql.util.SqlOperatorTables;
import org.jspecify.annotations.Nullable;

/** The aggregates that a query may call. */
final class AggregateFunctions {
    /** Those beyond the standard's. */
    static final SqlOperatorTable TABLE =
            SqlOperatorTables.of(SqlLibraryOperators.BOOL_AND, SqlLibraryOperators.BOOL_OR);

    private AggregateFunctions() {}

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
