package dev.braid.view.server.internal.query;

import dev.braid.view.server.internal.Refusal;
import dev.braid.view.server.internal.query.ServedQuery.Output;
import dev.braid.view.server.internal.schema.Shape;
import dev.braid.view.server.spi.SqlLexer.Kind;
import dev.braid.view.server.spi.SqlLexer.Token;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** A SELECT that is read as far as the view's name. The rest can only be read against that view's columns. */
public final class Select {
    /** These two bound an answer's row by the size of the stored one. */
    private static final int MOST_COPIES = 16;

    private static final int MOST_NESTED_VALUES = 1000;

    private record Item(ColumnReference column, @Nullable Token alias) {}

    private final Tokens tokens;
    private final List<Item> items = new ArrayList<>();
    private final String view;
    private final String qualifier;

    public Select(String sql) {
        tokens = new Tokens(sql, "a query here is SELECT columns FROM view [WHERE condition] [EMIT CHANGES] [LIMIT n]");
        tokens.expect("SELECT");
        do {
            ColumnReference column = ColumnReference.read(tokens, true);
            items.add(new Item(column, column.last().is("*") ? null : alias()));
        } while (tokens.skip(","));
        tokens.expect("FROM");
        view = tokens.name("a view's name").text();
        Token alias = alias();
        qualifier = alias == null ? view : alias.text();
    }

    public String view() {
        return view;
    }

    /** Reads the rest. Call it once. */
    public ServedQuery bind(Shape shape) {
        List<ColumnPath> paths = new ArrayList<>();
        List<Item> sources = new ArrayList<>();
        Map<List<Object>, Integer> copies = new HashMap<>();
        int nested = 0;
        for (Item item : items) {
            for (ColumnPath path : item.column().resolve(shape, view, qualifier)) {
                if (copies.merge(List.of(path.position(), path.accesses()), 1, Integer::sum) > MOST_COPIES) {
                    throw Refusal.at(1, 1, "a query may select a column " + MOST_COPIES + " times");
                }
                if (!path.accesses().isEmpty() && ++nested > MOST_NESTED_VALUES) {
                    throw Tokens.refusal(
                            item.column().name(),
                            "a query may select " + MOST_NESTED_VALUES + " fields and elements; select the column");
                }
                paths.add(path);
                sources.add(item);
            }
        }
        Condition where = tokens.skip("WHERE")
                ? new ConditionParser(
                                tokens,
                                () -> ColumnReference.read(tokens, false)
                                        .resolve(shape, view, qualifier)
                                        .get(0))
                        .any(0)
                : new Condition.All(List.of());
        boolean push = tokens.skip("EMIT");
        if (push) {
            tokens.expect("CHANGES");
        }
        long limit = Long.MAX_VALUE;
        if (tokens.skip("LIMIT")) {
            if (tokens.peek().kind() != Kind.NUMBER || !tokens.peek().text().matches("\\d{1,18}")) {
                throw tokens.expected("a whole number");
            }
            limit = Long.parseLong(tokens.take().text());
        }
        tokens.skip(";");
        if (tokens.peek().kind() != Kind.END) {
            throw tokens.expected("the end of the query");
        }
        List<Output> outputs = outputs(paths, sources, shape);
        return new ServedQuery(shape, paths, outputs, where, push, limit, Ranges.of(where, shape, tokens.textLength()));
    }

    /** As in ksqlDB, a field gives its name and an element is numbered. Neither takes the name of a column. */
    private static List<Output> outputs(List<ColumnPath> paths, List<Item> sources, Shape shape) {
        Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        if (paths.stream().anyMatch(path -> !path.accesses().isEmpty())) {
            taken.addAll(shape.names());
        }
        List<Output> outputs = new ArrayList<>();
        for (int i = 0; i < paths.size(); i++) {
            ColumnPath path = paths.get(i);
            Token alias = sources.get(i).alias();
            List<ColumnPath.Access> accesses = path.accesses();
            String name;
            if (alias != null) {
                name = alias.text();
            } else if (accesses.isEmpty()) {
                name = path.column().name();
            } else if (accesses.get(accesses.size() - 1) instanceof ColumnPath.StructField field) {
                name = taken.add(field.name()) ? field.name() : numbered(field.name(), 1, taken);
            } else {
                name = numbered("KSQL_COL", 0, taken);
            }
            Token written = alias == null ? sources.get(i).column().last() : alias;
            boolean key = accesses.isEmpty() && shape.key().contains(path.position());
            outputs.add(new Output(name, written.kind() == Kind.QUOTED_NAME, path.type(), key));
        }
        return outputs;
    }

    private static String numbered(String stem, int first, Set<String> taken) {
        int number = first;
        while (!taken.add(stem + "_" + number)) {
            number++;
        }
        return stem + "_" + number;
    }

    private @Nullable Token alias() {
        return tokens.skip("AS") || tokens.atName() ? tokens.name("a name") : null;
    }
}
