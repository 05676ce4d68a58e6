package dev.braid.view.server.spi;

import java.util.function.IntPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Splits SQL text into tokens, one at a time. It counts lines and columns from 1, as Calcite's parser does. */
public final class SqlLexer {
    private static final char BYTE_ORDER_MARK = 0xFEFF;
    private static final Pattern NUMBER = Pattern.compile("(?:\\d++\\.?\\d*+|\\.\\d++)(?:[eE][+-]?\\d++)?");
    private static final Pattern WORD = Pattern.compile("[\\p{L}_][\\p{L}\\p{N}_$]*+");
    private static final Pattern SYMBOL = Pattern.compile("<>|!=|<=|>=|.", Pattern.DOTALL);

    /** What a token is. */
    public enum Kind {
        WORD,
        QUOTED_NAME,
        STRING,
        NUMBER,
        SYMBOL,
        END
    }

    /**
     * A word, name, literal or symbol.
     *
     * @param text without its quotes, if it has any
     * @param start the offset of its first character
     * @param end the offset after its last
     */
    public record Token(Kind kind, String text, int start, int end, int line, int column) {
        /** Whether it is this keyword or symbol. */
        public boolean is(String word) {
            return (kind == Kind.WORD || kind == Kind.SYMBOL) && text.equalsIgnoreCase(word);
        }
    }

    /** Makes the caller's exception for text that is not SQL. */
    @FunctionalInterface
    public interface Faults {
        RuntimeException at(int line, int column, String problem);
    }

    private final String script;
    private final Matcher matcher;
    private final Faults faults;
    private int offset;
    private int line = 1;
    private int column = 1;

    public SqlLexer(String script, Faults faults) {
        this.script = script;
        this.matcher = WORD.matcher(script);
        this.faults = faults;
        this.offset = !script.isEmpty() && script.charAt(0) == BYTE_ORDER_MARK ? 1 : 0;
    }

    /** After the last token it gives the end. */
    public Token next() {
        skipSpaceAndComments();
        int start = offset;
        int startLine = line;
        int startColumn = column;
        if (offset == script.length()) {
            return new Token(Kind.END, "", start, start, line, column);
        }
        char first = script.charAt(offset);
        if (first == '\'' || first == '"' || first == '`') {
            String text = quoted(first);
            return new Token(
                    first == '\'' ? Kind.STRING : Kind.QUOTED_NAME, text, start, offset, startLine, startColumn);
        }
        Kind kind = passes(WORD) ? Kind.WORD : passes(NUMBER) ? Kind.NUMBER : Kind.SYMBOL;
        if (kind == Kind.SYMBOL) {
            passes(SYMBOL);
        }
        return new Token(kind, script.substring(start, offset), start, offset, startLine, startColumn);
    }

    private boolean passes(Pattern pattern) {
        boolean found =
                matcher.usePattern(pattern).region(offset, script.length()).lookingAt();
        if (found) {
            advanceWhile(next -> offset < matcher.end());
        }
        return found;
    }

    /** A quote within the text is doubled. */
    private String quoted(char quote) {
        int startLine = line;
        int startColumn = column;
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
        throw faults.at(startLine, startColumn, "this " + quote + " is never closed");
    }

    private void skipSpaceAndComments() {
        while (true) {
            advanceWhile(next -> Character.isWhitespace(next) || Character.isSpaceChar(next));
            if (script.startsWith("--", offset)) {
                advanceWhile(next -> next != '\n' && next != '\r');
            } else if (script.startsWith("/*", offset)) {
                int close = script.indexOf("*/", offset + 2);
                if (close < 0) {
                    throw faults.at(line, column, "this comment is never closed");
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
}
