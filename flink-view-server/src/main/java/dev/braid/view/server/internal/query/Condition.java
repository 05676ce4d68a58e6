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

    record Field(int position, Domain domain) {
        byte @Nullable [] of(List<@Nullable Object> cells) {
            Object cell = cells.get(position);
            return cell == null ? null : domain.ordered(cell);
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

    record IsNull(Field field) implements Condition {
        @Override
        public int test(List<@Nullable Object> cells) {
            return truth(cells.get(field.position()) == null);
        }
    }

    record In(Field field, NavigableSet<byte[]> values, boolean withNull) implements Condition {
        @Override
        public int test(List<@Nullable Object> cells) {
            byte[] cell = field.of(cells);
            if (cell != null && values.contains(cell)) {
                return TRUE;
            }
            return cell == null || withNull ? UNKNOWN : FALSE;
        }
    }

    record Compared(Field field, Operator operator, byte @Nullable [] value) implements Condition {
        @Override
        public int test(List<@Nullable Object> cells) {
            return compare(field.of(cells), operator, value);
        }
    }

    record ComparedFields(Field left, Operator operator, Field right) implements Condition {
        @Override
        public int test(List<@Nullable Object> cells) {
            return compare(left.of(cells), operator, right.of(cells));
        }
    }

    private static int compare(byte @Nullable [] left, Operator operator, byte @Nullable [] right) {
        return left == null || right == null ? UNKNOWN : truth(operator.holds(Arrays.compareUnsigned(left, right)));
    }

    /** It backs up only to the last {@code %}, so no pattern costs more than its length times the text's. */
    record Like(Field field, int[] pattern) implements Condition {
        @Override
        public int test(List<@Nullable Object> cells) {
            if (!(cells.get(field.position()) instanceof String cell)) {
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
