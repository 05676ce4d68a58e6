package dev.braid.view.sql.internal.plan.algebra;

import dev.braid.connect.spi.ColumnType;
import dev.braid.view.sql.internal.code.PlannerOperators;
import dev.braid.view.sql.internal.code.SqlTypes;
import dev.braid.view.sql.internal.code.Unsupported;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlBasicFunction;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCallBinding;
import org.apache.calcite.sql.SqlInternalOperator;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlOperatorBinding;
import org.apache.calcite.sql.SqlOperatorTable;
import org.apache.calcite.sql.SqlWriter;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.OperandTypes;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.util.SqlBasicVisitor;
import org.apache.calcite.sql.util.SqlOperatorTables;
import org.apache.calcite.sql.util.SqlVisitor;

/** Calls that carry ksqlDB's clauses, and Braid's own notes, through Calcite. None is ever evaluated as written. */
public final class Markers {
    /** Stands in a join's condition for its WITHIN clause. The argument is the clause's index in the query. */
    public static final SqlOperator WITHIN =
            SqlBasicFunction.create("$WITHIN", ReturnTypes.BOOLEAN, OperandTypes.NUMERIC);

    /** Stands in a join's condition for FOR SYSTEM_TIME AS OF. The argument is the time. */
    public static final SqlOperator AS_OF = SqlBasicFunction.create("$AS_OF", ReturnTypes.BOOLEAN, OperandTypes.ANY);

    /** Its argument, in a column that is not taken for the key. */
    public static final SqlOperator AS_VALUE = SqlBasicFunction.create("AS_VALUE", ReturnTypes.ARG0, OperandTypes.ANY);

    public static final SqlOperator EXPLODE =
            SqlBasicFunction.create("EXPLODE", Markers::elementType, OperandTypes.ANY);

    /** A column of the query around a subquery, hidden from Calcite's check of GROUP BY. Unnesting takes it away. */
    public static final SqlOperator OUTER =
            new SqlInternalOperator("OUTER", SqlKind.OTHER, 100, true, ReturnTypes.ARG0, null, OperandTypes.ANY) {
                @Override
                public <R> void acceptCall(
                        SqlVisitor<R> visitor, SqlCall call, boolean expressions, SqlBasicVisitor.ArgHandler<R> args) {
                    // Its operand is qualified already, and is of no concern to any visitor.
                }

                @Override
                public void unparse(SqlWriter writer, SqlCall call, int left, int right) {
                    call.operand(0).unparse(writer, left, right);
                }
            };

    public static final SqlOperatorTable TABLE =
            SqlOperatorTables.of(WITHIN, AS_OF, AS_VALUE, EXPLODE, PlannerOperators.WINDOW_START);

    private Markers() {}

    public static boolean isCall(RexNode node, SqlOperator marker) {
        return node instanceof RexCall call && call.getOperator().equals(marker);
    }

    /** Whether a condition only stands for a clause of its join. */
    public static boolean marksJoin(RexNode condition) {
        return isCall(condition, WITHIN) || isCall(condition, AS_OF);
    }

    private static RelDataType elementType(SqlOperatorBinding call) {
        ColumnType array = SqlTypes.held(call.getOperandType(0));
        if (array.kind() != ColumnType.Kind.ARRAY) {
            throw new Unsupported(
                    call instanceof SqlCallBinding written ? written.getCall().getParserPosition() : SqlParserPos.ZERO,
                    "EXPLODE takes an ARRAY, and this is of type " + array + "; for a MAP, use EXPLODE(ENTRIES(…))");
        }
        return SqlTypes.toCalcite(array.element());
    }
}
