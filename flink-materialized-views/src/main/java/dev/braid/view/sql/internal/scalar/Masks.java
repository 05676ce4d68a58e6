package dev.braid.view.sql.internal.scalar;

import dev.braid.connect.InputException;
import dev.braid.connect.spi.Names;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** MASK and its variants, which hide each character behind one for its class. */
@SuppressWarnings("serial") // A body is serialized only with its job.
final class Masks {
    private static final String CLASSES = "upper VARCHAR, lower VARCHAR, digit VARCHAR, other VARCHAR";
    private static final List<String> USUAL = List.of("X", "x", "n", "-");

    private Masks() {}

    static ScalarForms forms() {
        return () -> List.of(
                ScalarForm.own(
                                "MASK(text VARCHAR, [" + CLASSES + "]) VARCHAR",
                                "Each character as `X`, `x`, `n` or `-` by its class, unless stated. A null"
                                        + " keeps that class",
                                a -> a.isNull(0) ? null : masked(a.text(0), a, 1))
                        .takingNulls(),
                part("MASK_KEEP_LEFT", "Masks all but the first characters", true, false),
                part("MASK_KEEP_RIGHT", "Masks all but the last characters", false, true),
                part("MASK_LEFT", "Masks the first characters", true, true),
                part("MASK_RIGHT", "Masks the last characters", false, false));
    }

    private static ScalarForm part(String name, String meaning, boolean countsLeft, boolean masksLeft) {
        return ScalarForm.own(name + "(text VARCHAR, count BIGINT, [" + CLASSES + "]) VARCHAR", meaning, a -> {
                    if (a.isNull(0) || a.isNull(1)) {
                        return null;
                    } else if (a.whole(1) < 0) {
                        throw new InputException("the count is negative");
                    }
                    long split = countsLeft ? a.whole(1) : TextScalars.length(a.text(0)) - a.whole(1);
                    String left = TextScalars.cut(a.text(0), 0, split);
                    String right = a.text(0).substring(left.length());
                    return masksLeft ? masked(left, a, 2) + right : left + masked(right, a, 2);
                })
                .takingNulls();
    }

    /** The masks are the arguments from {@code first} on. */
    private static String masked(String text, ScalarArguments a, int first) {
        @Nullable String[] masks = new String[USUAL.size()];
        for (int i = 0; i < masks.length; i++) {
            String mask = first + i < a.size() ? (String) a.get(first + i) : USUAL.get(i);
            if (mask != null && TextScalars.length(mask) != 1) {
                throw new InputException("a mask is one character, and not " + Names.quoted(mask));
            }
            masks[i] = mask;
        }
        StringBuilder result = new StringBuilder();
        text.codePoints().forEach(next -> {
            int index = switch (Character.getType(next)) {
                case Character.UPPERCASE_LETTER -> 0;
                case Character.LOWERCASE_LETTER -> 1;
                case Character.DECIMAL_DIGIT_NUMBER -> 2;
                default -> 3;
            };
            result.append(masks[index] == null ? Character.toString(next) : masks[index]);
        });
        return result.toString();
    }
}
