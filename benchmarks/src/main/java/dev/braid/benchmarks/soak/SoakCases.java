package dev.braid.benchmarks.soak;

import dev.braid.benchmarks.feed.FeedRow;
import dev.braid.benchmarks.feed.FreshKeysFeed;
import dev.braid.benchmarks.job.JoinWiring;
import dev.braid.benchmarks.job.Pair;
import dev.braid.benchmarks.job.TallySink;
import dev.braid.benchmarks.workload.FlinkSqlJobs;
import dev.braid.join.EnrichedFact;
import dev.braid.join.Enrichment;
import dev.braid.join.IntervalJoin;
import dev.braid.join.LookupJoin;
import dev.braid.join.MultiEnrichment;
import dev.braid.join.MultiJoin;
import dev.braid.join.Pick;
import dev.braid.join.StreamJoin;
import dev.braid.join.TableJoin;
import dev.braid.join.TemporalJoin;
import dev.braid.join.UnboundedJoin;
import dev.braid.join.WindowJoin;
import dev.braid.table.ChangelogTable;
import dev.braid.ttl.Retention;
import dev.braid.ttl.StateSize;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/** The soak's cases, as docs/state.md lists them. */
public final class SoakCases {
    private static final int PERIODS = 20;
    private static final Duration PERIOD = Duration.ofSeconds(10);

    /** Cases that expire by the clock are held to a period of event time in this much of the clock. */
    private static final Duration ON_CLOCK = Duration.ofSeconds(4);

    private static final Retention BY_EVENT_TIME = Retention.eventTime(PERIOD);
    private static final Retention BY_CLOCK = Retention.processingTime(ON_CLOCK);

    /** The same life as {@link #BY_CLOCK} in the feed's time, which its rate is given in. */
    private static final Retention BY_CLOCK_IN_FEED = Retention.processingTime(PERIOD);

    private static final StateSize.Input SIDE = StateSize.Input.of(
                    FreshKeysFeed.KEYS_PER_SECOND, FreshKeysFeed.ROW_BYTES)
            .withKeyBytes(Long.BYTES)
            .withDisorder(FreshKeysFeed.DISORDER);

    /**
     * A temporal join remembers each expired key for one more period. Unlike a lookup, it does not count it as a row.
     */
    private static final StateSize MARKERS = new StateSize(0, smallStates(1).bytes());

    public static final List<SoakCase> ALL = List.of(
            intervalJoins("interval", 1, 1, PERIOD, PERIODS),
            byEventTime(
                    "window",
                    JoinWiring.of((left, right) -> keyed(WindowJoin.of(left, right))
                            .size(PERIOD)
                            .full(SoakCases::either)
                            .output()),
                    StateSize.ofWindowJoin(SIDE, SIDE, PERIOD, Duration.ZERO)),
            byEventTime(
                    "unbounded",
                    unbounded(BY_EVENT_TIME),
                    StateSize.ofUnboundedJoin(SIDE, SIDE, BY_EVENT_TIME, BY_EVENT_TIME, Duration.ZERO)),
            byClock(
                    "unbounded-clock",
                    unbounded(BY_CLOCK),
                    StateSize.ofUnboundedJoin(SIDE, SIDE, BY_CLOCK_IN_FEED, BY_CLOCK_IN_FEED, Duration.ZERO)),
            byEventTime(
                    "primary-key",
                    (left, right) -> TallySink.attachTo(
                            tables(left, right).onPrimaryKey().inner(Pair::of).uid("join")),
                    states(2, BY_EVENT_TIME).plus(smallStates(1))),
            // Its results' versions are remembered by the clock.
            byClock(
                    "foreign-key",
                    (left, right) -> TallySink.attachTo(tables(left, right)
                            .onForeignKey(event -> event.joinKey)
                            .rememberDeletes(ON_CLOCK)
                            .inner(Pair::of)
                            .uid("join")),
                    states(2, BY_EVENT_TIME).plus(smallStates(2))),
            byEventTime("multi", SoakCases::multiJoin, states(2, BY_EVENT_TIME).plus(smallStates(2))),
            byEventTime(
                    "temporal",
                    JoinWiring.of((left, right) -> enriched(TemporalJoin.of(right, table(left, "left")), PERIOD)),
                    states(1, BY_EVENT_TIME).plus(MARKERS)),
            byClock(
                    "lookup",
                    JoinWiring.of((left, right) -> enriched(LookupJoin.of(right, table(left, "left")), ON_CLOCK)),
                    states(1, BY_EVENT_TIME).plus(smallStates(1))),
            byEventTime(
                    "pick",
                    JoinWiring.of((left, right) -> keyed(IntervalJoin.of(left, right))
                            .between(PERIOD.negated(), PERIOD)
                            .pick(Pick.LAST)
                            .explain(Duration.ZERO)
                            .left(SoakCases::either)
                            .output()),
                    // Left rows stay for a period; right rows, and their copies, for the two that the bounds span.
                    states(5, BY_EVENT_TIME)),
            byEventTime(
                    "business-time",
                    JoinWiring.of((left, right) -> enriched(
                            TemporalJoin.of(right, table(left, "left"))
                                    .validAt(fact -> fact.millis, row -> row.millis, PERIOD),
                            PERIOD)),
                    states(1, BY_EVENT_TIME).plus(MARKERS).plus(MARKERS)),
            byEventTime(
                    "by-column",
                    JoinWiring.of((left, right) -> found(
                            TemporalJoin.of(right, table(left, "left")).onColumn(fact -> fact.id, row -> row.id))),
                    states(1, BY_EVENT_TIME).plus(smallStates(2))),
            byEventTime(
                    "by-range",
                    JoinWiring.of((left, right) -> found(TemporalJoin.of(right, table(left, "left"))
                            .inRange(fact -> fact.id, row -> row.id, row -> row.id + 2))),
                    states(1, BY_EVENT_TIME).plus(smallStates(2))),
            byEventTime(
                    "several-tables",
                    JoinWiring.of(SoakCases::severalTables),
                    times(2, states(1, BY_EVENT_TIME).plus(MARKERS))),
            byEventTime(
                    "sql-interval",
                    FlinkSqlJobs.intervalJoin("FULL", PERIOD.negated(), PERIOD).onBraid(),
                    StateSize.ofIntervalJoin(SIDE, SIDE, PERIOD.negated(), PERIOD, Duration.ZERO)),
            byClock(
                    "sql-temporal",
                    FlinkSqlJobs.temporalJoin().withStateTtl(ON_CLOCK).onBraid(),
                    // Flink SQL keeps a key for half as long again as its TTL. Each key also has a deadline.
                    states(1, Retention.processingTime(PERIOD.plus(PERIOD.dividedBy(2))))
                            .plus(MARKERS)),
            byClock(
                    "sql-regular",
                    FlinkSqlJobs.joinOfUpserts("l.joinKey = r.joinKey")
                            .withStateTtl(ON_CLOCK)
                            .onBraid(),
                    // Each side's rows are in the join, and in the ChangelogNormalize before it.
                    states(4, BY_CLOCK_IN_FEED)),
            // An open window has its accumulators, its greatest value and its last result.
            byEventTime(
                    "view-tumbling",
                    SqlWindows.of("TUMBLING (SIZE 10 SECONDS, GRACE PERIOD 0 SECONDS)", "CHANGES"),
                    states(2, BY_EVENT_TIME).plus(smallStates(1))),
            // A row is in two windows, whose results stay for twice as long as the rest.
            byEventTime(
                    "view-hopping",
                    SqlWindows.of(
                            "HOPPING (SIZE 10 SECONDS, ADVANCE BY 5 SECONDS, RETENTION 20 SECONDS, GRACE"
                                    + " PERIOD 0 SECONDS)",
                            "CHANGES"),
                    states(6, BY_EVENT_TIME).plus(smallStates(2))),
            // A final result is never kept. The greatest value stands in its entry's id as well, and a session has
            // a deadline while it is open, and its bounds and another deadline for one more gap.
            byEventTime(
                    "view-sessions",
                    SqlWindows.of("SESSION (10 SECONDS)", "FINAL"),
                    states(1, BY_EVENT_TIME)
                            .plus(smallStates(1))
                            .plus(new StateSize(0, states(1, BY_EVENT_TIME).bytes()))
                            .plus(times(3, MARKERS))),
            byEventTime("event-time-ttl", Keepers.byEventTime(BY_EVENT_TIME), states(3, BY_EVENT_TIME)),
            byClock("clock-ttl", Keepers.byClock(BY_CLOCK), states(5, BY_CLOCK_IN_FEED)),
            // Over 640 MB in one subtask, five times the caches.
            intervalJoins("large", 1, 1, Duration.ofMinutes(20), 2),
            // Over a gigabyte between 32 subtasks, in four slots.
            intervalJoins("many", 8, 4, Duration.ofMinutes(4), 2));

    private SoakCases() {}

    public static SoakCase named(String name) {
        return ALL.stream()
                .filter(each -> each.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("the soak has no case '" + name + "'; choose from "
                        + ALL.stream().map(SoakCase::name).toList()));
    }

    private static SoakCase byEventTime(String name, JoinWiring wiring, StateSize estimate) {
        return new SoakCase(name, wiring, 1, PERIOD, PERIODS, Duration.ZERO, estimate);
    }

    private static SoakCase byClock(String name, JoinWiring wiring, StateSize estimate) {
        return new SoakCase(name, wiring, 1, PERIOD, PERIODS, ON_CLOCK, estimate);
    }

    /** Each join takes all of the input. */
    private static SoakCase intervalJoins(String name, int joins, int parallelism, Duration bound, int periods) {
        JoinWiring wiring = (left, right) -> {
            for (int join = 0; join < joins; join++) {
                TallySink.attachTo(keyed(IntervalJoin.of(left, right), "join-" + join)
                        .between(bound.negated(), bound)
                        .full(SoakCases::either)
                        .output());
            }
        };
        StateSize each = StateSize.ofIntervalJoin(SIDE, SIDE, bound.negated(), bound, Duration.ZERO);
        return new SoakCase(name, wiring, parallelism, bound, periods, Duration.ZERO, times(joins, each));
    }

    private static JoinWiring unbounded(Retention retention) {
        return JoinWiring.of((left, right) -> keyed(UnboundedJoin.of(left, right))
                .retainLeft(retention)
                .retainRight(retention)
                .inner(Pair::of)
                .output());
    }

    private static <S extends Enrichment<FeedRow, Long, FeedRow, S>> DataStream<Pair> enriched(
            S join, Duration markers) {
        return join.on(fact -> fact.joinKey)
                .rememberDeletes(markers)
                .uid("join")
                .inner(Pair::of)
                .output();
    }

    private static DataStream<Pair> found(TemporalJoin<FeedRow, Long, FeedRow> join) {
        return join.rememberDeletes(PERIOD).uid("join").inner(Pair::of).output();
    }

    private static DataStream<Pair> severalTables(DataStream<FeedRow> upserts, DataStream<FeedRow> facts) {
        ChangelogTable<Long, FeedRow> table = table(upserts, "left");
        KeySelector<EnrichedFact<FeedRow>, Long> key = row -> row.fact().joinKey;
        MultiEnrichment<FeedRow> enrich = MultiEnrichment.of(facts).uid("enrich");
        var first = enrich.inner(rows ->
                TemporalJoin.of(rows, table).on(key).rememberDeletes(PERIOD).uid("first"));
        var second = enrich.inner(rows ->
                TemporalJoin.of(rows, table).on(key).rememberDeletes(PERIOD).uid("second"));
        return enrich.select(row -> Pair.of(row.get(first), row.get(second))).output();
    }

    private static TableJoin<Long, FeedRow, Long, FeedRow> tables(DataStream<FeedRow> left, DataStream<FeedRow> right) {
        return TableJoin.of(table(left, "left"), table(right, "right"));
    }

    private static void multiJoin(DataStream<FeedRow> left, DataStream<FeedRow> right) {
        MultiJoin<Long> join = MultiJoin.on(Types.LONG);
        MultiJoin.Input<FeedRow> one = join.inner(table(left, "left"));
        MultiJoin.Input<FeedRow> many = join.inner(table(right, "right"), event -> event.joinKey);
        TallySink.attachTo(
                join.select(rows -> Pair.of(rows.get(one), rows.get(many))).uid("join"));
    }

    private static ChangelogTable<Long, FeedRow> table(DataStream<FeedRow> upserts, String uid) {
        return ChangelogTable.fromUpserts(upserts, event -> event.joinKey)
                .expireAfter(PERIOD)
                .uid(uid);
    }

    private static <S extends StreamJoin<FeedRow, FeedRow, S>> S keyed(S join) {
        return keyed(join, "join");
    }

    private static <S extends StreamJoin<FeedRow, FeedRow, S>> S keyed(S join, String uid) {
        return join.on(event -> event.joinKey, event -> event.joinKey)
                .failOnLate()
                .uid(uid);
    }

    private static Pair either(@Nullable FeedRow left, @Nullable FeedRow right) {
        return left == null ? new Pair() : Pair.of(left, right);
    }

    private static StateSize states(int count, Retention retention) {
        return times(count, StateSize.ofKeyedState(SIDE, retention));
    }

    /** What table operators keep in place of a row: its route, or the digest of its result. */
    private static StateSize smallStates(int count) {
        StateSize.Input small = new StateSize.Input(SIDE.rowsPerSecond(), 16, SIDE.keyBytes(), SIDE.disorder());
        return times(count, StateSize.ofKeyedState(small, BY_EVENT_TIME));
    }

    private static StateSize times(int count, StateSize each) {
        return Collections.nCopies(count, each).stream().reduce(StateSize::plus).orElseThrow();
    }
}
