package dev.braid.view.sql.internal.parse;

import dev.braid.view.sql.internal.parse.Token.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;

/** Splits a script into tokens. It counts lines and columns as Calcite's parser does. */
final class Lexer {
    private static final char BYTE_ORDER_MARK = 0xFEFF;

    private static final int MOST_TOKENS = 1_000_000;
    private static final int LONGEST_NUMBER = 1_000;

    /** What follows the digits of a number that no type comes near. */
    private static final Pattern HUGE_EXPONENT = Pattern.compile("\\.?[eE][+-]?0*+\\d{5}");

    private final String script;
    private int offset;
    private int line = 1;
    private int column = 1;

    private Lexer(String script) {
        this.script = script;
        this.offset = !script.isEmpty() && script.charAt(0) == BYTE_ORDER_MARK ? 1 : 0;
    }

    /** The last token is the end. */
    static List<Token> tokens(String script) {
        Lexer lexer = new Lexer(script);
        List<Token> tokens = new ArrayList<>();
        Token token;
        do {
            token = lexer.next();
            if (tokens.size() == MOST_TOKENS && token.kind() != Kind.END) {
                throw token.at().refuse("a script may have " + MOST_TOKENS + " words, values and signs");
            }
            tokens.add(token);
        } while (token.kind() != Kind.END);
        return tokens;
    }

    private Token next() {
        skipSpaceAndComments();
        int start = offset;
        Position at = new Position(line, column);
        if (offset == script.length()) {
            return new Token(Kind.END, "", start, start, at);
        }
        char first = script.charAt(offset);
        if (first == '\'' || first == '"' || first == '`') {
            String text = quoted(first, at);
            return new Token(first == '\'' ? Kind.STRING : Kind.QUOTED_NAME, text, start, offset, at);
        }
        Kind kind;
        if (isDigit(first)) {
            kind = Kind.NUMBER;
            advanceWhile(Lexer::isDigit);
            if (offset - start > LONGEST_NUMBER
                    || HUGE_EXPONENT
                            .matcher(script)
                            .region(offset, script.length())
                            .lookingAt()) {
                throw at.refuse("a number may have " + LONGEST_NUMBER
                        + " digits on each side of its point, and 4 in its exponent");
            }
        } else if (Character.isLetter(first) || first == '_') {
            kind = Kind.WORD;
            advanceWhile(next -> Character.isLetterOrDigit(next) || next == '_' || next == '$');
        } else {
            kind = Kind.SYMBOL;
            advance();
        }
        return new Token(kind, script.substring(start, offset), start, offset, at);
    }

    private String quoted(char quote, Position at) {
        StringBuilder text = new StringBuilder();
        advance();
        while (offset < script.length()) {
            char next = advance();
            if (next == quote) {
                if (offset == script.length() || script.charAt(offset) != quote) {
                    return text.toString();
                }
                advance();
            }
            text.append(next);
        }
        throw at.refuse("this " + quote + " is never closed");
    }

    private void skipSpaceAndComments() {
        while (true) {
            advanceWhile(next -> Character.isWhitespace(next) || Character.isSpaceChar(next));
            if (script.startsWith("--", offset)) {
                advanceWhile(next -> next != '\n' && next != '\r');
            } else if (script.startsWith("/*", offset)) {
                int close = script.indexOf("*/", offset + 2);
                if (close < 0) {
                    throw new Position(line, column).refuse("this comment is never closed");
                }
                advanceWhile(next -> offset < close + 2);
            } else {
                return;
            }
        }
    }

    private void advanceWhile(IntPredicate test) {
        while (offset < script.length() && test.test(script.charAt(offset))) {
            advance();
        }
    }

    private char advance() {
        char passed = script.charAt(offset++);
        if (passed == '\n' || (passed == '\r' && !script.startsWith("\n", offset))) {
            line++;
            column = 1;
        } else {
            column++;
        }
        return passed;
    }

    private static boolean isDigit(int character) {
        return character >= '0' && character <= '9';
    }
}
