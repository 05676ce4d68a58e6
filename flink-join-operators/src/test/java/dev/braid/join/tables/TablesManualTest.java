package dev.braid.join.tables;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.join.MultiJoin;
import dev.braid.join.TableJoin;
import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Emitted;
import dev.braid.join.testing.Inlet;
import dev.braid.join.testing.Outlet;
import dev.braid.join.testing.PipelineDriver;
import dev.braid.join.testing.Wiring;
import dev.braid.table.Change;
import dev.braid.table.ChangelogTable;
import dev.braid.table.OnCollision;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;

/** Runs the code of docs/tables.md and docs/table-joins.md. */
class TablesManualTest {
    private static final Order ORDER = new Order(1, "c1", 500, false);
    private static final Line LINE = new Line(10, 1);

    private final Inlet<Order> orderRows = new Inlet<>("orders", TypeInformation.of(Order.class));
    private final Inlet<Customer> customerRows = new Inlet<>("customers", TypeInformation.of(Customer.class));
    private final Inlet<Line> lineRows = new Inlet<>("lines", TypeInformation.of(Line.class));
    private final Inlet<Parcel> parcelRows = new Inlet<>("parcels", TypeInformation.of(Parcel.class));

    public record Order(long id, String customer, long cents, boolean cancelled) {}

    public record Customer(String id, String name) {}

    public record Holder(String name, String card, long since) {}

    public record Line(long id, long order) {}

    public record Parcel(long order) {}

    public record Named(long order, String name) {}

    public record WithLines(long order, List<Line> lines) {}

    public record Detail(Order order, Line line, Parcel parcel) {}

    @Test
    void sumsByCustomer() {
        var out = new Outlet<Change<String, Long>>("out");
        try (var job = start(wiring -> wiring.output(out, spend(wiring.input(orderRows))))) {
            job.sendUntimed(orderRows, ORDER)
                    .sendUntimed(orderRows, new Order(2, "c1", 70, false))
                    .sendUntimed(orderRows, new Order(1, "c1", 500, true));
            assertThat(job.take(out)).map(emitted -> emitted.value().value()).containsExactly(500L, 570L, 70L);
        }
    }

    @Test
    void keepsTheNewestHolderOfACard() {
        var holderRows = new Inlet<>("holders", TypeInformation.of(Holder.class));
        var out = new Outlet<Change<String, Holder>>("out");
        try (var job = start(wiring -> {
            var holders = table(wiring, holderRows, Holder::name);
            ChangelogTable<String, Holder> byCard = holders.rekey(Holder::card, OnCollision.keepGreatest(Holder::since))
                    .uid("by-card");
            wiring.output(out, byCard.changes());
        })) {
            job.sendUntimed(holderRows, new Holder("Ann", "X", 1))
                    .sendUntimed(holderRows, new Holder("Bob", "X", 3))
                    .sendUntimed(holderRows, new Holder("Cy", "X", 2))
                    .end(holderRows);
            assertThat(job.take(out))
                    .map(emitted -> emitted.value().value().name())
                    .containsExactly("Ann", "Bob");
        }
    }

    @Test
    void joinsByForeignKey() {
        var out = new Outlet<Change<Long, Named>>("out");
        try (var job = start(wiring -> {
            var orders = table(wiring, orderRows, Order::id);
            var customers = table(wiring, customerRows, Customer::id);
            ChangelogTable<Long, Named> named = TableJoin.of(orders, customers)
                    .onForeignKey(Order::customer)
                    .left((order, customer) -> new Named(order.id(), customer == null ? null : customer.name()))
                    .uid("named");
            wiring.output(out, named.changes());
        })) {
            job.sendUntimed(orderRows, ORDER).sendUntimed(customerRows, new Customer("c1", "Ann"));
            assertThat(job.take(out))
                    .map(emitted -> emitted.value().value())
                    .containsExactly(new Named(1, null), new Named(1, "Ann"));
        }
    }

    @Test
    void nestsChildren() {
        var out = new Outlet<Change<Long, WithLines>>("out");
        try (var job = start(wiring -> {
            var orders = table(wiring, orderRows, Order::id);
            var lines = table(wiring, lineRows, Line::id);
            ChangelogTable<Long, WithLines> withLines = TableJoin.of(orders, lines)
                    .onChildren(Line::order)
                    .left((order, itsLines) -> new WithLines(order.id(), itsLines))
                    .uid("with-lines");
            wiring.output(out, withLines.changes());
        })) {
            job.sendUntimed(orderRows, ORDER).sendUntimed(lineRows, LINE).sendUntimed(lineRows, new Line(-3, 1));
            assertThat(job.take(out))
                    .map(emitted -> emitted.value().value().lines())
                    .containsExactly(List.of(), List.of(LINE), List.of(new Line(-3, 1), LINE));
        }
    }

    @Test
    void joinsManyTables() {
        var out = new Outlet<Change<Row, Detail>>("out");
        try (var job = start(wiring -> {
            var orders = table(wiring, orderRows, Order::id);
            var lines = table(wiring, lineRows, Line::id);
            var parcels = table(wiring, parcelRows, Parcel::order);
            MultiJoin<Long> join = MultiJoin.on(Types.LONG);
            var order = join.inner(orders);
            var line = join.inner(lines, Line::order);
            var parcel = join.left(parcels);
            ChangelogTable<Row, Detail> details = join.select(
                            rows -> new Detail(rows.get(order), rows.get(line), rows.get(parcel)))
                    .uid("details");
            wiring.output(out, details.changes());
        })) {
            job.sendUntimed(orderRows, ORDER).sendUntimed(lineRows, LINE).sendUntimed(parcelRows, new Parcel(1));
            assertThat(job.take(out))
                    .map(Emitted::value)
                    .containsExactly(
                            Change.upsert(Row.of(1L, 10L), new Detail(ORDER, LINE, null)),
                            Change.upsert(Row.of(1L, 10L), new Detail(ORDER, LINE, new Parcel(1))));
        }
    }

    private static DataStream<Change<String, Long>> spend(DataStream<Order> updates) {
        ChangelogTable<Long, Order> orders = ChangelogTable.fromUpserts(updates, Order::id)
                .deleteWhen(Order::cancelled)
                .keepForever()
                .uid("orders");
        ChangelogTable<String, Long> spend = orders.filter(order -> order.cents() > 0)
                .uid("charged")
                .groupBy(Order::customer)
                .sum(Order::cents)
                .uid("spend");
        DataStream<Change<String, Long>> changes = spend.changes();
        return changes;
    }

    private static <K, V> ChangelogTable<K, V> table(Wiring wiring, Inlet<V> rows, KeySelector<V, K> key) {
        return ChangelogTable.fromUpserts(wiring.input(rows), key).keepForever().uid(rows.name());
    }

    private static PipelineDriver start(Consumer<Wiring> job) {
        return PipelineDriver.start(DriverOptions.defaults().set(PipelineOptions.GENERIC_TYPES, false), job);
    }
}
