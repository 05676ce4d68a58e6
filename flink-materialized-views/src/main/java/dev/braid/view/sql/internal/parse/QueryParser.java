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
    private int brackets;
    private boolean ordered;
    private boolean keyless;

    QueryParser(String script, TokenCursor in) {
        this.script = script;
        this.in = in;
        this.first = in.peek();
    }

    static boolean starts(TokenCursor in) {
        return in.sees("SELECT") || in.sees("WITH") || in.sees("VALUES") || in.sees("(");
    }

    static void requireShallow(int depth, Token opening) {
        if (depth > DEEPEST) {
            throw opening.at().refuse("parentheses may nest " + DEEPEST + " deep; split the query into views");
        }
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
                new QueryText(script, kept),
                first.at(),
                window,
                List.copyOf(withins),
                List.copyOf(partitionBy),
                keyless,
                names);
    }

    private void keep(Token token) {
        if (token.is("(")) {
            open.push(token);
            requireShallow(open.size(), token);
        } else if (token.is(")") && open.poll() == null) {
            throw token.at().refuse("this ) closes nothing");
        } else if (token.is("CREATE") && (in.sees("TABLE") || in.sees("STREAM") || in.sees("MATERIALIZED"))) {
            throw token.unexpected("; to end the statement before");
        }
        kept.add(token);
    }

    private boolean takeClause() {
        Position at = in.peek().at();
        if (in.sees("EMIT", "FINAL") || in.sees("EMIT", "CHANGES")) {
            emit(at);
        } else if (in.sees("WINDOW") && (isWindow(1) || isWindow(2))) {
            if (window != null || !open.isEmpty()) {
                throw at.refuse("WINDOW goes once, in the outermost SELECT; make this query a view of its own");
            }
            window = window(at);
        } else if (in.sees("WITHIN") && (in.peek(1).is("(") || in.peek(1).kind() == Kind.NUMBER)) {
            in.next();
            withins.add(within(at));
        } else if (open.isEmpty() && in.sees("PARTITION", "BY")) {
            partitionBy();
        } else {
            noteOrder();
            return false;
        }
        return true;
    }

    private void emit(Position at) {
        String clause = in.next().upper() + " " + in.next().upper();
        if (!open.isEmpty()) {
            throw at.refuse(clause + " goes at the end of the whole query");
        } else if (!in.atStatementEnd()) {
            throw in.sees("LIMIT")
                    ? in.peek().at().refuse("only the view server can end a push query at a LIMIT; remove it")
                    : in.peek().unexpected("; after " + clause);
        } else if (clause.endsWith("FINAL")) {
            if (window == null) {
                throw at.refuse("EMIT FINAL gives a window's row when it closes, and this query has no WINDOW");
            }
            window = new Query.Window(
                    window.at(), window.size(), window.advance(), window.grace(), window.retention(), true);
        }
    }

    private void partitionBy() {
        Token clause = in.next();
        if (ordered || keyless) {
            throw clause.at().refuse("PARTITION BY sets the key of a stream, once; a stream has no ORDER BY");
        }
        keyless = in.sees("BY", "NULL")
                && (in.peek(2).is("EMIT") || in.peek(2).is(";") || in.peek(2).kind() == Kind.END);
        if (keyless) {
            in.accept("BY", "NULL");
            return;
        }
        ordered = true;
        keep(new Token(Kind.WORD, "ORDER    ", clause.start(), clause.end(), clause.at()));
        keep(in.next());
        partitionBy.add(in.peek());
    }

    /** Notes where the expressions of PARTITION BY start, and whether the query has an order of its own. */
    private void noteOrder() {
        brackets += in.sees("[") ? 1 : in.sees("]") ? -1 : 0;
        if (open.isEmpty() && brackets == 0) {
            ordered |= in.sees("ORDER", "BY");
            if (!partitionBy.isEmpty() && in.sees(",")) {
                partitionBy.add(in.peek(1));
            }
        }
    }

    private boolean isWindow(int distance) {
        Token kind = in.peek(distance);
        return (kind.is("TUMBLING") || kind.is("HOPPING") || kind.is("SESSION"))
                && in.peek(distance + 1).is("(");
    }

    private Query.Window window(Position at) {
        in.next();
        if (!isWindow(0)) {
            // ksqlDB lets a window have a name, which nothing can refer to.
            in.next();
        }
        Token kind = in.next();
        in.expect("(");
        if (!kind.is("SESSION")) {
            in.expect("SIZE");
        }
        long size = positiveSpan();
        long advance = kind.is("SESSION") ? 0 : size;
        if (kind.is("HOPPING")) {
            in.expect(",", "ADVANCE", "BY");
            advance = positiveSpan();
        }
        Long grace = null;
        Long retention = null;
        while (in.accept(",")) {
            if (retention == null && in.accept("RETENTION")) {
                retention = positiveSpan();
            } else if (grace == null && in.accept("GRACE", "PERIOD")) {
                grace = in.span();
            } else {
                throw in.peek().unexpected("RETENTION or GRACE PERIOD, once each");
            }
        }
        in.expect(")");
        return new Query.Window(at, size, advance, grace, retention, false);
    }

    private long positiveSpan() {
        Position at = in.peek().at();
        long span = in.span();
        if (span == 0) {
            throw at.refuse("this length of time must be more than zero");
        }
        return span;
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
