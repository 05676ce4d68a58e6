package dev.braid.view.sql.internal.plan.translate;

import dev.braid.view.sql.internal.code.Printer;
import dev.braid.view.sql.internal.code.Unsupported;
import dev.braid.view.sql.internal.plan.model.Node;
import dev.braid.view.sql.internal.plan.model.Op;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexFieldCollation;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.Util;

/** Translates a projection over a filter into one operator, and {@code ROW_NUMBER} with a bound into a top-N. */
record Projections(Translator translator) {

    Translator.Rows translate(RelNode rel) {
        RelNode below = rel instanceof Project project ? project.getInput() : rel;
        List<RexNode> outputs = rel instanceof Project project ? project.getProjects() : identity(rel);
        if (RexOver.containsOver(outputs, null)) {
            return ranked((Project) rel, Long.MAX_VALUE, true);
        }
        if (!(below instanceof Filter filter)) {
            return translator.compute(translator.rows(below), below.getRowType().getFieldNames(), List.of(), outputs);
        }
        List<String> names = filter.getRowType().getFieldNames();
        List<RexNode> conditions = new ArrayList<>(RelOptUtil.conjunctions(filter.getCondition()));
        if (!(filter.getInput() instanceof Project window) || !window.containsOver()) {
            return translator.compute(translator.rows(filter.getInput()), names, conditions, outputs);
        }
        int rank = IntStream.range(0, names.size())
                .filter(i -> window.getProjects().get(i) instanceof RexOver)
                .findFirst()
                .orElse(-1);
        long limit = conditions.stream()
                .mapToLong(condition -> bound(condition, rank))
                .min()
                .orElse(Long.MAX_VALUE);
        conditions.removeIf(condition -> isOnlyABound(condition, rank));
        // Without their numbers, rows that merely shift are no change.
        boolean numbered = rank < 0
                || window.getProjects().stream().filter(RexOver::containsOver).count() > 1
                || RelOptUtil.InputFinder.bits(outputs, null)
                        .union(RelOptUtil.InputFinder.bits(conditions, null))
                        .get(rank);
        return translator.compute(ranked(window, limit, numbered), names, conditions, outputs);
    }

    private List<RexNode> identity(RelNode rel) {
        return List.copyOf(translator.rex.identityProjects(rel.getRowType()));
    }

    /** The greatest rank that can meet the condition. */
    private long bound(RexNode condition, int rank) {
        RexNode plain = RexUtil.expandSearch(translator.rex, null, condition);
        if (!(plain instanceof RexCall call)) {
            return Long.MAX_VALUE;
        }
        if (call.isA(SqlKind.AND) || call.isA(SqlKind.OR)) {
            LongStream bounds = call.getOperands().stream().mapToLong(operand -> bound(operand, rank));
            return (call.isA(SqlKind.AND) ? bounds.min() : bounds.max()).orElseThrow();
        }
        SqlKind kind = comparison(call, rank);
        if (kind != SqlKind.LESS_THAN && kind != SqlKind.LESS_THAN_OR_EQUAL && kind != SqlKind.EQUALS) {
            return Long.MAX_VALUE;
        }
        RexNode literal = call.getOperands().get(call.getOperands().get(0) instanceof RexLiteral ? 0 : 1);
        BigDecimal value =
                Objects.requireNonNullElse(((RexLiteral) literal).getValueAs(BigDecimal.class), BigDecimal.ZERO);
        BigDecimal most = kind == SqlKind.LESS_THAN
                ? value.setScale(0, RoundingMode.CEILING).subtract(BigDecimal.ONE)
                : value;
        return most.max(BigDecimal.ZERO).min(BigDecimal.valueOf(Long.MAX_VALUE)).longValue();
    }

    private boolean isOnlyABound(RexNode condition, int rank) {
        SqlKind kind = condition instanceof RexCall call ? comparison(call, rank) : SqlKind.OTHER;
        return kind == SqlKind.LESS_THAN
                || kind == SqlKind.LESS_THAN_OR_EQUAL
                || (kind == SqlKind.EQUALS
                        && ((RexCall) condition)
                                .getOperands().stream()
                                        .anyMatch(operand -> operand instanceof RexLiteral one
                                                && Objects.equals(one.getValueAs(Double.class), 1.0)));
    }

    /** How the call compares the rank to a literal, with the rank on the left. */
    private static SqlKind comparison(RexCall call, int rank) {
        for (int side = 0; side < 2 && call.isA(SqlKind.BINARY_COMPARISON); side++) {
            if (call.getOperands().get(side) instanceof RexInputRef column
                    && column.getIndex() == rank
                    && call.getOperands().get(1 - side) instanceof RexLiteral) {
                return side == 0 ? call.getKind() : call.getKind().reverse();
            }
        }
        return SqlKind.OTHER;
    }

    private Translator.Rows ranked(Project project, long limit, boolean numbered) {
        Set<RexOver> windows = new LinkedHashSet<>();
        RelNode input = project.getInput();
        new RexShuttle() {
            @Override
            public RexNode visitOver(RexOver over) {
                windows.add(over);
                return over;
            }
        }.apply(project.getProjects());
        if (windows.size() > 1) {
            throw new Unsupported("a SELECT may have one ROW_NUMBER; put the other in a subquery");
        }
        RexOver over = windows.iterator().next();
        List<RexNode> columns = new ArrayList<>(identity(input));
        List<Integer> groups = over.getWindow().partitionKeys.stream()
                .map(key -> place(key, columns))
                .distinct()
                .toList();
        List<Op.Sort> order = new ArrayList<>();
        for (RexFieldCollation by : over.getWindow().orderKeys) {
            boolean descending = by.getDirection().isDescending();
            boolean nullsFirst =
                    by.right.contains(SqlKind.NULLS_FIRST) || (!descending && !by.right.contains(SqlKind.NULLS_LAST));
            order.add(new Op.Sort(place(by.left, columns), descending, nullsFirst));
        }
        List<String> inputNames = input.getRowType().getFieldNames();
        List<String> names = new ArrayList<>(columns.stream()
                .map(column -> Printer.print(column, inputNames))
                .toList());
        Node rows = translator.collection(
                translator.compute(translator.rows(input), inputNames, List.of(), columns), "ROW_NUMBER or LIMIT");
        String text = (limit == Long.MAX_VALUE ? "Number all rows" : "Top " + limit)
                + (groups.isEmpty() ? "" : " for each " + Util.select(names, groups))
                + " by "
                + order.stream()
                        .map(by -> names.get(by.column()) + (by.descending() ? " DESC" : ""))
                        .toList();
        Node top = Node.of(
                new Op.Top(groups, order, limit, numbered),
                List.of(rows),
                columns.size() + (numbered ? 1 : 0),
                limit == 1 ? groups : rows.key(),
                text);

        RexNode rank = numbered
                ? new RexInputRef(columns.size(), over.getType())
                : translator.rex.makeNullLiteral(over.getType());
        names.add("ROW_NUMBER");
        List<RexNode> outputs = new RexShuttle() {
            @Override
            public RexNode visitOver(RexOver same) {
                return rank;
            }
        }.apply(project.getProjects());
        return translator.compute(Translator.Rows.stepped(top), names, List.of(), outputs);
    }

    private static int place(RexNode value, List<RexNode> columns) {
        if (!columns.contains(value)) {
            columns.add(value);
        }
        return columns.indexOf(value);
    }
}
