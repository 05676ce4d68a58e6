package dev.braid.view.sql.internal.plan;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The text of EXPLAIN: a relation's operators, each above its inputs, with what it keeps in state. */
public final class Explanation {
    private final Relation relation;
    private final StringBuilder text = new StringBuilder();
    private final Set<Node> shown = new HashSet<>();

    private Explanation(Relation relation) {
        this.relation = relation;
    }

    public static String of(Relation relation) {
        Explanation explanation = new Explanation(relation);
        List<String> key = relation.key().stream()
                .map(column -> relation.columns().get(column).name())
                .toList();
        explanation
                .text
                .append(relation.stream() ? "Stream " : relation.isView() ? "View " : "Table ")
                .append(relation.name())
                .append(' ')
                .append(relation.columns())
                .append(key.isEmpty() ? "" : ", key " + key)
                .append('\n');
        explanation.add(
                relation.derived() == null
                        ? relation.scan()
                        : relation.derived().plan(),
                "  ");
        return explanation.text.toString();
    }

    private void add(Node node, String indent) {
        boolean first = shown.add(node) || node.inputs().isEmpty();
        text.append(indent).append(node.text()).append(first ? "\n" : " (the same operator as above)\n");
        if (first) {
            String kept = kept(node);
            if (kept != null) {
                text.append(indent).append("- keeps ").append(kept);
                text.append(node.inputs().isEmpty() ? "\n" : " (uid " + relation.uid(node) + ")\n");
            }
            node.inputs().forEach(input -> add(input, indent + "  "));
        }
    }

    private static @Nullable String kept(Node node) {
        Op op = node.op();
        if (op instanceof Op.Scan) {
            return node.key() != null && node.text().startsWith("Read table")
                    ? "each key's row, once for all views"
                    : null;
        } else if (op instanceof Op.Join) {
            return "every row of both inputs";
        } else if (op instanceof Op.Interval) {
            return "each row until no partner can come";
        } else if (op instanceof Op.Lookup) {
            return "the table's rows, and the stream's until the table has loaded";
        } else if (op instanceof Op.Top) {
            return "every row, or only the top ones if the input never retracts";
        } else if (op instanceof Op.Aggregate aggregate) {
            boolean values = aggregate.calls().stream()
                    .anyMatch(call -> call.distinct()
                            || call.function() == Op.Function.MIN
                            || call.function() == Op.Function.MAX);
            return "one entry for each group"
                    + (values ? ", and its distinct values for DISTINCT, or for MIN and MAX under retractions" : "");
        }
        return op == Op.Plain.DISTINCT || op == Op.Plain.POSITIVE ? "a count for each distinct row" : null;
    }
}
