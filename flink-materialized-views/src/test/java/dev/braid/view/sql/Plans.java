package dev.braid.view.sql;

import dev.braid.view.sql.internal.plan.Script;
import dev.braid.view.sql.internal.plan.model.Node;
import dev.braid.view.sql.internal.plan.model.Op;
import java.util.List;
import java.util.stream.Stream;

/** Looks into the plan of a script's last query. */
final class Plans {
    private Plans() {}

    static Node of(String script) {
        var relations = Script.plan(script).relations();
        return relations.get(relations.size() - 1).derived().plan();
    }

    static Stream<Node> nodes(Node plan) {
        return Stream.concat(Stream.of(plan), plan.inputs().stream().flatMap(Plans::nodes));
    }

    /** The joins without a key, but for those to an input that has one row at most. */
    static List<Node> crossJoins(Node plan) {
        return nodes(plan)
                .filter(node -> node.op() instanceof Op.Join join
                        && join.left().nullMatches().isEmpty()
                        && node.inputs().stream().noneMatch(input -> List.of().equals(input.key())))
                .toList();
    }
}
