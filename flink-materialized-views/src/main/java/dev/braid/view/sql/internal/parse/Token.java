package dev.braid.view.sql.internal.parse;

import dev.braid.connect.spi.Names;
import dev.braid.view.server.spi.SqlLexer;
import dev.braid.view.server.spi.SqlLexer.Kind;
import dev.braid.view.sql.SqlException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * A word, name, literal or symbol of a script.
 *
 * @param text without its quotes, if it has any
 * @param start the offset of its first character
 * @param end the offset after its last
 */
public record Token(Kind kind, String text, int start, int end, Position at) {
    private static final int MOST_TOKENS = 1_000_000;
    private static final int LONGEST_NUMBER = 1_000;
    private static final Pattern TOO_LONG =
            Pattern.compile("(?<!\\d)\\d{" + (LONGEST_NUMBER + 1) + "}|[eE][+-]?0*+\\d{5}");

    /** All of a script's, of which the last is the end. */
    static List<Token> allOf(String script) {
        SqlLexer lexer = new SqlLexer(script, (line, column, problem) -> new Position(line, column).refuse(problem));
        List<Token> tokens = new ArrayList<>();
        while (true) {
            SqlLexer.Token next = lexer.next();
            Position at = new Position(next.line(), next.column());
            tokens.add(new Token(next.kind(), next.text(), next.start(), next.end(), at));
            if (next.kind() == Kind.END) {
                return tokens;
            } else if (tokens.size() > MOST_TOKENS) {
                throw at.refuse("a script may have " + MOST_TOKENS + " words, values and signs");
            } else if (next.kind() == Kind.NUMBER
                    && TOO_LONG.matcher(next.text()).find()) {
                throw at.refuse("a number may have " + LONGEST_NUMBER
                        + " digits on each side of its point, and 4 in its exponent");
            }
        }
    }

    /** Whether it is this keyword or symbol. */
    boolean is(String word) {
        return (kind == Kind.WORD || kind == Kind.SYMBOL) && text.equalsIgnoreCase(word);
    }

    boolean isName() {
        return kind == Kind.WORD || kind == Kind.QUOTED_NAME;
    }

    public String upper() {
        return text.toUpperCase(Locale.ROOT);
    }

    SqlException unexpected(String wanted) {
        return at.refuse("expected " + wanted + ", but found "
                + (kind == Kind.END ? "the end of the script" : Names.quoted(text)));
    }
}
