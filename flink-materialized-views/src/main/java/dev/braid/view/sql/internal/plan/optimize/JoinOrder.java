package dev.braid.view.sql.internal.plan.optimize;

import dev.braid.view.sql.internal.plan.algebra.ImpliedKeys;
import dev.braid.view.sql.internal.plan.algebra.ImpliedKeys.Access;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.hint.RelHint;

/**
 * Gives adjacent joins another order where that leaves fewer of them without a key. Any other plan stays exactly as it
 * is, and so keeps its uids. It works on a plan whose filters have been pushed down, and uses no statistics.
 */
public record JoinOrder(StreamJoins streams) {
    /** Marks a subquery's distinct outer values, to which more may be added if that saves a cross join. */
    public static final RelHint MAY_BE_WIDER = RelHint.builder("domain").build();

    /** More than the ORs of any query cost together. */
    private static final long EVERY_PAIR = 1L << 20;

    static long cost(Access access) {
        return switch (access) {
            case KEY -> 0;
            case KEYS_OF_AN_OR -> 1;
            case EVERY_PAIR -> EVERY_PAIR;
        };
    }

    /** How many joins of a plan try every pair. */
    public static long keyless(RelNode rel) {
        return (rel instanceof Join join && ImpliedKeys.access(join) == Access.EVERY_PAIR ? 1 : 0)
                + rel.getInputs().stream().mapToLong(JoinOrder::keyless).sum();
    }

    /** The same node if nothing in it changes. */
    static RelNode withInputs(RelNode rel, List<RelNode> inputs) {
        return inputs.equals(rel.getInputs()) ? rel : rel.copy(rel.getTraitSet(), inputs);
    }

    RelNode apply(RelNode rel) {
        return apply(rel, false);
    }

    private RelNode apply(RelNode rel, boolean domain) {
        if (!JoinGraph.spans(rel, streams)) {
            boolean ofDomain =
                    rel instanceof Aggregate distinct && distinct.getHints().contains(MAY_BE_WIDER);
            return withInputs(
                    ofDomain ? ((Aggregate) rel).withHints(List.of()) : rel,
                    rel.getInputs().stream()
                            .map(input -> apply(input, ofDomain))
                            .toList());
        }
        RelNode written = withOrderedInputs(rel);
        long cost = cost(written);
        JoinGraph graph = cost == 0 ? null : new JoinGraph(written, streams);
        if (graph == null || graph.isTooLarge()) {
            return written;
        }
        JoinTree tree = new JoinTree(graph, streams, domain);
        return tree.cost() < cost ? tree.project(written.getRowType()) : written;
    }

    /** Orders the joins inside each input of a graph. */
    private RelNode withOrderedInputs(RelNode rel) {
        List<RelNode> inputs = new ArrayList<>();
        for (RelNode input : rel.getInputs()) {
            inputs.add(goesOn(rel, inputs.size()) ? withOrderedInputs(input) : apply(input));
        }
        return withInputs(rel, inputs);
    }

    private long cost(RelNode rel) {
        long cost = rel instanceof Join join ? cost(ImpliedKeys.access(join)) : 0;
        for (int i = 0; i < rel.getInputs().size(); i++) {
            cost += goesOn(rel, i) ? cost(rel.getInput(i)) : 0;
        }
        return cost;
    }

    private boolean goesOn(RelNode rel, int input) {
        return JoinGraph.isPreserved(rel, input) && JoinGraph.spans(rel.getInput(input), streams);
    }
}
