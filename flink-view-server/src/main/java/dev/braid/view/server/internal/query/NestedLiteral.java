package dev.braid.view.server.internal.query;

import dev.braid.connect.JsonRecord;
import dev.braid.view.server.internal.schema.ServedType;
import dev.braid.view.server.spi.SqlLexer.Token;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A value such as {@code STRUCT(id := 1, tags := ARRAY['a'])}, as the test of whether a path holds it. Within a nested
 * value, null equals null.
 */
@FunctionalInterface
interface NestedLiteral {
    boolean isIn(List<@Nullable Object> cells);

    /** The path's type says what must come next, so no literal is deeper than that type. */
    static NestedLiteral read(Tokens tokens, ColumnPath path) {
        ServedType type = path.type();
        if (tokens.skip("NULL")) {
            return cells -> path.cell(cells) == null;
        } else if (!type.isNested()) {
            byte[] value = QueryLiteral.read(tokens).orderedBeside(path);
            return cells -> Arrays.equals(value, path.ordered(cells));
        }
        Token start = tokens.peek();
        ColumnReference.requireMembers(path, start);
        if (!tokens.skip(type.name())) {
            throw Tokens.refusal(
                    start,
                    path.describe() + " can only equal a value like STRUCT(a := 1), ARRAY[1] or MAP('a' := 1), of its"
                            + " own kind; or compare its parts, with -> or a subscript");
        }
        String close = type.is(ServedType.ARRAY) ? "]" : ")";
        tokens.expect(type.is(ServedType.ARRAY) ? "[" : "(");
        List<NestedLiteral> parts = new ArrayList<>();
        Set<ColumnPath.Access> given = new HashSet<>();
        while (!tokens.peek().is(close) && (parts.isEmpty() || tokens.skip(","))) {
            Token at = tokens.peek();
            ColumnPath part = nextPart(tokens, path, parts.size() + 1);
            if (!given.add(part.accesses().get(path.accesses().size()))) {
                throw Tokens.refusal(at, "this is given twice");
            }
            if (type.is(ServedType.MAP) && tokens.peek().is("NULL")) {
                throw Tokens.refusal(tokens.peek(), "a map here cannot hold NULL; test that key with IS NULL");
            }
            parts.add(read(tokens, part));
        }
        tokens.expect(close);
        if (type.is(ServedType.STRUCT) && parts.size() < type.members().size()) {
            throw Tokens.refusal(
                    start, "give each of the fields " + String.join(", ", type.fieldNames()) + ", or test one with ->");
        }
        return cells ->
                hasParts(path.cell(cells), type, parts.size()) && parts.stream().allMatch(part -> part.isIn(cells));
    }

    private static ColumnPath nextPart(Tokens tokens, ColumnPath outer, int number) {
        if (outer.type().is(ServedType.ARRAY)) {
            return outer.then(new ColumnPath.ArrayElement(number), outer.type().element());
        }
        ColumnPath part = outer.type().is(ServedType.MAP)
                ? ColumnReference.element(outer, QueryLiteral.read(tokens))
                : ColumnReference.fields(outer, tokens.anyName("a field")).get(0);
        if (!tokens.skip(":") || !tokens.skip("=")) {
            throw tokens.expected(":=");
        }
        return part;
    }

    /** A struct's JSON may leave out a field that is null. */
    private static boolean hasParts(@Nullable Object cell, ServedType type, int count) {
        return cell instanceof JsonRecord record
                ? type.is(ServedType.STRUCT) || record.fields().size() == count
                : cell instanceof List<?> elements && elements.size() == count;
    }
}
