package dev.braid.benchmarks.workload;

import dev.braid.benchmarks.feed.CountingFeed;
import dev.braid.benchmarks.feed.FourTablesFeed;
import dev.braid.benchmarks.feed.HotKeysFeed;
import dev.braid.benchmarks.feed.LookupFeed;
import dev.braid.benchmarks.feed.OrdersFeed;
import dev.braid.benchmarks.feed.UpsertsFeed;
import dev.braid.benchmarks.feed.VersionsFeed;
import dev.braid.benchmarks.job.JoinWiring;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.flink.configuration.MemorySize;

/** The workloads, as docs/performance.md defines them. */
public final class Workloads {
    private static final MemorySize MEMORY = MemorySize.ofMebiBytes(512);
    private static final MemorySize LESS_MEMORY = MemorySize.ofMebiBytes(256);
    private static final Duration MINUTE = Duration.ofMinutes(1);

    /** The window of each form of {@code orders}, which sets how much state it holds. */
    private static final Map<String, Duration> WINDOWS = Map.of(
            "small-state", Duration.ofMillis(38_500),
            "orders", MINUTE,
            "big-state", Duration.ofMinutes(10),
            "huge-state", Duration.ofSeconds(4_000));

    private static final int TABLE_ROWS = 10_000_000;
    private static final int UPDATES_PER_ROUND = 1_000;

    private static final Duration NEXMARK_FILL = Duration.ofSeconds(40);
    private static final FlinkSqlJob ORDERS_LEFT = FlinkSqlJobs.intervalJoin("LEFT", Duration.ZERO, MINUTE);

    public static final List<Workload> ALL = Stream.of(
                    Stream.of(
                            orders(),
                            orders().timedAs("-paced", Mode.PACED),
                            orders().timedAs("-parallel", Mode.REPLAY_IN_PARALLEL),
                            ordersLeft(),
                            ownFunction(),
                            resized("small-state", Mode.REPLAY),
                            resized("big-state", Mode.REPLAY_OF_LARGE_STATE),
                            hugeState(),
                            hugeState().withoutSpill(),
                            bigTable(),
                            bigTable().load(endOfRound(TABLE_ROWS, UPDATES_PER_ROUND, 0)),
                            hotKeys(),
                            temporal(),
                            foreignKey(),
                            fourTables()),
                    ViewQuery.ALL.stream().map(Workloads::view),
                    inFlinkSql())
            .flatMap(some -> some)
            .toList();

    private Workloads() {}

    public static Workload named(String name) {
        return ALL.stream()
                .filter(workload -> workload.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("there is no workload '" + name + "'; choose from "
                        + ALL.stream().map(Workload::name).toList()));
    }

    /** The workloads that a word of the command line stands for: a group of them, or the one of that name. */
    public static List<Workload> matching(String word) {
        return switch (word) {
            case "flink-sql" -> ALL.stream().filter(Workload::isFlinkSql).toList();
            case "nexmark-joins" ->
                ALL.stream().filter(each -> each.name().startsWith("nexmark-")).toList();
            default -> List.of(named(word));
        };
    }

    /** The orders that the workload holds, if it is {@code orders} with some window. */
    public static Optional<Long> liveOrders(String name) {
        return Optional.ofNullable(WINDOWS.get(name)).map(OrdersFeed::ordersIn);
    }

    private static Workload orders() {
        return new Workload(
                "orders",
                () -> new OrdersFeed(MINUTE),
                Duration.ofSeconds(90),
                MEMORY,
                /* waitsForWatermark= */ false,
                innerJoins(Duration.ZERO, MINUTE),
                Engine.DATASTREAM,
                Mode.REPLAY_THEN_DELAY);
    }

    private static Workload ordersLeft() {
        return new Workload(
                "orders-left",
                () -> new OrdersFeed(MINUTE),
                Duration.ofSeconds(90),
                MEMORY,
                /* waitsForWatermark= */ true,
                Map.of(
                        Engine.BRAID, BraidApiJoins.left(Duration.ZERO, MINUTE),
                        Engine.SQL, ORDERS_LEFT.onFlink()),
                Engine.SQL,
                Mode.REPLAY);
    }

    private static Workload ownFunction() {
        return new Workload(
                "own-function",
                () -> new OrdersFeed(MINUTE),
                Duration.ofSeconds(90),
                MEMORY,
                /* waitsForWatermark= */ false,
                Map.of(Engine.BRAID, OwnFunction.onBraid(MINUTE), Engine.DATASTREAM, OwnFunction.onFlink(MINUTE)),
                Engine.DATASTREAM,
                Mode.REPLAY);
    }

    private static Workload hugeState() {
        return resized("huge-state", Mode.REPLAY_OF_HUGE_STATE);
    }

    private static Workload resized(String name, Mode mode) {
        Duration window = Objects.requireNonNull(WINDOWS.get(name));
        return new Workload(
                name,
                () -> new OrdersFeed(window),
                window.plus(MINUTE),
                LESS_MEMORY,
                /* waitsForWatermark= */ false,
                innerJoins(Duration.ZERO, window),
                Engine.DATASTREAM,
                mode);
    }

    private static Workload bigTable() {
        return lookup("big-table", TABLE_ROWS, UPDATES_PER_ROUND);
    }

    /** The fill runs three rounds past the load, so that the results compared include updated rows. */
    public static Workload lookup(String name, int tableRows, int updatesPerRound) {
        return new Workload(
                name,
                () -> new LookupFeed(tableRows, updatesPerRound),
                endOfRound(tableRows, updatesPerRound, 3),
                LESS_MEMORY,
                /* waitsForWatermark= */ false,
                Map.of(
                        Engine.BRAID, Lookups.onBraid(),
                        Engine.DATASTREAM, Lookups.onValueState(),
                        Engine.FORST, OnForSt.of(Lookups.onAsyncValueState())),
                Engine.DATASTREAM,
                Mode.REPLAY_OF_HUGE_STATE);
    }

    private static Duration endOfRound(int tableRows, int updatesPerRound, int rounds) {
        return Duration.ofMillis(LookupFeed.endOfRound(tableRows, updatesPerRound, rounds));
    }

    private static Workload hotKeys() {
        return new Workload(
                "hot-keys",
                () -> new HotKeysFeed(Duration.ofSeconds(30)),
                Duration.ofSeconds(40),
                MEMORY,
                /* waitsForWatermark= */ false,
                innerJoins(Duration.ofMillis(-50), Duration.ofMillis(50)),
                Engine.DATASTREAM,
                Mode.REPLAY);
    }

    private static Workload temporal() {
        return new Workload(
                "temporal",
                VersionsFeed::new,
                MINUTE,
                MEMORY,
                /* waitsForWatermark= */ true,
                Map.of(
                        Engine.BRAID,
                        BraidApiJoins.temporal(),
                        Engine.SQL,
                        FlinkSqlJobs.temporalJoin().onFlink()),
                Engine.SQL,
                Mode.REPLAY);
    }

    /** ForSt is no peer here: SQL's join with async state gives too many results, in Flink 2.2.1 and 2.3.0. */
    private static Workload foreignKey() {
        return new Workload(
                "foreign-key",
                UpsertsFeed::new,
                MINUTE,
                MEMORY,
                /* waitsForWatermark= */ false,
                Map.of(
                        Engine.BRAID,
                        BraidApiJoins.foreignKey(),
                        Engine.SQL,
                        FlinkSqlJobs.foreignKeyJoin().inMiniBatches().onFlink()),
                Engine.SQL,
                Mode.REPLAY);
    }

    private static Workload fourTables() {
        return new Workload(
                "four-tables",
                FourTablesFeed::new,
                Duration.ofSeconds(100),
                MEMORY,
                /* waitsForWatermark= */ false,
                Map.of(
                        Engine.BRAID, BraidApiJoins.fourTables(),
                        Engine.SQL, FlinkSqlJobs.fourTables(false).onFlink(),
                        Engine.SQL_MULTI, FlinkSqlJobs.fourTables(true).onFlink()),
                Engine.SQL,
                Mode.UNTIMED);
    }

    private static Workload view(ViewQuery query) {
        return new Workload(
                query.name(),
                CountingFeed::new,
                NEXMARK_FILL,
                MEMORY,
                /* waitsForWatermark= */ false,
                Map.of(
                        Engine.BRAID,
                        query.onBraid(),
                        Engine.SQL,
                        query.inFlinkSql().inMiniBatches().onFlink()),
                Engine.SQL,
                Mode.REPLAY);
    }

    /** Each names the engine whose settings Braid's side has: that with mini-batches, or that without. */
    private static Stream<Workload> inFlinkSql() {
        return Stream.of(
                ordersLeft().sharingPeer("sql-interval", sqlEngines(ORDERS_LEFT, Engine.SQL), Engine.SQL),
                temporal().sharingPeer("sql-temporal", sqlEngines(FlinkSqlJobs.temporalJoin(), Engine.SQL), Engine.SQL),
                foreignKey()
                        .sharingPeer(
                                "sql-regular",
                                sqlEngines(FlinkSqlJobs.foreignKeyJoin(), Engine.SQL),
                                Engine.SQL_MINI_BATCH),
                nexmark("q3", Engine.SQL),
                nexmark("q4", Engine.SQL_MINI_BATCH),
                highestBids(Engine.SQL),
                // Without mini-batches Flink takes this ranking for insert-only, and retracts no winner that is outbid.
                nexmark("q9", FlinkSqlJob::summedAsUpserts, Engine.SQL),
                nexmark("q20", Engine.SQL));
    }

    private static Workload nexmark(String number, Engine braidsSettings) {
        return nexmark(number, UnaryOperator.identity(), braidsSettings);
    }

    private static Workload nexmark(String number, UnaryOperator<FlinkSqlJob> summed, Engine braidsSettings) {
        ViewQuery query = ViewQuery.named("views-" + number);
        Map<Engine, JoinWiring> engines = sqlEngines(summed.apply(query.inFlinkSql()), braidsSettings);
        return view(query).sharingPeer("nexmark-" + number, engines, Engine.SQL_MINI_BATCH);
    }

    /**
     * The fill's last watermark closes a window, ahead of the last barrier, so every engine has the same results by
     * then. So it needs no watermark to drain it.
     */
    private static Workload highestBids(Engine braidsSettings) {
        return new Workload(
                "nexmark-q7",
                CountingFeed::new,
                NEXMARK_FILL,
                MEMORY,
                /* waitsForWatermark= */ false,
                sqlEngines(FlinkSqlJobs.highestBids(), braidsSettings),
                Engine.SQL,
                Mode.REPLAY);
    }

    private static Map<Engine, JoinWiring> sqlEngines(FlinkSqlJob job, Engine braidsSettings) {
        return Map.of(
                Engine.BRAID, (braidsSettings == Engine.SQL_MINI_BATCH ? job.inMiniBatches() : job).onBraid(),
                Engine.SQL, job.onFlink(),
                Engine.SQL_MINI_BATCH, job.inMiniBatches().onFlink());
    }

    private static Map<Engine, JoinWiring> innerJoins(Duration lower, Duration upper) {
        return Map.of(
                Engine.BRAID, BraidApiJoins.inner(lower, upper),
                Engine.DATASTREAM, StockJoins.intervalJoin(lower, upper),
                Engine.FORST, OnForSt.of(StockJoins.asyncIntervalJoin(lower, upper)),
                Engine.SQL, FlinkSqlJobs.intervalJoin("INNER", lower, upper).onFlink());
    }
}
