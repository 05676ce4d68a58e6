package dev.braid.view.sql.internal.parse;

import dev.braid.table.spi.Decimals;
import dev.braid.view.server.spi.SqlLexer.Kind;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The tokens of a query as text that Calcite parses, and the way back from a place in that text to the script. */
public final class QueryText {
    private final String script;
    private final Token first;
    private final StringBuilder text = new StringBuilder();
    private final String sql;

    /** Where each token starts. From there on, both texts advance alike until the next. */
    private final NavigableMap<Position, Position> toScript = new TreeMap<>();

    private final NavigableMap<Position, Position> toSql = new TreeMap<>();
    private int line = 1;
    private int lineStart;

    /**
     * The tokens are in the script's order. What lies between them is blanked out, and a word prints as its text, which
     * need not be the script's.
     */
    QueryText(String script, List<Token> kept) {
        this.script = script;
        this.first = kept.get(0);
        List<Token> tokens = Respelling.of(kept);
        Runs runs = new Runs();
        for (int i = 0; i < tokens.size(); i++) {
            Token token = tokens.get(i);
            if (i > 0
                    && tokens.get(i - 1).is("DECIMAL")
                    && token.kind() == Kind.STRING
                    && Decimals.isTooLong(token.text())) {
                throw tokens.get(i - 1).at().refuse(Decimals.LIMIT);
            }
            runs.see(token);
        }
        int done = first.start();
        for (Token token : tokens) {
            append(runs.before(token));
            write(token, done);
            done = token.end();
        }
        this.sql = text.toString();
    }

    public String sql() {
        return sql;
    }

    /** The place in the script of a place in {@link #sql}. */
    public Position locate(int line, int column) {
        return line < 1 || column < 1 ? first.at() : follow(toScript, new Position(line, column));
    }

    /** The place in {@link #sql} of a place in the script. */
    public Position place(Position inScript) {
        return follow(toSql, inScript);
    }

    private static Position follow(NavigableMap<Position, Position> starts, Position place) {
        Map.Entry<Position, Position> start = starts.floorEntry(place);
        if (start == null) {
            return starts.firstEntry().getValue();
        }
        Position from = start.getKey();
        Position to = start.getValue();
        Position reached = place.line() == from.line()
                ? new Position(to.line(), to.column() + place.column() - from.column())
                : new Position(to.line() + place.line() - from.line(), place.column());
        // A respelled token may be longer on either side.
        Map.Entry<Position, Position> next = starts.higherEntry(place);
        return next != null && reached.compareTo(next.getValue()) >= 0 ? to : reached;
    }

    private void write(Token token, int done) {
        if (done < token.start()) {
            append(script.substring(done, token.start()).replaceAll("[^\r\n]", " "));
        }
        Position at = new Position(line, text.length() - lineStart + 1);
        toScript.put(at, token.at());
        toSql.putIfAbsent(token.at(), at);
        append(
                switch (token.kind()) {
                    case QUOTED_NAME -> '"' + token.text().replace("\"", "\"\"") + '"';
                    case WORD -> token.text();
                    default -> script.substring(token.start(), token.end());
                });
    }

    private void append(String more) {
        for (int i = 0; i < more.length(); i++) {
            char next = more.charAt(i);
            text.append(next);
            if (next == '\n' || (next == '\r' && !more.startsWith("\n", i + 1))) {
                line++;
                lineStart = text.length();
            }
        }
    }
}
