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
import dev.braid.ttl.BraidOptions;
import dev.braid.ttl.Retention;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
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

/**
 * Joins by business time, with a condition, against an oracle that replays every change for each fact. An event's own
 * time is its business time, or its "valid from".
 */
@PropertyDefaults(shrinking = ShrinkingMode.OFF, edgeCases = EdgeCasesMode.NONE)
class BusinessTimePropertiesTest {
    private static final long NO_LIMIT = 1_000_000;
    private static final Inlet<Event> FACTS = new Inlet<>("facts", TypeInformation.of(Event.class));
    private static final Inlet<Change<String, Event>> TABLE =
            new Inlet<>("table", Change.type(Types.STRING, FACTS.type()));
    private static final Outlet<String> OUT = new Outlet<>("out");
    private static final Outlet<Event> LATE = new Outlet<>("late");

    /** A delete has no row. */
    private record Published(String key, Event row, long time, long version) {}

    private record Asked(Event fact, long time) {}

    @Property(tries = 30, seed = "21")
    void aTemporalJoinEqualsAReplay(@ForAll long seed) {
        new Run(new SplittableRandom(seed), false).check();
    }

    @Property(tries = 12, seed = "22")
    void soDoesALookup(@ForAll long seed) {
        new Run(new SplittableRandom(seed), true).check();
    }

    private static boolean suits(Event fact, Event row) {
        return (fact.name.hashCode() + row.name.hashCode()) % 9 != 0;
    }

    private static final class Run {
        private final RandomGenerator random;
        private final boolean lookup;
        private final boolean versioned;
        private final long ttl;
        private final long maxAge;
        private final long lookBack;
        private final long remembered;
        private final int keys;
        private final List<Published> changes = new ArrayList<>();
        private final List<Asked> waiting = new ArrayList<>();
        private long factsClosed;
        private long tableClosed;

        Run(RandomGenerator random, boolean lookup) {
            this.random = random;
            this.lookup = lookup;
            versioned = random.nextInt(3) == 0;
            // What a lookup's TTL has freed depends on how far its facts have come.
            ttl = lookup || random.nextBoolean() ? NO_LIMIT : 5 + random.nextInt(40);
            maxAge = lookup || random.nextBoolean() ? NO_LIMIT : random.nextInt(60);
            lookBack = random.nextInt(80);
            remembered = lookup ? NO_LIMIT : 1 + random.nextInt(40);
            keys = 1 + random.nextInt(4);
        }

        void check() {
            try (var job = PipelineDriver.start(options(), this::define)) {
                announce(job);
                for (int step = 0; step < 250; step++) {
                    act(job, step);
                    expectDue(job);
                    assertThat(job.outputWatermark(OUT)).isEqualTo(closed());
                }
                factsClosed = Math.max(factsClosed, tableClosed) + 200;
                tableClosed = factsClosed;
                announce(job);
                expectDue(job);
                assertThat(job.metric(Words.UID, "braid.table.rowsHeld").stream()
                                .mapToLong(Long::longValue)
                                .sum())
                        .as("one version of a key outlasts the look back")
                        .isLessThanOrEqualTo(keys);
                factsClosed = 10 * NO_LIMIT;
                tableClosed = factsClosed;
                announce(job);
                assertThat(job.stateEntries()).isEmpty();
            }
        }

        private void define(Wiring wiring) {
            var changed = ChangelogTable.fromChanges(wiring.input(TABLE));
            var table = (versioned ? changed.orderByChangeVersions(Retention.eventTime(Words.ms(NO_LIMIT))) : changed)
                    .expireAfter(Words.ms(ttl))
                    .uid("table");
            if (lookup) {
                wire(wiring, LookupJoin.of(wiring.input(FACTS), table));
            } else {
                wire(wiring, TemporalJoin.of(wiring.input(FACTS), table).maxAge(Words.ms(maxAge)));
            }
        }

        private <S extends Enrichment<Event, String, Event, S>> void wire(Wiring wiring, S join) {
            EnrichmentResult<Event, String> result = join.on(Event::key)
                    .validAt((Event fact) -> fact.time, (Event row) -> row.time, Words.ms(lookBack))
                    .where(BusinessTimePropertiesTest::suits)
                    .rememberDeletes(Words.ms(remembered))
                    .uid(Words.UID)
                    .leftWithReason((fact, row, miss) -> Words.pair(fact.name, row == null ? miss.name() : row.name));
            wiring.output(OUT, result.output());
            wiring.output(LATE, result.late());
        }

        private void act(PipelineDriver job, int step) {
            String key = "k" + random.nextInt(keys);
            int choice = random.nextInt(100);
            if (choice < 40) {
                long time = closed() + 1 + random.nextInt(40);
                var fact = new Event(key, "f" + step, time + 10 - random.nextLong(lookBack + 14));
                waiting.add(new Asked(fact, time));
                job.send(FACTS, fact, time);
            } else if (choice < 76) {
                long time = tableClosed + 1 + random.nextInt(12);
                Event row = choice < 44 ? null : new Event(key, "v" + step, (time + 20 - random.nextInt(90)) / 4 * 4);
                var published = new Published(key, row, time, versioned ? time + random.nextInt(6) : 0);
                changes.add(published);
                Change<String, Event> change = row == null ? Change.delete(key) : Change.upsert(key, row);
                job.send(TABLE, versioned ? change.withVersion(published.version()) : change, time);
            } else {
                if (choice < 87) {
                    factsClosed += random.nextInt(20);
                } else if (choice < 98) {
                    tableClosed += random.nextInt(20);
                } else {
                    DriverOptions next = options();
                    job.restore(options -> next);
                }
                announce(job);
            }
        }

        private void announce(PipelineDriver job) {
            job.watermark(TABLE, lookup ? Times.LOADED : Words.closing(tableClosed));
            job.watermark(FACTS, Words.closing(factsClosed));
        }

        private long closed() {
            return lookup ? factsClosed : Math.min(factsClosed, tableClosed);
        }

        private void expectDue(PipelineDriver job) {
            List<String> answers = new ArrayList<>();
            List<String> setAside = new ArrayList<>();
            for (Asked asked : List.copyOf(waiting)) {
                if (lookup || asked.time() <= tableClosed) {
                    waiting.remove(asked);
                    if (asked.fact().time < asked.time() - lookBack) {
                        setAside.add(asked.fact().name);
                    } else {
                        answers.add(Words.pair(asked.fact().name, answer(asked)) + "@" + asked.time());
                    }
                }
            }
            List<Emitted<String>> results = job.take(OUT);
            assertThat(results).noneMatch(Emitted::trailsWatermark);
            assertThat(Words.stamped(results)).as("%s", changes).containsExactlyInAnyOrderElementsOf(answers);
            assertThat(job.take(LATE)).map(late -> late.value().name).containsExactlyInAnyOrderElementsOf(setAside);
        }

        private String answer(Asked asked) {
            List<Published> seen = new ArrayList<>(changes);
            seen.removeIf(change -> !change.key().equals(asked.fact().key));
            if (!lookup) {
                seen.removeIf(change -> change.time() > asked.time());
                seen.sort(Comparator.comparingLong(Published::time).thenComparingLong(Published::version));
            }
            // One more, so that the time between the last change and the fact can expire the key too.
            seen.add(new Published(null, null, asked.time(), Long.MAX_VALUE));
            List<Event> versions = new ArrayList<>();
            Published last = null;
            Miss ended = Miss.NO_VERSION_YET;
            long endedAt = 0;
            for (Published change : seen) {
                if (last != null && change.version() < last.version()) {
                    continue;
                } else if (last != null && last.row() != null && change.time() > last.time() + ttl) {
                    versions.clear();
                    ended = Miss.TOO_OLD;
                    endedAt = last.time() + ttl + 1;
                }
                if (change.row() != null) {
                    versions.add(change.row());
                } else if (change.key() != null) {
                    versions.clear();
                    ended = Miss.DELETED;
                    endedAt = change.time();
                }
                last = change;
            }
            Event best = null;
            for (Event version : versions) {
                if (version.time <= asked.fact().time && (best == null || version.time >= best.time)) {
                    best = version;
                }
            }
            if (best == null) {
                return (asked.time() > endedAt + remembered ? Miss.NO_VERSION_YET : ended).name();
            } else if (asked.fact().time > best.time + maxAge) {
                return Miss.TOO_OLD.name();
            }
            return suits(asked.fact(), best) ? best.name : Miss.CONDITION_FAILED.name();
        }

        private DriverOptions options() {
            DriverOptions options = Words.on(random.nextInt(60) == 0 ? "rocksdb" : "hashmap")
                    .parallelism(1 + random.nextInt(3))
                    .set(PipelineOptions.MAX_PARALLELISM, 8)
                    .objectReuse(random.nextBoolean());
            return random.nextBoolean()
                    ? options
                    : options.set(BraidOptions.CACHE_SIZE, new MemorySize(1_024))
                            .set(BraidOptions.PAGE_SIZE, new MemorySize(64));
        }
    }
}
