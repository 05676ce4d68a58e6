package dev.braid.view.sql.internal.plan;

import dev.braid.view.sql.internal.code.Rewrites;
import dev.braid.view.sql.internal.code.Unsupported;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.calcite.rel.RelHomogeneousShuttle;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.RelFactories;
import org.apache.calcite.rel.core.TableFunctionScan;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.tools.RelBuilder;
import org.apache.calcite.util.Util;

/** Rewrites the clauses of streaming SQL into relational operators that the optimizer knows or leaves alone. */
final class Expansion {
    /** Each of a row's windows is a branch of a union. */
    private static final int MOST_HOPS = 100;

    private Expansion() {}

    static RelNode expand(RelNode root, PlanVersion version) {
        return Explode.replaceCalls(root).accept(new RelHomogeneousShuttle() {
            @Override
            public RelNode visit(RelNode original) {
                RelNode rel = super.visit(original).accept(new Markings());
                if (rel instanceof TableFunctionScan scan) {
                    return windows(scan);
                } else if (rel instanceof Aggregate aggregate
                        && aggregate.getAggCallList().stream()
                                .anyMatch(call -> call.getAggregation() instanceof OwnAggregate own
                                        && own.function.isWindowBound())) {
                    return new WindowedAggregate(aggregate, aggregate.getInput());
                } else if (version != PlanVersion.FIRST && rel instanceof Filter filter) {
                    return exposeRank(filter);
                }
                return rel instanceof Join join ? anchorMarkers(join) : rel;
            }
        });
    }

    /** Takes out AS_VALUE, whose work is done once the key is known, and refuses an EXPLODE that is left. */
    private static final class Markings extends RexShuttle {
        @Override
        public RexNode visitCall(RexCall call) {
            if (Markers.isCall(call, Markers.EXPLODE)) {
                throw new Unsupported(
                        call.getParserPosition(),
                        "EXPLODE goes in the list of a SELECT; filter its rows in an outer query");
            }
            return Markers.isCall(call, Markers.AS_VALUE)
                    ? call.getOperands().get(0).accept(this)
                    : super.visitCall(call);
        }
    }

    /** QUALIFY comes as a filter on a computed truth value. As a bound on the rank, it lets the operator keep less. */
    private static RelNode exposeRank(Filter filter) {
        if (!(filter.getInput() instanceof Project project
                && filter.getCondition() instanceof RexInputRef truth
                && RexOver.containsOver(project.getProjects().get(truth.getIndex()))
                && !RexUtil.SubQueryFinder.containsSubQuery(project))) {
            return filter;
        }
        RelNode input = project.getInput();
        List<RexNode> columns =
                new ArrayList<>(input.getCluster().getRexBuilder().identityProjects(input.getRowType()));
        List<RexNode> outputs = new RexShuttle() {
            @Override
            public RexNode visitOver(RexOver rank) {
                if (!columns.contains(rank)) {
                    columns.add(rank);
                }
                return new RexInputRef(columns.indexOf(rank), rank.getType());
            }
        }.apply(project.getProjects());
        return RelFactories.LOGICAL_BUILDER
                .create(filter.getCluster(), null)
                .push(input)
                .project(columns)
                .filter(outputs.get(truth.getIndex()))
                .project(outputs, project.getRowType().getFieldNames())
                .convert(filter.getRowType(), true)
                .build();
    }

    /** A condition that names no column of a side would be pushed out of its join, so a marker is given one of each. */
    private static RelNode anchorMarkers(Join join) {
        int left = join.getLeft().getRowType().getFieldCount();
        RexBuilder rex = join.getCluster().getRexBuilder();
        return join.accept(new RexShuttle() {
            @Override
            public RexNode visitCall(RexCall call) {
                if (!Markers.marksJoin(call)) {
                    return super.visitCall(call);
                }
                int right = join.getRight().getRowType().getFieldCount();
                RexNode ofLeft = rex.makeInputRef(join.getLeft(), left - 1);
                RexNode ofRight = RexUtil.shift(rex.makeInputRef(join.getRight(), right - 1), left);
                return call.clone(call.getType(), List.of(call.getOperands().get(0), ofLeft, ofRight));
            }
        });
    }

    /** {@code TUMBLE(TABLE t, DESCRIPTOR(time), size)} adds two columns, and {@code HOP} does so for each window. */
    private static RelNode windows(TableFunctionScan scan) {
        RexCall call = (RexCall) scan.getCall();
        List<RexNode> operands = call.getOperands();
        String name = call.getOperator().getName();
        if (operands.size() != (name.equals("TUMBLE") ? 2 : name.equals("HOP") ? 3 : -1)) {
            throw new Unsupported("the table functions are TUMBLE(TABLE name, DESCRIPTOR(column), size) and"
                    + " HOP(TABLE name, DESCRIPTOR(column), advance, size)");
        }
        RelBuilder b = RelFactories.LOGICAL_BUILDER.create(scan.getCluster(), null);
        RelNode input = scan.getInput(0);
        RexNode named = ((RexCall) operands.get(0)).getOperands().get(0);
        int column = named instanceof RexInputRef reference
                ? reference.getIndex()
                : Objects.requireNonNull(input.getRowType().getField(RexLiteral.stringValue(named), false, false))
                        .getIndex();
        RexNode advance = operands.get(1);
        RexNode size = Util.last(operands);
        long hops = operands.size() == 2 ? 1 : hops(advance, size);
        for (int hop = 0; hop < hops; hop++) {
            RexNode time = b.push(input).field(column);
            RexNode start = b.call(Rewrites.WINDOW_START, time, advance);
            if (hop > 0) {
                start = b.call(
                        SqlStdOperatorTable.DATETIME_PLUS,
                        start,
                        b.getRexBuilder()
                                .makeIntervalLiteral(
                                        BigDecimal.valueOf(-hop * millis(advance)),
                                        advance.getType().getIntervalQualifier()));
            }
            List<RexNode> columns = new ArrayList<>(b.fields());
            columns.addAll(List.of(start, b.call(SqlStdOperatorTable.DATETIME_PLUS, start, size)));
            // Calcite has promised that the bounds are never null.
            b.filter(b.isNotNull(time))
                    .project(columns, scan.getRowType().getFieldNames())
                    .convert(scan.getRowType(), true);
        }
        return b.union(true, (int) hops).build();
    }

    private static long hops(RexNode advance, RexNode size) {
        long hops = millis(size) / millis(advance);
        if (millis(size) % millis(advance) != 0 || hops > MOST_HOPS) {
            throw new Unsupported("HOP needs a size of 1 to " + MOST_HOPS
                    + " whole advances; for any other, use WINDOW HOPPING (SIZE …, ADVANCE BY …)");
        }
        return hops;
    }

    private static long millis(RexNode span) {
        Long millis = span instanceof RexLiteral literal
                        && !span.getType().getSqlTypeName().isYearMonth()
                ? literal.getValueAs(Long.class)
                : null;
        if (millis == null || millis <= 0) {
            throw new Unsupported("HOP needs lengths of time such as INTERVAL '10' SECOND");
        }
        return millis;
    }
}
