package dev.braid.view.sql.internal.plan.validate;

import dev.braid.view.sql.internal.code.Unsupported;
import dev.braid.view.sql.internal.plan.algebra.Markers;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.calcite.runtime.CalciteException;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.util.SqlBasicVisitor;
import org.apache.calcite.sql.util.SqlShuttle;
import org.apache.calcite.sql.validate.SelectScope;
import org.apache.calcite.sql.validate.SqlQualified;
import org.apache.calcite.sql.validate.SqlValidatorImpl;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Within a subquery, a column of the query around it is a constant, so it may stand beside an aggregate without being
 * grouped. Calcite would refuse it, and so it is hidden in a call that Calcite's check does not look into.
 */
final class OuterColumns extends SqlShuttle {
    private final SqlSelect select;
    private final SelectScope scope;
    private final List<List<String>> grouped = new ArrayList<>();

    private OuterColumns(SqlValidatorImpl validator, SqlSelect select) {

        this.select = select;
        this.scope = Objects.requireNonNull(validator.getRawSelectScope(select));
    }

    /** Call it once the FROM clause is valid. */
    static void allow(SqlValidatorImpl validator, SqlSelect select) {
        if (validator.isAggregate(select)) {
            new OuterColumns(validator, select).rewrite();
        }
    }

    private void rewrite() {
        if (select.getGroup() != null) {
            columns(select.getGroup()).forEach(column -> grouped.add(column.identifier.names));
        }
        SqlNodeList items = select.getSelectList();
        for (int i = 0; i < items.size(); i++) {
            SqlNode item = items.get(i);
            SqlNode hidden = Objects.requireNonNull(item.accept(this));
            items.set(
                    i,
                    item instanceof SqlIdentifier name && hidden instanceof SqlCall
                            ? SqlValidatorUtil.addAlias(hidden, Util.last(name.names))
                            : hidden);
        }
        if (select.getHaving() != null) {
            select.setHaving(select.getHaving().accept(this));
        }
        SqlNodeList order = select.getOrderList();
        for (int i = 0; order != null && i < order.size(); i++) {
            order.set(i, order.get(i).accept(new SqlShuttle() {
                @Override
                public @Nullable SqlNode visit(SqlIdentifier name) {
                    return isAlias(name) ? name : OuterColumns.this.visit(name);
                }

                @Override
                public @Nullable SqlNode visit(SqlCall call) {
                    return isClosed(call) || AggregateFunctions.isCall(call) ? call : super.visit(call);
                }
            }));
        }
    }

    private boolean isAlias(SqlIdentifier name) {
        return name.isSimple()
                && select.getSelectList().stream()
                        .anyMatch(item -> name.getSimple().equalsIgnoreCase(SqlValidatorUtil.alias(item)));
    }

    @Override
    public SqlNode visit(SqlIdentifier name) {
        SqlQualified column = resolve(name);
        return column != null && isOuter(column) && !grouped.contains(column.identifier.names)
                ? Markers.OUTER.createCall(name.getParserPosition(), column.identifier)
                : name;
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // A shuttle returns the same node for one that it leaves alone.
    public @Nullable SqlNode visit(SqlCall call) {
        if (AggregateFunctions.isCall(call)) {
            List<SqlQualified> read = columns(call);
            if (!read.isEmpty() && read.stream().allMatch(this::isOuter)) {
                throw new Unsupported(
                        call.getParserPosition(),
                        "an aggregate of only outer columns belongs to the query around this one; compute it there,"
                                + " and refer to the result");
            }
            return call;
        } else if (call.getKind() == SqlKind.AS) {
            SqlNode value = call.operand(0).accept(this);
            return value == call.operand(0)
                    ? call
                    : SqlStdOperatorTable.AS.createCall(call.getParserPosition(), value, call.operand(1));
        }
        return isClosed(call) ? call : super.visit(call);
    }

    /** Whether the names in it have a scope of their own. */
    private static boolean isClosed(SqlCall call) {
        return call.isA(SqlKind.QUERY) || call.isA(Set.of(SqlKind.SCALAR_QUERY, SqlKind.LAMBDA));
    }

    private List<SqlQualified> columns(SqlNode node) {
        List<SqlQualified> found = new ArrayList<>();
        node.accept(new SqlBasicVisitor<@Nullable Void>() {
            @Override
            public @Nullable Void visit(SqlIdentifier name) {
                SqlQualified column = resolve(name);
                if (column != null) {
                    found.add(column);
                }
                return null;
            }
        });
        return found;
    }

    private @Nullable SqlQualified resolve(SqlIdentifier name) {
        try {
            return name.isStar() ? null : scope.fullyQualify(name);
        } catch (CalciteException noColumn) {
            // It is an alias or a mistake, and Calcite will say which.
            return null;
        }
    }

    private boolean isOuter(SqlQualified column) {
        return column.namespace != null && !scope.getChildren().contains(column.namespace);
    }
}
