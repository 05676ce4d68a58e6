package dev.braid.view.sql.internal.plan.validate;

import dev.braid.view.sql.internal.Column;
import dev.braid.view.sql.internal.code.Unsupported;
import dev.braid.view.sql.internal.parse.Query;
import dev.braid.view.sql.internal.plan.model.Relation;
import dev.braid.view.sql.internal.plan.model.ScriptCatalog;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.calcite.sql.JoinConditionType;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlOrderBy;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.SqlWith;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.jspecify.annotations.Nullable;

/**
 * Names the columns of a created stream or table as ksqlDB does, where its FROM is named relations with JOIN … ON. A
 * star gives every column its source's alias as a prefix, and so does a column whose name two sources have.
 */
public final class JoinColumns {
    public static final String ROWKEY = "ROWKEY";

    private final ScriptCatalog catalog;
    private final Query query;

    /** By their aliases, in the order of FROM. */
    private final Map<String, Relation> sources = new LinkedHashMap<>();

    private @Nullable String rowKeyColumn;

    private JoinColumns(ScriptCatalog catalog, Query query) {
        this.catalog = catalog;
        this.query = query;
    }

    /** Returns the name of the column that selects ROWKEY, if one does. */
    public static @Nullable String name(SqlNode root, ScriptCatalog catalog, Query query) {
        SqlSelect select = Dialect.outermost(root);
        JoinColumns columns = new JoinColumns(catalog, query);
        boolean hasWith = (root instanceof SqlOrderBy ordered ? ordered.query : root) instanceof SqlWith;
        if (select != null && !hasWith && select.getFrom() instanceof SqlJoin join && columns.addSources(join)) {
            SqlNodeList items = new SqlNodeList(select.getSelectList().getParserPosition());
            select.getSelectList().forEach(item -> columns.add(item, join, items));
            if (root instanceof SqlOrderBy ordered) {
                ordered.orderList.replaceAll(key -> qualified(key, select.getSelectList()));
            }
            select.setSelectList(items);
        }
        return columns.rowKeyColumn;
    }

    /** In PARTITION BY and ORDER BY a selected column may go by its own name, which it is about to lose. */
    private static SqlNode qualified(SqlNode key, SqlNodeList selected) {
        return key instanceof SqlIdentifier name && name.isSimple()
                ? selected.stream()
                        .filter(item -> name.getSimple().equalsIgnoreCase(SqlValidatorUtil.alias(item)))
                        .findFirst()
                        .map(item -> item instanceof SqlIdentifier ? item.clone(key.getParserPosition()) : key)
                        .orElse(key)
                : key;
    }

    private boolean addSources(SqlNode from) {
        if (from instanceof SqlJoin join) {
            return join.getConditionType() == JoinConditionType.ON
                    && addSources(join.getLeft())
                    && addSources(join.getRight());
        }
        Relation relation = SqlUtil.stripAs(from) instanceof SqlIdentifier name
                        && name.isSimple()
                        && (!(from instanceof SqlCall aliased) || aliased.operandCount() == 2)
                ? catalog.find(name.getSimple())
                : null;
        return relation != null && sources.put(Objects.requireNonNull(SqlValidatorUtil.alias(from)), relation) == null;
    }

    private void add(SqlNode item, SqlJoin join, SqlNodeList items) {
        SqlParserPos at = item.getParserPosition();
        if (SqlUtil.stripAs(item) instanceof SqlIdentifier name
                && name.isSimple()
                && name.getSimple().equalsIgnoreCase(ROWKEY)
                && holders(ROWKEY) == 0) {
            rowKeyColumn = Objects.requireNonNull(SqlValidatorUtil.alias(item));
            items.add(SqlValidatorUtil.addAlias(rowKey(join), rowKeyColumn));
        } else if (!(item instanceof SqlIdentifier name)) {
            items.add(item);
        } else if (name.isStar()) {
            int before = items.size();
            sources.forEach((alias, relation) -> {
                if (name.names.size() == 1 || (name.names.size() == 2 && alias.equalsIgnoreCase(name.names.get(0)))) {
                    relation.columns()
                            .forEach(column ->
                                    items.add(prefixed(new SqlIdentifier(List.of(alias, column.name()), at))));
                }
            });
            if (items.size() == before) {
                items.add(item);
            }
        } else {
            items.add(name.names.size() == 2 && holders(name.names.get(1)) > 1 ? prefixed(name) : item);
        }
    }

    /** What ksqlDB calls the key of a join that no column holds. */
    private static SqlNode rowKey(SqlJoin join) {
        SqlNode condition = Objects.requireNonNull(join.getCondition());
        while (condition.getKind() == SqlKind.AND) {
            condition = ((SqlCall) condition).operand(0);
        }
        if (condition.getKind() != SqlKind.EQUALS) {
            throw new Unsupported(
                    condition.getParserPosition(), "ROWKEY needs a join whose ON starts with an equality");
        }
        return SqlStdOperatorTable.COALESCE.createCall(
                condition.getParserPosition(),
                ((SqlCall) condition)
                        .getOperandList().stream()
                                .map(side -> side.clone(side.getParserPosition()))
                                .toList());
    }

    private long holders(String column) {
        return sources.values().stream()
                .filter(relation -> Column.indexOf(relation.columns(), column) >= 0
                        || Column.indexOf(relation.hidden(query), column) >= 0)
                .count();
    }

    private static SqlNode prefixed(SqlIdentifier column) {
        return SqlValidatorUtil.addAlias(column, column.names.get(0) + "_" + column.names.get(1));
    }
}
