package dev.braid.view.sql.internal.plan.validate;

import dev.braid.view.sql.internal.code.Unsupported;
import java.util.Locale;
import java.util.Set;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlWithItem;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.util.SqlBasicVisitor;
import org.jspecify.annotations.Nullable;

/** Refuses valid SQL that no operator can keep up to date, while its place in the script is still known. */
final class Refusals {
    private Refusals() {}

    /** For what Calcite would only call unknown. */
    static void beforeValidation(SqlNode query) {
        Dialect.forEachCall(query, call -> {
            String name = call.getOperator().getName().toUpperCase(Locale.ROOT);
            FunctionRefusals.check(call);
            switch (call.getKind()) {
                case MATCH_RECOGNIZE, TABLESAMPLE -> throw refuse(call, name + " is not supported");
                case UNNEST ->
                    throw refuse(call, "UNNEST is not supported; use EXPLODE(array) in the list of a SELECT");
                case SNAPSHOT ->
                    throw refuse(call, "FOR SYSTEM_TIME AS OF goes after the table in stream JOIN table ON …");
                default -> {}
            }
            if (name.equals("SESSION") || (name.equals("HOP") && call.operandCount() == 3)) {
                throw refuse(
                        call,
                        name + "(…) is not supported here; write WINDOW "
                                + (name.equals("HOP") ? "HOPPING (SIZE …, ADVANCE BY …)" : "SESSION (30 MINUTES)")
                                + " before GROUP BY");
            } else if (name.equals("PROCTIME")) {
                throw refuse(
                        call,
                        "PROCTIME is not supported, since a replay would give other results; use ROWTIME, or for a"
                                + " table's current row a join without AS OF");
            } else if (name.equals("CUBE_EXPLODE")) {
                throw refuse(call, "CUBE_EXPLODE is not supported; EXPLODE an ARRAY of the combinations");
            }
            if (call instanceof SqlWithItem item && item.recursive.booleanValue()) {
                throw refuse(call, "recursive queries are not supported");
            }
            if (call instanceof SqlJoin join && join.getJoinType().name().contains("ASOF")) {
                throw refuse(call, "ASOF joins are not supported");
            }
        });
    }

    static void afterValidation(SqlNode query) {
        Dialect.forEachCall(query, call -> {
            SqlOperator operator = call.getOperator();
            if (call.getKind() == SqlKind.OVER && call.operand(0).getKind() != SqlKind.ROW_NUMBER) {
                String name = call.operand(0) instanceof SqlCall inner
                        ? inner.getOperator().getName().replaceFirst("\\$.*", "")
                        : "this";
                throw refuse(call, name + " with OVER is not supported; the only window function is ROW_NUMBER");
            }
            if (operator instanceof SqlAggFunction
                    && AggregateFunctions.aggregate(operator) == null
                    && !call.isA(Set.of(SqlKind.ROW_NUMBER, SqlKind.GROUPING))) {
                throw refuse(
                        call,
                        "the aggregate " + operator.getName() + " is not supported; " + AggregateFunctions.NAMES
                                + " are");
            }
        });
        query.accept(new SqlBasicVisitor<@Nullable Void>() {
            @Override
            public @Nullable Void visit(SqlIdentifier name) {
                if (name.isSimple()
                        && !name.isComponentQuoted(0)
                        && name.getSimple().matches("(?i)CURRENT_(DATE|TIME|TIMESTAMP|USER)|LOCALTIME(STAMP)?")) {
                    throw unsteady(name.getParserPosition(), name.getSimple());
                }
                return null;
            }
        });
    }

    static Unsupported unsteady(SqlParserPos at, String name) {
        return new Unsupported(
                at, name + " is not supported: a row must give the same value when it is deleted as when it came");
    }

    private static Unsupported refuse(SqlNode node, String reason) {
        return new Unsupported(node.getParserPosition(), reason);
    }
}
