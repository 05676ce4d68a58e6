package dev.braid.view.server.internal.query;

import dev.braid.connect.JsonNumber;
import dev.braid.view.server.internal.schema.Domain;
import dev.braid.view.server.spi.SqlLexer.Kind;
import dev.braid.view.server.spi.SqlLexer.Token;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A value in a query. It takes the type of what it is compared with. */
record QueryLiteral(@Nullable Object cell, Token start) {
    private static final int LONGEST_NUMBER = 400;

    static boolean isNext(Tokens tokens) {
        Token token = tokens.peek();
        return token.kind() == Kind.STRING
                || token.kind() == Kind.NUMBER
                || Stream.of("-", "+", "TRUE", "FALSE", "NULL").anyMatch(token::is)
                || isTyped(tokens);
    }

    private static boolean isTyped(Tokens tokens) {
        return tokens.peek(1).kind() == Kind.STRING
                && Stream.of("DATE", "TIME", "TIMESTAMP").anyMatch(tokens.peek()::is);
    }

    static QueryLiteral read(Tokens tokens) {
        Token start = tokens.peek();
        if (isTyped(tokens)) {
            tokens.take();
        }
        if (tokens.peek().kind() == Kind.STRING) {
            return new QueryLiteral(tokens.take().text(), start);
        } else if (tokens.skip("NULL")) {
            return new QueryLiteral(null, start);
        } else if (tokens.peek().is("TRUE") || tokens.peek().is("FALSE")) {
            return new QueryLiteral(tokens.take().is("TRUE"), start);
        }
        boolean negative = !tokens.skip("+") && tokens.skip("-");
        if (tokens.peek().kind() != Kind.NUMBER) {
            throw tokens.expected("a value");
        }
        String digits = tokens.take().text();
        try {
            if (digits.length() <= LONGEST_NUMBER) {
                BigDecimal number = new BigDecimal(negative ? "-" + digits : digits);
                return new QueryLiteral(new JsonNumber(number.toString()), start);
            }
        } catch (NumberFormatException e) {
            throw Tokens.refusal(start, "this number's exponent is too large");
        }
        throw Tokens.refusal(start, "a number may have " + LONGEST_NUMBER + " digits");
    }

    /** The bytes to compare with those of the path's values, or null for NULL. */
    byte @Nullable [] orderedBeside(ColumnPath path) {
        if (cell == null) {
            return null;
        }
        try {
            // As in ksqlDB, a number beside a timestamp is milliseconds since 1970, and the other way round.
            if (path.domain() == Domain.TIMESTAMP && cell instanceof JsonNumber millis) {
                return Domain.TIMESTAMP.ordered(
                        Instant.ofEpochMilli(Long.parseLong(millis.text())).toString());
            } else if (path.domain() == Domain.TIMESTAMP && cell instanceof String text) {
                return Domain.TIMESTAMP.ordered(completed(text));
            } else if (cell instanceof String text && holdsMillis(path) && !text.matches("-?\\d{1,3}|-?\\d{5,}")) {
                Instant time = Domain.TIMESTAMP.instant(completed(text));
                BigDecimal seconds =
                        BigDecimal.valueOf(time.getEpochSecond()).add(BigDecimal.valueOf(time.getNano(), 9));
                return Domain.NUMBER.ordered(seconds.movePointRight(3).toPlainString());
            }
            return path.domain().ordered(cell);
        } catch (IllegalArgumentException e) {
            throw Tokens.refusal(start, path.describe() + " cannot take this value: " + e.getMessage());
        }
    }

    private static boolean holdsMillis(ColumnPath path) {
        return path.accesses().isEmpty()
                && path.type().is("BIGINT")
                && Stream.of("WINDOWSTART", "WINDOWEND", "ROWTIME")
                        .anyMatch(path.column().name()::equalsIgnoreCase);
    }

    /** A year or a month stands for its start. */
    private static String completed(String time) {
        return time.matches("\\d{4}") ? time + "-01-01" : time.matches("\\d{4}-\\d\\d") ? time + "-01" : time;
    }
}
