package dev.braid.view.sql.internal.plan.optimize;

import dev.braid.view.sql.internal.plan.algebra.Conditions;
import dev.braid.view.sql.internal.plan.algebra.ImpliedKeys;
import dev.braid.view.sql.internal.plan.algebra.ImpliedKeys.Access;
import dev.braid.view.sql.internal.plan.optimize.JoinGraph.Condition;
import dev.braid.view.sql.internal.plan.optimize.JoinGraph.Input;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.logical.LogicalFilter;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * Puts a graph's inputs together again. Each step joins the two parts that have the best reason to meet, and of those
 * the ones that are written first. Each condition is applied as soon as all that it needs is there.
 */
final class JoinTree {
    /** From the best. */
    private enum Reason {
        KEY,
        KEYS_OF_AN_OR,
        OWN_CONDITION,
        SIDE_OF_A_KEY,
        CONDITION,
        NONE
    }

    /**
     * @param row the graph's number for each column of {@code rel}
     * @param waiting the input, while it is one that has yet to join on its own condition
     */
    private record Part(
            RelNode rel,
            List<Integer> row,
            ImmutableBitSet inputs,
            long cost,
            @Nullable Input waiting) {}

    private record Step(Reason reason, int left, int right) {}

    private final JoinGraph graph;
    private final StreamJoins streams;
    private final RexBuilder rex;
    private final List<Part> parts = new ArrayList<>();
    private final List<Condition> pending;

    /** @param domain whether only the distinct outputs count, and more do no harm: then an unread factor is left out */
    JoinTree(JoinGraph graph, StreamJoins streams, boolean domain) {
        this.graph = graph;
        this.streams = streams;
        this.rex = streams.builder().getRexBuilder();
        this.pending = new ArrayList<>(graph.conditions);
        for (Input input : graph.inputs) {
            List<Integer> row =
                    input.columns().asList().subList(0, input.columns().cardinality() - 1);
            boolean inner = input.type() == JoinRelType.INNER;
            Part part = new Part(input.rel(), row, input.columns(), 0, inner ? null : input);
            parts.add(inner ? filtered(part) : part);
        }
        ImmutableBitSet read = RelOptUtil.InputFinder.bits(graph.outputs, null);
        while (parts.size() > 1) {
            Step step = next();
            boolean dropped = domain
                    && step.reason == Reason.NONE
                    && !read.isEmpty()
                    && parts.removeIf(part -> !part.inputs.intersects(read));
            if (!dropped) {
                Part right = parts.remove(step.right);
                parts.set(step.left, filtered(join(parts.get(step.left), right)));
            }
        }
    }

    long cost() {
        return parts.get(0).cost;
    }

    RelNode project(RelDataType type) {
        Part all = parts.get(0);
        List<RexNode> outputs = graph.outputs.stream()
                .map(output -> bind(output, all.row, types(all)))
                .toList();
        return LogicalProject.create(all.rel, List.of(), outputs, type, Set.of());
    }

    private Step next() {
        List<Step> steps = new ArrayList<>(List.of(new Step(Reason.NONE, 0, 1)));
        for (int i = 0; i < parts.size(); i++) {
            Input input = parts.get(i).waiting;
            List<Integer> needed = input == null ? List.of() : holders(input.needs());
            if (input != null && needed.size() == 1) {
                steps.add(new Step(reason(needed.get(0), input.on(), Reason.OWN_CONDITION), needed.get(0), i));
            } else if (needed.size() > 1) {
                steps.add(new Step(Reason.CONDITION, needed.get(0), needed.get(1)));
            }
        }
        for (Condition condition : pending) {
            List<Integer> needed = holders(condition.needs());
            if (needed.size() == 2 && fits(condition, parts.get(needed.get(0)), parts.get(needed.get(1)))) {
                Reason reason = reason(needed.get(0), condition.test(), Reason.CONDITION);
                steps.add(new Step(reason, needed.get(0), needed.get(1)));
            } else if (needed.size() > 1) {
                steps.add(new Step(Reason.CONDITION, needed.get(0), needed.get(1)));
            }
            if (needed.size() > 2 && condition.test().isA(SqlKind.EQUALS)) {
                ((RexCall) condition.test())
                        .getOperands().stream()
                                .map(side -> holders(Conditions.columns(side)))
                                .filter(side -> side.size() > 1 && side.size() < needed.size())
                                .forEach(side -> steps.add(new Step(Reason.SIDE_OF_A_KEY, side.get(0), side.get(1))));
            }
        }
        return steps.stream()
                .min(Comparator.comparing(Step::reason)
                        .thenComparing(Step::left)
                        .thenComparing(Step::right))
                .orElseThrow();
    }

    private Reason reason(int left, RexNode test, Reason otherwise) {
        return switch (new ImpliedKeys(rex, parts.get(left).inputs).access(test)) {
            case KEY -> Reason.KEY;
            case KEYS_OF_AN_OR -> Reason.KEYS_OF_AN_OR;
            case EVERY_PAIR -> otherwise;
        };
    }

    /** The parts that have these columns, or none while one of them is waiting. */
    private List<Integer> holders(ImmutableBitSet columns) {
        List<Integer> found = IntStream.range(0, parts.size())
                .filter(i -> parts.get(i).inputs.intersects(columns))
                .boxed()
                .toList();
        return found.stream().anyMatch(i -> parts.get(i).waiting != null) ? List.of() : found;
    }

    /** Whether the condition may be the join's own. A key is computed for every row of its side, paired or not. */
    private static boolean fits(Condition condition, Part left, Part right) {
        return left.inputs.union(right.inputs).contains(condition.needs())
                && condition.guarded().stream()
                        .allMatch(guarded -> left.inputs.contains(guarded) || right.inputs.contains(guarded));
    }

    private Part join(Part left, Part right) {
        Input own = right.waiting;
        JoinRelType type = own == null ? JoinRelType.INNER : own.type();
        RexNode on = own == null ? take(condition -> fits(condition, left, right)) : own.on();
        Access access = new ImpliedKeys(rex, left.inputs).access(on);
        List<Integer> row = new ArrayList<>(left.row);
        row.addAll(right.row);
        List<RelDataType> types = new ArrayList<>(types(left));
        types.addAll(types(right));
        return new Part(
                streams.join(left.rel, right.rel, type, bind(on, row, types)),
                type.projectsRight() ? row : left.row,
                left.inputs.union(right.inputs),
                left.cost + right.cost + JoinOrder.cost(access),
                null);
    }

    private Part filtered(Part part) {
        RexNode test = take(condition -> part.inputs.contains(condition.needs()));
        RelNode rel =
                test.isAlwaysTrue() ? part.rel : LogicalFilter.create(part.rel, bind(test, part.row, types(part)));
        return new Part(rel, part.row, part.inputs, part.cost, null);
    }

    private RexNode take(Predicate<Condition> ready) {
        List<RexNode> tests =
                pending.stream().filter(ready).map(Condition::test).toList();
        pending.removeIf(ready);
        return RexUtil.composeConjunction(rex, tests);
    }

    private static List<RelDataType> types(Part part) {
        return RelOptUtil.getFieldTypeList(part.rel.getRowType());
    }

    private RexNode bind(RexNode node, List<Integer> row, List<RelDataType> types) {
        return RexUtil.flatten(rex, node.accept(new RexShuttle() {
            @Override
            public RexNode visitInputRef(RexInputRef column) {
                int place = row.indexOf(column.getIndex());
                return new RexInputRef(place, types.get(place));
            }
        }));
    }
}
