package dev.braid.e2e.recovery;

import static dev.braid.e2e.recovery.Entry.CHILDREN;
import static dev.braid.e2e.recovery.Entry.LEFT;
import static dev.braid.e2e.recovery.Entry.PARENTS;

import dev.braid.join.TableJoin;
import dev.braid.join.TemporalJoin;
import dev.braid.table.ChangelogTable;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.jspecify.annotations.Nullable;

/**
 * Temporal joins on tables that other operators make. The first release timed a table join's results by their order of
 * arrival, so the tables stand still for a while before the savepoint, and only facts from then on are asked about.
 * Some of those wait in the savepoint.
 */
final class DerivedPipelines {
    /** The rows that come before the savepoint. */
    static final int STORED = 600;

    private static final int STILL = 300;

    private DerivedPipelines() {}

    static List<Pipeline> all() {
        return List.of(
                asOf(
                        "rekeyed",
                        in -> table(in, PARENTS)
                                .rekey(parent -> parent.key() + "/" + parent.id() % 2)
                                .uid(in.uid() + "-table"),
                        fact -> fact.ref() + "/" + fact.id() % 2,
                        (then, fact) -> {
                            Entry parent = Entry.fold(then, PARENTS).get(fact.ref());
                            return parent != null && parent.id() % 2 == fact.id() % 2 ? parent : null;
                        }),
                asOf(
                        "aggregate",
                        in -> table(in, CHILDREN)
                                .groupBy(Entry::ref)
                                .sum(Entry::time)
                                .uid(in.uid() + "-table"),
                        Entry::ref,
                        (then, fact) -> TablePipelines.childrenByRef(then).getOrDefault(fact.ref(), List.of()).stream()
                                .map(Entry::time)
                                .reduce(Long::sum)
                                .orElse(null)),
                asOf(
                        "by-primary-key",
                        in -> TableJoin.of(table(in, CHILDREN), table(in, PARENTS))
                                .onPrimaryKey()
                                .left(Controls::join)
                                .uid(in.uid() + "-table"),
                        Entry::ref,
                        (then, fact) -> family(then, fact, Entry::key)),
                asOf(
                        "by-foreign-key",
                        in -> TableJoin.of(table(in, CHILDREN), table(in, PARENTS))
                                .onForeignKey(Entry::ref)
                                .left(Controls::join)
                                .uid(in.uid() + "-table"),
                        Entry::ref,
                        (then, fact) -> family(then, fact, Entry::ref)));
    }

    /** The oracle gets the input up to a fact's time, and gives that fact's row. */
    private static <V> Pipeline asOf(
            String name,
            Function<Pipeline.Inputs, ChangelogTable<String, V>> table,
            KeySelector<Entry, String> key,
            BiFunction<List<Entry>, Entry, @Nullable Object> oracle) {
        return Pipeline.ofEvents(
                name,
                in -> TemporalJoin.of(
                                in.get(LEFT).filter(DerivedPipelines::isUsed).setParallelism(1), table.apply(in))
                        .on(key)
                        .uid(in.uid())
                        .left((fact, row) -> Controls.join(fact, null) + " " + row)
                        .returns(Types.STRING)
                        .output(),
                all -> {
                    List<Entry> used =
                            all.stream().filter(DerivedPipelines::isUsed).toList();
                    return Entry.of(used, LEFT).stream()
                            .map(fact -> Entry.pair(fact, null) + " "
                                    + oracle.apply(KeyPipelines.until(used, fact.time()), fact));
                });
    }

    private static @Nullable String family(List<Entry> then, Entry fact, Function<Entry, @Nullable String> parentKey) {
        Entry child = Entry.fold(then, CHILDREN).get(fact.ref());
        Map<String, Entry> parents = Entry.fold(then, PARENTS);
        return child == null ? null : Entry.pair(child, parents.get(parentKey.apply(child)));
    }

    private static ChangelogTable<String, Entry> table(Pipeline.Inputs in, int input) {
        return ChangelogTable.fromUpserts(
                        in.get(input).filter(DerivedPipelines::isUsed).setParallelism(1), Entry::key)
                .deleteWhen(entry -> entry.ref() == null)
                .keepForever()
                .uid(in.uid() + "-input-" + input);
    }

    /** After the savepoint the tables change again. */
    private static boolean isUsed(Entry entry) {
        return switch (entry.input()) {
            case LEFT -> entry.time() >= STILL && entry.id() < 1_500;
            case PARENTS, CHILDREN -> entry.id() < STILL || (entry.id() >= STORED && entry.id() < 1_400);
            default -> entry.id() < STILL;
        };
    }
}
