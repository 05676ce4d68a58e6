package dev.braid.benchmarks.workload;

import dev.braid.benchmarks.feed.FeedRow;
import java.util.List;
import java.util.SplittableRandom;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.types.Row;

/**
 * The streams of the views, made of a {@link dev.braid.benchmarks.feed.CountingFeed}'s events. Those of Nexmark have
 * its default proportions, skew and lifetimes. Times are milliseconds, and every row's filler is the event's payload.
 */
enum ViewInput {
    PERSON("id BIGINT, name STRING, city STRING, state STRING, created BIGINT, extra STRING"),
    AUCTION("id BIGINT, item STRING, reserve BIGINT, created BIGINT, expires BIGINT, seller BIGINT, category"
            + " BIGINT, extra STRING"),
    BID("id BIGINT, auction BIGINT, bidder BIGINT, price BIGINT, created BIGINT, extra STRING"),
    TRANSFER("payer BIGINT, payee BIGINT, amount BIGINT");

    /** Of every 50 events one is a person, three are auctions and the rest are bids. */
    private static final int CYCLE = 50;

    private static final int AUCTIONS_IN_A_CYCLE = 3;
    private static final int ACTIVE_PEOPLE = 1_000;
    private static final int OPEN_AUCTIONS = 100;
    private static final int LONGEST_AUCTION_MILLIS = 333;
    private static final int HOT_BATCH = 100;
    private static final int ACCOUNTS = 100_000;
    private static final List<String> STATES = List.of("AZ", "CA", "ID", "OR", "WA", "WY");

    @SuppressWarnings("ImmutableEnumChecker") // The list is immutable.
    final List<String> columns;

    ViewInput(String columns) {
        this.columns = List.of(columns.split(", ", -1));
    }

    boolean holds(FeedRow event) {
        long place = event.id % CYCLE;
        return this == TRANSFER || this == (place == 0 ? PERSON : place <= AUCTIONS_IN_A_CYCLE ? AUCTION : BID);
    }

    /** This input's rows among the events, as Flink SQL takes them. */
    DataStream<Row> tableRows(DataStream<FeedRow> events) {
        TypeInformation<Row> type = Types.ROW_NAMED(
                columns.stream().map(column -> column.split(" ", -1)[0]).toArray(String[]::new),
                columns.stream()
                        .map(column -> column.endsWith("STRING") ? Types.STRING : Types.LONG)
                        .toArray(TypeInformation<?>[]::new));
        return events.filter(this::holds).map(event -> Row.of(row(event)), type);
    }

    Object[] row(FeedRow event) {
        SplittableRandom random = new SplittableRandom(event.joinKey);
        long person = event.id / CYCLE;
        long auction = person * AUCTIONS_IN_A_CYCLE + Math.min(event.id % CYCLE, AUCTIONS_IN_A_CYCLE) - 1;
        String word = event.payload.substring(0, 12);
        return switch (this) {
            case PERSON ->
                new Object[] {
                    person,
                    word,
                    word.substring(4),
                    STATES.get(random.nextInt(STATES.size())),
                    event.millis,
                    event.payload
                };
            case AUCTION ->
                new Object[] {
                    auction,
                    word,
                    price(random),
                    event.millis,
                    event.millis + 1 + random.nextInt(LONGEST_AUCTION_MILLIS),
                    pick(person, ACTIVE_PEOPLE, 4, random),
                    10L + random.nextInt(5),
                    event.payload
                };
            case BID ->
                new Object[] {
                    event.id,
                    pick(auction, OPEN_AUCTIONS, 2, random),
                    pick(person, ACTIVE_PEOPLE, 4, random),
                    price(random),
                    event.millis,
                    event.payload
                };
            case TRANSFER ->
                new Object[] {random.nextLong(ACCOUNTS), random.nextLong(ACCOUNTS), 1 + random.nextLong(1_000)};
        };
    }

    /** One in {@code oneIn} picks is any of the latest; the others are the hot one. */
    private static long pick(long last, int latest, int oneIn, SplittableRandom random) {
        return random.nextInt(oneIn) > 0 ? last / HOT_BATCH * HOT_BATCH : Math.max(0, last - random.nextInt(latest));
    }

    private static long price(SplittableRandom random) {
        return Math.round(Math.pow(10, random.nextDouble() * 6) * 100);
    }
}
