package dev.braid.view.server.internal.query;

import dev.braid.connect.JsonNumber;
import dev.braid.connect.spi.Names;
import dev.braid.view.server.internal.schema.Domain;
import dev.braid.view.server.internal.schema.ServedType;
import dev.braid.view.server.internal.schema.Shape;
import dev.braid.view.server.spi.SqlLexer.Token;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A column as a query names it, with the fields and subscripts that follow, before the view is known.
 *
 * @param name a star stands for every column
 */
record ColumnReference(@Nullable Token qualifier, Token name, List<Suffix> suffixes) {
    /**
     * A field or a subscript.
     *
     * @param start the field's name, a star for every field, or the subscript's first token
     */
    record Suffix(Token start, @Nullable QueryLiteral subscript) {}

    static ColumnReference read(Tokens tokens, boolean mayBeAll) {
        Token qualifier = null;
        if (tokens.peek(1).is(".")) {
            qualifier = tokens.name("a column");
            tokens.take();
        }
        if (mayBeAll && tokens.peek().is("*")) {
            return new ColumnReference(qualifier, tokens.take(), List.of());
        }
        Token name = tokens.name("a column");
        if (tokens.peek().is("(")) {
            throw Tokens.refusal(name, "a query here cannot call " + name.text() + "; compute it in a view");
        }
        List<Suffix> suffixes = new ArrayList<>();
        while (true) {
            if (tokens.skip("[")) {
                suffixes.add(new Suffix(tokens.peek(), QueryLiteral.read(tokens)));
                tokens.expect("]");
            } else if (!tokens.skipArrow()) {
                break;
            } else if (mayBeAll && tokens.peek().is("*")) {
                suffixes.add(new Suffix(tokens.take(), null));
                break;
            } else {
                suffixes.add(new Suffix(tokens.anyName("a field"), null));
            }
        }
        return new ColumnReference(qualifier, name, suffixes);
    }

    /** The name or star that ends it, or the start of its last subscript. */
    Token last() {
        return suffixes.isEmpty() ? name : suffixes.get(suffixes.size() - 1).start();
    }

    /** One path, or several for a star. */
    List<ColumnPath> resolve(Shape shape, String view, String viewAlias) {
        if (qualifier != null && !qualifier.text().equalsIgnoreCase(viewAlias)) {
            throw Tokens.refusal(
                    qualifier,
                    Names.quoted(qualifier.text()) + " is not the view, which is " + viewAlias
                            + (Names.find(shape.names(), qualifier.text()) == null ? "" : "; a field follows ->"));
        }
        if (name.is("*")) {
            return IntStream.range(0, shape.columns().size())
                    .mapToObj(i -> ColumnPath.whole(i, shape.columns().get(i)))
                    .toList();
        }
        List<String> names = shape.names();
        String found = Names.find(names, name.text());
        if (found == null) {
            throw Tokens.refusal(
                    name,
                    view + " has no column " + Names.quoted(name.text()) + "; it has " + String.join(", ", names));
        }
        int position = names.indexOf(found);
        List<ColumnPath> paths =
                List.of(ColumnPath.whole(position, shape.columns().get(position)));
        for (Suffix suffix : suffixes) {
            ColumnPath outer = paths.get(0);
            QueryLiteral subscript = suffix.subscript();
            requireMembers(outer, suffix.start());
            paths = subscript == null ? fields(outer, suffix.start()) : List.of(element(outer, subscript));
        }
        return paths;
    }

    static void requireMembers(ColumnPath path, Token at) {
        if (path.type().isNested() && path.type().members().isEmpty()) {
            throw Tokens.refusal(
                    at,
                    path.describe() + " has no known members, so it can only be selected whole; declare it like"
                            + " ARRAY<INT>, MAP<STRING, INT> or STRUCT<a INT>");
        }
    }

    static List<ColumnPath> fields(ColumnPath outer, Token name) {
        if (!outer.type().is(ServedType.STRUCT)) {
            throw Tokens.refusal(
                    name, outer.describe() + " has no fields" + (outer.type().isNested() ? "; use a subscript" : ""));
        }
        List<ServedType.Member> fields = outer.type().members();
        if (!name.is("*")) {
            ServedType.Member field = outer.type().field(name.text());
            if (field == null) {
                throw Tokens.refusal(
                        name,
                        "there is no field " + Names.quoted(name.text()) + "; there are "
                                + String.join(", ", outer.type().fieldNames()));
            }
            fields = List.of(field);
        }
        return fields.stream()
                .map(field -> outer.then(new ColumnPath.StructField(field.name()), field.type()))
                .toList();
    }

    static ColumnPath element(ColumnPath outer, QueryLiteral subscript) {
        ServedType type = outer.type();
        if (type.is(ServedType.ARRAY)) {
            if (!(subscript.cell() instanceof JsonNumber index) || !index.text().matches("-?\\d{1,9}")) {
                throw Tokens.refusal(
                        subscript.start(), "an array's subscript is a whole number: 1 is the first, and -1 the last");
            }
            return outer.then(new ColumnPath.ArrayElement(Integer.parseInt(index.text())), type.element());
        } else if (!type.is(ServedType.MAP)) {
            throw Tokens.refusal(
                    subscript.start(),
                    outer.describe() + " takes no subscript" + (type.isNested() ? "; a field follows ->" : ""));
        }
        ColumnPath.Access spelled = new ColumnPath.SpelledKey(String.valueOf(subscript.cell()));
        byte[] key = subscript.orderedBeside(outer.then(spelled, type.key()));
        if (key == null) {
            throw Tokens.refusal(subscript.start(), "a map's subscript cannot be NULL");
        }
        Domain domain = type.key().domain();
        return outer.then(
                List.of(Domain.TEXT, Domain.BOOLEAN, Domain.OPAQUE).contains(domain)
                        ? spelled
                        : new ColumnPath.OrderedKey(domain, ByteBuffer.wrap(key)),
                type.element());
    }
}
