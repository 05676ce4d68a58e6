package dev.braid.view.sql.internal.plan.validate;

import dev.braid.view.sql.internal.code.LambdaOperator;
import dev.braid.view.sql.internal.code.SqlTypes;
import dev.braid.view.sql.internal.code.Unsupported;
import dev.braid.view.sql.internal.plan.model.PlanVersion;
import dev.braid.view.sql.internal.plan.model.ScriptCatalog;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import org.apache.calcite.config.NullCollation;
import org.apache.calcite.prepare.CalciteCatalogReader;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.runtime.CalciteException;
import org.apache.calcite.sql.SqlBasicCall;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.util.SqlShuttle;
import org.apache.calcite.sql.validate.SqlConformance;
import org.apache.calcite.sql.validate.SqlConformanceEnum;
import org.apache.calcite.sql.validate.SqlDelegatingConformance;
import org.apache.calcite.sql.validate.SqlValidatorImpl;
import org.apache.calcite.sql.validate.SqlValidatorNamespace;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.apache.calcite.util.Util;
import org.apache.kafka.clients.admin.Config;
import org.jspecify.annotations.Nullable;

/** Calcite's validator, with a hidden ROWTIME, aliases that never hide a column, and no guessing of text's type. */
final class Validator extends SqlValidatorImpl {
    private static final SqlConformance CONFORMANCE = new SqlDelegatingConformance(SqlConformanceEnum.BABEL) {
        @Override
        public boolean isGroupByAlias() {
            return false;
        }

        @Override
        public boolean isHavingAlias() {
            return false;
        }

        @Override
        public SelectAliasLookup isSelectAlias() {
            return SelectAliasLookup.UNSUPPORTED;
        }

        @Override
        public boolean isNonStrictGroupBy() {
            return false;
        }

        @Override
        public boolean shouldConvertRaggedUnionTypesToVarying() {
            return true;
        }
    };

    /** Calcite's time grows faster than their square. */
    private static final int MOST_COLUMNS = 2_000;

    private final Set<String> hidden;

    private final ScriptCatalog catalog;
    final PlanVersion version;

    Validator(ScriptCatalog catalog, CalciteCatalogReader tables, Set<String> hidden, PlanVersion version) {
        super(
                Operators.ALL,
                tables,
                SqlTypes.FACTORY,
                Config.DEFAULT
                        .withConformance(CONFORMANCE)
                        .withIdentifierExpansion(true)
                        .withDefaultNullCollation(NullCollation.LOW)
                        .withTypeCoercionFactory((factory, validator) -> new Coercion(factory, validator, version)));
        this.catalog = catalog;
        this.version = version;
        this.hidden = hidden;
    }

    /** Such as USER and PI, which would otherwise hide columns of those names. */
    @Override
    public @Nullable SqlCall makeNullaryCall(SqlIdentifier name) {
        return name.isSimple() && name.getSimple().toUpperCase(Locale.ROOT).matches("CURRENT_.*|LOCALTIME.*")
                ? super.makeNullaryCall(name)
                : null;
    }

    @Override
    public RelDataType deriveType(SqlValidatorScope scope, SqlNode node) {
        if (!(node instanceof SqlBasicCall call) || getValidatedNodeTypeIfKnown(call) != null) {
            return super.deriveType(scope, node);
        }
        Operators.choose(call, this, scope, catalog);
        Coercion coercion = (Coercion) getTypeCoercion();
        coercion.countMillis(call, scope);
        coercion.unquoteNumbers(call, scope);
        coercion.typeTimes(call, scope);
        RelDataType type = super.deriveType(scope, call);
        if (!type.isNullable() && mayPadToNull(call)) {
            type = typeFactory.createTypeWithNullability(type, true);
            setValidatedNodeType(call, type);
        }
        return type;
    }

    /** Calcite takes LPAD and RPAD to be null only of a null. */
    private static boolean mayPadToNull(SqlCall call) {
        String name = call.getOperator().getName();
        return (name.equals("LPAD") || name.equals("RPAD"))
                && !(Spellings.isPositive(call.operand(1))
                        && (call.operandCount() == 2
                                || (call.operand(2) instanceof SqlCharStringLiteral padding
                                        && !padding.getValueAs(String.class).isEmpty())));
    }

    @Override
    public CalciteException handleUnresolvedFunction(
            SqlCall call, SqlOperator function, List<RelDataType> types, @Nullable List<String> names) {
        if (function instanceof SqlFunction
                && !Operators.isBuiltIn(function.getName().toUpperCase(Locale.ROOT))) {
            throw FunctionRefusals.unknown(call, catalog);
        }
        return super.handleUnresolvedFunction(call, function, types, names);
    }

    /** A lambda's parameters have no types until the call that takes it has been checked. */
    @Override
    public void validateCall(SqlCall call, SqlValidatorScope scope) {
        if (call.getOperator() instanceof LambdaOperator) {
            deriveType(scope, call);
        }
        super.validateCall(call, scope);
    }

    @Override
    protected void inferUnknownTypes(RelDataType inferred, SqlValidatorScope scope, SqlNode node) {
        if (node instanceof SqlCall call && call.getOperator() instanceof LambdaOperator) {
            deriveType(scope, call);
        }
        super.inferUnknownTypes(inferred, scope, node);
    }

    @Override
    protected RelDataType validateSelectList(SqlNodeList written, SqlSelect select, RelDataType target) {
        SqlNodeList items = FieldColumns.expand(
                written,
                Objects.requireNonNull(getRawSelectScope(select)),
                struct -> deriveType(getSelectScope(select), struct));
        select.setSelectList(items);
        requireNarrow(items, select);
        if (hidden.isEmpty() || items.stream().noneMatch(Validator::isStar)) {
            return super.validateSelectList(items, select, target);
        }
        SqlNodeList visible = new SqlNodeList(items.getParserPosition());
        for (SqlNode item : items) {
            if (!isStar(item)) {
                visible.add(item);
                continue;
            }
            for (SqlNode column : expandStar(SqlNodeList.of(item), select, false)) {
                if (!(SqlUtil.stripAs(column) instanceof SqlIdentifier name
                        && hidden.contains(Util.last(name.names)))) {
                    visible.add(column);
                }
            }
        }
        select.setSelectList(visible);
        return super.validateSelectList(visible, select, target);
    }

    private void requireNarrow(SqlNodeList items, SqlSelect select) {
        long columns = 0;
        for (SqlNode item : items) {
            if (item instanceof SqlIdentifier name && name.isStar()) {
                for (SqlValidatorNamespace table :
                        Objects.requireNonNull(getRawSelectScope(select)).getChildren()) {
                    SqlNode from = table.getEnclosingNode();
                    if (name.names.size() == 1
                            || (from != null && name.names.get(0).equalsIgnoreCase(SqlValidatorUtil.alias(from)))) {
                        columns += table.getRowType().getFieldCount();
                    }
                }
            } else {
                columns++;
            }
        }
        if (columns > MOST_COLUMNS) {
            throw new Unsupported(select.getParserPosition(), "a SELECT may have " + MOST_COLUMNS + " columns");
        }
    }

    private static boolean isStar(SqlNode item) {
        return item instanceof SqlIdentifier name && name.isStar();
    }

    @Override
    protected void validateGroupClause(SqlSelect select) {
        if (select.getGroup() != null) {
            select.setGroupBy((SqlNodeList) select.getGroup().accept(new Aliases(select)));
        }
        if (select.getHaving() != null) {
            select.setHaving(select.getHaving().accept(new Aliases(select)));
        }
        OuterColumns.allow(this, select);
        super.validateGroupClause(select);
    }

    /** Replaces each name that is no column of the FROM clause, but an alias in the select list. */
    private final class Aliases extends SqlShuttle {
        private final SqlSelect select;

        Aliases(SqlSelect select) {
            this.select = select;
        }

        @Override
        public @Nullable SqlNode visit(SqlCall call) {
            return call.isA(SqlKind.QUERY) ? call : super.visit(call);
        }

        @Override
        public SqlNode visit(SqlIdentifier name) {
            if (name.isSimple()
                    && getWhereScope(select)
                            .findQualifyingTableNames(
                                    name.getSimple(), name, getCatalogReader().nameMatcher())
                            .isEmpty()) {
                for (SqlNode item : select.getSelectList()) {
                    if (item.getKind() == SqlKind.AS
                            && name.getSimple().equalsIgnoreCase(SqlValidatorUtil.alias(item))) {
                        return SqlUtil.stripAs(item);
                    }
                }
            }
            return name;
        }
    }
}
