package dev.braid.view.sql.internal.plan.model;

import dev.braid.common.Times;
import java.util.EnumSet;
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
                .map(column -> relation.writtenColumns().get(column).name())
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
        if (relation.isView() && Traits.of(relation).grows()) {
            explanation.text.append("Its rows grow without bound wherever they are kept, as in a served copy.\n");
        }
        return explanation.text.toString();
    }

    private void add(Node node, String indent) {
        boolean first = shown.add(node) || node.inputs().isEmpty();
        text.append(indent).append(node.text()).append(first ? "\n" : " (the same operator as above)\n");
        if (first) {
            String kept = kept(node);
            if (kept != null) {
                text.append(indent).append("- keeps ").append(kept).append(grows(node) ? "; grows without bound" : "");
                text.append(node.inputs().isEmpty() ? "\n" : " (uid " + relation.uid(node) + ")\n");
            }
            node.inputs().forEach(input -> add(input, indent + "  "));
        }
    }

    /** Whether events add to its state, however long the job has run. A table's size is its source's own. */
    private static boolean grows(Node node) {
        Op op = node.op();
        boolean fed = node.inputs().stream().anyMatch(input -> input.traits().grows());
        if (op instanceof Op.Aggregate aggregate) {
            return fed
                    && (!aggregate.groups().isEmpty()
                            || aggregate.calls().stream()
                                    .anyMatch(call -> call.distinct()
                                            || call.function().collects()
                                            || (!isEvents(node.input()) && keepsValuesOfTables(call.function()))));
        } else if (op instanceof Op.Top) {
            return node.traits().grows() || (fed && !isEvents(node.input()));
        }
        return op instanceof Op.Lookup
                ? node.traits().grows()
                : fed && (op instanceof Op.Join || op instanceof Op.Plain);
    }

    private static boolean isEvents(Node node) {
        return node.op() == Op.Plain.ENTER || node.op() == Op.Plain.ARRIVE;
    }

    /** Any of its values may become the result, once the others are retracted. */
    private static boolean keepsValuesOfTables(Op.Function function) {
        return EnumSet.of(Op.Function.MIN, Op.Function.MAX, Op.Function.TOPK, Op.Function.TOPKDISTINCT)
                .contains(function);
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
        } else if (op instanceof Op.Temporal) {
            return "the table's rows and recent versions, and each event until the table's time has passed it";
        } else if (op instanceof Op.Window window) {
            Long retention = window.clause().retention();
            return "each window until it closes"
                    + (retention == null ? "" : ", and its row for a retention of " + Times.span(retention));
        } else if (op instanceof Op.Top) {
            return "every row, or only the top ones if the input never retracts";
        } else if (op instanceof Op.Aggregate aggregate) {
            boolean values = aggregate.calls().stream()
                    .anyMatch(call -> call.distinct()
                            || call.function() == Op.Function.MIN
                            || call.function() == Op.Function.MAX);
            return "one entry for each group"
                    + (aggregate.calls().stream()
                                    .anyMatch(call -> call.function().collects())
                            ? ", with all that it has collected"
                            : "")
                    + (values ? ", and its distinct values for DISTINCT, or for MIN and MAX under retractions" : "");
        }
        return op == Op.Plain.DISTINCT || op == Op.Plain.POSITIVE ? "a count for each distinct row" : null;
    }
}
