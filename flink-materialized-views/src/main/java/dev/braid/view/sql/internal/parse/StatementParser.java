package dev.braid.view.sql.internal.parse;

import dev.braid.view.server.spi.SqlLexer.Kind;
import dev.braid.view.sql.SqlException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Parses a script. Whatever the text, it returns statements or throws a {@link SqlException}. */
public final class StatementParser {
    private final String script;
    private final TokenCursor in;

    private StatementParser(String script) {
        this.script = script;
        this.in = new TokenCursor(Token.allOf(script));
    }

    public static List<Statement> parse(String script) {
        return new StatementParser(script).statements();
    }

    private List<Statement> statements() {
        List<Statement> statements = new ArrayList<>();
        while (in.peek().kind() != Kind.END) {
            if (!in.accept(";")) {
                statements.add(statement());
                if (!in.atStatementEnd()) {
                    throw in.peek().unexpected("; to end the statement");
                }
            }
        }
        return statements;
    }

    private Statement statement() {
        Token first = in.peek();
        if (in.accept("SET")) {
            Token name = value();
            in.expect("=");
            return new Statement.Setting(name, value());
        }
        if (in.accept("EXPLAIN")) {
            if (!in.sees("CREATE") && !QueryParser.starts(in)) {
                return new Statement.Explain(new Statement.Named(in.name("a query, or the name of a view")));
            }
            Statement subject = statement();
            if (subject instanceof Statement.Declare) {
                throw first.at().refuse("a declaration has no plan to explain; EXPLAIN a query or a view");
            }
            return new Statement.Explain(subject);
        }
        if (in.accept("CREATE")) {
            return create();
        }
        if (QueryParser.starts(in)) {
            return new Statement.Select(new QueryParser(script, in).parse());
        }
        throw switch (first.upper()) {
            case "INSERT", "UPDATE", "DELETE" ->
                first.at()
                        .refuse(first.upper() + " is not supported; rows come from files and topics, and UNION ALL"
                                + " merges streams");
            case "DROP", "ALTER", "TERMINATE" ->
                first.at().refuse(first.upper() + " is not supported; a script is the whole job, so edit its CREATE");
            default -> first.unexpected("CREATE, SELECT, EXPLAIN or SET");
        };
    }

    private Statement create() {
        in.accept("OR", "REPLACE");
        in.accept("SOURCE");
        boolean stream = in.accept("STREAM");
        boolean view = !stream && (in.accept("MATERIALIZED", "VIEW") || in.accept("VIEW"));
        if (!stream && !view && !in.accept("TABLE")) {
            throw in.peek().unexpected("STREAM, TABLE or MATERIALIZED VIEW");
        }
        in.accept("IF", "NOT", "EXISTS");
        Token name = in.name("a name");
        if (!view && in.sees("(")) {
            ColumnParser list = new ColumnParser(in, stream);
            return new Statement.Declare(name, stream, list.columns(), list.key(), with());
        }
        With with = with();
        String format = with.text("VALUE_FORMAT", with.text("FORMAT", ""));
        if (!view && in.atStatementEnd() && format.matches("(?i)AVRO|PROTOBUF|JSON_SR|DEBEZIUM")) {
            return new Statement.Declare(name, stream, List.of(), List.of(), with);
        }
        if (!in.accept("AS")) {
            throw in.peek().unexpected(view ? "AS and a query" : "a list of columns, or AS and a query");
        }
        return new Statement.Derive(name, stream, with, new QueryParser(script, in).parse(), view);
    }

    private With with() {
        Map<String, With.Property> properties = new LinkedHashMap<>();
        if (in.accept("WITH")) {
            in.expect("(");
            do {
                Token name = in.peek().kind() == Kind.STRING ? in.next() : in.name("a property's name");
                in.expect("=");
                if (properties.put(name.upper(), new With.Property(name, value())) != null) {
                    throw name.at().refuse(name.upper() + " is given twice");
                }
            } while (in.accept(","));
            if (!in.accept(")")) {
                throw in.peek().unexpected(", or )");
            }
        }
        return new With(Collections.unmodifiableMap(properties));
    }

    private Token value() {
        Token value = in.next();
        if (value.kind() != Kind.STRING && value.kind() != Kind.NUMBER && !value.is("TRUE") && !value.is("FALSE")) {
            throw value.unexpected("a value in single quotes");
        }
        return value;
    }
}
