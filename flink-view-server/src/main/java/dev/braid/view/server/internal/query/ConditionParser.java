package dev.braid.view.server.internal.query;

import dev.braid.connect.JsonNumber;
import dev.braid.view.server.internal.query.Condition.Field;
import dev.braid.view.server.internal.query.Condition.Operator;
import dev.braid.view.server.internal.schema.Domain;
import dev.braid.view.server.internal.schema.ServedColumn;
import dev.braid.view.server.internal.schema.Shape;
import dev.braid.view.server.spi.SqlLexer.Kind;
import dev.braid.view.server.spi.SqlLexer.Token;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a WHERE clause. A literal takes the type of the column that it is compared with. */
final class ConditionParser {
    private static final int DEEPEST_NESTING = 100;
    private static final int LONGEST_NUMBER = 400;
    private static final int LONGEST_PATTERN = 1000;
    private static final Map<String, Operator> OPERATORS = Map.of(
            "=",
            Operator.EQUAL,
            "<>",
            Operator.EQUAL,
            "!=",
            Operator.EQUAL,
            "<",
            Operator.LESS,
            "<=",
            Operator.AT_MOST,
            ">",
            Operator.GREATER,
            ">=",
            Operator.AT_LEAST);

    private record Literal(@Nullable Object cell, Token start) {}

    private final Tokens tokens;
    private final Shape shape;
    private final ToIntFunction<Tokens> columnReader;

    ConditionParser(Tokens tokens, Shape shape, ToIntFunction<Tokens> columnReader) {
        this.tokens = tokens;
        this.shape = shape;
        this.columnReader = columnReader;
    }

    Condition any(int depth) {
        List<Condition> alternatives = new ArrayList<>();
        do {
            List<Condition> parts = new ArrayList<>();
            do {
                parts.add(one(depth));
            } while (tokens.skip("AND"));
            alternatives.add(parts.size() == 1 ? parts.get(0) : new Condition.All(parts));
        } while (tokens.skip("OR"));
        return alternatives.size() == 1 ? alternatives.get(0) : new Condition.Any(alternatives);
    }

    private Condition one(int depth) {
        if (depth > DEEPEST_NESTING) {
            throw Tokens.refusal(tokens.peek(), "conditions may be nested " + DEEPEST_NESTING + " deep");
        }
        if (tokens.skip("NOT")) {
            return new Condition.Not(one(depth + 1));
        }
        if (tokens.skip("(")) {
            Condition inner = any(depth + 1);
            tokens.expect(")");
            return inner;
        }
        if (atLiteral()) {
            Literal literal = literal();
            Token sign = tokens.peek();
            Operator operator = operator().mirrored();
            return negatedIf(isUnequal(sign), compared(field(), operator, literal));
        }
        Token start = tokens.peek();
        Field field = field();
        if (tokens.skip("IS")) {
            boolean not = tokens.skip("NOT");
            tokens.expect("NULL");
            return negatedIf(not, new Condition.IsNull(field));
        }
        requireComparable(field, start);
        boolean not = tokens.skip("NOT");
        if (tokens.skip("IN")) {
            return negatedIf(not, in(field));
        } else if (tokens.skip("BETWEEN")) {
            Condition from = compared(field, Operator.AT_LEAST, literal());
            tokens.expect("AND");
            return negatedIf(not, new Condition.All(List.of(from, compared(field, Operator.AT_MOST, literal()))));
        } else if (tokens.skip("LIKE")) {
            if (field.domain() != Domain.TEXT || tokens.peek().kind() != Kind.STRING) {
                throw Tokens.refusal(start, "LIKE takes a text column and a pattern in single quotes");
            }
            if (tokens.peek().text().length() > LONGEST_PATTERN) {
                throw Tokens.refusal(start, "a pattern may have " + LONGEST_PATTERN + " characters");
            }
            return negatedIf(
                    not,
                    new Condition.Like(field, tokens.take().text().codePoints().toArray()));
        } else if (not) {
            throw tokens.expected("IN, BETWEEN or LIKE");
        }
        return comparison(field, start);
    }

    private Condition comparison(Field field, Token start) {
        Token sign = tokens.peek();
        if (field.domain() == Domain.BOOLEAN && !OPERATORS.containsKey(sign.text())) {
            return compared(field, Operator.EQUAL, new Literal(true, start));
        }
        Operator operator = operator();
        if (atLiteral()) {
            return negatedIf(isUnequal(sign), compared(field, operator, literal()));
        }
        Field other = field();
        if (other.domain() != field.domain()) {
            throw Tokens.refusal(start, describe(field) + " cannot be compared with " + describe(other));
        }
        return negatedIf(isUnequal(sign), new Condition.ComparedFields(field, operator, other));
    }

    private Condition in(Field field) {
        NavigableSet<byte[]> values = new TreeSet<>(Arrays::compareUnsigned);
        boolean withNull = false;
        tokens.expect("(");
        do {
            byte[] value = ordered(field, literal());
            if (value == null) {
                withNull = true;
            } else {
                values.add(value);
            }
        } while (tokens.skip(","));
        tokens.expect(")");
        return new Condition.In(field, values, withNull);
    }

    private Condition compared(Field field, Operator operator, Literal literal) {
        requireComparable(field, literal.start());
        return new Condition.Compared(field, operator, ordered(field, literal));
    }

    private byte @Nullable [] ordered(Field field, Literal literal) {
        try {
            if (literal.cell() == null) {
                return null;
            }
            // As in ksqlDB, a number beside a timestamp is milliseconds since 1970.
            if (field.domain() == Domain.TIMESTAMP && literal.cell() instanceof JsonNumber millis) {
                return field.domain()
                        .ordered(Instant.ofEpochMilli(Long.parseLong(millis.text()))
                                .toString());
            }
            return field.domain().ordered(literal.cell());
        } catch (IllegalArgumentException e) {
            throw Tokens.refusal(literal.start(), describe(field) + " cannot take this value: " + e.getMessage());
        }
    }

    private void requireComparable(Field field, Token start) {
        if (field.domain() == Domain.OPAQUE) {
            throw Tokens.refusal(start, describe(field) + " can only be tested with IS NULL");
        }
    }

    private String describe(Field field) {
        ServedColumn column = shape.columns().get(field.position());
        return "the " + column.sqlType() + " column " + column.name();
    }

    private Field field() {
        int position = columnReader.applyAsInt(tokens);
        return new Field(position, shape.columns().get(position).domain());
    }

    private Operator operator() {
        Operator operator = tokens.peek().kind() == Kind.SYMBOL
                ? OPERATORS.get(tokens.peek().text())
                : null;
        if (operator == null) {
            throw tokens.expected("a comparison");
        }
        tokens.take();
        return operator;
    }

    private boolean atLiteral() {
        Token token = tokens.peek();
        return token.kind() == Kind.STRING
                || token.kind() == Kind.NUMBER
                || Stream.of("-", "+", "TRUE", "FALSE", "NULL").anyMatch(token::is)
                || atTypedLiteral();
    }

    private boolean atTypedLiteral() {
        return tokens.peek(1).kind() == Kind.STRING
                && Stream.of("DATE", "TIME", "TIMESTAMP").anyMatch(tokens.peek()::is);
    }

    private Literal literal() {
        Token start = tokens.peek();
        if (atTypedLiteral()) {
            tokens.take();
        }
        if (tokens.peek().kind() == Kind.STRING) {
            return new Literal(tokens.take().text(), start);
        } else if (tokens.skip("NULL")) {
            return new Literal(null, start);
        } else if (tokens.peek().is("TRUE") || tokens.peek().is("FALSE")) {
            return new Literal(tokens.take().is("TRUE"), start);
        }
        boolean negative = !tokens.skip("+") && tokens.skip("-");
        if (tokens.peek().kind() != Kind.NUMBER) {
            throw tokens.expected("a value");
        }
        String digits = tokens.take().text();
        try {
            if (digits.length() <= LONGEST_NUMBER) {
                return new Literal(new JsonNumber(new BigDecimal(negative ? "-" + digits : digits).toString()), start);
            }
        } catch (NumberFormatException e) {
            throw Tokens.refusal(start, "this number's exponent is too large");
        }
        throw Tokens.refusal(start, "a number may have " + LONGEST_NUMBER + " digits");
    }

    private static boolean isUnequal(Token sign) {
        return sign.is("<>") || sign.is("!=");
    }

    private static Condition negatedIf(boolean negated, Condition condition) {
        return negated ? new Condition.Not(condition) : condition;
    }
}
