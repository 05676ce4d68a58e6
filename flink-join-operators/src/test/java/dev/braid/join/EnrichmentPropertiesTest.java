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
import dev.braid.table.TableBuilder;
import dev.braid.ttl.BraidOptions;
import dev.braid.ttl.Retention;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.ShrinkingMode;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.PipelineOptions;

/** Both joins against oracles that keep every change and search them all. One number decides a whole run. */
@PropertyDefaults(shrinking = ShrinkingMode.OFF, edgeCases = EdgeCasesMode.NONE)
class EnrichmentPropertiesTest {
    private static final long NO_LIMIT = 1_000_000;
    private static final Inlet<Event> FACTS = new Inlet<>("facts", TypeInformation.of(Event.class));
    private static final Inlet<Change<String, Event>> TABLE =
            new Inlet<>("table", Change.type(Types.STRING, FACTS.type()));
    private static final Outlet<String> OUT = new Outlet<>("out");
    private static final Outlet<Event> LATE = new Outlet<>("late");

    /** A change as the oracles keep it. A delete has no name. */
    private record Sent(String key, String name, long time, long version, boolean snapshot) {
        long from() {
            return snapshot ? Long.MIN_VALUE : time;
        }

        Change<String, Event> change(boolean versioned) {
            Change<String, Event> change =
                    name == null ? Change.delete(key) : Change.upsert(key, new Event(key, name, time));
            change = versioned ? change.withVersion(version) : change;
            return snapshot ? change.asSnapshot() : change;
        }
    }

    @Property(tries = 60, seed = "11")
    void aTemporalJoinEqualsASearchOfAllVersions(@ForAll long seed) {
        new TemporalRun(new SplittableRandom(seed), false).check();
    }

    @Property(tries = 3, seed = "12")
    void alsoOnRocksDb(@ForAll long seed) {
        new TemporalRun(new SplittableRandom(seed), true).check();
    }

    @Property(tries = 40, seed = "13")
    void aLookupEqualsAMap(@ForAll boolean broadcast, @ForAll long seed) {
        RandomGenerator random = new SplittableRandom(seed);
        boolean versioned = random.nextBoolean();
        int loadsAt = random.nextInt(120);
        Map<String, Sent> rows = new HashMap<>();
        Set<String> everHadARow = new HashSet<>();
        List<Event> waiting = new ArrayList<>();
        try (var job = PipelineDriver.start(options(random, false), wiring -> {
            var join = LookupJoin.of(
                    wiring.input(FACTS), table(wiring, versioned).keepForever().uid("table"));
            wire(wiring, broadcast ? join.broadcast(100) : join);
        })) {
            for (int step = 0; step < 200; step++) {
                String key = "k" + random.nextInt(8);
                if (step == loadsAt) {
                    job.watermark(TABLE, Times.LOADED);
                } else if (random.nextInt(30) == 0) {
                    restore(job, random, false);
                } else if (random.nextBoolean()) {
                    var sent = new Sent(
                            key, random.nextInt(3) == 0 ? null : "v" + step, 0, step + random.nextInt(40), false);
                    if (!versioned
                            || !rows.containsKey(key)
                            || sent.version() >= rows.get(key).version()) {
                        rows.put(key, sent);
                        if (sent.name() != null) {
                            everHadARow.add(key);
                        }
                    }
                    job.sendUntimed(TABLE, sent.change(versioned));
                } else {
                    waiting.add(new Event(random.nextInt(12) == 0 ? null : key, "f" + step, 0));
                    job.sendUntimed(FACTS, waiting.get(waiting.size() - 1));
                }
                List<String> due = new ArrayList<>();
                while (step >= loadsAt && !waiting.isEmpty()) {
                    Event fact = waiting.remove(0);
                    String row = rows.containsKey(fact.key) ? rows.get(fact.key).name() : null;
                    Miss miss = everHadARow.contains(fact.key) ? Miss.DELETED : Miss.NO_VERSION_YET;
                    due.add(Words.pair(
                            fact.name, row != null ? row : (fact.key == null ? Miss.NULL_KEY : miss).name()));
                }
                assertThat(job.take(OUT))
                        .as("step %d", step)
                        .map(Emitted::value)
                        .containsExactlyInAnyOrderElementsOf(due);
            }
            rows.keySet().forEach(key -> job.sendUntimed(TABLE, Change.delete(key)));
            job.processingTime(Duration.ofDays(2).toMillis());
            assertThat(job.metric(Words.UID, "braid.table.rowsHeld")).containsOnly(0L);
            assertThat(job.metric(Words.UID, "braid.gone.rowsHeld")).containsOnly(0L);
            if (!versioned) {
                assertThat(job.stateEntries()).isEmpty();
            }
        }
    }

    private static final class TemporalRun {
        private final RandomGenerator random;
        private final boolean rocksDb;
        private final boolean versioned;
        private final long maxAge;
        private final long ttl;
        private final long remembered;
        private final long history;
        private final long grace;
        private final int keys;
        private final List<Sent> changes = new ArrayList<>();
        private final List<Event> waiting = new ArrayList<>();
        private long factsClosed = -1_000;
        private long tableClosed = -1_000;

        TemporalRun(RandomGenerator random, boolean rocksDb) {
            this.random = random;
            this.rocksDb = rocksDb;
            versioned = random.nextInt(3) == 0;
            maxAge = random.nextBoolean() ? NO_LIMIT : random.nextInt(40);
            ttl = random.nextBoolean() ? NO_LIMIT : 1 + random.nextInt(40);
            remembered = 1 + random.nextInt(40);
            history = random.nextBoolean() ? 0 : random.nextInt(30);
            grace = random.nextBoolean() ? 0 : random.nextInt(10);
            keys = 1 + random.nextInt(6);
        }

        void check() {
            try (var job = PipelineDriver.start(options(random, rocksDb), this::define)) {
                for (int key = random.nextInt(keys + 1); key < keys; key++) {
                    send(job, new Sent("k" + key, "s" + key, tableClosed + random.nextInt(50), 0, true));
                }
                closeFacts(job, factsClosed);
                closeTable(job, tableClosed);
                for (int step = 0; step < 250; step++) {
                    act(job, step);
                    expectDue(job, step);
                    assertThat(job.outputWatermark(OUT)).isEqualTo(closed());
                }
                closeTable(job, 10 * NO_LIMIT);
                closeFacts(job, 10 * NO_LIMIT);
                expectDue(job, -1);
                assertThat(job.stateEntries()).isEmpty();
            }
        }

        private void define(Wiring wiring) {
            var table = table(wiring, versioned).expireAfter(Words.ms(ttl)).uid("table");
            wire(
                    wiring,
                    TemporalJoin.of(wiring.input(FACTS), table)
                            .maxAge(Words.ms(maxAge))
                            .history(Words.ms(history))
                            .grace(Words.ms(grace))
                            .rememberDeletes(Words.ms(remembered)));
        }

        private void act(PipelineDriver job, int step) {
            String key = "k" + random.nextInt(keys);
            int choice = random.nextInt(100);
            if (choice < 40) {
                var fact = new Event(choice == 0 ? null : key, "f" + step, closed() - 2 + random.nextInt(60));
                job.send(FACTS, fact, fact.time);
                boolean late = fact.time <= closed();
                assertThat(job.take(LATE)).hasSize(late ? 1 : 0);
                if (!late) {
                    waiting.add(fact);
                }
            } else if (choice < 75) {
                long time = tableClosed + 1 + random.nextInt(25);
                send(job, new Sent(key, choice < 48 ? null : "v" + step, time, time + random.nextInt(12), false));
            } else if (choice < 86) {
                closeFacts(job, factsClosed + random.nextInt(20));
            } else if (choice < 97) {
                closeTable(job, tableClosed + random.nextInt(20));
            } else {
                restore(job, random, rocksDb);
                closeFacts(job, factsClosed);
                closeTable(job, tableClosed);
            }
        }

        private void send(PipelineDriver job, Sent sent) {
            changes.add(sent);
            job.send(TABLE, sent.change(versioned), sent.time());
        }

        private void closeFacts(PipelineDriver job, long time) {
            factsClosed = time;
            job.watermark(FACTS, time + grace + history + 1);
        }

        private void closeTable(PipelineDriver job, long time) {
            tableClosed = time;
            job.watermark(TABLE, time + grace + 1);
        }

        private long closed() {
            return Math.min(factsClosed, tableClosed);
        }

        private void expectDue(PipelineDriver job, int step) {
            List<Event> due = waiting.stream()
                    .filter(fact -> fact.key == null || fact.time <= tableClosed)
                    .toList();
            waiting.removeAll(due);
            List<Emitted<String>> results = job.take(OUT);
            assertThat(results).noneMatch(Emitted::trailsWatermark);
            assertThat(Words.stamped(results))
                    .as("step %d after %s", step, changes)
                    .containsExactlyInAnyOrderElementsOf(due.stream()
                            .map(fact -> Words.pair(fact.name, answer(fact)) + "@" + fact.time)
                            .toList());
        }

        private String answer(Event fact) {
            if (fact.key == null) {
                return Miss.NULL_KEY.name();
            }
            Comparator<Sent> rank = Comparator.<Sent, Boolean>comparing(sent -> !sent.snapshot())
                    .thenComparingLong(sent -> versioned ? sent.version() : 0)
                    .thenComparingLong(Sent::from);
            Sent best = null;
            for (Sent sent : changes) {
                if (sent.key().equals(fact.key)
                        && sent.from() <= fact.time
                        && (best == null || rank.compare(sent, best) >= 0)) {
                    best = sent;
                }
            }
            if (best == null || fact.time - best.time() > remembered + (best.name() == null ? 0 : ttl)) {
                return Miss.NO_VERSION_YET.name();
            } else if (best.name() == null) {
                return Miss.DELETED.name();
            }
            return fact.time - best.time() > Math.min(ttl, maxAge) ? Miss.TOO_OLD.name() : best.name();
        }
    }

    private static TableBuilder<String, Event> table(Wiring wiring, boolean versioned) {
        var table = ChangelogTable.fromChanges(wiring.input(TABLE));
        return versioned ? table.orderByChangeVersions(Retention.eventTime(Words.ms(NO_LIMIT))) : table;
    }

    private static <S extends Enrichment<Event, String, Event, S>> void wire(Wiring wiring, S join) {
        EnrichmentResult<Event, String> result = join.on(Event::key)
                .uid(Words.UID)
                .leftWithReason((fact, row, miss) -> Words.pair(fact.name, row == null ? miss.name() : row.name));
        wiring.output(OUT, result.output());
        wiring.output(LATE, result.late());
    }

    private static DriverOptions options(RandomGenerator random, boolean rocksDb) {
        DriverOptions options = Words.on(rocksDb && random.nextBoolean() ? "rocksdb" : "hashmap")
                .parallelism(1 + random.nextInt(3))
                .set(PipelineOptions.MAX_PARALLELISM, 8)
                .objectReuse(random.nextBoolean());
        return random.nextBoolean()
                ? options
                : options.set(BraidOptions.CACHE_SIZE, new MemorySize(1_024))
                        .set(BraidOptions.PAGE_SIZE, new MemorySize(64));
    }

    private static void restore(PipelineDriver job, RandomGenerator random, boolean rocksDb) {
        DriverOptions next = options(random, rocksDb);
        job.restore(options -> next);
    }
}
