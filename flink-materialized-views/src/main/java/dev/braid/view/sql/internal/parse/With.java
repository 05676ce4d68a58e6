package dev.braid.view.sql.internal.parse;

import dev.braid.view.sql.SqlException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The properties of a {@code WITH (…)} clause, by their names in upper case. */
public record With(Map<String, Property> properties) {
    public record Property(Token name, Token value) {}

    public boolean has(String name) {
        return properties.containsKey(name);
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
