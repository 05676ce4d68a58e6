package dev.braid.e2e.recovery;

import static dev.braid.e2e.recovery.Entry.CHILDREN;
import static dev.braid.e2e.recovery.Entry.LEFT;
import static dev.braid.e2e.recovery.Entry.PARENTS;
import static dev.braid.e2e.recovery.Entry.RIGHT;

import dev.braid.join.IntervalJoin;
import dev.braid.join.LookupJoin;
import dev.braid.join.TableJoin;
import dev.braid.join.TemporalJoin;
import dev.braid.table.Change;
import dev.braid.table.ChangelogTable;
import dev.braid.table.InOrder;
import dev.braid.view.Aggregate;
import dev.braid.view.ZStream;
import dev.braid.view.step.StepClock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/**
 * Joins, tables and views on one type of key. Most rows of their tables are last written before the savepoint, so that
 * later rows have to find them in restored state, and the rest replace stored rows.
 *
 * @param settings added to those of the job before it is built
 */
record KeyPipelines<K>(KeyKind<K> kind, Configuration settings) {
    /** The rows that come before the savepoint. */
    static final int STORED = 300;

    private static final int USED = 900;
    private static final long REACH = 200;

    List<Pipeline> all() {
        return List.of(
                Pipeline.ofEvents("interval", this::interval, used(KeyPipelines::near)),
                Pipeline.ofEvents("temporal", this::temporal, used(all -> facts(all, true, PARENTS))),
                Pipeline.ofEvents("lookup", in -> lookup(in, false), used(all -> facts(all, false, RIGHT))),
                Pipeline.ofEvents("broadcast", in -> lookup(in, true), used(all -> facts(all, false, RIGHT))),
                ofTable(
                        "primary-key",
                        in -> TableJoin.of(table(in, CHILDREN), table(in, PARENTS))
                                .onPrimaryKey()
                                .left(Controls::join)
                                .uid(in.uid()),
                        all -> families(all, Entry::key)),
                ofTable(
                        "foreign-key",
                        in -> TableJoin.of(table(in, CHILDREN), table(in, PARENTS))
                                .onForeignKey(ref())
                                .left(Controls::join)
                                .uid(in.uid()),
                        all -> families(all, Entry::ref)),
                ofTable(
                        "count",
                        in -> table(in, CHILDREN)
                                .groupBy(ref(), kind.type())
                                .count()
                                .uid(in.uid()),
                        KeyPipelines::counts),
                new Pipeline("view", this::view, Pipeline.counted("view", used(KeyPipelines::viewRows))));
    }

    private DataStream<String> interval(Pipeline.Inputs in) {
        return IntervalJoin.of(rows(in, LEFT), rows(in, RIGHT))
                .on(key(), key(), kind.type())
                .between(Duration.ofMillis(-REACH), Duration.ofMillis(REACH))
                .uid(in.uid())
                .inner(Controls::join)
                .output();
    }

    private DataStream<String> temporal(Pipeline.Inputs in) {
        return TemporalJoin.of(rows(in, LEFT), table(in, PARENTS))
                .on(ref())
                .uid(in.uid())
                .left(Controls::join)
                .output();
    }

    private DataStream<String> lookup(Pipeline.Inputs in, boolean broadcast) {
        var join = LookupJoin.of(rows(in, LEFT), table(in, RIGHT))
                .on(ref())
                .loadedAtEnd()
                .uid(in.uid());
        return (broadcast ? join.broadcast(1_000) : join).left(Controls::join).output();
    }

    private DataStream<Transcript.Line> view(Pipeline.Inputs in) {
        KeyKind<K> keys = kind;
        StepClock clock = StepClock.create(in.get(0).getExecutionEnvironment(), "view-clock")
                .atMost(40);
        ZStream<Entry> children = collection(in, CHILDREN, clock);
        ZStream<String> joined = children.join(collection(in, PARENTS, clock))
                .on(ref(), key(), kind.type())
                .uid("view-join")
                .left((child, parent) -> child.key() + "=" + Entry.pair(child, parent));
        ZStream<String> counted = children.groupBy(ref(), kind.type())
                .uid("view-groups")
                .aggregate(Aggregate.count(), (key, count) -> keys.nameOf(key) + "=" + count, Types.STRING);
        return joined.union(counted)
                .inStepOrder("view-order")
                .map(change -> new Transcript.Line("view " + change.row(), null, change.weight()), Pipeline.LINE);
    }

    private ZStream<Entry> collection(Pipeline.Inputs in, int input, StepClock clock) {
        KeyKind<K> keys = kind;
        DataStream<Change<K, Entry>> changes = rows(in, input)
                .map(
                        entry -> entry.ref() == null
                                ? Change.delete(keys.of(entry.key()))
                                : Change.upsert(keys.of(entry.key()), entry),
                        Change.type(kind.type(), TypeInformation.of(Entry.class)))
                .setParallelism(1);
        return ZStream.fromChanges(clock.stamp(changes)).uid("view-input-" + input);
    }

    /** The oracle gives each row as {@code key=value}. */
    private <V> Pipeline ofTable(
            String name,
            Function<Pipeline.Inputs, ChangelogTable<K, V>> build,
            Function<List<Entry>, Stream<String>> oracle) {
        KeyKind<K> keys = kind;
        return new Pipeline(
                name,
                in -> InOrder.flatMap(
                        build.apply(in).changes(),
                        name + "-lines",
                        Pipeline.LINE,
                        (change, out) -> out.collect(new Transcript.Line(
                                name + " " + keys.nameOf(change.key()),
                                change.isUpsert() ? String.valueOf(change.value()) : null,
                                0))),
                all -> used(oracle)
                        .apply(all)
                        .map(row -> row.split("="))
                        .collect(Collectors.toMap(row -> name + " " + row[0], row -> row[1])));
    }

    private ChangelogTable<K, Entry> table(Pipeline.Inputs in, int input) {
        return ChangelogTable.fromUpserts(rows(in, input), key(), kind.type())
                .deleteWhen(entry -> entry.ref() == null)
                .keepForever()
                .uid(in.uid() + "-input-" + input);
    }

    /** Flink has no serializer of its own for some of the types, and by default leaves those to Kryo. */
    private DataStream<Entry> rows(Pipeline.Inputs in, int input) {
        in.get(input)
                .getExecutionEnvironment()
                .configure(new Configuration(settings).set(PipelineOptions.GENERIC_TYPES, true));
        return in.get(input).filter(KeyPipelines::isUsed).setParallelism(1);
    }

    private KeySelector<Entry, K> key() {
        KeyKind<K> keys = kind;
        return entry -> keys.of(entry.key());
    }

    private KeySelector<Entry, K> ref() {
        KeyKind<K> keys = kind;
        return entry -> keys.of(Objects.requireNonNull(entry.ref()));
    }

    /** After the savepoint each input but the left goes on with a third of the keys, and no two with the same. */
    private static boolean isUsed(Entry entry) {
        return entry.id() < STORED
                || (entry.id() < USED
                        && (entry.input() == LEFT || KeyKind.number(entry.key()) % 3 == entry.input() % 3));
    }

    private static Function<List<Entry>, Stream<String>> used(Function<List<Entry>, Stream<String>> oracle) {
        return all -> oracle.apply(all.stream().filter(KeyPipelines::isUsed).toList());
    }

    private static Stream<String> near(List<Entry> all) {
        return Entry.of(all, LEFT).stream()
                .flatMap(left -> Entry.of(all, RIGHT).stream()
                        .filter(right ->
                                right.key().equals(left.key()) && Math.abs(right.time() - left.time()) <= REACH)
                        .map(right -> Entry.pair(left, right)));
    }

    private static Stream<String> facts(List<Entry> all, boolean asOf, int table) {
        return Entry.of(all, LEFT).stream()
                .map(fact -> Entry.pair(
                        fact,
                        Entry.fold(asOf ? until(all, fact.time()) : all, table).get(fact.ref())));
    }

    static List<Entry> until(List<Entry> all, long time) {
        return all.stream().filter(entry -> entry.time() <= time).toList();
    }

    private static Stream<String> families(List<Entry> all, Function<Entry, @Nullable String> parentKey) {
        Map<String, Entry> parents = Entry.fold(all, PARENTS);
        return Entry.fold(all, CHILDREN).values().stream()
                .map(child -> child.key() + "=" + Entry.pair(child, parents.get(parentKey.apply(child))));
    }

    private static Stream<String> counts(List<Entry> all) {
        return TablePipelines.childrenByRef(all).entrySet().stream()
                .map(group -> group.getKey() + "=" + group.getValue().size());
    }

    private static Stream<String> viewRows(List<Entry> all) {
        return Stream.concat(families(all, Entry::ref), counts(all));
    }
}
