package dev.braid.view.sql.internal.parse;

import dev.braid.view.server.spi.SqlLexer.Kind;
import dev.braid.view.sql.SqlException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The properties of a {@code WITH (…)} clause, by their names in upper case. */
public record With(Map<String, Property> properties) {
    public static final With NONE = new With(Map.of());

    public record Property(Token name, Token value) {}

    /** Reads a clause, if one comes next. */
    static With parse(TokenCursor in) {
        Map<String, Property> properties = new LinkedHashMap<>();
        if (in.accept("WITH")) {
            in.expect("(");
            do {
                Token name = in.peek().kind() == Kind.STRING ? in.next() : in.name("a property's name");
                in.expect("=");
                if (properties.put(name.upper(), new Property(name, value(in))) != null) {
                    throw name.at().refuse(name.upper() + " is given twice");
                }
            } while (in.accept(","));
            if (!in.accept(")")) {
                throw in.peek().unexpected(", or )");
            }
        }
        return new With(Collections.unmodifiableMap(properties));
    }

    static Token value(TokenCursor in) {
        Token value = in.next();
        if (value.is("-") && in.peek().kind() == Kind.NUMBER) {
            Token digits = in.next();
            return new Token(Kind.NUMBER, "-" + digits.text(), value.start(), digits.end(), value.at());
        } else if (value.kind() != Kind.STRING
                && value.kind() != Kind.NUMBER
                && !value.is("TRUE")
                && !value.is("FALSE")) {
            throw value.unexpected("a value in single quotes");
        }
        return value;
    }

    /** Whether it has any of these. */
    public boolean has(String... names) {
        return Stream.of(names).anyMatch(properties::containsKey);
    }

    /** The clause with this property, unless it has one of that name. Errors in it are placed at {@code at}. */
    public With orElse(String name, String value, Position at) {
        Map<String, Property> more = new LinkedHashMap<>(properties);
        more.putIfAbsent(
                name, new Property(new Token(Kind.WORD, name, 0, 0, at), new Token(Kind.STRING, value, 0, 0, at)));
        return new With(Collections.unmodifiableMap(more));
    }

    /** The clause in which a property that has two names goes by the second. */
    public With renamed(String from, String to) {
        if (has(from) && has(to)) {
            throw refuse(from, from + " is another name for " + to + "; keep one of them");
        }
        Map<String, Property> all = new LinkedHashMap<>();
        properties.forEach((name, property) -> all.put(name.equals(from) ? to : name, property));
        return new With(Collections.unmodifiableMap(all));
    }

    /** Refuses the first of these properties that it has. The reason goes on from the property's name. */
    public void refuseAny(List<String> names, String reason) {
        properties.forEach((name, property) -> {
            if (names.contains(name)) {
                throw property.name.at().refuse(name + " " + reason);
            }
        });
    }

    public @Nullable String text(String name) {
        return has(name) ? property(name).value.text() : null;
    }

    public String text(String name, String otherwise) {
        return Objects.requireNonNullElse(text(name), otherwise);
    }

    /** One of these words, in upper case. */
    public String choice(String name, String otherwise, String... choices) {
        String chosen = text(name, otherwise).toUpperCase(Locale.ROOT);
        if (has(name) && !List.of(choices).contains(chosen)) {
            throw refuse(name, name + " cannot be '" + text(name) + "'; choose from " + String.join(", ", choices));
        }
        return chosen;
    }

    /** A positive number, or zero if the property is absent. */
    public int count(String name) {
        if (has(name) && !text(name, "").matches("[1-9]\\d{0,3}")) {
            throw refuse(name, name + " must be a whole number from 1 to 9999");
        }
        return Integer.parseInt(text(name, "0"));
    }

    /** A length of time such as '5 SECONDS', in milliseconds. */
    public @Nullable Long span(String name) {
        if (!has(name)) {
            return null;
        }
        try {
            TokenCursor words = new TokenCursor(Token.allOf(text(name, "")));
            long span = words.span();
            if (!words.atStatementEnd()) {
                throw words.peek().unexpected("nothing more");
            }
            return span;
        } catch (SqlException e) {
            throw refuse(name, name + " must be a length of time such as '5 SECONDS': " + e.reason());
        }
    }

    public void allowOnly(String where, List<String> known) {
        properties.forEach((name, property) -> {
            if (!known.contains(name)) {
                throw property.name
                        .at()
                        .refuse(name + " is not a property of " + where + ", which takes " + String.join(", ", known));
            }
        });
    }

    /** An error at the value of a property that is present. */
    public SqlException refuse(String name, String reason) {
        return property(name).value.at().refuse(reason);
    }

    private Property property(String name) {
        return Objects.requireNonNull(properties.get(name));
    }
}
