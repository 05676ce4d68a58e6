package dev.braid.view.sql.internal.parse;

import dev.braid.connect.JsonNumber;
import dev.braid.view.server.spi.SqlLexer.Kind;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;

/** Reads what follows {@code INSERT INTO}. */
final class InsertParser {
    private static final String SELECT = "SELECT ";

    private final String script;
    private final TokenCursor in;

    InsertParser(String script, TokenCursor in) {
        this.script = script;
        this.in = in;
    }

    Statement parse() {
        Token target = in.name("the name of a stream or a table");
        boolean hasProperties = in.sees("WITH", "(");
        With with = hasProperties ? With.parse(in) : With.NONE;
        List<Token> columns = new ArrayList<>();
        if (in.sees("(")
                && !in.peek(1).is("SELECT")
                && !in.peek(1).is("WITH")
                && !in.peek(1).is("(")) {
            in.next();
            do {
                columns.add(in.name("a column's name"));
            } while (in.accept(","));
            in.expect(")");
        }
        if (!in.accept("VALUES")) {
            with.allowOnly("INSERT INTO", List.of("QUERY_ID"));
            return new Statement.InsertQuery(target, with, List.copyOf(columns), new QueryParser(script, in).parse());
        } else if (hasProperties) {
            throw target.at().refuse("INSERT INTO … VALUES takes no properties; leave out WITH");
        }
        List<List<Statement.Value>> rows = new ArrayList<>();
        do {
            in.expect("(");
            List<Statement.Value> row = new ArrayList<>();
            do {
                row.add(value());
            } while (in.accept(","));
            in.expect(")");
            rows.add(List.copyOf(row));
        } while (in.accept(","));
        return new Statement.InsertValues(target, List.copyOf(columns), List.copyOf(rows));
    }

    private Statement.Value value() {
        Token first = in.peek();
        boolean negative = first.is("-") && in.peek(1).kind() == Kind.NUMBER;
        Token after = in.peek(negative ? 2 : 1);
        Token only = in.peek(negative ? 1 : 0);
        boolean literal = only.kind() == Kind.STRING
                || only.kind() == Kind.NUMBER
                || only.is("NULL")
                || only.is("TRUE")
                || only.is("FALSE");
        if (!literal || !(after.is(",") || after.is(")"))) {
            return new Statement.Value(first.at(), null, expression());
        }
        in.accept("-");
        in.next();
        Object plain = switch (only.kind()) {
            case STRING -> only.text();
            case NUMBER -> new JsonNumber(new BigDecimal((negative ? "-" : "") + only.text()).toString());
            default -> only.is("NULL") ? null : (Object) only.is("TRUE");
        };
        return new Statement.Value(first.at(), plain, null);
    }

    /** The value as a query of its own, in which it has the line and column that it has in the script. */
    private Query expression() {
        Token first = in.peek();
        Token last = null;
        int depth = 0;
        while (!in.atStatementEnd() && (depth > 0 || !(in.sees(",") || in.sees(")")))) {
            last = in.next();
            depth += last.is("(") || last.is("[") ? 1 : last.is(")") || last.is("]") ? -1 : 0;
        }
        if (last == null) {
            throw first.unexpected("a value");
        }
        int indent = first.at().column() - 1;
        String lead = indent >= SELECT.length()
                ? "\n".repeat(first.at().line() - 1) + " ".repeat(indent - SELECT.length()) + SELECT
                : "\n".repeat(first.at().line() - 2) + SELECT + "\n" + " ".repeat(indent);
        String text = lead + script.substring(first.start(), last.end());
        return new QueryParser(text, new TokenCursor(Token.allOf(text))).parse();
    }
}
