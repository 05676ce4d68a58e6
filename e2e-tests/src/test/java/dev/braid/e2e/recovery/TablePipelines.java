package dev.braid.e2e.recovery;

import static dev.braid.e2e.recovery.Entry.CHILDREN;
import static dev.braid.e2e.recovery.Entry.PARENTS;

import dev.braid.common.OperatorIds;
import dev.braid.join.MultiJoin;
import dev.braid.join.TableJoin;
import dev.braid.table.ChangelogTable;
import dev.braid.table.TableRows;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.types.Row;

/** The operators that give tables. */
final class TablePipelines {
    private TablePipelines() {}

    static List<Pipeline> all() {
        return List.of(
                Pipeline.ofTable(
                        "primary-key",
                        in -> TableJoin.of(in.table(CHILDREN), in.table(PARENTS))
                                .onPrimaryKey()
                                .left(Controls::join)
                                .uid(in.uid()),
                        all -> mapped(
                                Entry.fold(all, CHILDREN),
                                child -> Entry.pair(
                                        child, Entry.fold(all, PARENTS).get(child.key())))),
                Pipeline.ofTable(
                        "foreign-key",
                        in -> TableJoin.of(in.table(CHILDREN), in.table(PARENTS))
                                .onForeignKey(Entry::ref)
                                .left(Controls::join)
                                .uid(in.uid()),
                        all -> mapped(
                                Entry.fold(all, CHILDREN),
                                child -> Entry.pair(
                                        child, Entry.fold(all, PARENTS).get(child.ref())))),
                Pipeline.ofTable(
                        "children",
                        in -> TableJoin.of(in.table(PARENTS), in.table(CHILDREN))
                                .onChildren(Entry::ref)
                                .left((parent, children) -> parent.id() + " " + children)
                                .uid(in.uid()),
                        all -> mapped(
                                Entry.fold(all, PARENTS),
                                parent ->
                                        parent.id() + " " + childrenByRef(all).getOrDefault(parent.key(), List.of()))),
                Pipeline.ofTable(
                        "multi",
                        TablePipelines::multi,
                        all -> Entry.fold(all, CHILDREN).values().stream()
                                .collect(Collectors.toMap(
                                        child ->
                                                Row.of(child.ref(), child.key()).toString(),
                                        child -> Entry.pair(
                                                child, Entry.fold(all, PARENTS).get(child.ref()))))),
                Pipeline.ofTable(
                        "sum",
                        in -> in.table(CHILDREN)
                                .groupBy(Entry::ref)
                                .sum(Entry::time)
                                .uid(in.uid()),
                        all -> mapped(
                                childrenByRef(all),
                                rows -> rows.stream().mapToLong(Entry::time).sum())),
                Pipeline.ofTable(
                        "min",
                        in -> in.table(CHILDREN)
                                .groupBy(Entry::ref)
                                .min(Entry::time)
                                .uid(in.uid()),
                        all -> mapped(
                                childrenByRef(all),
                                rows -> rows.stream()
                                        .mapToLong(Entry::time)
                                        .min()
                                        .orElseThrow())),
                Pipeline.ofTable(
                        "rekey",
                        in -> in.table(PARENTS)
                                .rekey(entry -> "of " + entry.id())
                                .uid(in.uid()),
                        all -> Entry.fold(all, PARENTS).values().stream()
                                .collect(Collectors.toMap(entry -> "of " + entry.id(), entry -> entry))),
                Pipeline.ofEvents(
                        "changelog",
                        TablePipelines::retractions,
                        all -> Entry.of(all, PARENTS).stream().flatMap(entry -> {
                            Entry old = Entry.fold(all.subList(0, entry.id()), PARENTS)
                                    .get(entry.key());
                            return old == null
                                    ? Stream.empty()
                                    : Stream.of((entry.ref() == null ? "-D" : "-U") + old.id());
                        })),
                // Each row keeps the id with which its key was inserted, so every change counts, in its order.
                Pipeline.ofTable(
                        "merge",
                        in -> in.upserts(PARENTS)
                                .merge((stored, incoming) -> stored == null ? incoming : stored)
                                .keepForever()
                                .uid(in.uid()),
                        all -> {
                            Map<String, Entry> table = new HashMap<>();
                            Entry.of(all, PARENTS)
                                    .forEach(entry -> table.compute(
                                            entry.key(),
                                            (key, old) -> entry.ref() == null ? null : old == null ? entry : old));
                            return table;
                        }));
    }

    private static ChangelogTable<Row, String> multi(Pipeline.Inputs in) {
        MultiJoin<String> join = MultiJoin.on(Types.STRING);
        var child = join.inner(in.table(CHILDREN), Entry::ref);
        var parent = join.left(in.table(PARENTS));
        return join.select(rows -> Controls.join(rows.get(child), rows.get(parent)))
                .uid(in.uid());
    }

    private static DataStream<String> retractions(Pipeline.Inputs in) {
        ChangelogTable<String, Row> rows = in.table(PARENTS)
                .mapValues(entry -> Row.of(entry.id()))
                .returns(Types.ROW(Types.INT))
                .uid(in.uid() + "-rows");
        DataStream<Row> retracted = OperatorIds.stateless(TableRows.toChangelog(rows, in.uid())
                .filter(row -> row.getKind().shortString().startsWith("-")));
        return OperatorIds.stateless(retracted.map(row -> row.getKind().shortString() + row.getField(0)));
    }

    static Map<String, List<Entry>> childrenByRef(List<Entry> all) {
        return Entry.fold(all, CHILDREN).values().stream().collect(Collectors.groupingBy(Entry::ref));
    }

    private static <V> Map<String, ?> mapped(Map<String, V> table, Function<V, ?> function) {
        return table.entrySet().stream()
                .collect(Collectors.toMap(Map.Entry::getKey, row -> function.apply(row.getValue())));
    }
}
