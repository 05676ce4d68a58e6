package dev.braid.view.sql.internal.parse;

import dev.braid.table.spi.Decimals;
import dev.braid.view.server.spi.SqlLexer.Kind;
import java.util.List;

/** The tokens of a query as text that Calcite parses, and the way back from a place in that text to the script. */
public final class QueryText {
    private final String script;
    private final List<Token> kept;
    private final Token first;
    private final Runs runs = new Runs();
    private final String sql;

    /** The tokens are in the script's order, with balanced parentheses. What lies between them is blanked out. */
    QueryText(String script, List<Token> kept) {
        this.script = script;
        this.kept = kept;
        this.first = kept.get(0);
        for (int i = 0; i < kept.size(); i++) {
            Token token = kept.get(i);
            if (i > 0
                    && kept.get(i - 1).is("DECIMAL")
                    && token.kind() == Kind.STRING
                    && Decimals.isTooLong(token.text())) {
                throw kept.get(i - 1).at().refuse(Decimals.LIMIT);
            }
            runs.see(token);
        }
        this.sql = text();
    }

    public String sql() {
        return sql;
    }

    /** The place in the script of a place in {@link #sql}. */
    public Position locate(int line, int column) {
        return line < 1 || column < 1 ? first.at() : new Position(first.at().line() + line - 1, column);
    }

    /** The place in {@link #sql} of a place in the script. */
    public Position place(Position inScript) {
        return new Position(inScript.line() - first.at().line() + 1, inScript.column());
    }

    private String text() {
        StringBuilder sql = new StringBuilder(" ".repeat(first.at().column() - 1));
        int done = first.start();
        for (Token token : kept) {
            // A parenthesis takes the place of a space where there is one, so that later tokens keep their columns.
            String parenthesis = runs.before(token);
            sql.append(parenthesis);
            if (!parenthesis.isEmpty() && done < token.start() && "\r\n".indexOf(script.charAt(done)) < 0) {
                done++;
            }
            for (; done < token.start(); done++) {
                char skipped = script.charAt(done);
                sql.append(skipped == '\n' || skipped == '\r' ? skipped : ' ');
            }
            if (token.kind() == Kind.QUOTED_NAME) {
                sql.append('"').append(token.text().replace("\"", "\"\"")).append('"');
            } else {
                sql.append(script, token.start(), token.end());
            }
            done = token.end();
        }
        return sql.toString();
    }
}
