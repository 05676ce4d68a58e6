package dev.braid.view.server.internal.query;

import dev.braid.view.server.internal.Refusal;
import dev.braid.view.server.internal.Refusal.Code;
import dev.braid.view.server.spi.SqlLexer.Kind;
import dev.braid.view.server.spi.SqlLexer.Token;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * A statement that lists or describes what a server has.
 *
 * @param view the name, if the subject is one view
 * @param described whether each stream or table comes with its columns
 */
public record Inquiry(String text, Subject subject, String view, boolean described, boolean extended) {
    private static final int MOST_STATEMENTS = 100;
    private static final String USAGE = "this server takes SHOW STREAMS, SHOW TABLES, SHOW QUERIES and DESCRIBE name";

    public enum Subject {
        STREAMS,
        TABLES,
        QUERIES,
        VIEW
    }

    /** Reads all the statements of a request. */
    public static List<Inquiry> parse(String sql) {
        Tokens tokens = new Tokens(sql, USAGE);
        List<Inquiry> statements = new ArrayList<>();
        do {
            if (statements.size() == MOST_STATEMENTS) {
                throw Tokens.refusal(tokens.peek(), "a request may have " + MOST_STATEMENTS + " statements");
            }
            statements.add(read(tokens, sql));
        } while (tokens.peek().kind() != Kind.END);
        return statements;
    }

    private static Inquiry read(Tokens tokens, String sql) {
        Token first = tokens.peek();
        Token second = tokens.peek(1);
        boolean describe = tokens.skip("DESCRIBE");
        if (!describe && !tokens.skip("SHOW") && !tokens.skip("LIST")) {
            throw first.kind() == Kind.WORD ? unserved(first, second) : tokens.expected("a statement");
        }
        // Older versions of ksqlDB have EXTENDED before the name.
        boolean extended = describe && !endsAt(tokens.peek(1)) && tokens.skip("EXTENDED");
        Subject subject = Subject.VIEW;
        String view = "";
        if (tokens.skip("STREAMS")) {
            subject = Subject.STREAMS;
        } else if (tokens.skip("TABLES")) {
            subject = Subject.TABLES;
        } else if (!describe && tokens.skip("QUERIES")) {
            subject = Subject.QUERIES;
        } else if (describe && !isOtherDescription(tokens)) {
            view = tokens.name("a view's name").text();
        } else {
            throw second.kind() == Kind.WORD ? unserved(first, second) : tokens.expected("what to list");
        }
        if (subject == Subject.QUERIES && tokens.peek().is("EXTENDED")) {
            throw Tokens.refusal(tokens.peek(), "SHOW QUERIES EXTENDED is not served; use SHOW QUERIES");
        }
        extended |= tokens.skip("EXTENDED");
        if (!endsAt(tokens.peek())) {
            throw tokens.expected("the end of the statement");
        }
        String text = sql.substring(first.start(), tokens.take().end());
        return new Inquiry(text, subject, view, describe || extended, extended);
    }

    private static boolean isOtherDescription(Tokens tokens) {
        return (tokens.peek().is("FUNCTION") || tokens.peek().is("CONNECTOR"))
                && !endsAt(tokens.peek(1))
                && !tokens.peek(1).is("EXTENDED");
    }

    private static boolean endsAt(Token token) {
        return token.is(";") || token.kind() == Kind.END;
    }

    private static Refusal unserved(Token first, Token second) {
        String verb = shortWord(first);
        if (verb.equals("SELECT")) {
            return new Refusal(Code.QUERY_ELSEWHERE, "send SELECT to /query or /query-stream");
        }
        boolean twoWords = second.kind() == Kind.WORD
                && List.of("CREATE", "DROP", "ALTER", "INSERT", "SHOW", "LIST", "DESCRIBE", "ASSERT")
                        .contains(verb);
        String remedy = switch (verb) {
            case "CREATE", "DROP", "ALTER" -> "change the script, and run it with braid sql";
            case "INSERT", "PRINT" -> "use a Kafka client on the topic";
            case "TERMINATE" -> "end a push query through /close-query";
            case "SET", "UNSET" -> "give each request its \"streamsProperties\"";
            case "DEFINE", "UNDEFINE" -> "give each request its \"sessionVariables\"";
            default -> USAGE;
        };
        return Tokens.refusal(first, verb + (twoWords ? " " + shortWord(second) : "") + " is not served; " + remedy);
    }

    private static String shortWord(Token word) {
        return word.text().substring(0, Math.min(word.text().length(), 40)).toUpperCase(Locale.ROOT);
    }
}
