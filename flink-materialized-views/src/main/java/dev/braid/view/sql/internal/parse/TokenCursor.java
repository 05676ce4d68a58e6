package dev.braid.view.sql.internal.parse;

import dev.braid.view.server.spi.SqlLexer.Kind;
import java.util.List;
import java.util.regex.Pattern;

/** Reads tokens from left to right, and stays at the end once it is there. */
final class TokenCursor {
    private static final Pattern WHOLE_NUMBER = Pattern.compile("\\d{1,9}");

    private final List<Token> tokens;
    private int index;

    TokenCursor(List<Token> tokens) {
        this.tokens = tokens;
    }

    Token peek() {
        return peek(0);
    }

    /** The token this far ahead or, if the distance is negative, behind. */
    Token peek(int distance) {
        return tokens.get(Math.max(0, Math.min(index + distance, tokens.size() - 1)));
    }

    Token next() {
        Token token = peek();
        index = Math.min(index + 1, tokens.size() - 1);
        return token;
    }

    boolean atStatementEnd() {
        return peek().kind() == Kind.END || peek().is(";");
    }

    boolean sees(String... words) {
        for (int i = 0; i < words.length; i++) {
            if (!peek(i).is(words[i])) {
                return false;
            }
        }
        return true;
    }

    /** Passes all of these keywords or symbols, or none. */
    boolean accept(String... words) {
        boolean seen = sees(words);
        if (seen) {
            index += words.length;
        }
        return seen;
    }

    void expect(String... words) {
        for (String word : words) {
            if (!accept(word)) {
                throw peek().unexpected(word);
            }
        }
    }

    Token name(String what) {
        if (!peek().isName() || peek().text().isEmpty()) {
            throw peek().unexpected(what);
        }
        return next();
    }

    int number(String what) {
        if (peek().kind() != Kind.NUMBER || !WHOLE_NUMBER.matcher(peek().text()).matches()) {
            throw peek().unexpected(what);
        }
        return Integer.parseInt(next().text());
    }

    /** A length of time, such as {@code 15 MINUTES}, in milliseconds. */
    long span() {
        long count = number("a length of time such as 15 MINUTES");
        Token unit = next();
        return count
                * switch (unit.upper()) {
                    case "MILLISECOND", "MILLISECONDS" -> 1L;
                    case "SECOND", "SECONDS" -> 1_000L;
                    case "MINUTE", "MINUTES" -> 60_000L;
                    case "HOUR", "HOURS" -> 3_600_000L;
                    case "DAY", "DAYS" -> 86_400_000L;
                    default -> throw unit.unexpected("MILLISECONDS, SECONDS, MINUTES, HOURS or DAYS");
                };
    }
}
