package dev.braid.view.sql.internal.run;

import dev.braid.view.ZStream;
import dev.braid.view.sql.SqlRow;
import dev.braid.view.sql.internal.plan.Node;
import dev.braid.view.sql.internal.plan.Op;
import dev.braid.view.sql.internal.plan.Relation;
import java.util.function.Function;

/** Adds to a job one operator of a plan that runs in steps. */
final class StepOperators {
    private final Sources sources;
    private final StreamOperators streams;
    private final Once<ZStream<SqlRow>> entered = new Once<>();

    StepOperators(Sources sources, StreamOperators streams) {
        this.sources = sources;
        this.streams = streams;
    }

    /**
     * Adds a node that is neither a scan nor a constant.
     *
     * @param inputs adds one of its inputs; it is not asked for those that are streams
     */
    ZStream<SqlRow> add(Relation owner, Node node, String uid, Function<Node, ZStream<SqlRow>> inputs) {
        return node.op() == Op.Plain.ENTER ? entered(owner, node.input()) : stepped(node, uid, inputs);
    }

    /** A stream enters the clock once, before any view's filters, so that its rows have one step in all of them. */
    private ZStream<SqlRow> entered(Relation owner, Node node) {
        if (node.op() instanceof Op.Scan scan) {
            return entered.get(
                    scan.name(), () -> ZStream.inserts(sources.clock().stamp(streams.stream(owner, node))));
        }
        if (node.op() instanceof Op.Compute compute) {
            return entered(owner, node.input()).flatMap(new Computed(compute.program()), SqlRow.TYPE);
        }
        if (node.op() == Op.Plain.UNION) {
            return node.inputs().stream()
                    .map(input -> entered(owner, input))
                    .reduce(ZStream::union)
                    .orElseThrow();
        }
        return ZStream.inserts(sources.clock().stamp(streams.stream(owner, node)));
    }

    private ZStream<SqlRow> stepped(Node node, String uid, Function<Node, ZStream<SqlRow>> inputs) {
        ZStream<SqlRow> input = inputs.apply(node.input());
        Op op = node.op();
        if (op instanceof Op.Compute compute) {
            return input.flatMap(new Computed(compute.program()), SqlRow.TYPE);
        } else if (op instanceof Op.Aggregate aggregate) {
            return Aggregates.aggregate(input, aggregate, uid);
        } else if (op instanceof Op.Top top) {
            return Aggregates.top(input, top, uid);
        } else if (op instanceof Op.Join join) {
            return new JoinOperators(node, uid)
                    .inSteps(join, input, inputs.apply(node.inputs().get(1)));
        }
        return switch ((Op.Plain) op) {
            case UNION ->
                node.inputs().stream().map(inputs).reduce(ZStream::union).orElseThrow();
            case NEGATE -> input.negate();
            case DISTINCT -> input.distinct(uid);
            case POSITIVE -> input.mapWeights(uid, weight -> Math.max(weight, 0));
            case CONSOLIDATE -> input.consolidate(uid);
            case ENTER -> throw new IllegalStateException("these rows are already in steps");
        };
    }
}
