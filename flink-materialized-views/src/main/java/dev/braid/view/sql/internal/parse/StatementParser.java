package dev.braid.view.sql.internal.parse;

import dev.braid.view.server.spi.SqlLexer.Kind;
import dev.braid.view.sql.SqlException;
import java.util.ArrayList;
import java.util.List;

/** Parses a script. Whatever the text, it returns statements or throws a {@link SqlException}. */
public final class StatementParser {
    private final String script;
    private final TokenCursor in;
    private final NamedTypes types = new NamedTypes();

    private StatementParser(String script, List<Token> tokens) {
        this.script = script;
        this.in = new TokenCursor(tokens);
    }

    public static List<Statement> parse(String written) {
        String script = Variables.expand(written);
        List<Token> tokens = Token.allOf(script);
        String expanded = NamedTypes.expandCasts(script, tokens);
        return new StatementParser(expanded, expanded.equals(script) ? tokens : Token.allOf(expanded)).statements();
    }

    private List<Statement> statements() {
        List<Statement> statements = new ArrayList<>();
        while (in.peek().kind() != Kind.END) {
            if (!in.accept(";")) {
                if (!acceptDefinition()) {
                    statements.add(statement());
                }
                if (!in.atStatementEnd()) {
                    throw in.peek().unexpected("; to end the statement");
                }
            }
        }
        return statements;
    }

    /** Passes a statement whose whole effect is on how later ones are read. */
    private boolean acceptDefinition() {
        if (in.accept("CREATE", "TYPE")) {
            types.create(in);
        } else if (in.accept("DEFINE")) {
            in.name("a variable's name");
            in.expect("=");
            Token value = in.next();
            if (value.kind() != Kind.STRING) {
                throw value.unexpected("a value in single quotes");
            }
        } else if (in.accept("UNDEFINE")) {
            in.name("a variable's name");
        } else {
            return false;
        }
        return true;
    }

    private Statement statement() {
        Token first = in.peek();
        if (in.accept("SET")) {
            Token name = With.value(in);
            in.expect("=");
            return new Statement.Setting(name, With.value(in));
        } else if (in.accept("UNSET")) {
            return new Statement.Unset(With.value(in));
        } else if (in.accept("EXPLAIN")) {
            return new Statement.Explain(explained(first));
        } else if (in.accept("CREATE")) {
            return create();
        } else if (in.accept("INSERT")) {
            in.expect("INTO");
            return new InsertParser(script, in).parse();
        } else if (QueryParser.starts(in)) {
            return new Statement.Select(new QueryParser(script, in).parse());
        }
        throw StatementRefusals.of(first);
    }

    private Statement explained(Token explain) {
        if (!in.sees("CREATE") && !in.sees("INSERT", "INTO") && !QueryParser.starts(in)) {
            return new Statement.Named(in.name("a query, or the name of a view"));
        }
        Statement written = statement();
        Statement subject = written instanceof Statement.Create create ? create.definition() : written;
        if (subject instanceof Statement.Declare || subject instanceof Statement.InsertValues) {
            throw explain.at()
                    .refuse((subject instanceof Statement.Declare ? "a declaration" : "INSERT INTO … VALUES")
                            + " has no plan to explain; EXPLAIN a query or a view");
        }
        return subject;
    }

    private Statement create() {
        boolean replaces = in.accept("OR", "REPLACE");
        Token source = in.peek();
        if (in.sees("CONNECTOR") || in.sees("SOURCE", "CONNECTOR") || in.sees("SINK", "CONNECTOR")) {
            throw StatementRefusals.ofConnector(source);
        }
        boolean readOnly = in.accept("SOURCE");
        boolean stream = in.accept("STREAM");
        boolean view = !stream && (in.accept("MATERIALIZED", "VIEW") || in.accept("VIEW"));
        if (!stream && !view && !in.accept("TABLE")) {
            throw in.peek().unexpected("STREAM, TABLE, MATERIALIZED VIEW or TYPE");
        }
        boolean ifAbsent = in.accept("IF", "NOT", "EXISTS");
        Token name = in.name("a name");
        Statement definition = definition(name, stream, view);
        if (readOnly && definition instanceof Statement.Derive) {
            throw source.at().refuse("SOURCE makes a declaration read-only; leave it out of CREATE … AS");
        }
        return new Statement.Create(name, definition, replaces, ifAbsent, readOnly);
    }

    private Statement definition(Token name, boolean stream, boolean view) {
        if (!view && in.sees("(")) {
            ColumnParser list = new ColumnParser(in, stream, types);
            return new Statement.Declare(name, stream, list.columns(), list.key(), With.parse(in));
        }
        With with = With.parse(in);
        if (!view && in.atStatementEnd() && with.has("KAFKA_TOPIC", "PATH")) {
            return new Statement.Declare(name, stream, List.of(), List.of(), with);
        }
        if (!in.accept("AS")) {
            throw in.peek().unexpected(view ? "AS and a query" : "a list of columns, or AS and a query");
        }
        return new Statement.Derive(name, stream, with, new QueryParser(script, in).parse(), view);
    }
}
