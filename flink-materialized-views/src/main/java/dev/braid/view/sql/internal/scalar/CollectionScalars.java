package dev.braid.view.sql.internal.scalar;

import static dev.braid.view.sql.internal.scalar.ScalarForm.own;
import static dev.braid.view.sql.internal.scalar.ScalarForm.standard;

import dev.braid.connect.InputException;
import dev.braid.connect.spi.ColumnType;
import dev.braid.connect.spi.ColumnType.Kind;
import dev.braid.connect.spi.Names;
import dev.braid.view.sql.SqlRow;
import dev.braid.view.sql.internal.NestedValues;
import dev.braid.view.sql.internal.Values;
import java.math.BigInteger;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The functions of arrays and maps. Among elements, null equals null. */
@SuppressWarnings("serial") // A body is serialized only with its job.
public final class CollectionScalars {
    /** {@code ARRAY[…]}. */
    public static final List<ScalarForm> ARRAY =
            List.of(own("ARRAY([element T, …]) ARRAY<T>", "", a -> NestedValues.array(a.all()))
                    .takingNulls());

    /** {@code MAP(k := v, …)}. */
    public static final List<ScalarForm> MAP =
            List.of(own("MAP([key K, value V, …]) MAP<K, V>", "", CollectionScalars::construct)
                    .takingNulls());

    /** {@code a[i]}. */
    public static final List<ScalarForm> SUBSCRIPT = List.of(
            own("ITEM(array ARRAY<T>, index BIGINT) T", "", a -> element(a.array(0), a.whole(1))),
            own("ITEM(map MAP<K, V>, key K) V", "", a -> a.map(0).get(a.get(1))));

    static final List<ScalarForm> FORMS = List.of(
            own(
                            "ARRAY_CONCAT(first ARRAY<T>, second ARRAY<T>) ARRAY<T>",
                            "One after the other. A null array counts as empty, unless both are null",
                            a -> a.isNull(0) ? a.get(1) : a.isNull(1) ? a.get(0) : both(a))
                    .takingNulls(),
            own(
                            "ARRAY_CONTAINS(array ARRAY<T>, element T) BOOLEAN",
                            "Whether it has the element, which may be null. False for a null array",
                            a -> !a.isNull(0) && a.array(0).stream().anyMatch(each -> same(each, a.get(1))))
                    .takingNulls(),
            own(
                    "ARRAY_DISTINCT(array ARRAY<T>) ARRAY<T>",
                    "The first of each element",
                    a -> distinct(a.array(0), element -> true)),
            own(
                    "ARRAY_EXCEPT(first ARRAY<T>, second ARRAY<T>) ARRAY<T>",
                    "The distinct elements of the first that the second lacks",
                    a -> distinct(a.array(0), within(a.array(1)).negate())),
            own(
                    "ARRAY_INTERSECT(first ARRAY<T>, second ARRAY<T>) ARRAY<T>",
                    "The distinct elements of the first that the second has",
                    a -> distinct(a.array(0), within(a.array(1)))),
            own(
                            "ARRAY_JOIN(array ARRAY<T>, [separator VARCHAR]) VARCHAR",
                            "The elements as text, with commas unless stated. A null element is spelled `null`",
                            CollectionScalars::join)
                    .takingNulls(),
            own(
                    "ARRAY_LENGTH(array ARRAY<T>) INT",
                    "The number of elements",
                    a -> a.array(0).size()),
            own(
                    "ARRAY_MAX(array ARRAY<T>) T",
                    "The greatest element that is not null",
                    a -> a.array(0).stream()
                            .filter(Objects::nonNull)
                            .max(NestedValues::compare)
                            .orElse(null)),
            own(
                    "ARRAY_MIN(array ARRAY<T>) T",
                    "The least element that is not null",
                    a -> a.array(0).stream()
                            .filter(Objects::nonNull)
                            .min(NestedValues::compare)
                            .orElse(null)),
            own(
                            "ARRAY_REMOVE(array ARRAY<T>, element T) ARRAY<T>",
                            "Without that element, which may be null",
                            a -> a.isNull(0)
                                    ? null
                                    : a.array(0).stream()
                                            .filter(each -> !same(each, a.get(1)))
                                            .toList())
                    .takingNulls(),
            own(
                    "ARRAY_SORT(array ARRAY<T>, [direction VARCHAR]) ARRAY<T>",
                    "In `'ASC'` order unless it says `'DESC'`, with nulls last",
                    a -> a.array(0).stream()
                            .sorted(Comparator.nullsLast(order(a.text(1, "ASC"))))
                            .toList()),
            own(
                    "ARRAY_UNION(first ARRAY<T>, second ARRAY<T>) ARRAY<T>",
                    "The distinct elements of both",
                    a -> distinct(both(a), element -> true)),
            own(
                    "AS_MAP(keys ARRAY<K>, values ARRAY<V>) MAP<K, V>",
                    "Each key with the value at its place, or with null. Of equal keys the last counts",
                    CollectionScalars::zip),
            own(
                    "CARDINALITY(array ARRAY<T>) INT",
                    "The number of elements",
                    a -> a.array(0).size()),
            own(
                    "CARDINALITY(map MAP<K, V>) INT",
                    "The number of entries",
                    a -> a.map(0).size()),
            own(
                    "ENTRIES(map MAP<K, V>, [sorted BOOLEAN]) ARRAY<ENTRY<K, V>>",
                    "A struct of the fields `K` and `V` for each entry, always in the order of the keys",
                    a -> a.map(0).entrySet().stream()
                            .map(entry -> SqlRow.of(entry.getKey(), entry.getValue()))
                            .toList()),
            standard("FILTER(array, x => condition)", "The elements for which it is true"),
            standard("FILTER(map, (k, v) => condition)", "The entries for which it is true"),
            own(
                    "GENERATE_SERIES(first WHOLE, last WHOLE, [step BIGINT]) ARRAY<WHOLE>",
                    "The integers from one to the other, both included. The step is 1 or -1 unless stated",
                    CollectionScalars::series),
            own(
                    "MAP_KEYS(map MAP<K, V>) ARRAY<K>",
                    "The keys, in their order",
                    a -> NestedValues.array(a.map(0).keySet())),
            own(
                            "MAP_UNION(first MAP<K, V>, second MAP<K, V>) MAP<K, V>",
                            "The entries of both, where the second wins. A null map counts as empty, unless"
                                    + " both are null",
                            CollectionScalars::union)
                    .takingNulls(),
            own(
                    "MAP_VALUES(map MAP<K, V>) ARRAY<V>",
                    "The values, in the order of their keys",
                    a -> NestedValues.array(a.map(0).values())),
            standard(
                    "REDUCE(array, initial, (state, x) => next)",
                    "The last state. It is null if the initial one is, and the initial one for a null array"),
            standard("REDUCE(map, initial, (state, k, v) => next)", "The same, in the order of the keys"),
            own(
                            "SLICE(array ARRAY<T>, from BIGINT, to BIGINT) ARRAY<T>",
                            "Both places included, where null is that end. Null if a place is outside the array",
                            CollectionScalars::slice)
                    .takingNulls(),
            standard("TRANSFORM(array, x => element)", "A new element for each"),
            standard(
                    "TRANSFORM(map, (k, v) => key, (k, v) => value)",
                    "A new entry for each. The new keys must differ"));

    private CollectionScalars() {}

    static Comparator<Object> order(String direction) {
        return switch (direction.toUpperCase(Locale.ROOT)) {
            case "ASC", "ASCENDING" -> NestedValues::compare;
            case "DESC", "DESCENDING" -> (a, b) -> NestedValues.compare(b, a);
            default -> throw new InputException("the direction is 'ASC' or 'DESC', and not " + Names.quoted(direction));
        };
    }

    private static boolean same(@Nullable Object a, @Nullable Object b) {
        return NestedValues.compare(a, b) == 0;
    }

    private static @Nullable Object element(List<?> array, long index) {
        long place = index < 0 ? array.size() + index : index - 1;
        return place < 0 || place >= array.size() ? null : array.get((int) place);
    }

    private static Object construct(ScalarArguments a) {
        Map<@Nullable Object, @Nullable Object> map = NestedValues.newMap();
        for (int i = 0; i < a.size(); i += 2) {
            map.put(a.get(i), a.get(i + 1));
        }
        return map;
    }

    private static List<?> both(ScalarArguments a) {
        ComputedSizes.requireFew((double) a.array(0).size() + a.array(1).size());
        return Stream.concat(a.array(0).stream(), a.array(1).stream()).toList();
    }

    private static Predicate<@Nullable Object> within(List<?> array) {
        Set<@Nullable Object> elements = new TreeSet<>(NestedValues::compare);
        elements.addAll(array);
        return elements::contains;
    }

    private static Object distinct(List<?> array, Predicate<@Nullable Object> wanted) {
        Set<@Nullable Object> seen = new TreeSet<>(NestedValues::compare);
        return array.stream().filter(wanted).filter(seen::add).toList();
    }

    private static @Nullable Object join(ScalarArguments a) {
        if (a.isNull(0)) {
            return null;
        }
        StringJoiner text = new StringJoiner(a.size() > 1 && a.isNull(1) ? "" : a.text(1, ","));
        for (Object element : a.array(0)) {
            text.add(String.valueOf(Conversions.cast(element, a.type(0).element(), ColumnType.of(Kind.VARCHAR))));
            ComputedSizes.requireShort(text.length());
        }
        return text.toString();
    }

    private static Object zip(ScalarArguments a) {
        Map<@Nullable Object, @Nullable Object> map = NestedValues.newMap();
        for (int i = 0; i < a.array(0).size(); i++) {
            map.put(a.array(0).get(i), element(a.array(1), i + 1L));
        }
        return map;
    }

    private static Object series(ScalarArguments a) {
        long first = a.whole(0);
        long step = a.whole(2, a.whole(1) < first ? -1 : 1);
        BigInteger distance = BigInteger.valueOf(a.whole(1)).subtract(BigInteger.valueOf(first));
        if (step == 0 || distance.signum() == -Long.signum(step)) {
            throw new InputException("a step of " + step + " never leads from " + first + " to " + a.whole(1));
        }
        BigInteger steps = distance.divide(BigInteger.valueOf(step));
        ComputedSizes.requireFew(steps.doubleValue() + 1);
        return LongStream.rangeClosed(0, steps.longValue())
                .mapToObj(i -> Values.narrow(first + i * step, a.type(0)))
                .toList();
    }

    private static @Nullable Object union(ScalarArguments a) {
        if (a.isNull(0) || a.isNull(1)) {
            return a.get(a.isNull(0) ? 1 : 0);
        }
        Map<@Nullable Object, @Nullable Object> map = NestedValues.newMap();
        map.putAll(a.map(0));
        map.putAll(a.map(1));
        ComputedSizes.requireFew(map.size());
        return map;
    }

    private static @Nullable Object slice(ScalarArguments a) {
        if (a.isNull(0)) {
            return null;
        }
        List<?> array = a.array(0);
        long from = a.isNull(1) ? 1 : a.whole(1);
        long to = a.isNull(2) ? array.size() : a.whole(2);
        return from < 1 || to > array.size() || from - 1 > to
                ? null
                : NestedValues.array(array.subList((int) from - 1, (int) to));
    }
}
