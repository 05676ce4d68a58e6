package dev.braid.join;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.common.JobStoppedException;
import dev.braid.common.Times;
import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Emitted;
import dev.braid.join.testing.Inlet;
import dev.braid.join.testing.Outlet;
import dev.braid.join.testing.PipelineDriver;
import dev.braid.join.testing.Wiring;
import dev.braid.table.ChangelogTable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A chain is written as a word for each join: its uid, then T, L or B for temporal, lookup or broadcast, then ! if it
 * is inner, and * if it has a key selector of its own.
 */
class MultiEnrichmentTest {
    private static final Inlet<String> FACTS = new Inlet<>("facts", Types.STRING);
    private static final Inlet<String> A = new Inlet<>("a", Types.STRING);
    private static final Inlet<String> B = new Inlet<>("b", Types.STRING);
    private static final Inlet<String> C = new Inlet<>("c", Types.STRING);
    private static final Outlet<String> OUT = new Outlet<>("out");
    private static final Outlet<String> LATE = new Outlet<>("late");
    private static final DriverOptions OPTIONS = Words.STEADY.set(PipelineOptions.MAX_PARALLELISM, 8);
    private static final KeySelector<EnrichedFact<String>, String> KEY = row -> Words.key(row.fact());

    private final StreamExecutionEnvironment env = new StreamExecutionEnvironment(
                    new Configuration().set(PipelineOptions.AUTO_GENERATE_UIDS, false))
            .setParallelism(3);

    @ParameterizedTest
    @CsvSource({
        "aT bL cT, HASH FORWARD FORWARD",
        "aT* bL* cT*, HASH HASH HASH",
        "aT* bL cT, HASH HASH FORWARD",
        "aL bB cL, HASH FORWARD HASH",
        "aB bB cT, FORWARD FORWARD HASH"
    })
    void joinsWithOneSelectorShareAShuffle(String chain, String edges) {
        var result = chain(MultiEnrichment.of(source("facts")), chain, this::source);
        result.late().print().uid("late");
        StreamGraph graph = env.getStreamGraph();

        assertThat(List.of("enriched-facts", "a", "b", "c", "enriched"))
                .map(uid -> edgeInto(graph, uid))
                .containsExactly(("FORWARD " + edges + " FORWARD").split(" "));
    }

    @Test
    void theParallelismIsThatOfEveryJoin() {
        chain(MultiEnrichment.of(source("facts")).parallelism(2), "aT bL", this::source);
        StreamGraph graph = env.getStreamGraph();

        assertThat(graph.getStreamNodes())
                .filteredOn(node -> List.of("a", "b", "enriched").contains(node.getTransformationUID()))
                .hasSize(3)
                .allMatch(node -> node.getParallelism() == 2);
        assertThat(edgeInto(graph, "b")).isEqualTo("FORWARD");
    }

    @Test
    void aSharedShuffleBetweenOtherKeyGroupsStopsTheJob() {
        try (var job = PipelineDriver.start(OPTIONS.parallelism(2), wiring -> {
            DataStream<String> facts = wiring.input(FACTS);
            chain(MultiEnrichment.of(facts), "aL bL", uid -> wiring.input(new Inlet<>(uid, Types.STRING)));
            facts.getExecutionEnvironment().getTransformations().stream()
                    .filter(step -> "b".equals(step.getUid()))
                    .forEach(step -> step.setMaxParallelism(14));
        })) {
            job.watermark(A, Times.LOADED).watermark(B, Times.LOADED);

            assertThatThrownBy(() -> {
                        for (int key = 0; key < 30; key++) {
                            job.send(FACTS, "k" + key + ":f", 1);
                        }
                    })
                    .isInstanceOf(JobStoppedException.class)
                    .hasMessageContainingAll("\"b\" shares a shuffle", "a key selector of its own");
        }
    }

    /** One subtask of the first join has released its facts and the other has not, when the two become one. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aFactWithANullKeyIsNotLateAfterARescale(int seed) {
        try (var job = PipelineDriver.start(OPTIONS.parallelism(2).interleaved(seed), wired("aL bL", true))) {
            job.watermark(B, Times.LOADED);
            for (int i = 0; i < 3_000; i++) {
                job.send(FACTS, i % 100 == 99 ? "null:f" + i : "k" + seed + ":f", 5);
            }
            job.watermark(FACTS, 100).holdMail().watermark(A, Times.LOADED);
            job.restore(options -> options.parallelism(1)).release();

            assertThat(job.take(LATE)).isEmpty();
            assertThat(job.take(OUT)).hasSize(3_000);
        }
    }

    @Test
    void aFactThatIsLateOnlyForALaterJoinComesOutAsItCame() {
        try (var job = PipelineDriver.start(OPTIONS, wired("aL bT", true))) {
            closeOnlyTheSecondJoin(job).send(FACTS, "f", 50);

            assertThat(job.take(LATE)).map(Emitted::value).containsExactly("f");
            assertThat(job.metric("b", "braid.fact.rowsLate")).containsExactly(1L);
            assertThat(job.take(OUT)).isEmpty();
        }
    }

    @Test
    void aLateFactStopsAJobThatAsksForThemAndDoesNotReadThem() {
        try (var job = PipelineDriver.start(OPTIONS, wired("aL bT", false))) {
            closeOnlyTheSecondJoin(job);

            assertThatThrownBy(() -> job.send(FACTS, "k1:f", 50))
                    .isInstanceOf(JobStoppedException.class)
                    .hasMessageContainingAll("In \"b\"", "The row is k1:f. ", "late()");
        }
    }

    @Test
    void aRestoreTakesATableAtTheEndAndRefusesAnotherOrder() {
        changeTheTables("hashmap");
    }

    @Tag("long")
    @Test
    void alsoOnRocksDb() {
        changeTheTables("rocksdb");
    }

    private static void changeTheTables(String backend) {
        try (var job = PipelineDriver.start(Words.on(backend), wired("aL! bL cT", true))) {
            job.sendUntimed(A, "x").watermark(A, Times.LOADED).watermark(B, Times.LOADED);
            job.send(C, "z", 1).send(FACTS, "f", 5);

            for (String changed : List.of("bL aL! cT", "aL! dL bL cT", "aL! bL! cT")) {
                assertThatThrownBy(() -> job.upgrade(wired(changed, true)))
                        .hasStackTraceContaining("the joins before it were")
                        .hasStackTraceContaining("add new tables after the last");
            }
            var added = new Inlet<>("d", Types.STRING);
            job.upgrade(wired("aL bL* cT dT", true)).send(added, "w", 2);
            job.watermark(C, 10).watermark(added, 10);

            assertThat(job.take(OUT)).map(Emitted::value).containsExactly("f[x, NO_VERSION_YET, z, w]");
        }
    }

    @Test
    void aUnionOfFactsAndARichResultFunctionWork() {
        try (var job = PipelineDriver.start(OPTIONS.parallelism(2), wiring -> {
            var enrich = MultiEnrichment.of(wiring.input(FACTS).union(wiring.input(B)))
                    .uid("enriched");
            enrich.left(facts ->
                    LookupJoin.of(facts, table(wiring.input(A), "a")).on(KEY).uid("a"));
            wiring.output(OUT, enrich.select(new Opened()).output());
        })) {
            job.sendUntimed(FACTS, "f").sendUntimed(B, "g").sendUntimed(B, "none");

            assertThat(job.watermark(A, Times.LOADED).take(OUT))
                    .map(Emitted::value)
                    .containsExactlyInAnyOrder("opened f", "opened g");
        }
    }

    /** A row of the first table is a business time, and one of the second is valid from its number. */
    @Test
    void aConditionAndABusinessTimeComeFromAnEarlierRow() {
        try (var job = PipelineDriver.start(OPTIONS.parallelism(2), wiring -> {
            var enrich = MultiEnrichment.of(wiring.input(FACTS)).uid("enriched");
            var booked = enrich.inner(facts ->
                    LookupJoin.of(facts, table(wiring.input(A), "a")).on(KEY).uid("a"));
            var price = enrich.left(facts -> TemporalJoin.of(facts, table(wiring.input(B), "b"))
                    .on(KEY)
                    .validAt(row -> number(row.get(booked)), MultiEnrichmentTest::number, Words.ms(100))
                    .where((row, found) -> !row.fact().endsWith("odd"))
                    .uid("b"));
            enrich.left(facts ->
                    TemporalJoin.of(facts, table(wiring.input(C), "c")).on(KEY).uid("c"));
            wiring.output(
                    OUT,
                    enrich.select(row -> row.get(price) + " " + row.miss(price)).output());
        })) {
            job.sendUntimed(A, "k1:15").watermark(A, Times.LOADED);
            job.send(B, "k1:10", 1).send(B, "k1:20", 2).watermark(B, 50);
            job.send(FACTS, "k1:f", 30).send(FACTS, "k1:odd", 30).restore(options -> options.parallelism(3));

            assertThat(job.watermark(C, 50).take(OUT))
                    .map(Emitted::value)
                    .containsExactlyInAnyOrder("k1:10 null", "null CONDITION_FAILED");
        }
    }

    /** A row of the first table is found by its number, and one of the second covers ten from its own. */
    @Test
    void rowsAreFoundByAColumnAndByARange() {
        try (var job = PipelineDriver.start(OPTIONS.parallelism(2), wiring -> {
            var enrich = MultiEnrichment.of(wiring.input(FACTS)).uid("enriched");
            var holder = enrich.left(facts -> LookupJoin.of(facts, table(wiring.input(A), "a"))
                    .onColumn(row -> number(row.fact()), MultiEnrichmentTest::number)
                    .uid("a"));
            var tier = enrich.left(facts -> TemporalJoin.of(facts, table(wiring.input(B), "b"))
                    .inRange(row -> number(row.fact()), MultiEnrichmentTest::number, row -> number(row) + 10)
                    .uid("b"));
            wiring.output(
                    OUT,
                    enrich.select(row -> row.get(holder) + " " + row.miss(holder) + " " + row.get(tier))
                            .output());
        })) {
            job.sendUntimed(A, "k1:15").sendUntimed(A, "k2:25").sendUntimed(A, "k3:25");
            job.watermark(A, 1).send(B, "low:10", 1).send(B, "high:20", 2);
            job.send(FACTS, "f:15", 30).send(FACTS, "g:25", 30).restore(options -> options.parallelism(3));

            assertThat(job.watermark(FACTS, 50).watermark(B, 50).take(OUT))
                    .map(Emitted::value)
                    .containsExactlyInAnyOrder("k1:15 null low:10", "null AMBIGUOUS high:20");
        }
    }

    @Test
    void aTableOfAnotherEnrichmentIsRefused() {
        try (var job = PipelineDriver.start(OPTIONS, wiring -> {
            DataStream<String> stream = wiring.input(FACTS);
            var table = table(wiring.input(A), "a");
            var one = MultiEnrichment.of(stream).uid("one");
            var foreign = one.left(facts -> LookupJoin.of(facts, table).on(KEY).uid("a"));
            one.select(row -> row.fact());
            var other = MultiEnrichment.of(stream).uid("other");
            other.left(facts -> LookupJoin.of(facts, table).on(KEY).uid("b"));
            wiring.output(OUT, other.select(row -> "got " + row.get(foreign)).output());
        })) {
            job.watermark(A, Times.LOADED);

            assertThatThrownBy(() -> job.sendUntimed(FACTS, "f")).hasMessageContaining("the same MultiEnrichment");
        }
    }

    @Test
    void wrongCallsNameTheirRemedy() {
        var table = table(source("rows"), "a");
        var enrich = MultiEnrichment.of(source("facts"));
        assertThatThrownBy(() -> enrich.parallelism(0)).hasMessageContaining("use 1 or more");
        assertThatThrownBy(() -> enrich.select(row -> "")).hasMessageContaining("has no uid");
        assertThatThrownBy(() -> enrich.uid("enriched").select(row -> "")).hasMessageContaining("has no table");
        enrich.left(
                facts -> LookupJoin.of(facts.filter(row -> true), table).on(KEY).uid("a"));
        assertThatThrownBy(() -> enrich.select(row -> "")).hasMessageContaining("Table 1 of \"enriched\" is not");
        assertThatThrownBy(() -> enrich.select(row -> "")).hasMessageContaining("make it once");
    }

    private static final class Opened extends RichMapFunction<EnrichedFact<String>, String> {
        private static final long serialVersionUID = 1L;

        private transient String prefix;

        @Override
        public void open(OpenContext context) {
            prefix = "opened ";
        }

        @Override
        public String map(EnrichedFact<String> row) {
            return row.fact().equals("none") ? null : prefix + row.fact();
        }
    }

    /** While the facts are idle, a temporal join's time follows its table. */
    private static PipelineDriver closeOnlyTheSecondJoin(PipelineDriver job) {
        return job.watermark(A, Times.LOADED).watermark(FACTS, 10).idle(FACTS).watermark(B, 100);
    }

    private static Long number(String word) {
        return Long.valueOf(word.substring(word.indexOf(':') + 1));
    }

    private DataStream<String> source(String uid) {
        return env.fromSequence(0, 1)
                .uid(uid + "-numbers")
                .map(number -> "row " + number)
                .uid(uid + "-source");
    }

    private static String edgeInto(StreamGraph graph, String uid) {
        return graph.getStreamNodes().stream()
                .filter(node -> uid.equals(node.getTransformationUID()))
                .flatMap(node -> node.getInEdges().stream())
                .filter(edge -> edge.getTypeNumber() <= 1)
                .map(edge -> edge.getPartitioner().toString())
                .findAny()
                .orElseThrow();
    }

    private static ChangelogTable<String, String> table(DataStream<String> rows, String uid) {
        return ChangelogTable.fromUpserts(rows, Words::key).keepForever().uid(uid + "-table");
    }

    private static Consumer<Wiring> wired(String chain, boolean readsLate) {
        return wiring -> {
            var result = chain(
                    MultiEnrichment.of(wiring.input(FACTS)),
                    chain,
                    uid -> wiring.input(new Inlet<>(uid, Types.STRING)));
            wiring.output(OUT, result.output());
            DataStream<String> late = result.late();
            if (readsLate) {
                wiring.output(LATE, late);
            }
        };
    }

    private static EnrichmentResult<String, String> chain(
            MultiEnrichment<String> enrich, String chain, Function<String, DataStream<String>> sources) {
        List<MultiEnrichment.Input<String>> inputs = new ArrayList<>();
        for (String word : chain.split(" ")) {
            String uid = word.substring(0, 1);
            var table = table(sources.apply(uid), uid);
            KeySelector<EnrichedFact<String>, String> key =
                    word.contains("*") ? row -> uid.isEmpty() ? null : KEY.getKey(row) : KEY;
            MultiEnrichment.Definition<String, String> join = facts -> switch (word.charAt(1)) {
                case 'T' -> TemporalJoin.of(facts, table).on(key).uid(uid);
                case 'L' -> LookupJoin.of(facts, table).on(key).uid(uid);
                default -> LookupJoin.of(facts, table).broadcast(10).on(key).uid(uid);
            };
            inputs.add(word.contains("!") ? enrich.inner(join) : enrich.left(join));
        }
        return enrich.uid("enriched")
                .select(row -> row.fact()
                        + inputs.stream()
                                .map(input -> row.miss(input) == null
                                        ? row.get(input)
                                        : row.miss(input).name())
                                .toList());
    }
}
