package dev.braid.view.sql.internal.plan;

import dev.braid.view.sql.SqlException;
import dev.braid.view.sql.internal.plan.model.Relation;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the stored plan of a query whose streams have gained columns at their ends. A plan's id covers the columns that
 * its streams had, so the query is planned over each earlier form of them until the savepoint knows one.
 */
final class AddedColumns {
    private AddedColumns() {}

    /** The query as the savepoint has it, if it then gives the same result; or else as it is now. */
    static Relation stored(Script script, Function<Script, Relation> planner) {
        Relation current = planner.apply(script);
        if (script.stored().holdsPlan(current)) {
            return current;
        }
        List<Relation> inputs = Objects.requireNonNull(current.derived()).plan().reads().stream()
                .map(script::get)
                .filter(input -> firstWidth(script, input) < input.columns().size())
                .toList();
        return inputs.isEmpty()
                ? current
                : Objects.requireNonNullElse(search(script, inputs, current, planner), current);
    }

    private static @Nullable Relation search(
            Script script, List<Relation> inputs, Relation current, Function<Script, Relation> planner) {
        if (inputs.isEmpty()) {
            try {
                Relation earlier = planner.apply(script);
                return script.stored().holdsPlan(earlier) && earlier.columns().equals(current.columns())
                        ? earlier
                        : null;
            } catch (SqlException readsAnAddedColumn) {
                return null;
            }
        }
        Relation input = inputs.get(0);
        Relation found = null;
        for (int width = firstWidth(script, input);
                found == null && width <= input.columns().size();
                width++) {
            found = search(script.with(input.withFirstColumns(width)), Util.skip(inputs), current, planner);
        }
        return found;
    }

    /** How many columns a stream on a topic had when its source first ran, if those are still its first. */
    private static int firstWidth(Script script, Relation input) {
        int all = input.columns().size();
        if (!input.stream() || !input.isOnTopic()) {
            return all;
        }
        String source = script.stored().sourceOf(input);
        int leastWithKey =
                input.key().stream().mapToInt(column -> column + 1).max().orElse(1);
        return source.equals(input.uid("stream"))
                ? all
                : IntStream.range(leastWithKey, all)
                        .filter(width ->
                                source.equals(input.withFirstColumns(width).uid("stream")))
                        .findAny()
                        .orElse(all);
    }
}
