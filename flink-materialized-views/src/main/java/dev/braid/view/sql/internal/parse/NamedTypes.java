package dev.braid.view.sql.internal.parse;

import dev.braid.connect.spi.ColumnType;
import dev.braid.view.server.spi.SqlLexer.Kind;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The types that a script has named with {@code CREATE TYPE}. */
final class NamedTypes {
    private static final List<String> NESTED = List.of("ARRAY", "MAP", "STRUCT");

    private final Map<String, ColumnType> types = new HashMap<>();

    @Nullable
    ColumnType find(Token name) {
        return types.get(name.upper());
    }

    /** Reads what follows {@code CREATE TYPE}. */
    void create(TokenCursor in) {
        boolean ifAbsent = in.accept("IF", "NOT", "EXISTS");
        Token name = in.name("a name for the type");
        in.expect("AS");
        ColumnType type = new TypeParser(in, this).unbounded();
        if (ColumnType.Kind.named(name.text()) != null || NESTED.contains(name.upper())) {
            throw name.at().refuse(name.upper() + " is a built-in type; choose another name");
        } else if (types.putIfAbsent(name.upper(), type) != null && !ifAbsent) {
            throw name.at().refuse("there is already a type " + name.text());
        }
    }

    /** Writes the named types out in the script's casts, since queries are parsed without them. */
    static String expandCasts(String script, List<Token> tokens) {
        NamedTypes named = new NamedTypes();
        Splices result = new Splices(script);
        TokenCursor in = new TokenCursor(tokens);
        Deque<Boolean> opensCast = new ArrayDeque<>();
        boolean inType = false;
        while (in.peek().kind() != Kind.END) {
            if (in.accept("CREATE", "TYPE")) {
                named.create(in);
                continue;
            }
            Token token = in.next();
            ColumnType type = inType && token.isName() ? named.find(token) : null;
            if (token.is("(")) {
                opensCast.push(in.peek(-2).upper().endsWith("CAST"));
            } else if (token.is(")")) {
                inType &= !Boolean.TRUE.equals(opensCast.poll());
            } else if (token.is("AS")) {
                inType = Boolean.TRUE.equals(opensCast.peek());
            } else if (type != null && !in.peek().isName()) {
                // A name that another name follows is a struct's field.
                result.replace(token.start(), token.end(), type.toString(), token.at());
            }
        }
        return result.text();
    }
}
