package dev.braid.view.sql.internal.plan;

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
import org.apache.calcite.sql.SqlWindowTableFunction;
import org.apache.calcite.sql.SqlWithItem;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.util.SqlBasicVisitor;
import org.jspecify.annotations.Nullable;

/** Refuses valid SQL that no operator can keep up to date, while its place in the script is still known. */
final class Refusals {
    private static final Set<String> BY_OFFSET =
            Set.of("LATEST_BY_OFFSET", "EARLIEST_BY_OFFSET", "TOPK", "TOPKDISTINCT");

    private Refusals() {}

    /** For what Calcite would only call unknown. */
    static void beforeValidation(SqlNode query) {
        Dialect.forEachCall(query, call -> {
            String name = call.getOperator().getName().toUpperCase(Locale.ROOT);
            FunctionRefusals.check(call);
            if (BY_OFFSET.contains(name)) {
                throw refuse(call, name + " is not supported; filter on ROW_NUMBER() OVER (PARTITION BY … ORDER BY …)");
            }
            switch (call.getKind()) {
                case UNNEST, MATCH_RECOGNIZE, TABLESAMPLE, SNAPSHOT -> throw refuse(call, name + " is not supported");
                default -> {}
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
                        ? inner.getOperator().getName()
                        : "this";
                throw refuse(call, name + " with OVER is not supported; the only window function is ROW_NUMBER");
            }
            if (operator instanceof SqlAggFunction
                    && AggregateFunctions.aggregate(operator) == null
                    && !call.isA(Set.of(SqlKind.ROW_NUMBER, SqlKind.GROUPING))) {
                throw refuse(
                        call,
                        "the aggregate " + operator.getName() + " is not supported; COUNT, SUM, AVG, MIN and MAX are");
            }
            if (operator instanceof SqlWindowTableFunction
                    && !operator.getName().equals("TUMBLE")) {
                throw refuse(call, operator.getName() + " windows are not supported; only TUMBLE is");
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
