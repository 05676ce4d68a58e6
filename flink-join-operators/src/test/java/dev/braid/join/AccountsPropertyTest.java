package dev.braid.join;

import static dev.braid.join.Words.STEADY;
import static dev.braid.join.Words.ms;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.common.JobStoppedException;
import dev.braid.join.testing.Emitted;
import dev.braid.join.testing.Inlet;
import dev.braid.join.testing.Outlet;
import dev.braid.join.testing.PipelineDriver;
import dev.braid.join.testing.Wiring;
import dev.braid.table.ChangelogTable;
import dev.braid.ttl.Retention;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.statistics.Statistics;
import net.jqwik.api.statistics.StatisticsReport;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * Every row that goes into a join is in a result, rightly unmatched, in an output that the job reads, or in a count
 * that the user has accepted. Otherwise the job has stopped and named it, and resumes with the remedy that it gave.
 */
class AccountsPropertyTest {
    private static final TypeInformation<Event> EVENTS = TypeInformation.of(Event.class);
    private static final Inlet<Event> LEFT = new Inlet<>("left", EVENTS);
    private static final Inlet<Event> RIGHT = new Inlet<>("right", EVENTS);
    private static final Outlet<Event> RESULTS = new Outlet<>("results");
    private static final Outlet<Event> ASIDE = new Outlet<>("aside");
    private static final long SPAN = 20;

    enum Kind {
        INTERVAL,
        WINDOW,
        UNBOUNDED,
        TEMPORAL,
        LOOKUP,
        BROADCAST;

        boolean enriches() {
            return compareTo(TEMPORAL) >= 0;
        }
    }

    /** Each is the text by which a stop offers it. */
    enum Remedy {
        LATE("late()"),
        LATE_LEFT("lateLeft()"),
        LATE_RIGHT("lateRight()"),
        DROP_LATE("dropLate()"),
        OVERFLOW_LEFT("overflowLeft()"),
        OVERFLOW_RIGHT("overflowRight()");

        final String offer;

        Remedy(String offer) {
            this.offer = offer;
        }
    }

    @Property(tries = 90, seed = "1", shrinking = ShrinkingMode.OFF, edgeCases = EdgeCasesMode.NONE)
    @StatisticsReport(StatisticsReport.StatisticsReportMode.OFF)
    void everyRowIsAccountedFor(@ForAll Kind kind, @ForAll long seed) {
        Run run = new Run(kind, new SplittableRandom(seed));
        run.check();
        Statistics.collect(run.stops > 0 && !run.aside.isEmpty());
        Statistics.coverage(coverage -> coverage.check(true).count(runs -> runs >= 30));
    }

    private static final class Run {
        private final Kind kind;
        private final RandomGenerator random;
        private final Set<Remedy> remedies = EnumSet.noneOf(Remedy.class);
        private final long cap;
        private final List<Event> lefts = new ArrayList<>();
        private final List<Event> rights = new ArrayList<>();
        private final Set<String> aside = new HashSet<>();
        private final Set<String> counted = new HashSet<>();
        private PipelineDriver job;
        private int stops;

        Run(Kind kind, RandomGenerator random) {
            this.kind = kind;
            this.random = random;
            this.cap = random.nextBoolean() ? 2 : 1_000;
        }

        void check() {
            try (var driver = PipelineDriver.start(STEADY.parallelism(1 + random.nextInt(3)), this::wire)) {
                job = driver;
                for (long now = 0; now < 150; now++) {
                    Inlet<Event> input = random.nextBoolean() ? LEFT : RIGHT;
                    int dice = random.nextInt(100);
                    if (dice < 70) {
                        String key = input == LEFT && random.nextInt(12) == 0 ? null : "k" + random.nextInt(4);
                        long delay = random.nextInt(8) == 0 ? random.nextInt(60) : random.nextInt(5);
                        send(input, new Event(key, "<" + input.name() + now + ">", now - delay));
                    } else if (dice < 95) {
                        job.watermark(input, now - 5);
                    } else if (dice < 98) {
                        job.idle(input);
                    } else {
                        job.restore();
                    }
                }
                job.end(LEFT).end(RIGHT);
                balance(job.take(RESULTS).stream().map(row -> row.value().name).toList());
            }
        }

        private void send(Inlet<Event> input, Event row) {
            (input == LEFT ? lefts : rights).add(row);
            long lateBefore = lateCount();
            try {
                job.send(input, row, row.time);
            } catch (JobStoppedException stop) {
                stops++;
                assertThat(stop.getMessage()).contains(row.name);
                List<Remedy> offered = EnumSet.allOf(Remedy.class).stream()
                        .filter(remedy -> stop.getMessage().contains(remedy.offer))
                        .toList();
                assertThat(offered).isNotEmpty().noneMatch(remedies::contains);
                remedies.add(offered.get(random.nextInt(3) == 0 ? offered.size() - 1 : 0));
                job.upgrade(this::wire).send(input, row, row.time);
            }
            List<Emitted<Event>> setAside = job.take(ASIDE);
            setAside.forEach(each -> assertThat(aside.add(each.value().name)).isTrue());
            if (setAside.isEmpty() && lateCount() > lateBefore) {
                assertThat(remedies).contains(Remedy.DROP_LATE);
                counted.add(row.name);
            }
        }

        private long lateCount() {
            return (kind.enriches() ? List.of("fact") : List.of("left", "right"))
                    .stream()
                            .flatMap(side -> job.metric(Words.UID, "braid." + side + ".rowsLate").stream())
                            .mapToLong(Long::longValue)
                            .sum();
        }

        /** The results are exactly those of the rows that were not set aside. */
        private void balance(List<String> results) {
            List<List<Event>> sides = List.of(lefts, rights);
            sides.forEach(rows -> rows.removeIf(row -> aside.contains(row.name) || counted.contains(row.name)));
            if (kind.enriches()) {
                assertThat(results)
                        .containsExactlyInAnyOrderElementsOf(
                                lefts.stream().map(row -> row.name).toList());
                return;
            }
            List<String> expected = new ArrayList<>();
            Set<Event> matched = new HashSet<>();
            for (Event left : lefts) {
                for (Event right : rights) {
                    if (right.key.equals(left.key) && pair(left.time, right.time)) {
                        expected.add(Event.pair(left, right).name);
                        matched.addAll(List.of(left, right));
                    }
                }
            }
            if (kind != Kind.UNBOUNDED) {
                lefts.stream()
                        .filter(row -> !matched.contains(row))
                        .forEach(row -> expected.add(Event.pair(row, null).name));
                rights.stream()
                        .filter(row -> !matched.contains(row))
                        .forEach(row -> expected.add(Event.pair(null, row).name));
            }
            assertThat(results).containsExactlyInAnyOrderElementsOf(expected);
        }

        private boolean pair(long left, long right) {
            return kind == Kind.WINDOW
                    ? Math.floorDiv(left, SPAN) == Math.floorDiv(right, SPAN)
                    : Math.abs(left - right) <= SPAN;
        }

        private void wire(Wiring wiring) {
            DataStream<Event> left = wiring.input(LEFT);
            DataStream<Event> right = wiring.input(RIGHT);
            DataStream<Event> read = left.filter(row -> false);
            if (kind.enriches()) {
                var table = ChangelogTable.fromUpserts(right, Event::key)
                        .keepForever()
                        .uid("table");
                var result = switch (kind) {
                    case TEMPORAL -> enrich(TemporalJoin.of(left, table));
                    case LOOKUP -> enrich(LookupJoin.of(left, table));
                    default -> enrich(LookupJoin.of(left, table).broadcast(100));
                };
                wiring.output(RESULTS, result.output());
                read = with(read, Remedy.LATE, result.late());
            } else {
                var result = switch (kind) {
                    case INTERVAL ->
                        told(IntervalJoin.of(left, right))
                                .between(ms(-SPAN), ms(SPAN))
                                .full(Event::pair);
                    case WINDOW ->
                        told(WindowJoin.of(left, right)).size(ms(SPAN)).full(Event::pair);
                    default ->
                        told(UnboundedJoin.of(left, right))
                                .retainLeft(Retention.eventTime(ms(SPAN)))
                                .retainRight(Retention.eventTime(ms(SPAN)))
                                .inner(Event::pair);
                };
                wiring.output(RESULTS, result.output());
                read = with(read, Remedy.LATE_LEFT, result.lateLeft());
                read = with(read, Remedy.LATE_RIGHT, result.lateRight());
                read = with(read, Remedy.OVERFLOW_LEFT, result.overflowLeft());
                read = with(read, Remedy.OVERFLOW_RIGHT, result.overflowRight());
            }
            wiring.output(ASIDE, read);
        }

        private DataStream<Event> with(DataStream<Event> read, Remedy remedy, DataStream<Event> output) {
            return remedies.contains(remedy) ? read.union(output) : read;
        }

        private <J extends StreamJoin<Event, Event, J>> J told(J join) {
            join.on(Event::key, Event::key).maxRowsPerKey(cap, Overflow.DIVERT).uid(Words.UID);
            return remedies.contains(Remedy.DROP_LATE) ? join.dropLate() : join;
        }

        private <J extends Enrichment<Event, String, Event, J>> EnrichmentResult<Event, Event> enrich(J join) {
            join.on(Event::key).uid(Words.UID);
            return (remedies.contains(Remedy.DROP_LATE) ? join.dropLate() : join).left((fact, row) -> fact);
        }
    }
}
