package dev.braid.view.server.internal.query;

import dev.braid.view.server.internal.query.Condition.Operator;
import dev.braid.view.server.internal.schema.Domain;
import dev.braid.view.server.spi.SqlLexer.Kind;
import dev.braid.view.server.spi.SqlLexer.Token;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Supplier;

/** Reads a WHERE clause. */
final class ConditionParser {
    private static final int DEEPEST_NESTING = 100;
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

    private final Tokens tokens;
    private final Supplier<ColumnPath> columnReader;

    ConditionParser(Tokens tokens, Supplier<ColumnPath> columnReader) {
        this.tokens = tokens;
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
        if (QueryLiteral.isNext(tokens)) {
            QueryLiteral literal = QueryLiteral.read(tokens);
            Token sign = tokens.peek();
            Operator operator = operator().mirrored();
            return negatedIf(isUnequal(sign), compared(columnReader.get(), operator, literal));
        }
        Token start = tokens.peek();
        ColumnPath field = columnReader.get();
        if (tokens.skip("IS")) {
            boolean not = tokens.skip("NOT");
            tokens.expect("NULL");
            return negatedIf(not, new Condition.IsNull(field));
        }
        if (field.type().isNested()) {
            return nestedComparison(field, start);
        }
        requireComparable(field, start);
        boolean not = tokens.skip("NOT");
        if (tokens.skip("IN")) {
            return negatedIf(not, in(field));
        } else if (tokens.skip("BETWEEN")) {
            Condition from = compared(field, Operator.AT_LEAST, QueryLiteral.read(tokens));
            tokens.expect("AND");
            return negatedIf(
                    not,
                    new Condition.All(List.of(from, compared(field, Operator.AT_MOST, QueryLiteral.read(tokens)))));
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

    private Condition comparison(ColumnPath field, Token start) {
        Token sign = tokens.peek();
        if (field.domain() == Domain.BOOLEAN && !OPERATORS.containsKey(sign.text())) {
            return compared(field, Operator.EQUAL, new QueryLiteral(true, start));
        }
        Operator operator = operator();
        if (QueryLiteral.isNext(tokens)) {
            return negatedIf(isUnequal(sign), compared(field, operator, QueryLiteral.read(tokens)));
        }
        ColumnPath other = columnReader.get();
        if (other.domain() != field.domain()) {
            throw Tokens.refusal(start, field.describe() + " cannot be compared with " + other.describe());
        }
        return negatedIf(isUnequal(sign), new Condition.ComparedFields(field, operator, other));
    }

    private Condition nestedComparison(ColumnPath field, Token start) {
        if (tokens.peek().is("=") || isUnequal(tokens.peek())) {
            return negatedIf(isUnequal(tokens.take()), nestedEqual(field));
        }
        boolean not = tokens.skip("NOT");
        if (!tokens.skip("IN")) {
            throw Tokens.refusal(start, field.describe() + " can only be tested with =, <>, IN and IS NULL");
        }
        List<Condition> alternatives = new ArrayList<>();
        tokens.expect("(");
        do {
            alternatives.add(nestedEqual(field));
        } while (tokens.skip(","));
        tokens.expect(")");
        return negatedIf(not, new Condition.Any(alternatives));
    }

    private Condition nestedEqual(ColumnPath field) {
        return tokens.skip("NULL")
                ? new Condition.Compared(field, Operator.EQUAL, null)
                : new Condition.NestedEqual(field, NestedLiteral.read(tokens, field));
    }

    private Condition in(ColumnPath field) {
        NavigableSet<byte[]> values = new TreeSet<>(Arrays::compareUnsigned);
        boolean withNull = false;
        tokens.expect("(");
        do {
            byte[] value = QueryLiteral.read(tokens).orderedBeside(field);
            if (value == null) {
                withNull = true;
            } else {
                values.add(value);
            }
        } while (tokens.skip(","));
        tokens.expect(")");
        return new Condition.In(field, values, withNull);
    }

    private Condition compared(ColumnPath field, Operator operator, QueryLiteral literal) {
        requireComparable(field, literal.start());
        return new Condition.Compared(field, operator, literal.orderedBeside(field));
    }

    private void requireComparable(ColumnPath field, Token start) {
        if (field.domain() == Domain.OPAQUE) {
            throw Tokens.refusal(
                    start,
                    field.describe() + " can only be tested with IS NULL"
                            + (field.type().isNested() ? "; compare its parts, with -> or a subscript" : ""));
        }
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

    private static boolean isUnequal(Token sign) {
        return sign.is("<>") || sign.is("!=");
    }

    private static Condition negatedIf(boolean negated, Condition condition) {
        return negated ? new Condition.Not(condition) : condition;
    }
}
