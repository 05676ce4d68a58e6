package dev.braid.view.sql.internal.parse;

import dev.braid.view.server.spi.SqlLexer.Kind;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds where a query ends, and blanks out what Calcite does not know, so that its errors keep their positions. */
final class QueryParser {
    /** Calcite recurses on nesting, and its parser looks ahead over all of it. */
    private static final int DEEPEST = 100;

    private final String script;
    private final TokenCursor in;
    private final Token first;
    private final List<Token> kept = new ArrayList<>();
    private final List<Query.Within> withins = new ArrayList<>();
    private final List<Token> partitionBy = new ArrayList<>();
    private final Deque<Token> open = new ArrayDeque<>();
    private Query.@Nullable Window window;

    QueryParser(String script, TokenCursor in) {
        this.script = script;
        this.in = in;
        this.first = in.peek();
    }

    static boolean starts(TokenCursor in) {
        return in.sees("SELECT") || in.sees("WITH") || in.sees("VALUES") || in.sees("(");
    }

    Query parse() {
        if (!starts(in)) {
            throw first.unexpected("a query");
        }
        while (!in.atStatementEnd()) {
            if (!takeClause()) {
                keep(in.next());
            }
        }
        if (!open.isEmpty()) {
            throw open.getFirst().at().refuse("this ( is never closed");
        }
        List<Token> names = kept.stream().filter(Token::isName).toList();
        return new Query(
                new QueryText(script, kept), first.at(), window, List.copyOf(withins), List.copyOf(partitionBy), names);
    }

    private void keep(Token token) {
        if (token.is("(")) {
            open.push(token);
            if (open.size() > DEEPEST) {
                throw token.at().refuse("parentheses may nest " + DEEPEST + " deep; split the query into views");
            }
        } else if (token.is(")") && open.poll() == null) {
            throw token.at().refuse("this ) closes nothing");
        } else if (token.is("CREATE") && (in.sees("TABLE") || in.sees("STREAM") || in.sees("MATERIALIZED"))) {
            throw token.unexpected("; to end the statement before");
        }
        kept.add(token);
    }

    private boolean takeClause() {
        Position at = in.peek().at();
        if (in.sees("EMIT", "FINAL")) {
            throw at.refuse("EMIT FINAL is not supported, since a view's windows never close; use EMIT CHANGES");
        } else if (in.sees("WINDOW", "HOPPING") || in.sees("WINDOW", "SESSION")) {
            throw at.refuse(in.peek(1).upper() + " windows are not supported; only TUMBLING ones are");
        } else if (open.isEmpty() && in.accept("EMIT", "CHANGES")) {
            if (!in.atStatementEnd()) {
                throw in.sees("LIMIT")
                        ? in.peek().at().refuse("only the view server can end a push query at a LIMIT; remove it")
                        : in.peek().unexpected("; after EMIT CHANGES");
            }
        } else if (in.accept("WINDOW", "TUMBLING")) {
            if (window != null || !open.isEmpty()) {
                throw at.refuse(
                        "WINDOW TUMBLING goes once, in the outermost SELECT; make this query a view of its own");
            }
            window = window(at);
        } else if (in.sees("WITHIN") && (in.peek(1).is("(") || in.peek(1).kind() == Kind.NUMBER)) {
            in.next();
            withins.add(within(at));
        } else if (open.isEmpty() && in.accept("PARTITION", "BY")) {
            do {
                Token name = in.name("a column to partition by");
                partitionBy.add(in.accept(".") ? in.name("a column to partition by") : name);
            } while (in.accept(","));
        } else {
            return false;
        }
        return true;
    }

    private Query.Window window(Position at) {
        in.expect("(", "SIZE");
        long size = in.span();
        if (size == 0) {
            throw at.refuse("a window's SIZE must be more than zero");
        }
        Position closing = null;
        while (in.accept(",")) {
            closing = in.peek().at();
            if (!in.accept("RETENTION") && !in.accept("GRACE", "PERIOD")) {
                throw in.peek().unexpected("RETENTION or GRACE PERIOD");
            }
            in.span();
        }
        in.expect(")");
        return new Query.Window(at, size, closing);
    }

    private Query.Within within(Position at) {
        boolean pair = in.accept("(");
        long before = in.span();
        long after = before;
        if (pair) {
            in.expect(",");
            after = in.span();
            in.expect(")");
        }
        Long grace = in.accept("GRACE", "PERIOD") ? in.span() : null;
        if (!in.sees("ON")) {
            throw in.peek().unexpected("ON");
        }
        return new Query.Within(at, before, after, grace);
    }
}
