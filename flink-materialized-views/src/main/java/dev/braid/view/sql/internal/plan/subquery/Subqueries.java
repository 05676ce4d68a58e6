package dev.braid.view.sql.internal.plan.subquery;

import dev.braid.view.sql.internal.code.PlannerOperators;
import dev.braid.view.sql.internal.code.Unsupported;
import dev.braid.view.sql.internal.plan.algebra.Conditions;
import dev.braid.view.sql.internal.plan.algebra.Guards;
import dev.braid.view.sql.internal.plan.model.PlanVersion;
import dev.braid.view.sql.internal.plan.subquery.SubqueryDomain.Outer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlQuantifyOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.tools.RelBuilder;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Joins the subqueries of one filter or projection to its input, which gains columns that hold their answers. A
 * subquery that may fail is computed only for the rows that its {@link Guards} let through.
 */
final class Subqueries {
    private final Unnester unnester;
    private final RelBuilder b;
    private final SubqueryDomain domain;
    private final int width;
    private final SubqueryAnswers answers;

    private DomainSource domains;
    private RelNode rows;

    /** A subquery's rows, which begin with the values of the input's columns {@code on}. */
    private record Unnested(RelNode rel, List<Integer> on) {
        int size() {
            return on.size();
        }
    }

    Subqueries(Unnester unnester, RelBuilder builder, RelNode input, SubqueryDomain domain) {
        this.unnester = unnester;
        this.b = builder;
        this.domain = domain;
        this.width = input.getRowType().getFieldCount();
        this.domains = new DomainSource(builder, domain, input, input);
        this.rows = input;
        this.answers = new SubqueryAnswers(builder.getRexBuilder(), unnester.version, this::evaluate);
    }

    RelNode project(List<RexNode> expressions, List<String> names) {
        List<RexNode> columns = new ArrayList<>(firstColumns(domain.size()));
        List<@Nullable String> aliases = new ArrayList<>(Collections.nCopies(domain.size(), null));
        expressions.forEach(expression -> columns.add(answers.replace(bind(expression), List.of())));
        aliases.addAll(names);
        return b.push(rows).project(columns, aliases).build();
    }

    /** A condition that is only a subquery needs no column for its answer: it is a semi or an anti join. */
    RelNode filter(List<RexNode> conditions) {
        List<RexNode> plain = new ArrayList<>();
        List<RexNode> nested = new ArrayList<>();
        conditions.forEach(each -> (RexUtil.SubQueryFinder.find(each) == null ? plain : nested).add(bind(each)));
        rows = b.push(rows).filter(plain).build();
        RelNode filtered = rows;
        List<RexNode> rest = new ArrayList<>();
        for (RexNode condition : nested) {
            RexNode negated = condition.isA(SqlKind.NOT)
                    ? ((RexCall) condition).getOperands().get(0)
                    : condition;
            domains = new DomainSource(b, domain, filtered, waitsItsTurn(condition) ? rows : filtered);
            if (!rest.isEmpty() && waitsItsTurn(condition)) {
                rest.add(condition);
            } else if (condition instanceof RexSubQuery subquery && !subquery.isA(SqlKind.SCALAR_QUERY)) {
                join(JoinRelType.SEMI, subquery);
            } else if (negated instanceof RexSubQuery subquery && subquery.isA(SqlKind.EXISTS)) {
                join(JoinRelType.ANTI, subquery);
            } else {
                rest.add(condition);
            }
        }
        RelNode narrowed = rows;
        for (int i = 0; i < rest.size(); i++) {
            boolean waits = waitsItsTurn(rest.get(i));
            domains = new DomainSource(b, domain, filtered, waits ? narrowed : filtered);
            rest.set(i, answers.replace(rest.get(i), waits ? List.copyOf(rest.subList(0, i)) : List.of()));
        }
        return b.push(rows).filter(rest).project(firstColumns(width)).build();
    }

    /** Whether the subqueries before it in a WHERE guard this condition. That costs state, so mere sums do without. */
    private boolean waitsItsTurn(RexNode condition) {
        return guards() && Conditions.mayFailWithoutOverflow(condition);
    }

    RelNode lateral(RelNode right, JoinRelType type) {
        List<RexNode> added = attach(type, unnest(right, List.of()), List.of());
        List<RexNode> columns = new ArrayList<>(firstColumns(width));
        columns.addAll(added);
        return b.push(rows).project(columns).build();
    }

    private RexNode bind(RexNode node) {
        return domain.bind(node, rows.getRowType());
    }

    private boolean guards() {
        return unnester.version != PlanVersion.FIRST;
    }

    private List<RexNode> firstColumns(int count) {
        return b.getRexBuilder().identityProjects(rows.getRowType()).subList(0, count);
    }

    private Unnested unnest(RelNode subquery, List<RexNode> guards) {
        List<Outer> outers = Unnester.outers(subquery);
        if (outers.isEmpty()) {
            return new Unnested(unnester.unnest(subquery, SubqueryDomain.NONE), List.of());
        }
        List<Integer> on = outers.stream()
                .map(outer -> domain.columns().contains(outer)
                        ? domain.columns().indexOf(outer)
                        : domain.size() + outer.column())
                .toList();
        SubqueryDomain values = guards() && domains.areGuarded(guards) && Conditions.mayFail(subquery)
                ? new SubqueryDomain(outers, domains.guarded(on, guards, rows), true)
                : new SubqueryDomain(outers, domains.all(on, guards()), false);
        return new Unnested(unnester.unnest(subquery, values), on);
    }

    private void join(JoinRelType type, RexSubQuery subquery) {
        List<RexNode> operands = subquery.getOperands().stream()
                .map(operand -> answers.replace(operand, List.of()))
                .toList();
        Unnested found = unnest(subquery.rel, List.of());
        b.push(rows).push(found.rel);
        List<RexNode> conditions = Unnester.sameDomain(b, found.on);
        conditions.addAll(compare(subquery, operands, found));
        rows = (type == JoinRelType.SEMI ? b.semiJoin(conditions) : b.antiJoin(conditions)).build();
    }

    /** Compares the operands to the subquery's columns, with both inputs on the builder. */
    private List<RexNode> compare(RexSubQuery subquery, List<RexNode> operands, Unnested found) {
        if (subquery.isA(SqlKind.UNIQUE) || !subquery.getType().getSqlTypeName().equals(SqlTypeName.BOOLEAN)) {
            throw new Unsupported(subquery.getOperator().getName() + " of a subquery is not supported");
        }
        List<RexNode> comparisons = new ArrayList<>();
        for (int i = 0; i < operands.size(); i++) {
            comparisons.add(b.call(comparison(subquery), operands.get(i), b.field(2, 1, found.size() + i)));
        }
        return comparisons;
    }

    /** Calcite has already turned ALL into NOT SOME. */
    private static SqlOperator comparison(RexSubQuery subquery) {
        return subquery.getOperator() instanceof SqlQuantifyOperator some
                ? RelOptUtil.op(some.comparisonKind, SqlStdOperatorTable.EQUALS)
                : SqlStdOperatorTable.EQUALS;
    }

    /** Joins on the domain and on {@code equal}, which pair with the next columns. Returns those after the domain. */
    private List<RexNode> attach(JoinRelType type, Unnested found, List<RexNode> equal) {
        int before = rows.getRowType().getFieldCount();
        b.push(rows).push(found.rel);
        List<RexNode> conditions = Unnester.sameDomain(b, found.on);
        for (int i = 0; i < equal.size(); i++) {
            conditions.add(b.equals(equal.get(i), b.field(2, 1, found.size() + i)));
        }
        rows = b.join(type, conditions).build();
        return firstColumns(rows.getRowType().getFieldCount()).stream()
                .skip((long) before + found.size())
                .toList();
    }

    private RexNode evaluate(RexSubQuery subquery, List<RexNode> written, List<RexNode> guards) {
        if (!guards.isEmpty()
                && subquery.isA(SqlKind.SCALAR_QUERY)
                && subquery.rel instanceof Project value
                && !value.containsOver()
                && !RexUtil.SubQueryFinder.containsSubQuery(value)
                && Conditions.mayFail(value.getProjects().get(0))
                && Unnester.outers(value).isEmpty()) {
            return inPlace(value);
        }
        // An operand becomes a key, which is computed for every row.
        List<RexNode> operands = written.stream()
                .map(operand -> Conditions.mayFail(operand) ? Guards.only(b.getRexBuilder(), guards, operand) : operand)
                .toList();
        Unnested found = unnest(subquery.rel, guards);
        return switch (subquery.getKind()) {
            case EXISTS -> contains(found, List.of());
            case SCALAR_QUERY -> scalar(subquery.rel, found);
            case IN, SOME ->
                operands.size() == 1 ? some(subquery, operands.get(0), found) : in(subquery, operands, found);
            default -> throw new Unsupported(subquery.getOperator().getName() + " of a subquery is not supported");
        };
    }

    /** Whether the subquery has a row that begins with these values. It is never null. */
    private RexNode contains(Unnested found, List<RexNode> values) {
        b.push(found.rel);
        List<RexNode> columns = b.fields().subList(0, found.size() + values.size());
        // The constant keeps a row for a subquery that has no column left.
        RelNode distinct = b.project(columns.isEmpty() ? List.of(b.literal(true)) : columns)
                .distinct()
                .projectPlus(b.literal(true))
                .build();
        return b.isNotNull(Util.last(attach(JoinRelType.LEFT, new Unnested(distinct, found.on), values)));
    }

    private RexNode scalar(RelNode subquery, Unnested found) {
        if (hasOneRowAtMost(subquery)) {
            return attach(JoinRelType.LEFT, found, List.of()).get(0);
        }
        List<RexNode> summary = summarise(found, value -> List.of(b.count(), b.min(value)));
        return b.call(PlannerOperators.SINGLE, summary);
    }

    private static boolean hasOneRowAtMost(RelNode rel) {
        Double most = rel.getCluster().getMetadataQuery().getMaxRowCount(rel);
        return most != null && most <= 1;
    }

    /** An uncorrelated subquery has no domain to guard, so its row is joined and its value is computed in place. */
    private RexNode inPlace(Project subquery) {
        RexNode value = subquery.getProjects().get(0);
        List<Integer> read = Conditions.columns(value).asList();
        b.push(unnester.unnest(subquery.getInput(), SubqueryDomain.NONE));
        List<RexNode> row = new ArrayList<>(b.fields(read));
        if (hasOneRowAtMost(subquery)) {
            row.add(0, b.literal(1L));
            b.project(row);
        } else {
            List<RelBuilder.AggCall> calls = new ArrayList<>(List.of(b.count()));
            row.forEach(column -> calls.add(b.min(column)));
            b.aggregate(b.groupKey(), calls);
        }
        List<RexNode> found = attach(JoinRelType.LEFT, new Unnested(b.build(), List.of()), List.of());
        RexNode moved = value.accept(new RexShuttle() {
            @Override
            public RexNode visitInputRef(RexInputRef column) {
                return found.get(1 + read.indexOf(column.getIndex()));
            }
        });
        RexNode result = Guards.only(b.getRexBuilder(), List.of(b.equals(found.get(0), b.literal(1))), moved);
        return hasOneRowAtMost(subquery) ? result : b.call(PlannerOperators.SINGLE, found.get(0), result);
    }

    /** Aggregates of the subquery's one column. With no rows they are null, or a count may be zero. */
    private List<RexNode> summarise(Unnested found, Function<RexNode, List<RelBuilder.AggCall>> calls) {
        b.push(found.rel);
        RelNode summary = b.aggregate(
                        b.groupKey(ImmutableBitSet.range(found.size())), calls.apply(b.field(found.size())))
                .build();
        return attach(JoinRelType.LEFT, new Unnested(summary, found.on), List.of());
    }

    /** True if some row compares so; or else null if some comparison is; or else false. */
    private RexNode some(RexSubQuery subquery, RexNode operand, Unnested found) {
        SqlOperator comparison = comparison(subquery);
        RexNode holds;
        if (comparison.getKind() == SqlKind.EQUALS) {
            holds = contains(found, List.of(operand));
        } else {
            List<RexNode> ends = summarise(found, value -> List.of(b.min(value), b.max(value)));
            holds = b.or(b.call(comparison, operand, ends.get(0)), b.call(comparison, operand, ends.get(1)));
        }
        if (!subquery.getType().isNullable()) {
            return b.call(SqlStdOperatorTable.IS_TRUE, holds);
        }
        // This is null if there are no rows. It seldom changes, so the rows that join to it seldom do.
        RexNode hasNull =
                summarise(found, value -> List.of(b.max(b.isNull(value)))).get(0);
        return threeValued(holds, b.and(b.isNotNull(hasNull), b.or(b.isNull(operand), hasNull)));
    }

    /** IN of several columns. Whether a comparison is null cannot be looked up by key, so every pair is tried. */
    private RexNode in(RexSubQuery subquery, List<RexNode> operands, Unnested found) {
        RexNode holds = contains(found, operands);
        if (!subquery.getType().isNullable()) {
            return holds;
        }
        b.push(rows).push(found.rel);
        List<RexNode> conditions = Unnester.sameDomain(b, found.on);
        conditions.add(b.isNull(b.and(compare(subquery, operands, found))));
        b.semiJoin(conditions).projectPlus(b.literal(true));
        b.push(rows).push(found.rel).antiJoin(conditions).projectPlus(b.literal(false));
        rows = b.union(true).build();
        return threeValued(holds, Util.last(firstColumns(rows.getRowType().getFieldCount())));
    }

    private RexNode threeValued(RexNode isTrue, RexNode isUnknown) {
        RexNode unknown = b.getRexBuilder().makeNullLiteral(isTrue.getType());
        return b.call(SqlStdOperatorTable.CASE, isTrue, b.literal(true), isUnknown, unknown, b.literal(false));
    }
}
