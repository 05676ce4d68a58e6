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

/**
 * Finds ranges of stored keys outside which no row meets a condition. The rows within are still tested. Combinations of
 * key values multiply, so the ranges have a room that follows the query's length. Where they would outgrow it, the
 * later key columns no longer narrow the search.
 */
final class Ranges {
    private static final long LEAST_ROOM = 512 << 10;
    private static final long ROOM_FOR_A_CHARACTER = 24;

    /** What a range costs the heap beside the bytes of its two ends. */
    private static final long OVERHEAD = 80;

    private long room;

    private Ranges(long room) {
        this.room = room;
    }

    /** In key order, and apart from each other. */
    static List<KeyRange> of(Condition condition, Shape shape, int queryLength) {
        Ranges finder = new Ranges(LEAST_ROOM + ROOM_FOR_A_CHARACTER * queryLength);
        List<KeyRange> ranges = new ArrayList<>();
        for (Condition alternative : condition instanceof Condition.Any any ? any.parts() : List.of(condition)) {
            List<Condition> parts = new ArrayList<>();
            flatten(alternative, parts);
            for (KeyRange range : finder.ofAll(parts, shape)) {
                finder.room -= OVERHEAD + range.from().length + range.to().length;
                ranges.add(range);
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

    private List<KeyRange> ofAll(List<Condition> parts, Shape shape) {
        List<byte[]> prefixes = List.of(new byte[0]);
        for (int column : shape.order()) {
            List<byte[]> values = parts.stream()
                    .map(part -> values(part, column))
                    .filter(Objects::nonNull)
                    .min(Comparator.comparingInt(List::size))
                    .orElse(null);
            if (values == null || !fits(prefixes, values)) {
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

    /** Whether there is room for a range of each prefix with each ending. */
    private boolean fits(List<byte[]> prefixes, List<byte[]> endings) {
        long bytes = bytes(prefixes) * endings.size() + bytes(endings) * prefixes.size();
        return 2 * bytes + OVERHEAD * prefixes.size() * endings.size() <= Math.max(room, 0);
    }

    private static long bytes(List<byte[]> values) {
        long bytes = 0;
        for (byte[] value : values) {
            bytes += value.length;
        }
        return bytes;
    }

    /** The only values of the column with which the condition can hold, or null if it does not list them. */
    private static @Nullable List<byte[]> values(Condition condition, int column) {
        if (condition instanceof Condition.Compared is
                && is.field().isColumn(column)
                && is.operator() == Operator.EQUAL) {
            byte[] value = is.value();
            return value == null ? List.of() : List.of(value);
        } else if (condition instanceof Condition.In in && in.field().isColumn(column)) {
            return List.copyOf(in.values());
        } else if (condition instanceof Condition.IsNull is && is.field().isColumn(column)) {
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

    private List<KeyRange> bounded(List<byte[]> prefixes, List<Condition> parts, int column) {
        byte[] from = KeyRange.ALL.from();
        byte[] to = KeyRange.ALL.to();
        for (Condition part : parts) {
            if (part instanceof Condition.Compared is && is.field().isColumn(column) && is.value() != null) {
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
            if (!fits(prefixes, List.of(from.length > to.length ? from : to))) {
                from = KeyRange.ALL.from();
                to = KeyRange.ALL.to();
            }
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
