package dev.braid.view.sql.internal.parse;

import dev.braid.view.server.spi.SqlLexer.Kind;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Puts parentheses into long runs of AND and of OR. Calcite makes a run as deep as it is long, and parses one with LIKE
 * or IN in cubic time or worse. It then flattens a run of any shape to the same list, so the plan is the same.
 */
final class Runs {
    private static final int TERMS_IN_GROUP = 50;
    private static final int MOST_OPERATORS = 20_000;

    private static final Set<String> OPERATOR_WORDS = Set.of("AND", "OR", "NOT", "IS", "LIKE", "IN", "BETWEEN");

    /** One of these stands between any two conditions at one depth. */
    private static final Set<String> BREAKS = Set.of(
            ",", "CASE", "WHEN", "THEN", "ELSE", "END", "SELECT", "FROM", "FOR", "ON", "WHERE", "BY", "HAVING",
            "QUALIFY", "LIMIT", "OFFSET", "FETCH");

    private final Deque<Level> outer = new ArrayDeque<>();

    /** By the start of the token that each goes before. */
    private final Map<Integer, String> parentheses = new HashMap<>();

    private Level level = new Level();

    /** What has passed at one depth of parentheses, since the last break. */
    private static final class Level {
        private final Run ors = new Run();
        private Run ands = new Run();
        private boolean inBetween;
        private int operators;
    }

    private static final class Run {
        private int separators;
        private boolean groupStarts;
        private @Nullable Token groupFirst;
    }

    /** Takes each token of a query, whose parentheses are known to match so far. */
    void see(Token token) {
        start(level.ors, token);
        start(level.ands, token);
        boolean symbol = token.kind() == Kind.SYMBOL;
        String word = symbol || token.kind() == Kind.WORD ? token.upper() : "";
        if (word.equals("(") || word.equals("[")) {
            outer.push(level);
            level = new Level();
        } else if (word.equals(")") || word.equals("]")) {
            level = outer.pop();
        } else if (BREAKS.contains(word)) {
            level = new Level();
        } else if (symbol ? !word.equals(".") : OPERATOR_WORDS.contains(word)) {
            operator(token, word);
        }
    }

    /** What goes before the token: mostly nothing. */
    String before(Token token) {
        return parentheses.getOrDefault(token.start(), "");
    }

    private static void start(Run run, Token token) {
        if (run.groupStarts) {
            run.groupStarts = false;
            run.groupFirst = token;
        }
    }

    private void operator(Token token, String word) {
        if (++level.operators > MOST_OPERATORS) {
            throw token.at()
                    .refuse("an expression may have " + MOST_OPERATORS
                            + " operators in a row; use IN, or join a table");
        }
        if (word.equals("OR")) {
            separate(level.ors, token);
            level.ands = new Run();
        } else if (word.equals("AND") && !level.inBetween) {
            separate(level.ands, token);
        } else if (word.equals("AND") || word.equals("BETWEEN")) {
            level.inBetween = word.equals("BETWEEN");
        }
    }

    /** A group lies between two separators, so neither end of the run need be known. */
    private void separate(Run run, Token separator) {
        if (++run.separators % TERMS_IN_GROUP == 0) {
            if (run.groupFirst != null) {
                parentheses.put(run.groupFirst.start(), "(");
                parentheses.put(separator.start(), ")");
            }
            run.groupStarts = true;
        }
    }
}
