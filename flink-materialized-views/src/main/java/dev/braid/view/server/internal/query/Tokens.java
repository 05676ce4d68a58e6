package dev.braid.view.server.internal.query;

import dev.braid.connect.internal.Names;
import dev.braid.view.server.internal.Refusal;
import dev.braid.view.server.internal.Refusal.Code;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A query's text as a cursor over words, quoted names, literals and signs. */
final class Tokens {
    private static final int MOST_TOKENS = 250_000;
    private static final Pattern NUMBER = Pattern.compile("(?:\\d++\\.?\\d*+|\\.\\d++)(?:[eE][+-]?\\d++)?");
    private static final Pattern WORD = Pattern.compile("[\\p{L}_][\\p{L}\\p{N}_$]*+");
    private static final Pattern SIGN = Pattern.compile("<>|!=|<=|>=|.", Pattern.DOTALL);

    enum Kind {
        WORD,
        QUOTED_NAME,
        TEXT,
        NUMBER,
        SIGN,
        END
    }

    record Token(Kind kind, String text, int offset) {
        boolean is(String word) {
            return (kind == Kind.WORD || kind == Kind.SIGN) && text.equalsIgnoreCase(word);
        }
    }

    private final String sql;
    private final List<Token> tokens = new ArrayList<>();
    private int next;

    Tokens(String sql) {
        this.sql = sql;
        int at = 0;
        while (at < sql.length()) {
            char first = sql.charAt(at);
            if (Character.isWhitespace(first)) {
                at++;
            } else if (sql.startsWith("--", at)) {
                int end = sql.indexOf('\n', at);
                at = end < 0 ? sql.length() : end;
            } else if (sql.startsWith("/*", at)) {
                int end = sql.indexOf("*/", at + 2);
                if (end < 0) {
                    throw refusal(at, "this comment is never closed");
                }
                at = end + 2;
            } else if (first == '\'' || first == '"' || first == '`') {
                at = quoted(at, first);
            } else {
                at = plain(at);
            }
            if (tokens.size() > MOST_TOKENS) {
                throw refusal(at, "a query may have " + MOST_TOKENS + " words, values and signs; split it");
            }
        }
        tokens.add(new Token(Kind.END, "", sql.length()));
    }

    private int plain(int start) {
        Kind kind = Kind.WORD;
        Matcher match = WORD.matcher(sql).region(start, sql.length());
        if (!match.lookingAt()) {
            kind = match.usePattern(NUMBER).lookingAt() ? Kind.NUMBER : Kind.SIGN;
            if (kind == Kind.SIGN) {
                match.usePattern(SIGN).lookingAt();
            }
        }
        tokens.add(new Token(kind, match.group(), start));
        return match.end();
    }

    /** A quote within the text is doubled. */
    private int quoted(int start, char quote) {
        StringBuilder text = new StringBuilder();
        int at = start + 1;
        while (true) {
            int end = sql.indexOf(quote, at);
            if (end < 0) {
                throw refusal(start, "this quote is never closed");
            }
            text.append(sql, at, end);
            if (end + 1 == sql.length() || sql.charAt(end + 1) != quote) {
                tokens.add(new Token(quote == '\'' ? Kind.TEXT : Kind.QUOTED_NAME, text.toString(), start));
                return end + 1;
            }
            text.append(quote);
            at = end + 2;
        }
    }

    int textLength() {
        return sql.length();
    }

    Token peek() {
        return peek(0);
    }

    Token peek(int ahead) {
        return tokens.get(Math.min(next + ahead, tokens.size() - 1));
    }

    Token take() {
        Token token = peek();
        next++;
        return token;
    }

    boolean skip(String word) {
        boolean there = peek().is(word);
        if (there) {
            next++;
        }
        return there;
    }

    void expect(String word) {
        if (!skip(word)) {
            throw expected(word);
        }
    }

    Refusal expected(String what) {
        Token found = peek();
        return refusal(
                found.offset(),
                "expected " + what + ", and found "
                        + (found.kind() == Kind.END ? "the end" : Names.quoted(found.text()))
                        + "; a query here is SELECT columns FROM view [WHERE condition] [EMIT CHANGES] [LIMIT n]");
    }

    Refusal refusal(int offset, String problem) {
        String before = sql.substring(0, offset);
        long line = before.chars().filter(character -> character == '\n').count() + 1;
        return new Refusal(
                Code.BAD_STATEMENT,
                "line " + line + ", column " + (offset - before.lastIndexOf('\n')) + ": " + problem);
    }
}
