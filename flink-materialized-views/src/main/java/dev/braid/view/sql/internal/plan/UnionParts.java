package dev.braid.view.sql.internal.plan;

import dev.braid.view.sql.internal.plan.model.Node;
import dev.braid.view.sql.internal.plan.model.Op;
import dev.braid.view.sql.internal.plan.model.Relation;
import java.util.HashMap;
import java.util.Map;

/** Bounds the parts of a union. Flink has no operator for one, but an edge for each part, and views multiply those. */
final class UnionParts {
    private static final int MOST = 1_000;

    private UnionParts() {}

    static void check(Script script, Relation relation) {
        if (relation.derived() != null && count(script, relation.derived().plan(), new HashMap<>()) > MOST) {
            throw relation.at()
                    .refuse("a union may have " + MOST + " parts, counting those of the views that it unites");
        }
    }

    private static long count(Script script, Node node, Map<Node, Long> known) {
        Long parts = known.get(node);
        if (parts == null) {
            Relation.Derived view =
                    node.op() instanceof Op.Scan scan ? script.get(scan.name()).derived() : null;
            if (view != null) {
                parts = count(script, view.plan(), known);
            } else if (node.op() == Op.Plain.UNION) {
                parts = node.inputs().stream()
                        .mapToLong(input -> count(script, input, known))
                        .sum();
            } else {
                parts = 1L;
            }
            known.put(node, parts);
        }
        return parts;
    }
}
