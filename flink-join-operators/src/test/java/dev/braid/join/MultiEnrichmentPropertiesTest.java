package dev.braid.join;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.common.Times;
import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Emitted;
import dev.braid.join.testing.Inlet;
import dev.braid.join.testing.Outlet;
import dev.braid.join.testing.PipelineDriver;
import dev.braid.join.testing.Wiring;
import dev.braid.table.Change;
import dev.braid.table.ChangelogTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.LongStream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random chains of joins against an oracle that searches every change of every table. A seed decides a whole run. */
class MultiEnrichmentPropertiesTest {
    private static final Inlet<Event> FACTS = new Inlet<>("facts", TypeInformation.of(Event.class));
    private static final Outlet<String> OUT = new Outlet<>("out");
    private static final Outlet<Event> LATE = new Outlet<>("late");
    private static final int KEYS = 6;
    private static final int STEPS = 300;
    private static final int FROM_FACT = -1;

    private enum Kind {
        TEMPORAL,
        LOOKUP,
        BROADCAST
    }

    /** A delete has no name. A row's name starts with the key that it refers to. */
    private record Sent(String key, String name, long time) {}

    static LongStream fewSeeds() {
        return LongStream.range(0, 6);
    }

    static LongStream manySeeds() {
        return LongStream.range(100, 160);
    }

    @ParameterizedTest
    @MethodSource("fewSeeds")
    void aChainEqualsASearchOfEachTable(long seed) {
        new Run(seed, false).check();
    }

    @Tag("long")
    @ParameterizedTest
    @MethodSource("manySeeds")
    void alsoOverManySeedsAndOnRocksDb(long seed) {
        new Run(seed, seed % 15 == 0).check();
    }

    /** A lookup's table does not change once it has loaded, so that arrival decides no result. */
    private static final class Table {
        final String uid;
        final Inlet<Change<String, Event>> inlet;
        final Kind kind;
        final boolean inner;
        final int keyFrom;
        final int loadsAt;
        final List<Sent> changes = new ArrayList<>();
        boolean loaded;
        long closed;

        Table(RandomGenerator random, List<Table> earlier) {
            uid = "t" + earlier.size();
            inlet = new Inlet<>(uid, Change.type(Types.STRING, FACTS.type()));
            kind = List.of(Kind.TEMPORAL, Kind.TEMPORAL, Kind.LOOKUP, Kind.LOOKUP, Kind.BROADCAST)
                    .get(random.nextInt(5));
            inner = random.nextInt(3) == 0;
            keyFrom = !earlier.isEmpty() && random.nextBoolean()
                    ? earlier.get(earlier.size() - 1).keyFrom
                    : random.nextInt(FROM_FACT, earlier.size());
            loadsAt = random.nextInt(60, STEPS - 60);
        }

        Enrichment<EnrichedFact<Event>, String, Event, ?> join(DataStream<EnrichedFact<Event>> facts, Wiring wiring) {
            var table = ChangelogTable.fromChanges(wiring.input(inlet))
                    .keepForever()
                    .uid(uid + "-table");
            return switch (kind) {
                case TEMPORAL -> TemporalJoin.of(facts, table).uid(uid);
                case LOOKUP -> LookupJoin.of(facts, table).uid(uid);
                case BROADCAST -> LookupJoin.of(facts, table).broadcast(100).uid(uid);
            };
        }

        /** A row's name, or a {@link Miss}. */
        Object answer(String key, long time) {
            Sent best = null;
            boolean hadRow = false;
            for (Sent sent : changes) {
                if (sent.key().equals(key)) {
                    hadRow |= sent.name() != null;
                    if (kind != Kind.TEMPORAL
                            || (sent.time() <= time && (best == null || sent.time() >= best.time()))) {
                        best = sent;
                    }
                }
            }
            if (best == null || (kind != Kind.TEMPORAL && !hadRow)) {
                return key == null ? Miss.NULL_KEY : Miss.NO_VERSION_YET;
            }
            return best.name() == null ? Miss.DELETED : best.name();
        }
    }

    private static final class Run {
        private final RandomGenerator random;
        private final boolean rocksDb;
        private final List<Table> tables = new ArrayList<>();
        private final List<Event> onTime = new ArrayList<>();
        private final List<String> late = new ArrayList<>();
        private long factsClosed;

        Run(long seed, boolean rocksDb) {
            this.random = new SplittableRandom(seed);
            this.rocksDb = rocksDb;
            for (int left = random.nextInt(2, 5); left > 0; left--) {
                tables.add(new Table(random, tables));
            }
        }

        void check() {
            try (var job = PipelineDriver.start(options(), this::define)) {
                sendWatermarks(job);
                for (int step = 0; step < STEPS; step++) {
                    act(job, step);
                }
                closeAll(job.release(), 10_000);

                List<Emitted<String>> results = job.take(OUT);
                assertThat(results).noneMatch(Emitted::trailsWatermark);
                assertThat(Words.stamped(results))
                        .containsExactlyInAnyOrderElementsOf(onTime.stream()
                                .map(this::expected)
                                .filter(Objects::nonNull)
                                .toList());
                assertThat(job.take(LATE))
                        .map(fact -> fact.value().name + "@" + fact.timestamp())
                        .containsExactlyInAnyOrderElementsOf(late);
                assertThat(job.outputWatermark(OUT)).isEqualTo(Words.closing(10_000) - tables.size());
                drain(job);
            }
        }

        private void define(Wiring wiring) {
            MultiEnrichment<Event> enrich =
                    MultiEnrichment.of(wiring.input(FACTS)).uid("enriched");
            List<MultiEnrichment.Input<Event>> inputs = new ArrayList<>();
            List<KeySelector<EnrichedFact<Event>, String>> keys = new ArrayList<>();
            keys.add(row -> row.fact().key);
            for (Table table : tables) {
                var key = keys.get(table.keyFrom + 1);
                MultiEnrichment.Definition<Event, Event> join =
                        facts -> table.join(facts, wiring).on(key);
                MultiEnrichment.Input<Event> input = table.inner ? enrich.inner(join) : enrich.left(join);
                inputs.add(input);
                keys.add(row -> row.get(input) == null ? null : Words.key(row.get(input).name));
            }
            EnrichmentResult<Event, String> result = enrich.select(row -> row.fact().name
                    + inputs.stream()
                            .map(input -> row.miss(input) == null
                                    ? row.get(input).name
                                    : row.miss(input).name())
                            .toList());
            wiring.output(OUT, result.output());
            wiring.output(LATE, result.late());
        }

        private String expected(Event fact) {
            List<Object> answers = new ArrayList<>();
            for (Table table : tables) {
                String key = table.keyFrom == FROM_FACT
                        ? fact.key
                        : answers.get(table.keyFrom) instanceof String row ? Words.key(row) : null;
                Object answer = table.answer(key, fact.time);
                if (table.inner && answer instanceof Miss) {
                    return null;
                }
                answers.add(answer);
            }
            return fact.name + answers + "@" + fact.time;
        }

        private void act(PipelineDriver job, int step) {
            for (Table table : tables) {
                if (table.kind != Kind.TEMPORAL && table.loadsAt == step) {
                    table.loaded = true;
                    job.watermark(table.inlet, Times.LOADED);
                }
            }
            Table table = tables.get(random.nextInt(tables.size()));
            int choice = random.nextInt(100);
            if (choice < 30) {
                var fact = new Event(choice < 2 ? null : key(), "f" + step, factsClosed + random.nextInt(1, 40));
                onTime.add(fact);
                job.send(FACTS, fact, fact.time);
            } else if (choice < 33) {
                sendLateFact(job, step);
            } else if (choice < 70 && !table.loaded) {
                String name = choice < 39 ? null : key() + ":v" + step;
                send(job, table, new Sent(key(), name, table.closed + random.nextInt(1, 25)));
            } else if (choice < 85) {
                factsClosed += random.nextInt(6);
                table.closed += random.nextInt(20);
                sendWatermarks(job);
            } else if (choice < 89) {
                job.holdDeliveries().holdMail();
            } else if (choice < 95) {
                for (int left = random.nextInt(60); left > 0; left--) {
                    job.step();
                }
            } else if (choice < 99) {
                job.release();
            } else {
                DriverOptions next = options();
                sendWatermarks(job.restore(options -> next));
            }
        }

        /** Only the first join's closed time counts, and a lookup has none until its table has loaded. */
        private void sendLateFact(PipelineDriver job, int step) {
            Table first = tables.get(0);
            if (first.kind == Kind.TEMPORAL || first.loaded) {
                long closed = first.loaded ? factsClosed : Math.min(factsClosed, first.closed);
                var fact = new Event(key(), "late" + step, closed - random.nextInt(3));
                late.add(fact.name + "@" + fact.time);
                job.release().send(FACTS, fact, fact.time);
            }
        }

        private void send(PipelineDriver job, Table table, Sent sent) {
            table.changes.add(sent);
            Change<String, Event> change = sent.name() == null
                    ? Change.delete(sent.key())
                    : Change.upsert(sent.key(), new Event(sent.key(), sent.name(), sent.time()));
            if (table.kind == Kind.TEMPORAL) {
                job.send(table.inlet, change, sent.time());
            } else {
                job.sendUntimed(table.inlet, change);
            }
        }

        private void sendWatermarks(PipelineDriver job) {
            job.watermark(FACTS, Words.closing(factsClosed));
            tables.stream()
                    .filter(table -> table.kind == Kind.TEMPORAL)
                    .forEach(table -> job.watermark(table.inlet, Words.closing(table.closed)));
        }

        private void closeAll(PipelineDriver job, long time) {
            factsClosed = time;
            tables.forEach(table -> table.closed = time);
            sendWatermarks(job);
        }

        private void drain(PipelineDriver job) {
            for (Table table : tables) {
                for (int key = 0; key < KEYS; key++) {
                    send(job, table, new Sent("k" + key, null, table.closed + 1));
                }
            }
            long later = Duration.ofDays(2).toMillis();
            closeAll(job, later);
            job.processingTime(later);
            assertThat(job.stateEntries()).isEmpty();
            tables.forEach(table ->
                    assertThat(job.metric(table.uid, "braid.table.rowsHeld")).containsOnly(0L));
        }

        private String key() {
            return "k" + random.nextInt(KEYS);
        }

        private DriverOptions options() {
            return Words.on(rocksDb && random.nextBoolean() ? "rocksdb" : "hashmap")
                    .parallelism(random.nextInt(1, 4))
                    .set(PipelineOptions.MAX_PARALLELISM, 8)
                    .objectReuse(random.nextBoolean())
                    .interleaved(random.nextLong());
        }
    }
}
