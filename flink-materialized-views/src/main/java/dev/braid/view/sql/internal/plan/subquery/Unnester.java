package dev.braid.view.sql.internal.plan.subquery;

import dev.braid.view.sql.internal.code.SqlTypes;
import dev.braid.view.sql.internal.code.Unsupported;
import dev.braid.view.sql.internal.plan.model.PlanVersion;
import dev.braid.view.sql.internal.plan.optimize.JoinOrder;
import dev.braid.view.sql.internal.plan.optimize.Optimizer;
import dev.braid.view.sql.internal.plan.subquery.SubqueryDomain.Outer;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Correlate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.logical.LogicalFilter;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.apache.calcite.tools.RelBuilder;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.ImmutableIntList;
import org.apache.calcite.util.mapping.Mapping;
import org.apache.calcite.util.mapping.Mappings;
import org.jspecify.annotations.Nullable;

/**
 * Turns subqueries into joins, after Neumann and Kemper's "Unnesting Arbitrary Queries". A subquery is computed once
 * for all the distinct outer values that it refers to, its <em>domain</em>, and is joined back on them. Calcite's own
 * decorrelators give up on some shapes, and its NOT IN would join every row to a count that changes in every step.
 */
public final class Unnester {
    final PlanVersion version;

    private final RelBuilder b;

    private Unnester(RelBuilder builder, PlanVersion version) {
        this.b = builder;
        this.version = version;
    }

    /** Replaces every subquery of a plan with joins. */
    public static RelNode apply(RelNode rel, RelBuilder builder, PlanVersion version) {
        return new Unnester(builder, version).unnest(rel, SubqueryDomain.NONE);
    }

    /** The outer columns that a plan refers to, in the order in which it does. */
    static List<Outer> outers(RelNode rel) {
        Set<Outer> found = new LinkedHashSet<>();
        rel.getInputs().forEach(input -> found.addAll(outers(input)));
        rel.accept(new RexShuttle() {
            @Override
            public RexNode visitFieldAccess(RexFieldAccess access) {
                Optional.ofNullable(Outer.of(access)).ifPresent(found::add);
                return super.visitFieldAccess(access);
            }

            @Override
            public RexNode visitSubQuery(RexSubQuery subquery) {
                found.addAll(outers(subquery.rel));
                return super.visitSubQuery(subquery);
            }
        });
        rel.getVariablesSet().forEach(own -> found.removeIf(outer -> outer.variable() == own.getId()));
        return List.copyOf(found);
    }

    /**
     * The domain's columns, then those of {@code rel} as it is for those outer values. There may also be rows for
     * values that are not in the domain.
     */
    RelNode unnest(RelNode rel, SubqueryDomain domain) {
        RelNode values = domain.rows();
        if (values != null && !dependsOn(rel, domain)) {
            RelNode plain = unnest(rel, SubqueryDomain.NONE);
            return b.push(values).push(plain).join(JoinRelType.INNER).build();
        }
        if (rel instanceof Filter filter) {
            return filter(filter, domain);
        } else if (rel instanceof Project project) {
            Subqueries input = new Subqueries(this, b, unnest(project.getInput(), domain), domain);
            return input.project(project.getProjects(), project.getRowType().getFieldNames());
        } else if (rel instanceof Join join) {
            return join(join, domain);
        } else if (rel instanceof Correlate lateral) {
            return new Subqueries(this, b, unnest(lateral.getLeft(), domain), domain)
                    .lateral(lateral.getRight(), lateral.getJoinType());
        } else if (rel instanceof Aggregate aggregate) {
            return aggregate(aggregate, domain);
        } else if (rel instanceof Sort sort) {
            return limit(sort, domain);
        } else if (rel instanceof SetOp || domain.rows() == null) {
            return rel.getInputs().isEmpty()
                    ? rel
                    : rel.copy(
                            rel.getTraitSet(),
                            rel.getInputs().stream()
                                    .map(input -> unnest(input, domain))
                                    .toList());
        }
        throw new Unsupported("this kind of subquery cannot refer to the query around it");
    }

    private static boolean dependsOn(RelNode rel, SubqueryDomain domain) {
        return !Collections.disjoint(outers(rel), domain.columns());
    }

    private RelNode filter(Filter filter, SubqueryDomain domain) {
        List<RexNode> conditions = new ArrayList<>(RelOptUtil.conjunctions(filter.getCondition()));
        RelNode input = dependsOn(filter.getInput(), domain) ? null : equated(filter.getInput(), conditions, domain);
        return new Subqueries(this, b, input == null ? unnest(filter.getInput(), domain) : input, domain)
                .filter(conditions);
    }

    /** If the conditions equate each outer column to one of the input, those stand in for it, and a join is saved. */
    private @Nullable RelNode equated(RelNode input, List<RexNode> conditions, SubqueryDomain domain) {
        Map<Outer, RexNode> equals = new HashMap<>();
        for (RexNode condition : conditions) {
            for (int side = 0; side < 2 && condition.isA(SqlKind.EQUALS); side++) {
                RexNode outer = ((RexCall) condition).getOperands().get(side);
                RexNode inner = ((RexCall) condition).getOperands().get(1 - side);
                if (inner instanceof RexInputRef
                        && SqlTypeUtil.equalSansNullability(outer.getType(), inner.getType())) {
                    Optional.ofNullable(Outer.of(outer)).ifPresent(column -> equals.put(column, inner));
                }
            }
        }
        if (domain.rows() == null || domain.guarded() || !equals.keySet().containsAll(domain.columns())) {
            return null;
        }
        RelNode plain = unnest(input, SubqueryDomain.NONE);
        b.push(plain);
        List<RexNode> columns = new ArrayList<>();
        domain.columns()
                .forEach(outer ->
                        columns.add(b.field(((RexInputRef) Objects.requireNonNull(equals.get(outer))).getIndex())));
        columns.addAll(b.fields());
        RelNode alone = b.project(columns).build();
        if (version == PlanVersion.FIRST || JoinOrder.keyless(plain) == 0) {
            return alone;
        }
        // The subquery's tables may be linked only by way of the outer row.
        RelNode linked =
                b.push(domain.rows()).push(plain).join(JoinRelType.INNER).build();
        long saved = keyless(alone, conditions, domain)
                + Optimizer.keylessJoins(domain.rows(), b)
                - keyless(linked, conditions, domain);
        return saved > 0 ? linked : alone;
    }

    private long keyless(RelNode input, List<RexNode> conditions, SubqueryDomain domain) {
        List<RexNode> plain = conditions.stream()
                .filter(each -> RexUtil.SubQueryFinder.find(each) == null)
                .map(each -> domain.bind(each, input.getRowType()))
                .toList();
        return Optimizer.keylessJoins(b.push(input).filter(plain).build(), b);
    }

    private RelNode join(Join join, SubqueryDomain domain) {
        JoinRelType type = join.getJoinType();
        if (RexUtil.SubQueryFinder.containsSubQuery(join)) {
            if (type != JoinRelType.INNER) {
                throw new Unsupported("a subquery in the ON of an outer join is not supported; join it as a table");
            }
            RelNode product =
                    join.copy(join.getTraitSet(), b.literal(true), join.getLeft(), join.getRight(), type, false);
            return filter(LogicalFilter.create(product, join.getCondition()), domain);
        }
        SubqueryDomain ofRight =
                type.generatesNullsOnLeft() || dependsOn(join.getRight(), domain) ? domain : SubqueryDomain.NONE;
        RelNode left = unnest(join.getLeft(), domain);
        RelNode right = unnest(join.getRight(), ofRight);
        int width = left.getRowType().getFieldCount();
        // The condition is bound as if the right side had no domain, and then moved past it.
        RelDataType both = SqlValidatorUtil.createJoinType(
                SqlTypes.FACTORY, left.getRowType(), join.getRight().getRowType(), null, List.of());
        List<RexNode> conditions = new ArrayList<>();
        conditions.add(RexUtil.shift(domain.bind(join.getCondition(), both), width, ofRight.size()));
        b.push(left).push(right);
        conditions.addAll(sameDomain(b, ImmutableIntList.identity(ofRight.size())));
        b.join(type, conditions);
        if (ofRight.rows() == null) {
            return b.build();
        }
        List<RexNode> columns = new ArrayList<>(b.fields());
        for (int i = 0; i < domain.size() && type.generatesNullsOnLeft(); i++) {
            columns.set(i, b.call(SqlStdOperatorTable.COALESCE, b.field(i), b.field(width + i)));
        }
        columns.subList(width, width + domain.size()).clear();
        return b.project(columns).build();
    }

    /** Equates these columns of the builder's left input to the first ones of its right, nulls included. */
    static List<RexNode> sameDomain(RelBuilder b, List<Integer> left) {
        List<RexNode> conditions = new ArrayList<>();
        for (int i = 0; i < left.size(); i++) {
            conditions.add(
                    b.call(SqlStdOperatorTable.IS_NOT_DISTINCT_FROM, b.field(2, 0, left.get(i)), b.field(2, 1, i)));
        }
        return conditions;
    }

    private RelNode aggregate(Aggregate aggregate, SubqueryDomain domain) {
        RelNode input = unnest(aggregate.getInput(), domain);
        int size = domain.size();
        if (domain.rows() == null) {
            return aggregate.copy(aggregate.getTraitSet(), List.of(input));
        }
        if (aggregate.getGroupType() != Aggregate.Group.SIMPLE) {
            throw new Unsupported("grouping sets are not supported in a correlated subquery");
        }
        b.push(input);
        List<RelBuilder.AggCall> calls = new ArrayList<>();
        int width = aggregate.getInput().getRowType().getFieldCount();
        for (AggregateCall call : aggregate.getAggCallList()) {
            calls.add(b.aggregateCall(call, (Mapping) Mappings.target(i -> i + size, width, width + size)));
        }
        b.aggregate(
                b.groupKey(ImmutableBitSet.range(size)
                        .union(aggregate.getGroupSet().shift(size))),
                calls);
        if (aggregate.getGroupCount() > 0) {
            return b.build();
        }
        // Without GROUP BY there is a row even for an outer value that finds none.
        RelNode found = b.build();
        b.push(domain.rows()).push(found).join(JoinRelType.LEFT, sameDomain(b, ImmutableIntList.identity(size)));
        List<RexNode> columns = new ArrayList<>(b.fields().subList(0, size));
        for (AggregateCall call : aggregate.getAggCallList()) {
            RexNode value = b.field(size + columns.size());
            columns.add(
                    call.getAggregation().getKind() == SqlKind.COUNT
                            ? b.call(SqlStdOperatorTable.COALESCE, value, b.literal(0))
                            : value);
        }
        return b.project(columns).build();
    }

    /** Order alone means nothing in a view. LIMIT and OFFSET become bounds on ROW_NUMBER. */
    private RelNode limit(Sort sort, SubqueryDomain domain) {
        b.push(unnest(sort.getInput(), domain));
        if (sort.fetch == null && sort.offset == null) {
            return b.build();
        }
        List<RexNode> columns = b.fields();
        List<RexNode> order = new ArrayList<>();
        for (RelFieldCollation by : sort.getCollation().getFieldCollations()) {
            RexNode column = b.field(domain.size() + by.getFieldIndex());
            column = by.direction.isDescending() ? b.desc(column) : column;
            order.add(
                    by.nullDirection == RelFieldCollation.NullDirection.FIRST
                            ? b.nullsFirst(column)
                            : b.nullsLast(column));
        }
        b.projectPlus(b.aggregateCall(SqlStdOperatorTable.ROW_NUMBER)
                .over()
                .partitionBy(columns.subList(0, domain.size()))
                .orderBy(order)
                .rowsTo(b.currentRow())
                .toRex());
        RexNode rank = b.field(columns.size());
        BigDecimal skipped = count(sort.offset);
        return b.filter(
                        skipped.signum() == 0 ? b.literal(true) : b.greaterThan(rank, b.literal(skipped)),
                        sort.fetch == null
                                ? b.literal(true)
                                : b.lessThanOrEqual(rank, b.literal(skipped.add(count(sort.fetch)))))
                .project(b.fields().subList(0, columns.size()))
                .build();
    }

    private static BigDecimal count(@Nullable RexNode bound) {
        if (bound != null && !(bound instanceof RexLiteral)) {
            throw new Unsupported("LIMIT and OFFSET must be numbers");
        }
        return bound == null
                ? BigDecimal.ZERO
                : Objects.requireNonNull(((RexLiteral) bound).getValueAs(BigDecimal.class));
    }
}
