package dev.braid.view.server.internal.query;

import dev.braid.connect.spi.Names;
import dev.braid.view.server.internal.schema.Shape;
import dev.braid.view.server.spi.SqlLexer.Kind;
import dev.braid.view.server.spi.SqlLexer.Token;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A SELECT that is read as far as the view's name. The rest can only be read against that view's columns. */
public final class Select {
    /** Bounds an answer's row by the size of the stored one. */
    private static final int MOST_COPIES = 16;

    private static final List<String> RESERVED = List.of(
            "SELECT",
            "DISTINCT",
            "FROM",
            "WHERE",
            "EMIT",
            "LIMIT",
            "GROUP",
            "ORDER",
            "HAVING",
            "WINDOW",
            "UNION",
            "JOIN",
            "INNER",
            "LEFT",
            "RIGHT",
            "FULL",
            "CROSS");

    /** A null name stands for every column. */
    private record Reference(
            @Nullable Token qualifier, @Nullable Token name) {}

    private record Item(Reference column, @Nullable Token alias) {}

    private final Tokens tokens;
    private final List<Item> items = new ArrayList<>();
    private final String view;
    private final String qualifier;

    public Select(String sql) {
        tokens = new Tokens(sql);
        tokens.expect("SELECT");
        do {
            Reference column = reference(tokens, true);
            items.add(new Item(column, column.name() == null ? null : alias()));
        } while (tokens.skip(","));
        tokens.expect("FROM");
        view = name(tokens, "a view's name").text();
        Token alias = alias();
        qualifier = alias == null ? view : alias.text();
    }

    public String view() {
        return view;
    }

    /** Reads the rest. Call it once. */
    public ServedQuery bind(Shape shape) {
        List<Integer> positions = new ArrayList<>();
        List<String> names = new ArrayList<>();
        int[] copies = new int[shape.columns().size()];
        for (Item item : items) {
            for (int position : resolve(item.column(), shape)) {
                if (++copies[position] > MOST_COPIES) {
                    throw Tokens.refusal(1, 1, "a query may select a column " + MOST_COPIES + " times");
                }
                positions.add(position);
                names.add(
                        item.alias() == null
                                ? shape.columns().get(position).name()
                                : item.alias().text());
            }
        }
        Condition where = tokens.skip("WHERE")
                ? new ConditionParser(
                                tokens,
                                shape,
                                rest -> resolve(reference(rest, false), shape).get(0))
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
        return new ServedQuery(
                shape, positions, names, where, push, limit, Ranges.of(where, shape, tokens.textLength()));
    }

    private List<Integer> resolve(Reference reference, Shape shape) {
        Token given = reference.qualifier();
        if (given != null && !given.text().equalsIgnoreCase(qualifier)) {
            throw Tokens.refusal(given, Names.quoted(given.text()) + " is not the view, which is " + qualifier);
        }
        Token name = reference.name();
        if (name == null) {
            return IntStream.range(0, shape.columns().size()).boxed().toList();
        }
        List<String> names = shape.names();
        String found = Names.find(names, name.text());
        if (found == null) {
            throw Tokens.refusal(
                    name,
                    view + " has no column " + Names.quoted(name.text()) + "; it has " + String.join(", ", names));
        }
        return List.of(names.indexOf(found));
    }

    private static Reference reference(Tokens tokens, boolean mayBeAll) {
        Token qualifier = null;
        if (tokens.peek(1).is(".")) {
            qualifier = name(tokens, "a column");
            tokens.take();
        }
        if (mayBeAll && tokens.skip("*")) {
            return new Reference(qualifier, null);
        }
        Token name = name(tokens, "a column");
        if (tokens.peek().is("(")) {
            throw Tokens.refusal(name, "a query here cannot call " + name.text() + "; compute it in a view");
        }
        return new Reference(qualifier, name);
    }

    private @Nullable Token alias() {
        return tokens.skip("AS") || isName(tokens.peek()) ? name(tokens, "a name") : null;
    }

    private static Token name(Tokens tokens, String what) {
        if (!isName(tokens.peek())) {
            throw tokens.expected(what);
        }
        return tokens.take();
    }

    private static boolean isName(Token token) {
        return token.kind() == Kind.QUOTED_NAME
                || (token.kind() == Kind.WORD && RESERVED.stream().noneMatch(token::is));
    }
}
