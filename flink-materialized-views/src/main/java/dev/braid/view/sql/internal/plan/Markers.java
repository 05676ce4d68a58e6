package dev.braid.view.sql.internal.plan;

import dev.braid.view.sql.internal.code.Rewrites;
import org.apache.calcite.sql.SqlBasicFunction;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlOperatorTable;
import org.apache.calcite.sql.type.OperandTypes;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.util.SqlOperatorTables;

/** Calls that carry ksqlDB's clauses through Calcite. None is ever evaluated as written. */
final class Markers {
    /** Stands in a join's condition for its WITHIN clause. The argument is the clause's index in the query. */
    static final SqlOperator WITHIN = SqlBasicFunction.create("$WITHIN", ReturnTypes.BOOLEAN, OperandTypes.NUMERIC);

    static final SqlOperatorTable TABLE = SqlOperatorTables.of(WITHIN, Rewrites.WINDOW_START);

    private Markers() {}
}
