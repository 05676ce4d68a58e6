package dev.braid.view.server.internal.query;

import dev.braid.view.server.internal.schema.Domain;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableSet;
import org.jspecify.annotations.Nullable;

/** A WHERE clause, bound to a view's columns. Values are compared as their {@link Domain#ordered ordered bytes}. */
@SuppressWarnings("ArrayRecordComponent") // Conditions are never compared.
sealed interface Condition {
    /** SQL's three truth values, so ordered that AND is the least and OR the greatest. */
    int FALSE = 0;

    int UNKNOWN = 1;
    int TRUE = 2;

    int test(List<@Nullable Object> cells);

    private static int truth(boolean holds) {
        return holds ? TRUE : FALSE;
    }

    enum Operator {
        EQUAL,
        LESS,
        AT_MOST,
        GREATER,
        AT_LEAST;

        boolean holds(int order) {
            return switch (this) {
                case EQUAL -> order == 0;
                case LESS -> order < 0;
                case AT_MOST -> order <= 0;
                case GREATER -> order > 0;
                case AT_LEAST -> order >= 0;
            };
        }

        Operator mirrored() {
            return switch (this) {
                case EQUAL -> EQUAL;
                case LESS -> GREATER;
                case AT_MOST -> AT_LEAST;
                case GREATER -> LESS;
                case AT_LEAST -> AT_MOST;
            };
        }
    }

    record All(List<Condition> parts) implements Condition {
        @Override
        public int test(List<@Nullable Object> cells) {
            int truth = TRUE;
            for (int i = 0; i < parts.size() && truth != FALSE; i++) {
                truth = Math.min(truth, parts.get(i).test(cells));
            }
            return truth;
        }
    }

    record Any(List<Condition> parts) implements Condition {
        @Override
        public int test(List<@Nullable Object> cells) {
            int truth = FALSE;
            for (int i = 0; i < parts.size() && truth != TRUE; i++) {
                truth = Math.max(truth, parts.get(i).test(cells));
            }
            return truth;
        }
    }

    record Not(Condition part) implements Condition {
        @Override
        public int test(List<@Nullable Object> cells) {
            return TRUE - part.test(cells);
        }
    }

    record IsNull(ColumnPath field) implements Condition {
        @Override
        public int test(List<@Nullable Object> cells) {
            return truth(field.cell(cells) == null);
        }
    }

    record In(ColumnPath field, NavigableSet<byte[]> values, boolean withNull) implements Condition {
        @Override
        public int test(List<@Nullable Object> cells) {
            byte[] cell = field.ordered(cells);
            if (cell != null && values.contains(cell)) {
                return TRUE;
            }
            return cell == null || withNull ? UNKNOWN : FALSE;
        }
    }

    record Compared(ColumnPath field, Operator operator, byte @Nullable [] value) implements Condition {
        @Override
        public int test(List<@Nullable Object> cells) {
            return compare(field.ordered(cells), operator, value);
        }
    }

    record NestedEqual(ColumnPath field, NestedLiteral value) implements Condition {
        @Override
        public int test(List<@Nullable Object> cells) {
            return field.cell(cells) == null ? UNKNOWN : truth(value.isIn(cells));
        }
    }

    record ComparedFields(ColumnPath left, Operator operator, ColumnPath right) implements Condition {
        @Override
        public int test(List<@Nullable Object> cells) {
            return compare(left.ordered(cells), operator, right.ordered(cells));
        }
    }

    private static int compare(byte @Nullable [] left, Operator operator, byte @Nullable [] right) {
        return left == null || right == null ? UNKNOWN : truth(operator.holds(Arrays.compareUnsigned(left, right)));
    }

    /** It backs up only to the last {@code %}, so no pattern costs more than its length times the text's. */
    record Like(ColumnPath field, int[] pattern) implements Condition {
        @Override
        public int test(List<@Nullable Object> cells) {
            if (!(field.cell(cells) instanceof String cell)) {
                return UNKNOWN;
            }
            int[] text = cell.codePoints().toArray();
            int inPattern = 0;
            int inText = 0;
            int afterWildcard = -1;
            int wildcardEnd = 0;
            while (inText < text.length) {
                int wanted = inPattern < pattern.length ? pattern[inPattern] : -1;
                if (wanted == '%') {
                    afterWildcard = ++inPattern;
                    wildcardEnd = inText;
                } else if (wanted == '_' || wanted == text[inText]) {
                    inPattern++;
                    inText++;
                } else if (afterWildcard >= 0) {
                    inPattern = afterWildcard;
                    inText = ++wildcardEnd;
                } else {
                    return FALSE;
                }
            }
            return truth(Arrays.stream(pattern, inPattern, pattern.length).allMatch(rest -> rest == '%'));
        }
    }
}
