package dev.braid.join.tables;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.common.JobStoppedException;
import dev.braid.join.LookupJoin;
import dev.braid.join.TemporalJoin;
import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Emitted;
import dev.braid.join.testing.Inlet;
import dev.braid.join.testing.Outlet;
import dev.braid.join.testing.PipelineDriver;
import dev.braid.join.testing.Wiring;
import dev.braid.table.Change;
import dev.braid.table.ChangelogTable;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Temporal joins on customers that are re-keyed by their card, and what they leave of the table's other readers. */
public class DerivedHistoryTest {
    private static final Inlet<Change<String, Customer>> CUSTOMERS =
            new Inlet<>("customers", Change.type(Types.STRING, TypeInformation.of(Customer.class)));
    private static final Inlet<String> PAYMENTS = new Inlet<>("payments", Types.STRING);
    private static final Outlet<String> PAID = new Outlet<>("paid");
    private static final Outlet<String> OTHER = new Outlet<>("other");

    private PipelineDriver job;

    public record Customer(String name, String card) {}

    @AfterEach
    void close() {
        job.close();
    }

    @Test
    void aCardHasTheHoldersThatTheTimesGive() {
        start(DerivedHistoryTest::temporal);
        put("Bob", "X", 30).put("Ann", "X", 10).put("Ann", "Y", 20);
        pay("X", 5, 10, 15, 20, 30).pay("Y", 19, 20).job.watermark(CUSTOMERS, 50);
        expect("X 5 null", "X 10 Ann", "X 15 Ann", "X 20 null", "X 30 Bob", "Y 19 null", "Y 20 Ann");
    }

    @Test
    void eventTimesOrderTheHistoryWhicheverChangeWasWrittenLast() {
        start(DerivedHistoryTest::temporal);
        job.send(CUSTOMERS, upsert("Ann", "Y").withWrittenAt(100), 30);
        job.send(CUSTOMERS, upsert("Ann", "X").withWrittenAt(200), 10);
        pay("X", 15, 35).pay("Y", 35).job.watermark(CUSTOMERS, 50);
        expect("X 15 Ann", "X 35 null", "Y 35 Ann");
    }

    @Test
    void aSwapAtOneTimeIsNoCollision() {
        start(DerivedHistoryTest::temporal);
        put("Ann", "X", 10).put("Bob", "Y", 10).put("Ann", "Y", 20).job.watermark(CUSTOMERS, 20);
        put("Bob", "X", 20).pay("X", 19, 20).job.watermark(CUSTOMERS, 50);
        expect("X 19 Ann", "X 20 Bob");
    }

    @Test
    void twoHoldersAtAnyTimeStopTheJob() {
        start(DerivedHistoryTest::temporal);
        put("Ann", "X", 10).put("Ann", "Y", 21).put("Bob", "X", 20);
        assertThatThrownBy(() -> job.watermark(CUSTOMERS, 50))
                .isInstanceOf(JobStoppedException.class)
                .hasMessageContainingAll("new key X", "name=Ann", "name=Bob");
    }

    @Test
    void aLateChangeHoldsForTheFactsToComeUnlessALaterOneDoes() {
        start(DerivedHistoryTest::temporal);
        put("Ann", "X", 10).put("Bob", "Y", 40).job.watermark(CUSTOMERS, 50);
        put("Ann", "Z", 20).put("Bob", "W", 30);
        pay("X", 60).pay("Y", 60).pay("Z", 60).pay("W", 60).job.watermark(CUSTOMERS, 70);
        expect("X 60 null", "Y 60 Bob", "Z 60 Ann", "W 60 null");
        assertThat(job.metric("by-card-routes", "braid.routes.rowsLate").stream()
                        .mapToLong(Long::longValue)
                        .sum())
                .isOne();
    }

    @Test
    void aSnapshotHoldsFromTheStartAndOneThatIsTakenAgainFromItsOwnTime() {
        start(DerivedHistoryTest::temporal);
        job.send(CUSTOMERS, upsert("Ann", "X").asSnapshot(), 10);
        put("Ann", "Y", 20).job.send(CUSTOMERS, upsert("Ann", "Z").asSnapshot(), 30);
        job.sendUntimed(CUSTOMERS, upsert("Bob", "W").asSnapshot());
        pay("X", 1, 20).pay("Y", 29, 30).pay("Z", 29, 30).pay("W", 1).job.watermark(CUSTOMERS, 50);
        expect("X 1 Ann", "X 20 null", "Y 29 Ann", "Y 30 null", "Z 29 null", "Z 30 Ann", "W 1 Bob");
    }

    @Test
    void aDeleteWithoutATimestampFollowsItsKeysNewestChange() {
        start(DerivedHistoryTest::temporal);
        put("Ann", "X", 10).job.sendUntimed(CUSTOMERS, Change.delete("Ann"));
        pay("X", 10, 11).job.watermark(CUSTOMERS, 50);
        expect("X 10 Ann", "X 11 null");
    }

    @Test
    void anUpsertWithoutATimestampIsRefused() {
        start(DerivedHistoryTest::temporal);
        assertThatThrownBy(() -> job.sendUntimed(CUSTOMERS, upsert("Ann", "X"))).hasMessageContaining("no timestamp");
    }

    @Test
    void anIdleTableGoesByTheFactsTimeAndRestsWithThem() {
        start(DerivedHistoryTest::temporal);
        put("Bob", "X", 30).job.idle(CUSTOMERS).watermark(PAYMENTS, 8);
        put("Ann", "X", 10).put("Ann", "Y", 20).job.idle(CUSTOMERS);
        pay("X", 15, 35).job.watermark(PAYMENTS, 25);
        expect("X 15 Ann");
        put("Bob", "Z", 60).job.idle(CUSTOMERS).idle(PAYMENTS);
        assertThat(job.isIdle(PAID)).isTrue();
        pay("Z", 65).job.watermark(PAYMENTS, 80);
        expect("X 35 Bob", "Z 65 Bob");
    }

    @Test
    void factsCanBeMadeFromTheTableThatTheyRead() {
        start(wiring -> {
            var byCard = byCard(wiring);
            join(wiring, byCard.changes().filter(Change::isUpsert).map(Change::key, Types.STRING), byCard);
        });
        put("Ann", "X", 10).job.watermark(CUSTOMERS, 50);
        expect("X 10 Ann");
    }

    @Test
    void otherReadersGetEachChangeAtOnceAndOnlyOnce() {
        start(DerivedHistoryTest::both);
        put("Ann", "X", 10);
        assertThat(others()).containsExactly("upsert(X, 1)");
        put("Ann", "Y", 20);
        assertThat(others()).containsExactlyInAnyOrder("delete(X)", "upsert(Y, 1)");
        pay("X", 15).job.watermark(CUSTOMERS, 50);
        expect("X 15 Ann");
        assertThat(others()).isEmpty();
    }

    @Test
    void aLookupOfTheSameTableGetsTheCurrentRow() {
        start(wiring -> {
            var byCard = byCard(wiring);
            var payments = wiring.input(PAYMENTS);
            join(wiring, payments, byCard);
            wiring.output(
                    OTHER,
                    LookupJoin.of(payments, byCard)
                            .on(card -> card)
                            .uid("now")
                            .left((card, customer) -> card + " " + nameOf(customer))
                            .output());
        });
        put("Ann", "X", 10).put("Ann", "Y", 20).put("Bob", "X", 30).job.watermark(CUSTOMERS, 18);
        pay("X", 12);
        expect("X 12 Ann");
        assertThat(others()).containsExactly("X Bob");
    }

    @Test
    void aReaderThatIsAddedGetsTheChangesThatWereHeld() {
        start(DerivedHistoryTest::temporal);
        put("Ann", "X", 10).job.watermark(CUSTOMERS, 18);
        put("Ann", "Y", 20).pay("Y", 19, 20).job.upgrade(DerivedHistoryTest::both);
        assertThat(others()).containsExactly("upsert(Y, 1)");
        job.watermark(CUSTOMERS, 50);
        expect("Y 19 null", "Y 20 Ann");
    }

    @Test
    void aTemporalJoinThatIsAddedStartsFromTheOperatorsState() {
        start(wiring -> counts(wiring, byCard(wiring)));
        put("Ann", "X", 10).job.watermark(CUSTOMERS, 18).upgrade(wiring -> {
            var counts = counts(wiring, byCard(wiring));
            wiring.output(
                    PAID,
                    TemporalJoin.of(wiring.input(PAYMENTS), counts)
                            .on(card -> card)
                            .uid("paid")
                            .leftWithReason((card, count, miss) -> card + " " + miss)
                            .output());
        });
        put("Ann", "Y", 20).pay("X", 25).job.watermark(CUSTOMERS, 50);
        expect("X 25 DELETED");
    }

    @Test
    void theHistoryIsFreedWhenItsLastReaderGoes() {
        start(DerivedHistoryTest::both);
        put("Ann", "X", 10).job.watermark(CUSTOMERS, 18);
        put("Ann", "Y", 20);
        assertThat(job.stateEntries()).containsKeys("braid.held", "braid.history.rows");
        job.upgrade(wiring -> {
            counts(wiring, byCard(wiring));
            var unrelated = ChangelogTable.fromUpserts(
                            wiring.input(new Inlet<>("none", TypeInformation.of(Customer.class))), Customer::card)
                    .keepForever()
                    .uid("none");
            join(wiring, wiring.input(PAYMENTS), unrelated);
        });
        assertThat(job.stateEntries().keySet()).noneMatch(name -> name.contains("held") || name.contains("history"));
    }

    private static ChangelogTable<String, Customer> byCard(Wiring wiring) {
        return ChangelogTable.fromChanges(wiring.input(CUSTOMERS))
                .keepForever()
                .uid("customers")
                .rekey(Customer::card)
                .uid("by-card");
    }

    private static void temporal(Wiring wiring) {
        join(wiring, wiring.input(PAYMENTS), byCard(wiring));
    }

    private static void both(Wiring wiring) {
        var byCard = byCard(wiring);
        join(wiring, wiring.input(PAYMENTS), byCard);
        counts(wiring, byCard);
    }

    private static ChangelogTable<String, Long> counts(Wiring wiring, ChangelogTable<String, Customer> byCard) {
        var counts = byCard.groupBy(Customer::card).count().uid("counts");
        wiring.output(OTHER, counts.changes().map(Change::toString, Types.STRING));
        return counts;
    }

    private static void join(Wiring wiring, DataStream<String> cards, ChangelogTable<String, Customer> byCard) {
        wiring.output(
                PAID,
                TemporalJoin.of(cards, byCard)
                        .on(card -> card)
                        .uid("paid")
                        .left((card, customer) -> card + " " + nameOf(customer))
                        .output());
    }

    private static String nameOf(Customer customer) {
        return customer == null ? null : customer.name();
    }

    private static Change<String, Customer> upsert(String name, String card) {
        return Change.upsert(name, new Customer(name, card));
    }

    private void start(Consumer<Wiring> wiring) {
        job = PipelineDriver.start(
                DriverOptions.defaults().parallelism(2).set(PipelineOptions.MAX_PARALLELISM, 8), wiring);
    }

    private DerivedHistoryTest put(String name, String card, long time) {
        job.send(CUSTOMERS, upsert(name, card), time);
        return this;
    }

    private DerivedHistoryTest pay(String card, long... times) {
        for (long time : times) {
            job.send(PAYMENTS, card, time);
        }
        return this;
    }

    private List<String> others() {
        return job.take(OTHER).stream().map(Emitted::value).toList();
    }

    /** Each result is a card, the payment's time and what it found. */
    private void expect(String... results) {
        assertThat(job.take(PAID))
                .map(result -> result.value().replace(" ", " " + result.timestamp() + " "))
                .containsExactlyInAnyOrder(results);
    }
}
