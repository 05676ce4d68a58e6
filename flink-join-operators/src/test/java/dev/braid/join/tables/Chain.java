package dev.braid.join.tables;

import dev.braid.join.MultiJoin;
import dev.braid.join.TableJoin;
import dev.braid.table.ChangelogTable;
import dev.braid.table.GroupedTable;
import dev.braid.table.OnCollision;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;

/**
 * A table of items that is made from source tables, as a job and as a plain computation on maps. Every operation gives
 * items under small integer keys again, so any can follow any other.
 */
record Chain(String name, Job job, Function<IntFunction<Map<Integer, Item>>, Map<Integer, Item>> oracle) {
    static final int KEYS = 5;
    static final int OPERATIONS = 12;

    private static final TypeInformation<Item> ITEM = TypeInformation.of(Item.class);

    /** Adds the table to a job, under uids that start with the given one. */
    interface Job {
        ChangelogTable<Integer, Item> on(IntFunction<ChangelogTable<Integer, Item>> sources, String uid);
    }

    static Chain source(int input) {
        return new Chain("t" + input, (sources, uid) -> sources.apply(input), tables -> tables.apply(input));
    }

    static Chain random(SplittableRandom random, int depth) {
        if (depth == 0) {
            return source(random.nextInt(3));
        }
        Chain left = random(random, depth - 1);
        return left.then(random.nextInt(OPERATIONS), random(random, random.nextInt(depth)), random);
    }

    /** Operations on one table ignore the other. */
    Chain then(int operation, Chain other, SplittableRandom random) {
        boolean outer = random.nextBoolean();
        return switch (operation) {
            case 0 -> filtered();
            case 1 -> rekeyed();
            case 2 -> grouped("sum", Integer::sum);
            case 3 -> outer ? grouped("max", Math::max) : grouped("min", Math::min);
            case 4 -> byPrimaryKey(other, outer);
            case 5, 6 -> byForeignKey(other, outer);
            case 7 -> having(other, outer);
            case 8 -> fullByForeignKey(other);
            case 9 -> other.withChildren(this, outer);
            case 10 -> multi(other, outer);
            default -> multiPerKey(other);
        };
    }

    @Override
    public String toString() {
        return name;
    }

    /** An item that depends on all the given ones and on their order. */
    static Item mix(Item... items) {
        int hash = Math.floorMod(Arrays.toString(items).hashCode(), 1_009);
        return new Item(hash, hash % 11 == 0 ? null : hash % KEYS, hash);
    }

    private static Item item(int value) {
        return mix(new Item(0, 0, value));
    }

    private Chain filtered() {
        return new Chain(
                "filter(" + this + ")",
                (in, uid) -> job.on(in, uid + "l")
                        .filter(row -> row.value() % 3 != 0)
                        .uid(uid + "f")
                        .mapValues(row -> mix(row))
                        .uid(uid),
                in -> each(oracle.apply(in), (key, row) -> row.value() % 3 != 0 ? mix(row) : null));
    }

    private Chain rekeyed() {
        return new Chain(
                "rekey(" + this + ")",
                (in, uid) -> job.on(in, uid + "l")
                        .rekey(Item::ref, OnCollision.keepGreatest(Item::toString))
                        .uid(uid),
                in -> each(
                        byRef(oracle.apply(in)),
                        (key, rows) -> rows.stream()
                                .max(Comparator.comparing(Item::toString))
                                .orElseThrow()));
    }

    private Chain grouped(String kind, BinaryOperator<Integer> fold) {
        return new Chain(
                kind + "(" + this + ")",
                (in, uid) -> aggregate(job.on(in, uid + "l").groupBy(Item::ref), kind, uid),
                in -> aggregate(List.copyOf(oracle.apply(in).values()), fold));
    }

    private Chain byPrimaryKey(Chain other, boolean full) {
        return new Chain(
                (full ? "full(" : "inner(") + this + ", " + other + ")",
                (in, uid) -> {
                    var join = tables(other, in, uid).onPrimaryKey();
                    return (full ? join.<Item>full((l, r) -> mix(l, r)) : join.<Item>inner((l, r) -> mix(l, r)))
                            .uid(uid);
                },
                in -> {
                    Map<Integer, Item> left = oracle.apply(in);
                    Map<Integer, Item> right = other.oracle.apply(in);
                    Map<Integer, Item> either = new HashMap<>(left);
                    either.putAll(right);
                    return each(
                            either,
                            (key, row) -> full || (left.containsKey(key) && right.containsKey(key))
                                    ? mix(left.get(key), right.get(key))
                                    : null);
                });
    }

    private Chain byForeignKey(Chain other, boolean outer) {
        return new Chain(
                (outer ? "foreignLeft(" : "foreignInner(") + this + ", " + other + ")",
                (in, uid) -> {
                    var join = tables(other, in, uid).onForeignKey(Item::ref);
                    return (outer ? join.<Item>left((l, r) -> mix(l, r)) : join.<Item>inner((l, r) -> mix(l, r)))
                            .uid(uid);
                },
                in -> {
                    Map<Integer, Item> right = other.oracle.apply(in);
                    return each(
                            oracle.apply(in),
                            (key, row) ->
                                    outer || right.containsKey(row.ref()) ? mix(row, right.get(row.ref())) : null);
                });
    }

    private Chain having(Chain other, boolean partner) {
        return new Chain(
                (partner ? "semi(" : "anti(") + this + ", " + other + ")",
                (in, uid) -> {
                    var join = tables(other, in, uid).onForeignKey(Item::ref);
                    return (partner ? join.semi() : join.anti()).uid(uid);
                },
                in -> {
                    Map<Integer, Item> right = other.oracle.apply(in);
                    return each(oracle.apply(in), (key, row) -> right.containsKey(row.ref()) == partner ? row : null);
                });
    }

    private Chain fullByForeignKey(Chain other) {
        return new Chain(
                "foreignFull(" + this + ", " + other + ")",
                (in, uid) -> aggregate(
                        tables(other, in, uid)
                                .onForeignKey(Item::ref)
                                .<Item>full((l, r) -> mix(l, r))
                                .uid(uid + "j")
                                .groupBy(Item::ref),
                        "sum",
                        uid),
                in -> {
                    Map<Integer, Item> right = other.oracle.apply(in);
                    Map<Integer, Item> unmatched = new HashMap<>(right);
                    List<Item> rows = new ArrayList<>();
                    for (Item row : oracle.apply(in).values()) {
                        rows.add(mix(row, right.get(row.ref())));
                        unmatched.remove(row.ref());
                    }
                    unmatched.values().forEach(row -> rows.add(mix(null, row)));
                    return aggregate(rows, Integer::sum);
                });
    }

    private Chain withChildren(Chain children, boolean outer) {
        return new Chain(
                (outer ? "childrenLeft(" : "childrenInner(") + this + ", " + children + ")",
                (in, uid) -> {
                    var join = tables(children, in, uid).onChildren(Item::ref);
                    return (outer ? join.<Item>left(Chain::family) : join.<Item>inner(Chain::family)).uid(uid);
                },
                in -> {
                    Map<Integer, List<Item>> lists = byRef(children.oracle.apply(in));
                    return each(
                            oracle.apply(in),
                            (key, row) -> outer || lists.containsKey(key)
                                    ? family(row, lists.getOrDefault(key, List.of()))
                                    : null);
                });
    }

    private Chain multi(Chain other, boolean outer) {
        return new Chain(
                (outer ? "multiLeft(" : "multiInner(") + this + ", " + other + ")",
                (in, uid) -> {
                    MultiJoin<Integer> join = MultiJoin.on(Types.INT);
                    var first = join.inner(job.on(in, uid + "l"), Item::ref);
                    var right = other.job.on(in, uid + "r");
                    var second = outer ? join.left(right, Item::ref) : join.inner(right, Item::ref);
                    return aggregate(
                            join.select(rows -> mix(rows.get(first), rows.get(second)))
                                    .returns(ITEM)
                                    .uid(uid + "j")
                                    .groupBy(Item::ref),
                            "sum",
                            uid);
                },
                in -> {
                    Map<Integer, List<Item>> right = byRef(other.oracle.apply(in));
                    List<Item> none = outer ? Arrays.asList((Item) null) : List.of();
                    List<Item> rows = new ArrayList<>();
                    for (Item row : oracle.apply(in).values()) {
                        right.getOrDefault(row.ref(), none).forEach(partner -> rows.add(mix(row, partner)));
                    }
                    return aggregate(rows, Integer::sum);
                });
    }

    private Chain multiPerKey(Chain other) {
        return new Chain(
                "multiPerKey(" + this + ", " + other + ")",
                (in, uid) -> {
                    MultiJoin<Integer> join = MultiJoin.on(Types.INT);
                    var first = join.inner(job.on(in, uid + "l"));
                    var second = join.left(other.job.on(in, uid + "r"));
                    return join.selectPerKey(rows -> mix(rows.get(first), rows.get(second)))
                            .returns(ITEM)
                            .uid(uid);
                },
                in -> {
                    Map<Integer, Item> right = other.oracle.apply(in);
                    return each(oracle.apply(in), (key, row) -> mix(row, right.get(key)));
                });
    }

    private TableJoin<Integer, Item, Integer, Item> tables(
            Chain other, IntFunction<ChangelogTable<Integer, Item>> sources, String uid) {
        return TableJoin.of(job.on(sources, uid + "l"), other.job.on(sources, uid + "r"));
    }

    private static Item family(Item parent, List<Item> children) {
        return mix(parent, mix(children.toArray(Item[]::new)));
    }

    private static ChangelogTable<Integer, Item> aggregate(GroupedTable<Integer, Item> by, String kind, String uid) {
        var values = switch (kind) {
            case "sum" -> by.sum(Item::value);
            case "max" -> by.max(Item::value);
            default -> by.min(Item::value);
        };
        return values.uid(uid + "a").mapValues(Chain::item).uid(uid);
    }

    private static Map<Integer, Item> aggregate(List<Item> rows, BinaryOperator<Integer> fold) {
        Map<Integer, Integer> values = new HashMap<>();
        rows.stream().filter(row -> row.ref() != null).forEach(row -> values.merge(row.ref(), row.value(), fold));
        return each(values, (key, value) -> item(value));
    }

    /** Each list is in the order of its rows' keys. */
    private static Map<Integer, List<Item>> byRef(Map<Integer, Item> table) {
        Map<Integer, List<Item>> lists = new HashMap<>();
        for (Item row : new TreeMap<>(table).values()) {
            if (row.ref() != null) {
                lists.computeIfAbsent(row.ref(), ref -> new ArrayList<>()).add(row);
            }
        }
        return lists;
    }

    private static <V> Map<Integer, Item> each(Map<Integer, V> table, BiFunction<Integer, V, Item> mapping) {
        Map<Integer, Item> result = new HashMap<>();
        table.forEach((key, row) -> result.put(key, mapping.apply(key, row)));
        result.values().removeIf(Objects::isNull);
        return result;
    }
}
