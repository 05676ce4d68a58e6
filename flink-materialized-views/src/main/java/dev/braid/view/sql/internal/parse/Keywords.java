package dev.braid.view.sql.internal.parse;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import dev.braid.view.server.spi.SqlLexer.Kind;
import java.util.Set;

/** Tells where a word that Calcite reserves, and ksqlDB does not, is a name, as in {@code UNIX_DATE(date)}. */
final class Keywords {
    private static final Set<String> NAMES = words("""
            CALL CURRENT CURSOR DATE DATETIME DEFINE EXPLAIN GRANT INTERVAL MEASURE MERGE NEW NEXT OFFSET ORDINAL
            PARTITION PATTERN RANGE SET SKIP SNAPSHOT TIME TIMESTAMP UPDATE UUID VARIANT VOLATILE
            MONDAY TUESDAY WEDNESDAY THURSDAY FRIDAY SATURDAY SUNDAY""");

    /** These may follow a name, and follow none of those as a keyword, unless it is a type. */
    private static final Set<String> AFTER_NAME = words("""
            AND AS ASC BETWEEN CROSS DESC ELSE END ESCAPE EXCEPT FOR FROM FULL GROUP HAVING ILIKE IN INNER INTERSECT IS
            JOIN LEFT LIKE LIMIT NOT NULLS ON OR ORDER QUALIFY RIGHT THEN TO UNION WHEN WHERE""");

    private Keywords() {}

    /**
     * Whether the next token is such a name.
     *
     * @param function the word before the parenthesis that it is in, or empty
     */
    static boolean isName(TokenCursor in, String function) {
        Token word = in.peek();
        Token next = in.peek(1);
        if (word.kind() != Kind.WORD || !NAMES.contains(word.upper())) {
            return false;
        }
        if (in.peek(-1).is(".")) {
            return true;
        }
        if (isType(in, function)
                || in.peek(-1).is("RETURNING")
                || function.matches("WEEK|CONVERT|TRY_CAST|SAFE_CAST")
                || (word.is("INTERVAL") && (next.is("-") || next.is("+")))
                || (word.is("RANGE") && next.is("BETWEEN") && function.matches("OVER|AS"))) {
            return false;
        }
        return switch (next.kind()) {
            case END -> true;
            case SYMBOL -> !next.is("(");
            case WORD -> AFTER_NAME.contains(next.upper());
            default -> false;
        };
    }

    /** Whether the next token starts the type of a cast. */
    static boolean isType(TokenCursor in, String function) {
        return (function.equals("CAST") && in.peek(-1).is("AS"))
                || (in.peek(-1).is(":") && in.peek(-2).is(":"));
    }

    private static Set<String> words(String text) {
        return Set.copyOf(Splitter.on(CharMatcher.whitespace()).splitToList(text));
    }
}
