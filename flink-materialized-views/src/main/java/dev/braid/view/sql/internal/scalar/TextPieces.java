package dev.braid.view.sql.internal.scalar;

import com.google.common.base.Splitter;
import dev.braid.connect.spi.Json;
import dev.braid.view.sql.internal.NestedValues;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Splits text at a delimiter, where an empty one stands between any two characters. */
final class TextPieces {
    private TextPieces() {}

    static Stream<String> split(String text, String delimiter) {
        if (delimiter.isEmpty()) {
            return text.isEmpty() ? Stream.of("") : text.codePoints().mapToObj(Character::toString);
        }
        return Splitter.on(delimiter).splitToStream(text);
    }

    static List<String> pieces(String text, String delimiter) {
        List<String> pieces =
                split(text, delimiter).limit(Json.MOST_VALUES + 1L).toList();
        ComputedSizes.requireFew(pieces.size());
        return pieces;
    }

    static @Nullable Object entries(ScalarArguments a) {
        if (a.text(1).isEmpty() || a.text(2).isEmpty() || a.text(1).equals(a.text(2))) {
            return null;
        }
        Map<@Nullable Object, @Nullable Object> map = NestedValues.newMap();
        for (String entry : pieces(a.text(0), a.text(1))) {
            List<String> parts = split(entry, a.text(2)).limit(2).toList();
            if (parts.size() == 2) {
                map.put(parts.get(0), parts.get(1));
            }
        }
        return map;
    }
}
