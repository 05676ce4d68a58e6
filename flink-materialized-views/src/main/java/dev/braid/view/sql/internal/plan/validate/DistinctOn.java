package dev.braid.view.sql.internal.plan.validate;

import dev.braid.view.sql.internal.code.Unsupported;
import dev.braid.view.sql.internal.parse.DistinctOnText;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.SqlOrderBy;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.SqlWindow;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.util.SqlShuttle;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.jspecify.annotations.Nullable;

/** PostgreSQL's DISTINCT ON keeps the first row of each group, by the query's ORDER BY. That is a top 1. */
public final class DistinctOn {
    private DistinctOn() {}

    /** Turns each clause that {@link DistinctOnText} has marked into a QUALIFY, in place. */
    public static SqlNode apply(SqlNode query) {
        // An ORDER BY is met before the SELECT that it wraps.
        Dialect.forEachCall(query, call -> {
            SqlSelect select = Dialect.outermost(call);
            if (select != null
                    && select.getSelectList().get(0) instanceof SqlCall on
                    && on.getOperator().getName().equals(DistinctOnText.MARKER)) {
                select.getSelectList().remove(0);
                qualify(select, on, call instanceof SqlOrderBy ordered ? ordered.orderList : SqlNodeList.EMPTY);
            }
        });
        return query;
    }

    private static void qualify(SqlSelect select, SqlCall on, SqlNodeList order) {
        SqlParserPos at = on.getParserPosition();
        if (on.operandCount() == 0) {
            throw new Unsupported(at, "DISTINCT ON needs an expression, as in DISTINCT ON (id)");
        }
        if (select.getQualify() != null) {
            throw new Unsupported(at, "a SELECT may have DISTINCT ON or QUALIFY; put the other in a subquery");
        }
        SqlNode window = SqlWindow.create(
                null,
                null,
                terms(on.getOperandList(), select, at),
                terms(order, select, at),
                SqlLiteral.createBoolean(false, at),
                null,
                null,
                null,
                at);
        SqlNode rank = SqlStdOperatorTable.OVER.createCall(at, SqlStdOperatorTable.ROW_NUMBER.createCall(at), window);
        select.setQualify(SqlStdOperatorTable.EQUALS.createCall(at, rank, SqlLiteral.createExactNumeric("1", at)));
    }

    private static SqlNodeList terms(List<? extends SqlNode> written, SqlSelect select, SqlParserPos at) {
        return new SqlNodeList(written.stream().map(term -> term(term, select)).toList(), at);
    }

    /** A copy, since the validator changes what it is given. A window takes no ordinal, so that becomes a name. */
    private static SqlNode term(SqlNode term, SqlSelect select) {
        if (term instanceof SqlCall call
                && call.isA(Set.of(SqlKind.DESCENDING, SqlKind.NULLS_FIRST, SqlKind.NULLS_LAST))) {
            return call.getOperator().createCall(call.getParserPosition(), term(call.operand(0), select));
        }
        if (term instanceof SqlNumericLiteral ordinal && ordinal.isInteger()) {
            return item(ordinal, select.getSelectList());
        }
        return Objects.requireNonNull(term.accept(new SqlShuttle() {
            @Override
            public SqlNode visit(SqlIdentifier name) {
                return name.clone(name.getParserPosition());
            }

            @Override
            public @Nullable SqlNode visit(SqlCall call) {
                CallCopyingArgHandler copy = new CallCopyingArgHandler(call, true);
                call.getOperator().acceptCall(this, call, false, copy);
                return copy.result();
            }
        }));
    }

    private static SqlNode item(SqlNumericLiteral ordinal, SqlNodeList items) {
        SqlParserPos at = ordinal.getParserPosition();
        double place = ordinal.getValueAs(Double.class);
        if (place < 1
                || place > items.size()
                || items.stream().limit((long) place).anyMatch(item -> item instanceof SqlIdentifier n && n.isStar())) {
            throw new Unsupported(at, "with DISTINCT ON, " + ordinal + " is the place of no written column; name it");
        }
        int index = (int) place - 1;
        SqlNode item = items.get(index);
        if (item instanceof SqlIdentifier name) {
            return name.clone(at);
        }
        if (item.getKind() != SqlKind.AS) {
            items.set(index, SqlValidatorUtil.addAlias(item, SqlUtil.deriveAliasFromOrdinal(index)));
        }
        return new SqlIdentifier(SqlValidatorUtil.alias(items.get(index), index), at);
    }
}
