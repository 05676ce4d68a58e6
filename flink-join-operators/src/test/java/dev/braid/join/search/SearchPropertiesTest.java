package dev.braid.join.search;

import static dev.braid.join.search.BandJob.ANSWERS;
import static dev.braid.join.search.BandJob.ASKS;
import static dev.braid.join.search.BandJob.BANDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.join.Enrichment;
import dev.braid.join.LookupJoin;
import dev.braid.join.TemporalJoin;
import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Emitted;
import dev.braid.table.Change;
import dev.braid.table.TableBuilder;
import dev.braid.ttl.BraidOptions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Joins by column and by range against a scan of the table, through disorder, restores and rescaling. */
class SearchPropertiesTest {
    private static final int SEEDS = Integer.getInteger("braid.seeds", 1);
    private static final long START = 1_000;
    private static final long REMEMBERED = 70;
    private static final long TTL = 150;
    private static final long MAX_AGE = 90;

    /** Three ways to find the row, each with few rows and with enough for several levels of summaries. */
    static LongStream seeds() {
        return LongStream.range(0, 6L * SEEDS);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void temporal(long seed) {
        new Run(seed, Kind.TEMPORAL).check(DriverOptions.defaults());
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void lookup(long seed) {
        new Run(seed, Kind.LOOKUP).check(DriverOptions.defaults());
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void broadcast(long seed) {
        new Run(seed, Kind.BROADCAST).check(DriverOptions.defaults());
    }

    /** In this run a fact comes between the end of a loss's span and the timer that frees it. */
    @Test
    void aLossIsForgottenOnTime() {
        new Run(6, Kind.LOOKUP).check(DriverOptions.defaults());
    }

    @Test
    void onRocksDb() {
        new Run(2, Kind.TEMPORAL).check(DriverOptions.defaults().onRocksDb());
    }

    private enum Kind {
        TEMPORAL,
        LOOKUP,
        BROADCAST
    }

    /** A change at a turn: its event time or, in a lookup, the clock. A delete has no band. */
    private record Step(int id, Band band, long turn, long time) {}

    private record Loss(Band band, long turn, String reason) {}

    private static final class Run {
        private final long seed;
        private final Kind kind;
        private final SplittableRandom random;
        private final boolean byColumn;
        private final boolean byRange;
        private final int ids;
        private final int groups;
        private final int values;
        private final int copies;
        private final boolean expires;
        private final boolean limitsAge;
        private final boolean hasCondition;
        private final long grace;
        private final long history;
        private final List<Step> steps = new ArrayList<>();
        private final Map<Ask, Long> asked = new HashMap<>();
        private final List<String> expected = new ArrayList<>();
        private long tableTime = START;
        private long factTime = START;
        private long clock;
        private BandJob job;

        Run(long seed, Kind kind) {
            this.seed = seed;
            this.kind = kind;
            random = new SplittableRandom(3 * seed + kind.ordinal());
            byColumn = seed % 3 != 1;
            byRange = seed % 3 != 0;
            boolean large = seed / 3 % 2 == 1;
            ids = large ? 500 : 10;
            groups = byRange ? 2 : ids;
            values = large ? 3_000 : 8;
            copies = byColumn || kind == Kind.BROADCAST ? 0 : random.nextInt(4);
            boolean temporal = kind == Kind.TEMPORAL;
            expires = temporal && random.nextInt(3) == 0;
            limitsAge = temporal && random.nextInt(3) == 0;
            hasCondition = random.nextInt(3) == 0;
            grace = temporal ? 15 * random.nextInt(2) : 0;
            history = temporal ? 20 * random.nextInt(2) : 0;
        }

        void check(DriverOptions backend) {
            DriverOptions options = backend.restoreBetweenInputs(false)
                    .parallelism(1 + random.nextInt(3))
                    .objectReuse(random.nextBoolean())
                    .interleaved(random.nextLong())
                    .set(BraidOptions.PAGE_SIZE, new MemorySize(random.nextBoolean() ? 128 : 2048))
                    .set(BraidOptions.CACHE_SIZE, new MemorySize(random.nextBoolean() ? 16_384 : 1 << 20))
                    .set(PipelineOptions.MAX_PARALLELISM, 4);
            try (BandJob started = new BandJob(options, this::join)) {
                job = started;
                for (int id = 0; id < ids; id++) {
                    Band band = band(id);
                    steps.add(new Step(id, band, Long.MIN_VALUE, START));
                    job.driver.send(BANDS, Change.upsert(id, band).asSnapshot(), START);
                }
                job.watermark(START);
                for (int step = 0; step < 400; step++) {
                    if (step % 150 == 100) {
                        int parallelism = 1 + random.nextInt(4);
                        job.driver.restore(next -> next.parallelism(parallelism));
                    }
                    act();
                }
                drain();
            }
        }

        private Enrichment<Ask, ?, Band, ?> join(DataStream<Ask> asks, TableBuilder<Integer, Band> builder) {
            var bands = (expires ? builder.expireAfter(Duration.ofMillis(TTL)) : builder.keepForever()).uid("bands");
            Enrichment<Ask, ?, Band, ?> join;
            if (kind == Kind.TEMPORAL) {
                var temporal = TemporalJoin.of(asks, bands).history(Duration.ofMillis(history));
                join = limitsAge ? temporal.maxAge(Duration.ofMillis(MAX_AGE)) : temporal;
            } else {
                var lookup = LookupJoin.of(asks, bands);
                join = kind == Kind.BROADCAST ? lookup.broadcast(10_000) : lookup;
            }
            join.grace(Duration.ofMillis(grace));
            join.rememberDeletes(Duration.ofMillis(REMEMBERED));
            if (byColumn) {
                join.onColumn(Ask::group, Band::group);
            }
            if (byRange) {
                join.inRange(Ask::value, Band::from, Band::until);
            }
            if (copies > 0) {
                join.copies(copies);
            }
            if (hasCondition) {
                join.where((ask, band) -> (ask.id() + band.id()) % 4 != 0);
            }
            return join;
        }

        private void act() {
            if (kind == Kind.TEMPORAL) {
                job.driver.holdDeliveries().holdMail();
            }
            int choice = random.nextInt(100);
            if (choice < 8) {
                tableTime += random.nextInt(30);
                job.driver.watermark(BANDS, tableTime);
            } else if (choice < 16) {
                factTime += random.nextInt(30);
                clock += random.nextInt(30);
                job.driver.watermark(ASKS, factTime).processingTime(clock);
            } else if (choice < 55) {
                for (int left = 1 + ids / 100; left > 0; left--) {
                    int id = random.nextInt(ids);
                    change(id, random.nextInt(3) == 0 ? null : band(id), near(tableTime - grace));
                }
            } else {
                ask(near(factTime - grace - history));
                ask(near(factTime - grace - history));
            }
            for (int left = random.nextInt(24); left > 0; left--) {
                job.driver.step();
            }
        }

        /** Half of the times are multiples of five, so that many are equal. */
        private long near(long least) {
            long time = least + random.nextInt(50);
            return random.nextBoolean() ? time + 5 - time % 5 : time;
        }

        private Band band(int id) {
            long from = random.nextInt(values) - 2;
            long until = from + random.nextInt(random.nextInt(60) == 0 ? values : 6);
            return new Band(
                    id,
                    group(),
                    random.nextInt(ids) == 0 ? null : (Long) from,
                    random.nextInt(2 * ids) == 0 ? null : (Long) until,
                    steps.size());
        }

        private Integer group() {
            return random.nextInt(15) == 0 ? null : (Integer) random.nextInt(groups);
        }

        private void change(int id, Band band, long time) {
            steps.add(new Step(id, band, kind == Kind.TEMPORAL ? time : clock, time));
            job.driver.send(BANDS, band == null ? Change.delete(id) : Change.upsert(id, band), time);
        }

        private void ask(long time) {
            Long value = random.nextInt(20) == 0 ? null : (Long) (random.nextLong(values + 6) - 3);
            Ask ask = new Ask(asked.size(), group(), value);
            asked.put(ask, time);
            job.driver.send(ASKS, ask, time);
            if (kind != Kind.TEMPORAL) {
                // By the clock, what is exactly as old as its span is over.
                expected.add(time + " " + ask.id() + ": " + answer(ask, clock, REMEMBERED - 1));
            }
        }

        private void drain() {
            long last = Math.max(tableTime, factTime) + 100;
            for (int id = 0; id < ids; id++) {
                change(id, null, last);
            }
            job.driver.release();
            job.watermark(last + 1_000).driver.processingTime(clock + 1_000);
            if (kind == Kind.TEMPORAL) {
                asked.forEach(
                        (ask, time) -> expected.add(time + " " + ask.id() + ": " + answer(ask, time, REMEMBERED)));
            }
            List<Emitted<String>> emitted = job.driver.take(ANSWERS);
            assertThat(emitted)
                    .as("seed %d", seed)
                    .noneMatch(Emitted::trailsWatermark)
                    .map(each -> each.timestamp() + " " + each.value())
                    .containsExactlyInAnyOrderElementsOf(expected);
            assertThat(job.driver.stateEntries()).as("seed %d", seed).isEmpty();
            assertThat(job.metric("table.rowsHeld") + job.metric("gone.rowsHeld"))
                    .isZero();
        }

        private String answer(Ask ask, long now, long remembered) {
            if ((byColumn && ask.group() == null) || (byRange && ask.value() == null)) {
                return "NULL_KEY";
            }
            List<Loss> losses = new ArrayList<>();
            Comparator<Band> best = byRange
                    ? Comparator.comparingLong(Band::start).reversed().thenComparingLong(Band::end)
                    : (one, other) -> 0;
            List<Step> rows = fold(now, losses).values().stream()
                    .filter(row -> fits(ask, row.band()))
                    .sorted(Comparator.comparing(Step::band, best))
                    .toList();
            if (rows.isEmpty()) {
                return reason(losses.stream()
                        .filter(loss -> fits(ask, loss.band()) && now <= loss.turn() + remembered)
                        .sorted(Comparator.comparing(Loss::band, best).thenComparingLong(loss -> -loss.turn()))
                        .toList());
            }
            Step row = rows.get(0);
            if (rows.size() > 1 && best.compare(row.band(), rows.get(1).band()) == 0) {
                return "AMBIGUOUS";
            } else if (limitsAge && now - row.time() > MAX_AGE) {
                return "TOO_OLD";
            }
            return hasCondition && (ask.id() + row.id()) % 4 == 0
                    ? "CONDITION_FAILED"
                    : row.id() + "." + row.band().stamp();
        }

        private static String reason(List<Loss> bestFirst) {
            return bestFirst.isEmpty() ? "NO_VERSION_YET" : bestFirst.get(0).reason();
        }

        /** The rows at a turn. Of losses at one turn, a delete is listed ahead of an expiry, which it outranks. */
        private Map<Integer, Step> fold(long now, List<Loss> losses) {
            Map<Integer, Step> rows = new HashMap<>();
            steps.stream()
                    .filter(step -> step.turn() <= now)
                    .sorted(Comparator.comparingLong(Step::turn))
                    .forEach(step -> {
                        Step old = step.band() == null ? rows.remove(step.id()) : rows.put(step.id(), step);
                        if (old != null
                                && !hasExpired(old, step.turn(), losses)
                                && !samePlace(old.band(), step.band())) {
                            losses.add(0, new Loss(old.band(), step.turn(), "DELETED"));
                        }
                    });
            rows.values().removeIf(row -> hasExpired(row, now, losses));
            return rows;
        }

        private boolean hasExpired(Step row, long now, List<Loss> losses) {
            return expires
                    && now > row.time() + TTL
                    && losses.add(new Loss(row.band(), row.time() + TTL + 1, "TOO_OLD"));
        }

        private boolean samePlace(Band old, Band now) {
            return now != null
                    && (!byColumn || Objects.equals(old.group(), now.group()))
                    && (!byRange || (old.start() == now.start() && old.end() == now.end()));
        }

        private boolean fits(Ask ask, Band band) {
            return (!byColumn || ask.group().equals(band.group())) && (!byRange || band.holds(ask.value()));
        }
    }
}
