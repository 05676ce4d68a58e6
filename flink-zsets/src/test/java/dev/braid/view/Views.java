package dev.braid.view;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/** Views of two collections, each beside its definition as a computation from scratch. */
public final class Views {
    static final TypeInformation<Item> ITEM = TypeInformation.of(Item.class);

    private static final BiPredicate<Item, Item> SAME_KEY =
            (l, r) -> l.key() != null && l.key().equals(r.key());

    private Views() {}

    /** The key may be null. */
    public record Item(@Nullable Integer key, int value) {}

    record View(
            String name,
            BiFunction<ZStream<Item>, ZStream<Item>, ZStream<String>> incremental,
            BiFunction<List<Item>, List<Item>, Stream<String>> batch) {}

    static List<View> joins() {
        List<View> views = new ArrayList<>();
        for (String kind : List.of("inner", "left", "right", "full", "semi", "anti")) {
            views.add(new View(
                    kind,
                    (a, b) -> joined(a.join(b).on(Item::key, Item::key).uid(kind), kind),
                    (a, b) -> nestedLoop(a, b, kind, SAME_KEY)));
            views.add(new View(
                    kind + " where",
                    (a, b) -> joined(
                            a.join(b)
                                    .on(Item::key, Item::key)
                                    .where((l, r) -> l.value() < r.value())
                                    .uid(kind + " where"),
                            kind),
                    (a, b) -> nestedLoop(a, b, kind, SAME_KEY.and((l, r) -> l.value() < r.value()))));
        }
        views.add(new View(
                "nulls match",
                (a, b) -> joined(
                        a.join(b).on(Item::key, Item::key).nullKeysMatch().uid("nulls match"), "full"),
                (a, b) -> nestedLoop(a, b, "full", (l, r) -> Objects.equals(l.key(), r.key()))));
        views.add(new View(
                "cross",
                (a, b) ->
                        joined(a.join(b).where((l, r) -> l.value() == r.value()).uid("cross"), "left"),
                (a, b) -> nestedLoop(a, b, "left", (l, r) -> l.value() == r.value())));
        return views;
    }

    static List<View> groups() {
        Order<Item> best = Order.<Item>by(item -> item.value() / 2).descending().then(Order.by(Item::value));
        Comparator<Item> inOrder =
                Comparator.<Item>comparingInt(item -> -(item.value() / 2)).thenComparingInt(Item::value);
        return List.of(
                new View(
                        "aggregates",
                        (a, b) -> summarize(a.groupBy(Item::key).uid("aggregates")),
                        (a, b) -> byKey(a).map(group -> summary(group.get(0).key(), group))),
                new View(
                        "global",
                        (a, b) -> summarize(b.groupAll().uid("global")),
                        (a, b) -> Stream.of(summary(true, b))),
                new View(
                        "top",
                        (a, b) -> a.groupBy(Item::key).uid("top").top(3, best).map(Item::toString),
                        (a, b) -> byKey(a).flatMap(
                                        group -> group.stream().sorted(inOrder).limit(3))
                                .map(Item::toString)),
                new View(
                        "top with ties",
                        (a, b) -> a.groupAll()
                                .uid("top with ties")
                                .top(200, Order.by(Item::key).nullsLast())
                                .map(item -> "" + item.key()),
                        (a, b) -> a.stream()
                                .sorted(Comparator.comparing(Item::key, Comparator.nullsLast(Integer::compare)))
                                .limit(200)
                                .map(item -> "" + item.key())),
                ranked(4, best, inOrder),
                ranked(Long.MAX_VALUE, best, inOrder),
                new View(
                        "distinct",
                        (a, b) -> a.union(b).distinct("distinct").map(Item::toString),
                        (a, b) ->
                                Stream.concat(a.stream(), b.stream()).distinct().map(Item::toString)),
                new View(
                        "distinct in groups",
                        (a, b) ->
                                a.groupBy(Item::key).uid("in groups").distinct().map(Item::toString),
                        (a, b) -> a.stream().distinct().map(Item::toString)),
                new View(
                        "except all",
                        (a, b) -> a.union(b.negate())
                                .mapWeights("except all", weight -> Math.max(weight, 0))
                                .map(Item::toString),
                        (a, b) -> {
                            List<Item> rest = new ArrayList<>(a);
                            b.forEach(rest::remove);
                            return rest.stream().map(Item::toString);
                        }),
                new View(
                        "round trip",
                        (a, b) -> a.integrate("integrate")
                                .differentiate("differentiate")
                                .map(Item::toString),
                        (a, b) -> a.stream().map(Item::toString)),
                new View(
                        "through changes",
                        (a, b) -> ZStream.fromChanges(a.groupBy(Item::value)
                                        .uid("counts")
                                        .aggregate(Aggregate.count(), (value, n) -> value + "x" + n, Types.STRING)
                                        .groupBy(row -> row.substring(0, row.indexOf('x')))
                                        .uid("to changes")
                                        .toChanges())
                                .uid("from changes"),
                        (a, b) ->
                                a.stream()
                                        .collect(Collectors.groupingBy(Item::value, Collectors.counting()))
                                        .entrySet()
                                        .stream()
                                        .map(group -> group.getKey() + "x" + group.getValue())),
                new View(
                        "chain",
                        (a, b) -> summarize(a.filter(item -> item.value() % 3 != 0)
                                .join(b.flatMap(Views::twice, ITEM).consolidate("chain rows"))
                                .on(Item::value, Item::value)
                                .uid("chain join")
                                .<Item>left((l, r) -> new Item(r == null ? null : r.key(), l.value()))
                                .groupBy(Item::key)
                                .uid("chain groups")),
                        (a, b) -> byKey(a.stream()
                                        .filter(item -> item.value() % 3 != 0)
                                        .flatMap(l -> chained(l, b))
                                        .toList())
                                .map(group -> summary(group.get(0).key(), group))));
    }

    private static void twice(Item item, Collector<Item> out) {
        out.collect(item);
        out.collect(new Item(item.key(), item.value() + 1));
    }

    private static Stream<Item> chained(Item left, List<Item> right) {
        List<Item> pairs = right.stream()
                .filter(r -> left.value() == r.value() || left.value() == r.value() + 1)
                .map(r -> new Item(r.key(), left.value()))
                .toList();
        return pairs.isEmpty() ? Stream.of(new Item(null, left.value())) : pairs.stream();
    }

    private static View ranked(long limit, Order<Item> order, Comparator<Item> comparator) {
        return new View(
                "ranked " + limit,
                (a, b) -> a.groupBy(Item::key)
                        .uid("ranked " + limit)
                        .ranked(limit, order, (item, rank) -> rank + " " + item, Types.STRING),
                (a, b) -> byKey(a).flatMap(group -> {
                    List<Item> first =
                            group.stream().sorted(comparator).limit(limit).toList();
                    return IntStream.range(0, first.size()).mapToObj(i -> (i + 1) + " " + first.get(i));
                }));
    }

    private static <K> ZStream<String> summarize(ZGroups<K, Item> groups) {
        List<Aggregate<Item, ?>> aggregates = List.of(
                Aggregate.count(),
                Aggregate.count(Item::key),
                Aggregate.sumLong(Item::value),
                Aggregate.min(Item::value, Types.INT),
                Aggregate.max(Item::value, Types.INT).filter(item -> item.value() % 2 == 0),
                Aggregate.avg(Item::value),
                Aggregate.distinct(Item::value, Aggregate.count()),
                Aggregate.distinct(item -> item.value() % 3, Aggregate.<Integer, Integer>sumLong(value -> value)));
        int count = aggregates.size();
        return groups.aggregate(
                aggregates,
                (key, results) -> key + " "
                        + IntStream.range(0, count).mapToObj(results::get).toList(),
                Types.STRING);
    }

    private static String summary(@Nullable Object key, List<Item> group) {
        List<Integer> values = group.stream().map(Item::value).toList();
        long sum = values.stream().mapToLong(value -> value).sum();
        return key + " "
                + Arrays.asList(
                        values.size(),
                        group.stream().filter(item -> item.key() != null).count(),
                        values.isEmpty() ? null : sum,
                        values.stream().min(Integer::compare).orElse(null),
                        values.stream()
                                .filter(value -> value % 2 == 0)
                                .max(Integer::compare)
                                .orElse(null),
                        values.isEmpty() ? null : (double) sum / values.size(),
                        values.stream().distinct().count(),
                        values.stream()
                                .map(value -> value % 3)
                                .distinct()
                                .reduce(Integer::sum)
                                .orElse(null));
    }

    private static Stream<List<Item>> byKey(List<Item> items) {
        return items.stream().collect(Collectors.groupingBy(item -> "" + item.key())).values().stream();
    }

    private static ZStream<String> joined(ZJoin<Item, Item> join, String kind) {
        return switch (kind) {
            case "inner" -> join.inner(Views::pair);
            case "left" -> join.left(Views::pair);
            case "right" -> join.right(Views::pair);
            case "full" -> join.full(Views::pair);
            case "semi" -> join.semi().map(item -> pair(item, null));
            default -> join.anti().map(item -> pair(item, null));
        };
    }

    private static Stream<String> nestedLoop(List<Item> a, List<Item> b, String kind, BiPredicate<Item, Item> on) {
        Stream.Builder<String> results = Stream.builder();
        for (Item left : a) {
            List<Item> partners =
                    b.stream().filter(right -> on.test(left, right)).toList();
            if (!kind.matches("semi|anti")) {
                partners.forEach(right -> results.add(pair(left, right)));
            }
            if (kind.matches(partners.isEmpty() ? "left|full|anti" : "semi")) {
                results.add(pair(left, null));
            }
        }
        if (kind.matches("right|full")) {
            b.stream()
                    .filter(right -> a.stream().noneMatch(left -> on.test(left, right)))
                    .forEach(right -> results.add(pair(null, right)));
        }
        return results.build();
    }

    private static String pair(@Nullable Item left, @Nullable Item right) {
        return left + "|" + right;
    }
}
