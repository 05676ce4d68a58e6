package dev.braid.view.server.internal.query;

import dev.braid.connect.spi.Names;
import dev.braid.view.server.internal.Refusal;
import dev.braid.view.server.spi.SqlLexer;
import dev.braid.view.server.spi.SqlLexer.Kind;
import dev.braid.view.server.spi.SqlLexer.Token;
import java.util.ArrayList;
import java.util.List;

/** A query's text as a cursor over words, quoted names, literals and signs. */
final class Tokens {
    private static final int MOST_TOKENS = 250_000;

    private static final List<String> RESERVED = List.of(
            "SELECT DISTINCT FROM WHERE EMIT LIMIT GROUP ORDER HAVING WINDOW UNION JOIN INNER LEFT RIGHT FULL CROSS"
                    .split(" "));

    private final String sql;
    private final String usage;
    private final List<Token> tokens = new ArrayList<>();
    private int next;

    /** The usage ends each message about a token that was not expected. */
    Tokens(String sql, String usage) {
        this.sql = sql;
        this.usage = usage;
        SqlLexer lexer = new SqlLexer(sql, Refusal::at);
        Token token;
        do {
            token = lexer.next();
            if (tokens.size() == MOST_TOKENS && token.kind() != Kind.END) {
                throw refusal(token, "a query may have " + MOST_TOKENS + " words, values and signs; split it");
            }
            tokens.add(token);
        } while (token.kind() != Kind.END);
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

    /** The lexer gives an arrow as its two signs. */
    boolean skipArrow() {
        boolean there = peek().is("-") && peek(1).is(">") && peek().end() == peek(1).start();
        if (there) {
            next += 2;
        }
        return there;
    }

    boolean atName() {
        return peek().kind() == Kind.QUOTED_NAME
                || (peek().kind() == Kind.WORD && RESERVED.stream().noneMatch(peek()::is));
    }

    Token name(String what) {
        if (!atName()) {
            throw expected(what);
        }
        return take();
    }

    /** For a place where even a keyword can only be a name. */
    Token anyName(String what) {
        return peek().kind() == Kind.WORD ? take() : name(what);
    }

    Refusal expected(String what) {
        Token found = peek();
        return refusal(
                found,
                "expected " + what + ", and found "
                        + (found.kind() == Kind.END ? "the end" : Names.quoted(found.text()))
                        + "; " + usage);
    }

    static Refusal refusal(Token at, String problem) {
        return Refusal.at(at.line(), at.column(), problem);
    }
}
