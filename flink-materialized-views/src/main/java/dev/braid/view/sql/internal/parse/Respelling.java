package dev.braid.view.sql.internal.parse;

import dev.braid.view.server.spi.SqlLexer.Kind;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Respells the tokens of ksqlDB's expressions as calls that Calcite can parse. The planner knows them by the names
 * here. A new token is a word, which prints as its text, and it keeps the place of those that it stands for.
 */
public final class Respelling {
    /** {@code a->b} is {@code a[FIELD('b')]}, and {@code a->*} has an empty name. */
    public static final String FIELD = "$FIELD";

    /** {@code STRUCT(a := 1)} is {@code STRUCT('a', 1)}. */
    public static final String STRUCT = "$STRUCT";

    /** {@code MAP(k := v)} is {@code MAP(k, v)}. */
    public static final String MAP = "$MAP";

    /** A cast to a nested type is {@code CAST(x, 'type')}. */
    public static final String CAST = "$CAST";

    /** {@code (k, v) => body} is the two arguments {@code LAMBDA('k', 'v'), body}. */
    public static final String LAMBDA = "$LAMBDA";

    /** SUBSTRING with commas, which differs from that with FROM. */
    public static final String SUBSTRING = "$SUBSTRING";

    public static final Set<String> TAKE_LAMBDAS = Set.of("TRANSFORM", "FILTER", "REDUCE");

    /** Their first argument is a bare unit, which becomes text. */
    private static final Set<String> TAKE_UNITS = Set.of("DATEADD", "DATESUB", "TIMEADD", "TIMESUB", "TIMESTAMPSUB");

    private static final Pattern UNITS = Pattern.compile("(?:MILLISECOND|SECOND|MINUTE|HOUR|DAY)S");
    private static final Map<String, String> TYPES = Map.of(
            "STRING",
            "VARCHAR",
            "TEXT",
            "VARCHAR",
            "BYTES",
            "VARBINARY",
            "BOOL",
            "BOOLEAN",
            "DATETIME",
            "TIMESTAMP",
            "DATETIME2",
            "TIMESTAMP",
            "TIMESTAMPTZ",
            "TIMESTAMP");

    private final TokenCursor in;
    private final List<Token> out = new ArrayList<>();
    private final Deque<Bracket> open = new ArrayDeque<>();

    /** An open parenthesis or bracket, after the word {@code function}, whose place in the output is {@code index}. */
    private static final class Bracket {
        private final Token token;
        private final String function;
        private final int index;
        private boolean assigned;
        private boolean keywords;

        Bracket(Token token, String function, int index) {
            this.token = token;
            this.function = function;
            this.index = index;
        }
    }

    private Respelling(List<Token> tokens) {
        Token last = tokens.get(tokens.size() - 1);
        List<Token> ended = new ArrayList<>(tokens);
        ended.add(new Token(Kind.END, "", last.end(), last.end(), last.at()));
        this.in = new TokenCursor(ended);
    }

    static List<Token> of(List<Token> tokens) {
        Respelling respelling = new Respelling(tokens);
        while (respelling.in.peek().kind() != Kind.END) {
            respelling.step();
        }
        if (!respelling.open.isEmpty()) {
            Token bracket = respelling.open.element().token;
            throw bracket.at().refuse("this " + bracket.text() + " is never closed");
        }
        return respelling.out;
    }

    private void step() {
        Token first = in.peek();
        Bracket around = open.peek();
        String function = around == null ? "" : around.function;
        if (around != null && (in.peek(-1).is("(") || in.peek(-1).is(",")) && startOfArgument(around)) {
            return;
        }
        if (in.accept("-", ">")) {
            replace(
                    first,
                    "["
                            + call(
                                    FIELD,
                                    List.of(
                                            in.accept("*")
                                                    ? ""
                                                    : in.name("a field's name").text())) + "]");
        } else if (around != null && isConstructor(function) && in.accept(":", "=")) {
            if (around.assigned) {
                throw first.unexpected(", or )");
            }
            around.assigned = true;
            replace(first, ",");
        } else if (around != null
                && function.equals("CAST")
                && first.is("AS")
                && in.peek(2).text().startsWith("<")) {
            in.next();
            replace(first, ", " + literal(new TypeParser(in).type().toString()));
            rename(around.index, CAST);
        } else if (first.kind() == Kind.WORD && TYPES.containsKey(first.upper()) && Keywords.isType(in, function)) {
            replace(in.next(), Objects.requireNonNull(TYPES.get(first.upper())));
        } else if (Keywords.isName(in, function)) {
            out.add(in.next());
            rename(out.size() - 1, first.text());
        } else {
            pass(in.next(), around);
        }
    }

    private void pass(Token token, @Nullable Bracket around) {
        if (around != null && isConstructor(around.function) && (token.is(",") || token.is(")"))) {
            if (!around.assigned && !(token.is(")") && out.size() == around.index + 2)) {
                throw token.unexpected(":=, as in " + around.function + "(… := …)");
            }
            around.assigned = false;
        }
        if (token.is("(") || token.is("[")) {
            Token before = out.isEmpty() ? token : out.get(out.size() - 1);
            String function = token.is("(") && before.kind() == Kind.WORD ? before.upper() : "";
            // Any of these words may also be a keyword or an alias.
            if (isConstructor(function) && !in.sees(")") && !assigns()) {
                function = "";
            } else if (isConstructor(function)) {
                rename(out.size() - 1, function.equals("MAP") ? MAP : STRUCT);
            } else if (TAKE_UNITS.contains(function)
                    || function.equals("UUID")
                    || (TAKE_LAMBDAS.contains(function) && !in.sees("WHERE"))) {
                rename(out.size() - 1, function);
            }
            open.push(new Bracket(token, function, out.size() - 1));
            QueryParser.requireShallow(open.size(), token);
        } else if (token.is(")") || token.is("]")) {
            if (around == null || around.token.is("(") != token.is(")")) {
                throw around == null || token.is("]")
                        ? token.at().refuse("this " + token.text() + " closes nothing")
                        : around.token.at().refuse("this [ is never closed");
            }
            if (around.function.equals("SUBSTRING") && !around.keywords) {
                rename(around.index, SUBSTRING);
            }
            open.pop();
        } else if (around != null && (token.is("FROM") || token.is("FOR"))) {
            around.keywords = true;
        }
        out.add(token);
    }

    /** Whether a {@code :=} comes before the next closing parenthesis at this depth. */
    private boolean assigns() {
        for (int i = 0, depth = 0; depth >= 0 && in.peek(i).kind() != Kind.END; i++) {
            depth += in.peek(i).is("(") ? 1 : in.peek(i).is(")") ? -1 : 0;
            if (in.peek(i).is(":") && in.peek(i + 1).is("=")) {
                return true;
            }
        }
        return false;
    }

    private static boolean isConstructor(String function) {
        return function.equals("MAP") || function.equals("STRUCT");
    }

    /** Whether it has passed a field's name, a unit or a lambda's parameters. */
    private boolean startOfArgument(Bracket around) {
        Token first = in.peek();
        boolean unit = out.size() == around.index + 2 && first.kind() == Kind.WORD;
        if (around.function.equals("STRUCT") && !first.is(")")) {
            replace(first, literal(in.name("a field's name").text()));
            if (!in.sees(":", "=")) {
                throw in.peek().unexpected(":=");
            }
        } else if (unit && TAKE_UNITS.contains(around.function)) {
            replace(first, literal(in.next().upper()));
        } else if (unit
                && around.function.equals("TIMESTAMPADD")
                && UNITS.matcher(first.upper()).matches()) {
            replace(in.next(), first.text().substring(0, first.text().length() - 1));
        } else {
            return TAKE_LAMBDAS.contains(around.function) && lambda();
        }
        return true;
    }

    private boolean lambda() {
        Token first = in.peek();
        List<String> names = new ArrayList<>();
        int length = first.is("(") ? 1 : 0;
        while (in.peek(length).isName()
                && (names.isEmpty() || (first.is("(") && in.peek(length - 1).is(",")))) {
            names.add(in.peek(length).text());
            length += first.is("(") ? 2 : 1;
        }
        if (names.isEmpty()
                || (first.is("(") && !in.peek(length - 1).is(")"))
                || !in.peek(length).is("=")
                || !in.peek(length + 1).is(">")) {
            return false;
        }
        for (int i = 0; i < length + 2; i++) {
            in.next();
        }
        replace(first, call(LAMBDA, names) + ",");
        return true;
    }

    /** Stands for the tokens from the first to the last that was passed. */
    private void replace(Token first, String text) {
        out.add(new Token(Kind.WORD, text, first.start(), in.peek(-1).end(), first.at()));
    }

    private void rename(int index, String name) {
        Token word = out.get(index);
        out.set(index, new Token(Kind.QUOTED_NAME, name, word.start(), word.end(), word.at()));
    }

    private static String call(String name, List<String> arguments) {
        return arguments.stream().map(Respelling::literal).collect(Collectors.joining(", ", '"' + name + "\"(", ")"));
    }

    private static String literal(String text) {
        return "'" + text.replace("'", "''") + "'";
    }
}
