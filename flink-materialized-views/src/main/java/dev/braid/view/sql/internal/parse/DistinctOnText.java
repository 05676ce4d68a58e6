package dev.braid.view.sql.internal.parse;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** Calcite's parser has no DISTINCT ON. It is given the clause as a call that is the first item of the SELECT. */
public final class DistinctOnText {
    /** The name of that call. */
    public static final String MARKER = "$ON";

    private DistinctOnText() {}

    /** Every other token keeps its line and, unless one follows the clause without a space, its column. */
    public static String marked(String query) {
        List<Token> tokens = Token.allOf(query);
        StringBuilder text = new StringBuilder(query);
        Deque<Boolean> opensClause = new ArrayDeque<>();
        int inserted = 0;
        for (int i = 0; i < tokens.size(); i++) {
            Token token = tokens.get(i);
            if (token.is("(")) {
                boolean clause = i >= 3
                        && tokens.get(i - 3).is("SELECT")
                        && tokens.get(i - 2).is("DISTINCT")
                        && tokens.get(i - 1).is("ON");
                opensClause.push(clause);
                if (clause) {
                    overwrite(text, tokens.get(i - 2), inserted, '"' + MARKER + '"');
                    overwrite(text, tokens.get(i - 1), inserted, "");
                }
            } else if (token.is(")") && Boolean.TRUE.equals(opensClause.poll())) {
                int end = token.end() + inserted;
                boolean space = query.startsWith(" ", token.end());
                text.replace(end, space ? end + 1 : end, ",");
                inserted += space ? 0 : 1;
            }
        }
        return text.toString();
    }

    private static void overwrite(StringBuilder text, Token token, int shift, String with) {
        String padded = with + " ".repeat(token.end() - token.start() - with.length());
        text.replace(token.start() + shift, token.end() + shift, padded);
    }
}
