package dev.braid.view.server.internal.query;

import dev.braid.view.server.internal.query.Condition.Operator;
import dev.braid.view.server.internal.schema.OrderedBytes;
import dev.braid.view.server.internal.schema.Shape;
import dev.braid.view.server.internal.store.KeyRange;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Finds ranges of stored keys outside which no row meets a condition. The rows within are still tested. */
final class Ranges {
    /** Beyond this many combinations of key values, the later key columns no longer narrow the search. */
    private static final int MOST_PREFIXES = 10_000;

    private Ranges() {}

    /** In key order, and apart from each other. */
    static List<KeyRange> of(Condition condition, Shape shape) {
        List<KeyRange> ranges = new ArrayList<>();
        for (Condition alternative : condition instanceof Condition.Any any ? any.parts() : List.of(condition)) {
            List<Condition> parts = new ArrayList<>();
            flatten(alternative, parts);
            ranges.addAll(ofAll(parts, shape));
            if (ranges.size() > 10 * MOST_PREFIXES) {
                return List.of(KeyRange.ALL);
            }
        }
        ranges.sort(Comparator.comparing(KeyRange::from, Arrays::compareUnsigned));
        List<KeyRange> apart = new ArrayList<>();
        for (KeyRange range : ranges) {
            KeyRange last = apart.isEmpty() ? null : apart.get(apart.size() - 1);
            if (last == null || Arrays.compareUnsigned(last.to(), range.from()) <= 0) {
                apart.add(range);
            } else if (Arrays.compareUnsigned(last.to(), range.to()) < 0 || (last.single() && !range.single())) {
                apart.set(apart.size() - 1, new KeyRange(last.from(), greater(last.to(), range.to()), false));
            }
        }
        return apart;
    }

    private static void flatten(Condition condition, List<Condition> parts) {
        if (condition instanceof Condition.All all) {
            all.parts().forEach(part -> flatten(part, parts));
        } else {
            parts.add(condition);
        }
    }

    private static List<KeyRange> ofAll(List<Condition> parts, Shape shape) {
        List<byte[]> prefixes = List.of(new byte[0]);
        for (int column : shape.order()) {
            List<byte[]> values = parts.stream()
                    .map(part -> values(part, column))
                    .filter(Objects::nonNull)
                    .min(Comparator.comparingInt(List::size))
                    .orElse(null);
            if (values == null || (prefixes.size() > 1 && (long) prefixes.size() * values.size() > MOST_PREFIXES)) {
                return bounded(prefixes, parts, column);
            }
            prefixes = prefixes.stream()
                    .flatMap(prefix -> values.stream().map(value -> OrderedBytes.concat(prefix, value)))
                    .toList();
        }
        return prefixes.stream()
                .map(key -> KeyRange.startingWith(key, shape.isKeyed()))
                .toList();
    }

    /** The only values of the column with which the condition can hold, or null if it does not list them. */
    private static @Nullable List<byte[]> values(Condition condition, int column) {
        if (condition instanceof Condition.Compared is
                && is.field().position() == column
                && is.operator() == Operator.EQUAL) {
            byte[] value = is.value();
            return value == null ? List.of() : List.of(value);
        } else if (condition instanceof Condition.In in && in.field().position() == column) {
            return List.copyOf(in.values());
        } else if (condition instanceof Condition.IsNull is && is.field().position() == column) {
            return List.of(is.field().domain().ordered(null));
        } else if (condition instanceof Condition.Any any) {
            List<byte[]> all = new ArrayList<>();
            for (Condition part : any.parts()) {
                List<byte[]> some = values(part, column);
                if (some == null) {
                    return null;
                }
                all.addAll(some);
            }
            return all;
        }
        return null;
    }

    private static List<KeyRange> bounded(List<byte[]> prefixes, List<Condition> parts, int column) {
        byte[] from = KeyRange.ALL.from();
        byte[] to = KeyRange.ALL.to();
        for (Condition part : parts) {
            if (part instanceof Condition.Compared is && is.field().position() == column && is.value() != null) {
                switch (is.operator()) {
                    case AT_LEAST -> from = greater(from, is.value());
                    case GREATER -> from = greater(from, OrderedBytes.after(is.value()));
                    case LESS -> to = lesser(to, is.value());
                    case AT_MOST -> to = lesser(to, OrderedBytes.after(is.value()));
                    case EQUAL -> {}
                }
            }
        }
        List<KeyRange> ranges = new ArrayList<>();
        if (Arrays.compareUnsigned(from, to) < 0) {
            for (byte[] prefix : prefixes) {
                ranges.add(new KeyRange(OrderedBytes.concat(prefix, from), OrderedBytes.concat(prefix, to), false));
            }
        }
        return ranges;
    }

    private static byte[] greater(byte[] one, byte[] other) {
        return Arrays.compareUnsigned(one, other) >= 0 ? one : other;
    }

    private static byte[] lesser(byte[] one, byte[] other) {
        return Arrays.compareUnsigned(one, other) <= 0 ? one : other;
    }
}
