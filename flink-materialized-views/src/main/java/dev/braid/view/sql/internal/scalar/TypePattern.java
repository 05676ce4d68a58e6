package dev.braid.view.sql.internal.scalar;

import dev.braid.connect.spi.ColumnType;
import dev.braid.connect.spi.ColumnType.Kind;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The type of a parameter or a result. It is a type itself, or a variable such as {@code T}, or an array or a map of
 * patterns. A variable stands for one type throughout a call, but for {@code ANY}. {@code NUMBER} takes only
 * numbers, {@code EXACT} integers and decimals, {@code WHOLE} integers, and {@code K} no nested type.
 *
 * @param word a variable's name, or ARRAY, MAP or ENTRY, which is a struct of K and V
 * @param exact the type, if it has no variable
 */
record TypePattern(
        String word, List<TypePattern> parts, @Nullable ColumnType exact) {
    private static final ColumnType TEXT = ColumnType.of(Kind.VARCHAR);

    static TypePattern of(ColumnType type) {
        return new TypePattern("", List.of(), type);
    }

    /** Only the last part of a pattern has parts itself. */
    static TypePattern parse(String text) {
        int open = text.indexOf('<');
        if (open < 0) {
            Kind kind = Kind.named(text);
            return kind == null ? new TypePattern(text, List.of(), null) : of(ColumnType.of(kind));
        }
        String word = text.substring(0, open);
        String[] parts = text.substring(open + 1, text.length() - 1).split(", ", word.equals("ARRAY") ? 1 : 2);
        return new TypePattern(
                word, Arrays.stream(parts).map(TypePattern::parse).toList(), null);
    }

    /** Whether a value of this type fits. Each variable widens to hold all that it has met. */
    boolean accepts(ColumnType type, Map<String, ColumnType> variables) {
        if (exact != null) {
            return TypeRules.isAssignable(type, exact);
        }
        if (parts.isEmpty()) {
            ColumnType both = isAny() ? type : TypeRules.common(variables.getOrDefault(word, type), type);
            if (both == null || !allows(both)) {
                return false;
            }
            variables.put(word, both);
            return true;
        }
        return type.kind().name().equals(word)
                && IntStream.range(0, parts.size())
                        .allMatch(
                                i -> parts.get(i).accepts(type.members().get(i).type(), variables));
    }

    /** A variable that met only nulls is text if it may be, as a column of NULL is. */
    ColumnType type(Map<String, ColumnType> variables) {
        if (exact != null) {
            return exact;
        }
        List<ColumnType> types =
                parts.stream().map(part -> part.type(variables)).toList();
        return switch (word) {
            case "ARRAY" -> ColumnType.array(types.get(0));
            case "MAP" -> ColumnType.map(types.get(0), types.get(1));
            case "ENTRY" ->
                ColumnType.struct(
                        List.of(new ColumnType.Member("K", types.get(0)), new ColumnType.Member("V", types.get(1))));
            default -> variables.getOrDefault(word, ColumnType.of(allows(TEXT) ? Kind.VARCHAR : Kind.BIGINT));
        };
    }

    boolean isAny() {
        return word.equals("ANY");
    }

    TypePattern ofBytes() {
        return TEXT.equals(exact)
                ? of(ColumnType.of(Kind.BYTES))
                : new TypePattern(word, parts.stream().map(TypePattern::ofBytes).toList(), exact);
    }

    private boolean allows(ColumnType type) {
        return switch (word) {
            case "NUMBER" -> TypeRules.isNumber(type);
            case "EXACT" -> TypeRules.isWhole(type) || type.kind() == Kind.DECIMAL;
            case "WHOLE" -> TypeRules.isWhole(type);
            case "K" -> !type.kind().isNested();
            default -> true;
        };
    }
}
