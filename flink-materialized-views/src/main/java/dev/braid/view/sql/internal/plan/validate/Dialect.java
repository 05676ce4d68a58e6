package dev.braid.view.sql.internal.plan.validate;

import dev.braid.view.sql.internal.code.Unsupported;
import dev.braid.view.sql.internal.parse.Position;
import dev.braid.view.sql.internal.parse.Query;
import dev.braid.view.sql.internal.plan.algebra.Markers;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.calcite.sql.JoinConditionType;
import org.apache.calcite.sql.SqlBasicCall;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOrderBy;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlSnapshot;
import org.apache.calcite.sql.SqlTableRef;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.SqlWith;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.util.SqlBasicVisitor;
import org.jspecify.annotations.Nullable;

/** Puts ksqlDB's clauses and names back into a parsed query, as standard SQL that means the same. */
public final class Dialect {
    private Dialect() {}

    /** Windows close only {@code onEventTime}; otherwise their bounds are groups like any other. */
    public static SqlNode apply(SqlNode parsed, Query query, boolean onEventTime) {
        SqlNode node = Objects.requireNonNull(AggregateFunctions.resolve(parsed).accept(new Spellings()));
        markWithins(node, query);
        forEachCall(node, Dialect::markAsOf);
        if (query.window() != null) {
            new WindowClause(query, query.window(), onEventTime).apply(outermost(node));
        }
        if (!query.partitionBy().isEmpty() && node instanceof SqlOrderBy keyed) {
            for (int i = 0; i < keyed.orderList.size(); i++) {
                SqlNode part = keyed.orderList.get(i);
                if (part.isA(Set.of(SqlKind.DESCENDING, SqlKind.NULLS_FIRST, SqlKind.NULLS_LAST))) {
                    throw new Unsupported(
                            part.getParserPosition(), "PARTITION BY takes expressions, with no direction");
                } else if (part instanceof SqlLiteral) {
                    // A number would be taken for a column's place.
                    keyed.orderList.set(i, Markers.AS_VALUE.createCall(part.getParserPosition(), part));
                }
            }
        }
        return node;
    }

    /** The query's own SELECT, unless it is a union or the like. */
    static @Nullable SqlSelect outermost(SqlNode root) {
        SqlNode body = root instanceof SqlOrderBy ordered ? ordered.query : root;
        body = body instanceof SqlWith with ? with.body : body;
        return body instanceof SqlSelect select ? select : null;
    }

    /** Visits every call, outermost first. */
    static void forEachCall(SqlNode root, Consumer<SqlCall> action) {
        root.accept(new SqlBasicVisitor<@Nullable Void>() {
            @Override
            public @Nullable Void visit(SqlCall call) {
                action.accept(call);
                return super.visit(call);
            }
        });
    }

    static SqlParserPos place(Position position, Query query) {
        Position inText = query.text().place(position);
        return new SqlParserPos(inText.line(), inText.column());
    }

    /** A WITHIN belongs to the join whose condition comes next. */
    private static void markWithins(SqlNode root, Query query) {
        TreeMap<Position, SqlJoin> joins = new TreeMap<>();
        forEachCall(root, call -> {
            if (call instanceof SqlJoin join && join.getCondition() != null) {
                SqlParserPos at = join.getCondition().getParserPosition();
                joins.put(query.locate(at.getLineNum(), at.getColumnNum()), join);
            }
        });
        for (int i = 0; i < query.withins().size(); i++) {
            Position within = query.withins().get(i).at();
            Map.Entry<Position, SqlJoin> next = joins.ceilingEntry(within);
            if (next == null) {
                throw within.refuse("WITHIN goes between the stream that is joined and ON");
            }
            SqlParserPos at = place(within, query);
            mark(
                    next.getValue(),
                    Markers.WITHIN.createCall(at, SqlLiteral.createExactNumeric(Integer.toString(i), at)));
        }
    }

    /** Moves a table's FOR SYSTEM_TIME AS OF into the condition of its join. */
    private static void markAsOf(SqlCall call) {
        if (call instanceof SqlJoin join
                && join.getConditionType() == JoinConditionType.ON
                && SqlUtil.stripAs(join.getRight()) instanceof SqlSnapshot snapshot) {
            SqlNode table = snapshot.getTableRef() instanceof SqlTableRef reference
                    ? reference.operand(0)
                    : snapshot.getTableRef();
            if (join.getRight() instanceof SqlBasicCall aliased) {
                aliased.setOperand(0, table);
            } else {
                join.setRight(table);
            }
            mark(join, Markers.AS_OF.createCall(snapshot.getPeriod().getParserPosition(), snapshot.getPeriod()));
        }
    }

    private static void mark(SqlJoin join, SqlNode marker) {
        join.setOperand(5, SqlStdOperatorTable.AND.createCall(marker.getParserPosition(), join.getCondition(), marker));
    }
}
