package dev.braid.view.sql.internal.plan.validate;

import dev.braid.view.Windows;
import dev.braid.view.sql.internal.code.PlannerOperators;
import dev.braid.view.sql.internal.code.Unsupported;
import dev.braid.view.sql.internal.parse.Query;
import dev.braid.view.sql.internal.plan.algebra.OwnAggregate;
import dev.braid.view.sql.internal.plan.model.Op;
import dev.braid.view.sql.internal.plan.model.Relation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.util.SqlShuttle;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites a SELECT with WINDOW. A window that closes has its bounds as aggregates, by which the optimizer knows
 * it. A tumbling window that stays open is grouped by them. Either way they are selected, as part of a row's identity.
 */
public final class WindowClause {
    private static final List<Op.Function> BOUNDS = List.of(Op.Function.WINDOWSTART, Op.Function.WINDOWEND);
    private static final long DAY = Duration.ofDays(1).toMillis();

    private final Query.Window window;
    private final boolean closes;
    private final SqlParserPos at;

    WindowClause(Query query, Query.Window window, boolean closes) {
        this.window = window;
        this.closes = closes;
        this.at = Dialect.place(window.at(), query);
    }

    /** Without a GRACE PERIOD it is ksqlDB's: none for EMIT FINAL, and else what is left of a day or of RETENTION. */
    public static Windows windows(Query.Window clause) {
        Duration size = Duration.ofMillis(clause.size());
        long open = Math.min(DAY, Objects.requireNonNullElse(clause.retention(), DAY));
        long grace =
                clause.grace() != null ? clause.grace() : clause.emitsFinal() ? 0 : Math.max(0, open - clause.size());
        try {
            Windows windows = (clause.advance() == 0
                            ? Windows.sessions(size)
                            : Windows.hopping(size, Duration.ofMillis(clause.advance())))
                    .grace(Duration.ofMillis(grace));
            windows = clause.retention() == null ? windows : windows.retention(Duration.ofMillis(clause.retention()));
            return clause.emitsFinal() ? windows.emitFinal() : windows;
        } catch (IllegalArgumentException e) {
            throw clause.at().refuse(String.valueOf(e.getMessage()).replaceFirst("^A ", "a "), e);
        }
    }

    /** Whether nothing in the clause needs the windows to close. */
    public static boolean mayStayOpen(Query.Window clause) {
        return clause.isTumbling() && !clause.emitsFinal() && clause.grace() == null && clause.retention() == null;
    }

    void apply(@Nullable SqlSelect select) {
        if (select == null || select.getGroup() == null) {
            throw window.at().refuse("WINDOW needs a SELECT with GROUP BY");
        }
        if (!closes && (!window.isTumbling() || window.emitsFinal())) {
            throw window.at().refuse("only a TUMBLING window without EMIT FINAL can stay open");
        }
        Bounds ofRow = new Bounds(false);
        Bounds ofGroup = new Bounds(closes);
        List<Op.Function> missing = new ArrayList<>(BOUNDS);
        SqlNodeList items = new SqlNodeList(select.getSelectList().getParserPosition());
        for (SqlNode item : select.getSelectList()) {
            boundNamed(SqlUtil.stripAs(item)).ifPresent(missing::remove);
            SqlNode replaced = Objects.requireNonNull(item.accept(ofGroup));
            items.add(
                    boundNamed(item).isPresent()
                            ? SqlValidatorUtil.addAlias(replaced, Util.last(((SqlIdentifier) item).names))
                            : replaced);
        }
        missing.forEach(bound -> items.add(SqlValidatorUtil.addAlias(ofGroup.bound(bound), bound.name())));
        select.setSelectList(items);

        SqlNodeList groups = new SqlNodeList(select.getGroup().getParserPosition());
        for (SqlNode group : select.getGroup()) {
            if (!closes || boundNamed(group).isEmpty()) {
                groups.add(Objects.requireNonNull(group.accept(ofRow)));
            }
        }
        if (!closes) {
            BOUNDS.forEach(bound -> groups.add(ofRow.bound(bound)));
        }
        select.setGroupBy(groups);
        if (select.getHaving() != null) {
            select.setHaving(select.getHaving().accept(ofGroup));
        }
        if (select.getWhere() != null) {
            select.setWhere(select.getWhere().accept(ofRow));
        }
    }

    private static Optional<Op.Function> boundNamed(SqlNode node) {
        return node instanceof SqlIdentifier name
                ? BOUNDS.stream()
                        .filter(bound -> bound.name().equalsIgnoreCase(Util.last(name.names)))
                        .findAny()
                : Optional.empty();
    }

    /** Replaces the names of the bounds, but not in a subquery of a window that closes, where they are a view's. */
    private final class Bounds extends SqlShuttle {
        private final boolean asAggregates;

        Bounds(boolean asAggregates) {
            this.asAggregates = asAggregates;
        }

        SqlNode bound(Op.Function bound) {
            if (asAggregates) {
                return new OwnAggregate(bound, Op.Options.NONE).createCall(at, List.of());
            }
            if (!window.isTumbling()) {
                throw new Unsupported(
                        at, bound + " is known only for a whole hopping or session window; use it in SELECT or HAVING");
            }
            SqlNode size = SqlLiteral.createExactNumeric(Long.toString(window.size()), at);
            SqlNode start = PlannerOperators.WINDOW_START.createCall(at, new SqlIdentifier(Relation.ROWTIME, at), size);
            return bound == Op.Function.WINDOWSTART ? start : SqlStdOperatorTable.PLUS.createCall(at, start, size);
        }

        @Override
        public SqlNode visit(SqlIdentifier name) {
            return boundNamed(name).map(this::bound).orElse(name);
        }

        @Override
        public @Nullable SqlNode visit(SqlCall call) {
            if (call.getKind() == SqlKind.AS) {
                return SqlStdOperatorTable.AS.createCall(
                        call.getParserPosition(), call.operand(0).accept(this), call.operand(1));
            } else if (closes && call.isA(SqlKind.QUERY)) {
                return call;
            }
            return asAggregates && AggregateFunctions.isCall(call) ? call.accept(new Bounds(false)) : super.visit(call);
        }
    }
}
