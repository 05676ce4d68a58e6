package dev.braid.view.sql.internal.plan.optimize;

import static dev.braid.view.sql.internal.plan.algebra.Conditions.columns;
import static dev.braid.view.sql.internal.plan.algebra.Conditions.mayFail;

import dev.braid.view.sql.internal.plan.algebra.Conditions;
import dev.braid.view.sql.internal.plan.algebra.ImpliedKeys;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * Adjacent joins, taken apart into their inputs and conditions. The columns of all inputs are numbered in one row,
 * and a set of inputs is the set of their columns.
 */
final class JoinGraph {
    /** Each projection between two joins may double an expression. */
    private static final int LARGEST_INLINED = 2_000;

    /**
     * An input that is not INNER is the optional side of an outer join, or the right side of a semi or an anti join. It
     * may join, on its own condition, any rows that have the inputs that it needs.
     */
    record Input(RelNode rel, ImmutableBitSet columns, JoinRelType type, RexNode on, ImmutableBitSet needs) {}

    /**
     * @param guarded for each input on which the condition may fail, all that have restricted that input's rows by
     *     the time that the written query evaluates it
     */
    record Condition(RexNode test, List<ImmutableBitSet> guarded) {
        ImmutableBitSet needs() {
            return ImmutableBitSet.union(guarded).union(columns(test));
        }
    }

    final List<Input> inputs = new ArrayList<>();

    /** In the order of their evaluation. */
    final List<Condition> conditions = new ArrayList<>();

    final List<RexNode> outputs;

    private final StreamJoins streams;
    private final RexBuilder rex;

    /** Partitions the inputs by the conditions seen so far. */
    private final List<ImmutableBitSet> linked = new ArrayList<>();

    private int width;
    private boolean tooLarge;

    JoinGraph(RelNode top, StreamJoins streams) {
        this.streams = streams;
        this.rex = top.getCluster().getRexBuilder();
        this.outputs = flatten(top);
    }

    /** Whether this is a join that may move, or filters or projects one. */
    static boolean spans(RelNode rel, StreamJoins streams) {
        if (rel instanceof Filter || (rel instanceof Project project && !project.containsOver())) {
            return spans(rel.getInput(0), streams);
        }
        return rel instanceof Join join && join.getJoinType() != JoinRelType.FULL && !streams.isPinned(join);
    }

    /** Whether the graph of a node goes on into this input of it. */
    static boolean isPreserved(RelNode rel, int input) {
        return !(rel instanceof Join join)
                || join.getJoinType() == JoinRelType.INNER
                || input == (join.getJoinType() == JoinRelType.RIGHT ? 1 : 0);
    }

    boolean isTooLarge() {
        return tooLarge;
    }

    private List<RexNode> flatten(RelNode rel) {
        if (!spans(rel, streams)) {
            List<RexNode> row = row(rel);
            add(new Input(rel, next(rel), JoinRelType.INNER, rex.makeLiteral(true), ImmutableBitSet.of()));
            return row;
        } else if (rel instanceof Join join) {
            return join.getJoinType() == JoinRelType.INNER ? inner(join) : dependent(join);
        }
        List<RexNode> row = flatten(rel.getInput(0));
        if (rel instanceof Filter filter) {
            Conditions.conjuncts(inline(filter.getCondition(), row)).forEach(test -> add(condition(test)));
            return row;
        }
        return ((Project) rel)
                .getProjects().stream().map(value -> inline(value, row)).toList();
    }

    private List<RexNode> inner(Join join) {
        int first = width;
        List<RexNode> row = new ArrayList<>(flatten(join.getLeft()));
        ImpliedKeys sides = new ImpliedKeys(rex, ImmutableBitSet.range(first, width));
        row.addAll(flatten(join.getRight()));
        List<RexNode> rest = new ArrayList<>();
        List<Condition> keys = new ArrayList<>();
        for (RexNode test : Conditions.conjuncts(inline(join.getCondition(), row))) {
            if (sides.access(test) == ImpliedKeys.Access.KEY) {
                keys.add(condition(test));
            } else {
                rest.add(test);
            }
        }
        // No key guards another, since each is computed for every row of its side.
        keys.forEach(this::add);
        rest.forEach(test -> add(condition(test)));
        return row;
    }

    private List<RexNode> dependent(Join join) {
        boolean mirrored = join.getJoinType() == JoinRelType.RIGHT;
        int first = inputs.size();
        List<RexNode> preserved = flatten(join.getInput(mirrored ? 1 : 0));
        RelNode other = join.getInput(mirrored ? 0 : 1);
        List<RexNode> row = new ArrayList<>(preserved);
        row.addAll(mirrored ? 0 : row.size(), row(other));
        RexNode on = inline(join.getCondition(), row);
        ImmutableBitSet own = next(other);
        ImmutableBitSet needs = condition(on).needs().except(own);
        needs = needs.isEmpty() ? inputs.get(first).columns : needs;
        add(new Input(other, own, mirrored ? JoinRelType.LEFT : join.getJoinType(), on, needs));
        link(needs.union(own));
        return join.getJoinType().projectsRight() ? row : preserved;
    }

    private List<RexNode> row(RelNode next) {
        return next.getRowType().getFieldList().stream()
                .<RexNode>map(field -> new RexInputRef(width + field.getIndex(), field.getType()))
                .toList();
    }

    /** One more than it has, so that an input without columns is not the empty set. */
    private ImmutableBitSet next(RelNode input) {
        return ImmutableBitSet.range(width, width + input.getRowType().getFieldCount() + 1);
    }

    private void add(Input input) {
        inputs.add(input);
        linked.add(input.columns);
        width = input.columns.length();
    }

    private Condition condition(RexNode test) {
        ImmutableBitSet risky = Conditions.riskyColumns(test);
        return new Condition(test, linked.stream().filter(risky::intersects).toList());
    }

    private void add(Condition condition) {
        if (condition.test.isA(SqlKind.OR) && inputsOf(condition.test).size() > 1) {
            implied(condition.test).forEach(test -> conditions.add(new Condition(test, List.of())));
        }
        conditions.add(condition);
        link(condition.needs());
    }

    private void link(ImmutableBitSet columns) {
        List<ImmutableBitSet> joined =
                linked.stream().filter(columns::intersects).toList();
        linked.removeAll(joined);
        linked.add(ImmutableBitSet.union(joined));
    }

    private List<ImmutableBitSet> inputsOf(RexNode node) {
        return inputs.stream()
                .map(Input::columns)
                .filter(columns(node)::intersects)
                .toList();
    }

    /** What follows from an OR and cannot fail: what all its branches share, and what it asks of one input or two. */
    private Set<RexNode> implied(RexNode or) {
        List<RexNode> branches = RelOptUtil.disjunctions(or);
        List<RexNode> first = RelOptUtil.conjunctions(branches.get(0));
        first.removeIf(Conditions::mayFail);
        Set<RexNode> implied = new LinkedHashSet<>(first);
        branches.forEach(branch -> implied.retainAll(RelOptUtil.conjunctions(branch)));
        first.removeAll(implied);
        int all = inputsOf(or).size();
        for (List<ImmutableBitSet> few :
                first.stream().map(this::inputsOf).distinct().toList()) {
            RexNode part = weakened(or, ImmutableBitSet.union(few));
            boolean useful = few.size() == 1
                    || (few.size() == 2
                            && all > 2
                            && new ImpliedKeys(rex, few.get(0)).access(part) != ImpliedKeys.Access.EVERY_PAIR);
            if (useful && !part.isAlwaysTrue()) {
                implied.add(part);
            }
        }
        return implied;
    }

    /** The condition with TRUE for each part that may fail, or that reads other columns. */
    private RexNode weakened(RexNode test, ImmutableBitSet readable) {
        if (!test.isA(SqlKind.AND) && !test.isA(SqlKind.OR)) {
            return readable.contains(columns(test)) && !mayFail(test) ? test : rex.makeLiteral(true);
        }
        List<RexNode> parts = ((RexCall) test)
                .getOperands().stream().map(part -> weakened(part, readable)).toList();
        if (test.isA(SqlKind.AND)) {
            return RexUtil.composeConjunction(rex, parts);
        }
        return parts.stream().anyMatch(RexNode::isAlwaysTrue)
                ? rex.makeLiteral(true)
                : RexUtil.composeDisjunction(rex, parts);
    }

    private RexNode inline(RexNode node, List<RexNode> row) {
        RexNode inlined = node.accept(new RexShuttle() {
            @Override
            public RexNode visitInputRef(RexInputRef column) {
                return row.get(column.getIndex());
            }
        });
        tooLarge |= inlined.nodeCount() > node.nodeCount() + LARGEST_INLINED;
        return tooLarge ? rex.makeLiteral(true) : inlined;
    }
}
