package dev.braid.view.sql.internal.plan;

import dev.braid.view.sql.internal.code.Rewrites;
import dev.braid.view.sql.internal.parse.Position;
import dev.braid.view.sql.internal.parse.Query;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlOrderBy;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlWith;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.util.SqlBasicVisitor;
import org.apache.calcite.sql.util.SqlShuttle;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** Puts ksqlDB's clauses and names back into a parsed query, as standard SQL that means the same. */
final class Dialect {
    private static final String START = "WINDOWSTART";
    private static final String END = "WINDOWEND";

    private Dialect() {}

    static SqlNode apply(SqlNode parsed, Query query) {
        SqlNode node = Objects.requireNonNull(parsed.accept(new Spellings()));
        if (!query.withins().isEmpty()) {
            markWithins(node, query);
        }
        if (query.window() != null) {
            window(node, query, query.window());
        }
        return node;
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
            SqlNode marker = Markers.WITHIN.createCall(at, SqlLiteral.createExactNumeric(Integer.toString(i), at));
            SqlJoin join = next.getValue();
            join.setOperand(5, SqlStdOperatorTable.AND.createCall(at, join.getCondition(), marker));
        }
    }

    /** Groups by the window's bounds too, and selects them, since they are part of a row's identity. */
    private static void window(SqlNode root, Query query, Query.Window window) {
        SqlNode body = root instanceof SqlOrderBy ordered ? ordered.query : root;
        body = body instanceof SqlWith with ? with.body : body;
        if (!(body instanceof SqlSelect select) || select.getGroup() == null) {
            throw window.at().refuse("WINDOW TUMBLING needs a SELECT with GROUP BY");
        }
        SqlParserPos at = place(window.at(), query);
        SqlNode size = SqlLiteral.createExactNumeric(Long.toString(window.size()), at);
        Function<String, SqlNode> bound = name -> {
            SqlNode start = Rewrites.WINDOW_START.createCall(at, new SqlIdentifier(Relation.ROWTIME, at), size);
            return name.equals(START) ? start : SqlStdOperatorTable.PLUS.createCall(at, start, size);
        };
        SqlShuttle bounds = new SqlShuttle() {
            @Override
            public SqlNode visit(SqlIdentifier name) {
                return boundNamed(name).map(bound).orElse(name);
            }

            @Override
            public @Nullable SqlNode visit(SqlCall call) {
                return call.isA(Set.of(SqlKind.AS))
                        ? SqlStdOperatorTable.AS.createCall(
                                call.getParserPosition(), call.operand(0).accept(this), call.operand(1))
                        : super.visit(call);
            }
        };
        List<String> missing = new ArrayList<>(List.of(START, END));
        SqlNodeList items = new SqlNodeList(select.getSelectList().getParserPosition());
        for (SqlNode item : select.getSelectList()) {
            SqlNode value = item.getKind() == SqlKind.AS ? ((SqlCall) item).operand(0) : item;
            boundNamed(value).ifPresent(missing::remove);
            SqlNode replaced = Objects.requireNonNull(item.accept(bounds));
            items.add(
                    boundNamed(item).isPresent()
                            ? SqlValidatorUtil.addAlias(replaced, Util.last(((SqlIdentifier) item).names))
                            : replaced);
        }
        missing.forEach(name -> items.add(SqlValidatorUtil.addAlias(bound.apply(name), name)));
        select.setSelectList(items);
        SqlNodeList groups =
                (SqlNodeList) Objects.requireNonNull(select.getGroup().accept(bounds));
        groups.add(bound.apply(START));
        groups.add(bound.apply(END));
        select.setGroupBy(groups);
        if (select.getHaving() != null) {
            select.setHaving(select.getHaving().accept(bounds));
        }
        if (select.getWhere() != null) {
            select.setWhere(select.getWhere().accept(bounds));
        }
    }

    private static Optional<String> boundNamed(SqlNode node) {
        return node instanceof SqlIdentifier name
                ? Stream.of(START, END)
                        .filter(Util.last(name.names)::equalsIgnoreCase)
                        .findAny()
                : Optional.empty();
    }

    private static SqlParserPos place(Position position, Query query) {
        Position inText = query.text().place(position);
        return new SqlParserPos(inText.line(), inText.column());
    }
}
