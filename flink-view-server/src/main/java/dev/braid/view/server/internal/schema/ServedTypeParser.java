package dev.braid.view.server.internal.schema;

import dev.braid.connect.spi.ColumnType;
import dev.braid.view.server.internal.schema.ServedType.Member;
import dev.braid.view.server.spi.SqlLexer;
import dev.braid.view.server.spi.SqlLexer.Kind;
import dev.braid.view.server.spi.SqlLexer.Token;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * Reads a column's type as a user may write it: in any letter case, and with any of SQL's names for a scalar.
 *
 * <p>The parser of SQL scripts cannot do this. It refuses a type that it cannot compute with, such as a bare {@code
 * ARRAY} or {@code DECIMAL}, and stored topics and savepoints hold such types.
 */
final class ServedTypeParser {
    private static final int DEEPEST = 100;

    private final String text;
    private final SqlLexer lexer;
    private Token next;

    private ServedTypeParser(String text) {
        this.text = text;
        lexer = new SqlLexer(text, (line, column, problem) -> new IllegalArgumentException(problem));
        next = lexer.next();
    }

    /**
     * Stored topics and savepoints may hold any text after ARRAY, MAP or STRUCT. Where that text declares no members,
     * the column is served whole, and a query that reaches into it is refused.
     *
     * @throws IllegalArgumentException if the text starts with no known type
     */
    static ServedType parse(String text) {
        String folded = fold(text);
        String first = folded.endsWith(" ARRAY") ? ServedType.ARRAY : folded.split("[^A-Z]", 2)[0];
        if (!List.of(ServedType.ARRAY, ServedType.MAP, ServedType.STRUCT).contains(first)) {
            return scalar(folded);
        }
        try {
            ServedTypeParser parser = new ServedTypeParser(text);
            ServedType type = parser.type(0);
            return parser.next.kind() == Kind.END ? type : ServedType.named(first);
        } catch (IllegalArgumentException undeclared) {
            return ServedType.named(first);
        }
    }

    /** One spelling for all that differ only in letter case and spacing. This is part of the stored formats. */
    static String fold(String text) {
        String type = text.strip().toUpperCase(Locale.ROOT).replaceAll("\\s+", " ");
        return type.replaceAll(" ?\\( ?", "(").replaceAll(" ?, ?", ", ").replace(" )", ")");
    }

    private static ServedType scalar(String folded) {
        String first = folded.split("[^A-Z]", 2)[0];
        ColumnType.Kind kind = ColumnType.Kind.named(first);
        if (kind == null) {
            return ServedType.named(folded);
        }
        return ServedType.named(
                switch (kind) {
                    case VARCHAR -> "STRING";
                    case TINYINT, SMALLINT -> "INTEGER";
                    case REAL -> "DOUBLE";
                    case DECIMAL -> kind + folded.substring(first.length());
                    default -> kind.name();
                });
    }

    private ServedType type(int depth) {
        require(depth <= DEEPEST && next.kind() == Kind.WORD);
        ServedType type;
        if (next.is(ServedType.ARRAY) || next.is(ServedType.MAP) || next.is(ServedType.STRUCT)) {
            type = nested(take().text().toUpperCase(Locale.ROOT), depth + 1);
        } else {
            type = scalar(fold(scalarText()));
        }
        for (int outer = depth; skip(ServedType.ARRAY); outer++) {
            require(outer < DEEPEST);
            type = ServedType.array(type);
        }
        return type;
    }

    private ServedType nested(String kind, int depth) {
        if (skip("<>") || !skip("<") || skip(">")) {
            return ServedType.named(kind);
        }
        ServedType type;
        if (kind.equals(ServedType.ARRAY)) {
            type = ServedType.array(type(depth));
        } else if (kind.equals(ServedType.MAP)) {
            ServedType key = type(depth);
            require(skip(","));
            type = ServedType.map(key, type(depth));
        } else {
            List<Member> fields = new ArrayList<>();
            do {
                require(next.kind() == Kind.WORD || next.kind() == Kind.QUOTED_NAME);
                String name = take().text();
                skip(":");
                fields.add(new Member(name, type(depth)));
            } while (skip(","));
            type = ServedType.struct(fields);
        }
        require(skip(">"));
        return type;
    }

    /** Words and what they have in parentheses, such as {@code TIMESTAMP(3) WITH TIME ZONE}. */
    private String scalarText() {
        int start = next.start();
        while ((next.kind() == Kind.WORD && !next.is(ServedType.ARRAY)) || next.is("(")) {
            if (take().is("(")) {
                while (!skip(")")) {
                    require(take().kind() != Kind.END);
                }
            }
        }
        return text.substring(start, next.start());
    }

    private Token take() {
        Token taken = next;
        next = lexer.next();
        return taken;
    }

    private boolean skip(String word) {
        boolean there = next.is(word);
        if (there) {
            take();
        }
        return there;
    }

    private void require(boolean holds) {
        if (!holds) {
            throw new IllegalArgumentException(text + " is no type");
        }
    }
}
