package dev.braid.join.tables;

import dev.braid.join.JoinedKey;
import dev.braid.join.MultiJoin;
import dev.braid.join.TableJoin;
import dev.braid.table.Aggregator;
import dev.braid.table.ChangelogTable;
import dev.braid.table.GroupedTable;
import dev.braid.table.UnnamedTable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.types.Row;

/** An operation on tables, as a job and as a plain computation on maps. */
record Query(
        String name,
        boolean isOneStep,
        Function<IntFunction<ChangelogTable<Integer, Item>>, UnnamedTable<?, ?>> job,
        Function<List<Map<Integer, Item>>, Map<?, ?>> oracle) {

    private static final List<String> TYPES = List.of("inner", "left", "right", "full", "semi", "anti");

    static List<Query> joins() {
        List<Query> all = new ArrayList<>();
        for (String type : TYPES) {
            all.add(new Query("primary " + type, true, in -> byPrimaryKey(type, in), t -> nestedLoop(type, t, false)));
            all.add(new Query("foreign " + type, true, in -> byForeignKey(type, in), t -> nestedLoop(type, t, true)));
        }
        all.add(nested(true));
        all.add(nested(false));
        all.add(multi(true, true));
        all.add(multi(true, false));
        all.add(multi(false, false));
        all.add(multiPerKey());
        all.add(chain());
        all.add(new Query(
                "self",
                false,
                in -> TableJoin.of(in.apply(0), in.apply(0))
                        .onForeignKey(Item::ref)
                        .left(Query::pair),
                t -> nestedLoop("left", List.of(t.get(0), t.get(0)), true)));
        return all;
    }

    static List<Query> operators() {
        return List.of(
                new Query(
                        "filter and map",
                        true,
                        in -> in.apply(0)
                                .filter(item -> item.value() > 0)
                                .uid("filter")
                                .mapValues(item -> item.value() / 2),
                        t -> t.get(0).values().stream()
                                .filter(item -> item.value() > 0)
                                .collect(Collectors.toMap(Item::id, item -> item.value() / 2))),
                grouped("count", GroupedTable::count, Stream::count),
                grouped("sum", by -> by.sum(Item::value), values -> values.reduce(0, Integer::sum)),
                grouped(
                        "min",
                        by -> by.min(Item::value),
                        values -> values.min(Integer::compare).orElseThrow()),
                grouped(
                        "max",
                        by -> by.max(Item::value),
                        values -> values.max(Integer::compare).orElseThrow()),
                grouped(
                        "own",
                        by -> by.aggregate(new Squares()),
                        values -> "" + values.mapToLong(v -> v * v).sum()),
                new Query(
                        "rekey",
                        true,
                        in -> in.apply(0)
                                .rekey(item -> item.ref() == null ? null : item.ref() + "/" + item.id(), Types.STRING),
                        t -> t.get(0).values().stream()
                                .filter(item -> item.ref() != null)
                                .collect(Collectors.toMap(item -> item.ref() + "/" + item.id(), item -> item))));
    }

    @Override
    public String toString() {
        return name;
    }

    static String pair(Object left, Object right) {
        return left + " & " + right;
    }

    private static UnnamedTable<?, ?> byPrimaryKey(String type, IntFunction<ChangelogTable<Integer, Item>> in) {
        var join = TableJoin.of(in.apply(0), in.apply(1)).onPrimaryKey();
        return switch (type) {
            case "inner" -> join.inner((l, r) -> pair(l, r));
            case "left" -> join.left((l, r) -> pair(l, r));
            case "right" -> join.right((l, r) -> pair(l, r));
            case "full" -> join.full((l, r) -> pair(l, r));
            case "semi" -> join.semi();
            default -> join.anti();
        };
    }

    private static UnnamedTable<?, ?> byForeignKey(String type, IntFunction<ChangelogTable<Integer, Item>> in) {
        var join = TableJoin.of(in.apply(0), in.apply(1)).onForeignKey(Item::ref);
        return switch (type) {
            case "inner" -> join.inner((l, r) -> pair(l, r));
            case "left" -> join.left((l, r) -> pair(l, r));
            case "right" -> join.right((l, r) -> pair(l, r));
            case "full" -> join.full((l, r) -> pair(l, r));
            case "semi" -> join.semi();
            default -> join.anti();
        };
    }

    private static Map<?, ?> nestedLoop(String type, List<Map<Integer, Item>> tables, boolean foreign) {
        boolean keepsRight = type.equals("right") || type.equals("full");
        Map<Object, Object> result = new HashMap<>();
        Set<Item> unmatched = new HashSet<>(tables.get(1).values());
        for (Item left : tables.get(0).values()) {
            Integer wanted = foreign ? left.ref() : Integer.valueOf(left.id());
            Item right = wanted == null ? null : tables.get(1).get(wanted);
            unmatched.remove(right);
            Object key = foreign && keepsRight ? JoinedKey.ofLeft(left.id()) : left.id();
            if (type.equals("semi") || type.equals("anti")) {
                if (type.equals("semi") == (right != null)) {
                    result.put(key, left);
                }
            } else if (right != null || type.equals("left") || type.equals("full")) {
                result.put(key, pair(left, right));
            }
        }
        if (keepsRight) {
            unmatched.forEach(
                    right -> result.put(foreign ? JoinedKey.ofRight(right.id()) : right.id(), pair(null, right)));
        }
        return result;
    }

    private static Query nested(boolean inner) {
        return new Query(
                inner ? "children inner" : "children left",
                true,
                in -> {
                    var join = TableJoin.of(in.apply(1), in.apply(0)).onChildren(Item::ref);
                    return inner ? join.inner((p, c) -> pair(p, c)) : join.left((p, c) -> pair(p, c));
                },
                t -> t.get(1).values().stream()
                        .filter(parent ->
                                !inner || !referring(t.get(0), parent.id()).isEmpty())
                        .collect(Collectors.toMap(Item::id, parent -> pair(parent, referring(t.get(0), parent.id())))));
    }

    /** The first and third tables by what they refer to, and the second by its own key. */
    private static Query multi(boolean needsSecond, boolean needsThird) {
        return new Query(
                "multi " + needsSecond + " " + needsThird,
                true,
                in -> {
                    MultiJoin<Integer> join = MultiJoin.on(Types.INT);
                    var a = join.inner(in.apply(0), Item::ref);
                    var b = needsSecond ? join.inner(in.apply(1)) : join.left(in.apply(1));
                    var c = needsThird ? join.inner(in.apply(2), Item::ref) : join.left(in.apply(2), Item::ref);
                    return join.select(rows -> pair(rows.get(a), pair(rows.get(b), rows.get(c))));
                },
                t -> {
                    Map<Row, String> result = new HashMap<>();
                    for (Item a : t.get(0).values()) {
                        Item b = a.ref() == null ? null : t.get(1).get(a.ref());
                        List<Item> thirds = new ArrayList<>(referring(t.get(2), a.ref()));
                        if (thirds.isEmpty() && !needsThird) {
                            thirds.add(null);
                        }
                        for (Item c : b == null && needsSecond ? List.<Item>of() : thirds) {
                            result.put(Row.of(a.ref(), a.id(), c == null ? null : c.id()), pair(a, pair(b, c)));
                        }
                    }
                    return result;
                });
    }

    private static Query multiPerKey() {
        return new Query(
                "multi per key",
                true,
                in -> {
                    MultiJoin<Integer> join = MultiJoin.on(Types.INT);
                    var a = join.left(in.apply(0));
                    var b = join.inner(in.apply(1));
                    var c = join.left(in.apply(2));
                    return join.selectPerKey(rows ->
                            pair(rows.get(a), pair(rows.get(b).value() / 2, rows.get(c))));
                },
                t -> t.get(1).values().stream()
                        .collect(Collectors.toMap(
                                Item::id,
                                b -> pair(
                                        t.get(0).get(b.id()),
                                        pair(b.value() / 2, t.get(2).get(b.id()))))));
    }

    /** Two foreign keys in a row, and a sum over the result. */
    private static Query chain() {
        return new Query(
                "chain",
                false,
                in -> {
                    ChangelogTable<Integer, Item> once = TableJoin.of(in.apply(0), in.apply(1))
                            .onForeignKey(Item::ref)
                            .inner((a, b) -> new Item(a.id(), b.ref(), a.value()))
                            .uid("once");
                    return TableJoin.of(once, in.apply(2))
                            .onForeignKey(Item::ref)
                            .semi()
                            .uid("twice")
                            .groupBy(Item::ref)
                            .sum(Item::value);
                },
                t -> {
                    Map<Integer, Integer> sums = new HashMap<>();
                    for (Item a : t.get(0).values()) {
                        Item b = a.ref() == null ? null : t.get(1).get(a.ref());
                        if (b != null && b.ref() != null && t.get(2).containsKey(b.ref())) {
                            sums.merge(b.ref(), a.value(), Integer::sum);
                        }
                    }
                    return sums;
                });
    }

    private static Query grouped(
            String name,
            Function<GroupedTable<Integer, Item>, UnnamedTable<Integer, ?>> aggregate,
            Function<Stream<Integer>, Object> oracle) {
        return new Query(
                name,
                true,
                in -> aggregate.apply(in.apply(0).groupBy(Item::ref)),
                t -> t.get(0).values().stream()
                        .map(Item::ref)
                        .filter(Objects::nonNull)
                        .distinct()
                        .collect(Collectors.toMap(
                                ref -> ref,
                                ref -> oracle.apply(
                                        referring(t.get(0), ref).stream().map(Item::value)))));
    }

    private static List<Item> referring(Map<Integer, Item> table, Integer ref) {
        return table.values().stream()
                .filter(item -> ref != null && ref.equals(item.ref()))
                .sorted(Comparator.comparingInt(Item::id))
                .toList();
    }

    /** Changes its accumulator in place. */
    private static final class Squares implements Aggregator<Item, long[], String> {
        private static final long serialVersionUID = 1L;

        @Override
        public long[] create() {
            return new long[1];
        }

        @Override
        public long[] add(long[] sum, Item row) {
            sum[0] += (long) row.value() * row.value();
            return sum;
        }

        @Override
        public long[] retract(long[] sum, Item row) {
            sum[0] -= (long) row.value() * row.value();
            return sum;
        }

        @Override
        public String result(long[] sum) {
            return Long.toString(sum[0]);
        }
    }
}
