package dev.braid.view.sql.internal.parse;

import dev.braid.connect.spi.ColumnType;
import dev.braid.connect.spi.ColumnType.Kind;
import dev.braid.view.server.spi.SqlLexer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Reads one type, as a declaration or a cast spells it. */
public final class TypeParser {
    private static final int DEEPEST = 32;
    private static final int MOST_PARTS = 16_384;

    private final TokenCursor in;
    private final NamedTypes named;
    private int depth;
    private int parts;
    private int length;

    TypeParser(TokenCursor in) {
        this(in, new NamedTypes());
    }

    TypeParser(TokenCursor in, NamedTypes named) {
        this.in = in;
        this.named = named;
    }

    /**
     * The type that a declaration spells so.
     *
     * @throws dev.braid.view.sql.SqlException if it is none
     */
    public static ColumnType parse(String text) {
        TokenCursor tokens = new TokenCursor(Token.allOf(text));
        ColumnType type = new TypeParser(tokens).type();
        if (tokens.peek().kind() != SqlLexer.Kind.END) {
            throw tokens.peek().unexpected("the end of the type");
        }
        return type;
    }

    /** The length that the type states, as {@code VARCHAR(20)} does, or zero. */
    int length() {
        return length;
    }

    /** A type in a place where nothing would check a length. */
    ColumnType unbounded() {
        Token first = in.peek();
        ColumnType type = type();
        if (length > 0) {
            throw first.at().refuse("only a column's own type can have a length; leave it out here");
        }
        return type;
    }

    ColumnType type() {
        Token name = in.name("a type");
        ColumnType known = named.find(name);
        if (known != null) {
            count(known, depth, name);
            return known;
        }
        if (List.of("STRUCT", "ARRAY", "MAP").contains(name.upper())) {
            return nested(name);
        }
        Kind kind = Kind.named(name.upper());
        if (kind == null) {
            throw name.unexpected(
                    "a type: BOOLEAN, INT, BIGINT, DOUBLE, DECIMAL(p, s), VARCHAR, BYTES, DATE, TIME, TIMESTAMP,"
                            + " ARRAY<…>, MAP<…> or STRUCT<…>");
        }
        switch (kind) {
            case DECIMAL -> {
                return decimal(name);
            }
            case DOUBLE -> in.accept("PRECISION");
            case TIME, TIMESTAMP -> {
                if (in.accept("(")) {
                    int digits = in.number("a precision");
                    in.expect(")");
                    return ColumnType.withDigits(kind, digits);
                }
            }
            case VARCHAR, BYTES -> {
                boolean padded = name.upper().startsWith("CHAR") && !in.accept("VARYING");
                if (!in.accept("(", "STRING", ")") && in.accept("(")) {
                    length = in.number("a length");
                    if (length == 0) {
                        throw name.at().refuse("a length must be 1 or more");
                    }
                    in.expect(")");
                }
                return new ColumnType(kind, padded ? Math.max(length, 1) : 0, 0);
            }
            default -> {}
        }
        return ColumnType.of(kind);
    }

    /** Named types may be made of each other, so a few lines could give one of any size. */
    private void count(ColumnType type, int level, Token name) {
        if (type.kind().isNested() && level == DEEPEST) {
            throw name.at().refuse("types may nest " + DEEPEST + " deep");
        } else if (++parts > MOST_PARTS) {
            throw name.at().refuse("a type may take " + MOST_PARTS + " fields from named types");
        }
        type.members().forEach(member -> count(member.type(), level + 1, name));
    }

    private ColumnType decimal(Token name) {
        if (!in.accept("(")) {
            throw name.at().refuse("state the precision and scale, as in DECIMAL(12, 2)");
        }
        int precision = in.number("a precision");
        int scale = in.accept(",") ? in.number("a scale") : 0;
        in.expect(")");
        if (precision < 1
                || precision > ColumnType.MAX_PRECISION
                || scale > Math.min(precision, ColumnType.MAX_SCALE)) {
            throw name.at()
                    .refuse("a DECIMAL has from 1 to " + ColumnType.MAX_PRECISION + " digits, of which at most "
                            + ColumnType.MAX_SCALE + " follow the point");
        }
        return new ColumnType(Kind.DECIMAL, precision, scale);
    }

    private ColumnType nested(Token name) {
        if (++depth > DEEPEST) {
            throw name.at().refuse("types may nest " + DEEPEST + " deep");
        }
        ColumnType type;
        if (name.is("STRUCT") && in.accept("<>")) {
            type = ColumnType.struct(List.of());
        } else {
            in.expect("<");
            type = name.is("ARRAY") ? ColumnType.array(unbounded()) : name.is("MAP") ? map() : struct();
            in.expect(">");
        }
        depth--;
        return type;
    }

    private ColumnType map() {
        Token first = in.peek();
        ColumnType key = unbounded();
        if (key.kind().isNested()) {
            throw first.at().refuse("a map's key cannot be of type " + key.kind());
        }
        in.expect(",");
        return ColumnType.map(key, unbounded());
    }

    private ColumnType struct() {
        List<ColumnType.Member> fields = new ArrayList<>();
        Set<String> names = new HashSet<>();
        while (!in.sees(">") && (fields.isEmpty() || in.accept(","))) {
            Token field = in.name("a field's name");
            if (!names.add(field.upper())) {
                throw field.at()
                        .refuse("there is already a field " + field.text() + "; names match in any letter case");
            }
            fields.add(new ColumnType.Member(field.text(), unbounded()));
        }
        return ColumnType.struct(fields);
    }
}
