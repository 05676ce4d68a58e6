package dev.braid.join.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.join.CoProcessJoin;
import dev.braid.join.CoProcessTableJoin;
import dev.braid.join.EnrichmentResult;
import dev.braid.join.Found;
import dev.braid.join.JoinRuntime;
import dev.braid.join.KeyedJoinFunction;
import dev.braid.join.RowSchedule;
import dev.braid.join.TableChange;
import dev.braid.join.VersionedRows;
import dev.braid.join.manual.SalePricesTest.Price;
import dev.braid.join.manual.SalePricesTest.Sale;
import dev.braid.join.manual.Settlements.Order;
import dev.braid.join.manual.Settlements.Payment;
import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Emitted;
import dev.braid.join.testing.Inlet;
import dev.braid.join.testing.JoinDriver;
import dev.braid.join.testing.Outlet;
import dev.braid.join.testing.PipelineDriver;
import dev.braid.table.ChangelogTable;
import java.time.Duration;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.util.Collector;
import org.junit.jupiter.api.Test;

/** The further examples of docs/own-joins.md, and what that page says of its first one. */
class OwnJoinsManualTest {
    private static final long MINUTE = 60_000;
    private static final TypeInformation<Order> ORDERS = TypeInformation.of(Order.class);
    private static final TypeInformation<Payment> PAYMENTS = TypeInformation.of(Payment.class);
    private static final Order ORDER = new Order("o1", 500);
    private static final Payment PAYMENT = new Payment("o1", 200);

    static class Totals extends KeyedJoinFunction<String, Order, Payment, Long> {
        private static final long serialVersionUID = 1L;
        private static final long WAIT = Duration.ofMinutes(15).toMillis();

        private transient RowSchedule<Order> orders;
        private transient RowSchedule<Payment> payments;

        @Override
        protected void open(JoinRuntime<Order, Payment, Long> join) throws Exception {
            orders = join.left().schedule("orders", this::addUp);
            payments = join.right().schedule("payments", null);
        }

        @Override
        public void processElement1(Order order, Context context, Collector<Long> out) throws Exception {
            orders.add(order, join().time(), join().time() + WAIT, 0); // its time, its due time and a note
        }

        @Override
        public void processElement2(Payment payment, Context context, Collector<Long> out) throws Exception {
            payments.add(payment, join().time(), join().time() + WAIT, 0);
        }

        private RowSchedule.Work addUp(RowSchedule.Held<Order> order) throws Exception {
            long last = order.time() + WAIT;
            return new RowSchedule.Work() {
                private RowSchedule.Held<Payment> payment = payments.first(order.time(), last);
                private long cents;

                @Override
                public boolean step() throws Exception {
                    if (payment == null) {
                        join().emit(cents);
                        return false;
                    }
                    cents += payment.row().cents();
                    payment = payment.next(last);
                    return true;
                }
            };
        }
    }

    static class Pricing extends KeyedJoinFunction<String, Sale, TableChange<Price>, String> {
        private static final long serialVersionUID = 1L;
        private transient VersionedRows<Price> prices;

        @Override
        protected void open(JoinRuntime<Sale, TableChange<Price>, String> join) throws Exception {
            // A sale waits until every price up to its own time has arrived.
            join.left().holdUntilClosed(join.right());
            // No version is too old, and a deleted key is reported as DELETED for a day.
            prices = join.versionsOf(join.right(), null, Duration.ofDays(1));
        }

        @Override
        public void processElement1(Sale sale, Context context, Collector<String> out) throws Exception {
            Found<Price> found = prices.asOf(join().time());
            out.collect(sale.product() + ": "
                    + (found.row() == null ? found.miss() : found.row().cents()));
        }

        @Override
        public void processElement2(TableChange<Price> change, Context context, Collector<String> out)
                throws Exception {
            prices.apply(change);
        }
    }

    @Test
    void aPaymentAfterFiveMinutesDoesNotStopTheReminderThoughItArrivesFirst() {
        try (var join = JoinDriver.start(ORDERS, PAYMENTS, DriverOptions.defaults(), Settlements::of)) {
            join.right(PAYMENT, 6 * MINUTE).left(ORDER, 0).watermark(60 * MINUTE);

            assertThat(join.take())
                    .map(result -> result.value().status() + " at " + result.timestamp() / MINUTE)
                    .containsExactly("paid at 6", "reminded at 5");
            assertThat(join.stateEntries()).isEmpty();
        }
    }

    @Test
    void aPaymentWithoutAKeyIsStrayAtOnce() {
        var keyless = new Payment(null, 1);
        try (var join = JoinDriver.start(ORDERS, PAYMENTS, DriverOptions.defaults(), Settlements::of)) {
            join.right(keyless, 0).expect(new Settlements.Outcome("stray", null, keyless));
        }
    }

    @Test
    void aScheduleAddsUpThePaymentsWithinTheWait() {
        try (var join = JoinDriver.start(
                ORDERS,
                PAYMENTS,
                DriverOptions.defaults(),
                (orders, payments) -> CoProcessJoin.of(orders, payments)
                        .on(Order::id, Payment::orderId)
                        .uid("totals")
                        .process(new Totals()))) {
            join.left(ORDER, 0).right(PAYMENT, 0).right(PAYMENT, 15 * MINUTE).right(PAYMENT, 16 * MINUTE);
            join.watermark(15 * MINUTE).expect();
            join.watermark(60 * MINUTE).expect(400L);
            assertThat(join.stateEntries()).isEmpty();
        }
    }

    @Test
    void aFunctionReadsThePriceOfEachSalesTime() {
        var saleRows = new Inlet<>("sales", TypeInformation.of(Sale.class));
        var priceRows = new Inlet<>("prices", TypeInformation.of(Price.class));
        var results = new Outlet<String>("results");
        try (var job = PipelineDriver.start(DriverOptions.defaults(), wiring -> {
            var sales = wiring.input(saleRows);
            var prices = ChangelogTable.fromUpserts(wiring.input(priceRows), Price::product)
                    .keepForever()
                    .uid("prices");
            EnrichmentResult<Sale, String> priced = CoProcessTableJoin.ofHistory(sales, prices)
                    .on(Sale::product)
                    .uid("pricing")
                    .process(new Pricing());
            wiring.output(results, priced.output());
        })) {
            job.send(saleRows, new Sale("tea"), 5).send(saleRows, new Sale("tea"), 15);
            job.send(priceRows, new Price("tea", 300), 10).watermark(priceRows, 20);
            assertThat(job.take(results)).map(Emitted::value).containsExactly("tea: NO_VERSION_YET", "tea: 300");
        }
    }
}
