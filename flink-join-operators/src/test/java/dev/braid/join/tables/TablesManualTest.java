package dev.braid.join.tables;

import static dev.braid.join.UnstartedJobs.sinksOf;
import static dev.braid.join.UnstartedJobs.sourceOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.join.MultiJoin;
import dev.braid.join.TableJoin;
import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Emitted;
import dev.braid.join.testing.Inlet;
import dev.braid.join.testing.Outlet;
import dev.braid.join.testing.PipelineDriver;
import dev.braid.join.testing.Wiring;
import dev.braid.table.Aggregator;
import dev.braid.table.Change;
import dev.braid.table.ChangelogTable;
import dev.braid.table.InOrder;
import dev.braid.table.OnCollision;
import dev.braid.table.TableRows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;

/** Runs the code of docs/tables.md and docs/table-joins.md, and of the tables' Javadoc. */
class TablesManualTest {
    private static final Order ORDER = new Order(1, "c1", 500, false);
    private static final Line LINE = new Line(10, 1);

    private final Inlet<Order> orderRows = new Inlet<>("orders", TypeInformation.of(Order.class));
    private final Inlet<Line> lineRows = new Inlet<>("lines", TypeInformation.of(Line.class));
    private final Inlet<Parcel> parcelRows = new Inlet<>("parcels", TypeInformation.of(Parcel.class));

    public record Order(long id, String customer, long cents, boolean cancelled) {}

    public record Holder(String name, String card, long since) {}

    public record Line(long id, long order) {}

    public record Parcel(long order) {}

    public record WithLines(long order, List<Line> lines) {}

    public record Detail(Order order, Line line, Parcel parcel) {}

    public static class LargeOrders implements Aggregator<Order, Long, Long> {
        @Override
        public Long create() {
            return 0L;
        }

        @Override
        public Long add(Long count, Order order) {
            return order.cents() >= 10_000 ? count + 1 : count;
        }

        @Override
        public Long retract(Long count, Order order) {
            return order.cents() >= 10_000 ? count - 1 : count;
        }

        @Override
        public Long result(Long count) {
            return count;
        }
    }

    @Test
    void theOpeningJobBuilds() {
        var env = StreamExecutionEnvironment.createLocalEnvironment(1);
        var source = sourceOf(Order.class);
        DataStream<Order> updates = env.fromSource(source, WatermarkStrategy.noWatermarks(), "updates");
        var changes = spend(updates);
        changes.print();

        assertThat(sinksOf(env)).isOne();
    }

    @Test
    void sumsByCustomer() throws IOException {
        var out = new Outlet<Change<String, Long>>("out");
        var lines = Pattern.compile("(?m)^Order\\((\\d+), \"(\\w+)\", (\\d+), (\\w+)\\) +(.+)$")
                .matcher(Files.readString(Path.of("../docs/tables.md")))
                .results()
                .toList();
        assertThat(lines).hasSize(5);
        try (var job = start(wiring -> wiring.output(out, spend(wiring.input(orderRows))))) {
            for (MatchResult line : lines) {
                job.sendUntimed(
                        orderRows,
                        new Order(
                                Long.parseLong(line.group(1)),
                                line.group(2),
                                Long.parseLong(line.group(3)),
                                Boolean.parseBoolean(line.group(4))));
                assertThat(job.take(out)).map(each -> each.value().toString()).containsExactly(line.group(5));
            }
        }
    }

    @Test
    void readsChangesAndAggregatesThemWithAnAggregator() {
        var out = new Outlet<String>("out");
        try (var job = start(wiring -> {
            DataStream<Order> updates = wiring.input(orderRows);
            DataStream<Change<Long, Order>> changes = updates.map(order -> order.cancelled()
                            ? Change.<Long, Order>delete(order.id())
                            : Change.upsert(order.id(), order))
                    .returns(Change.type(Types.LONG, Types.POJO(Order.class)));
            ChangelogTable<Long, Order> orders =
                    ChangelogTable.fromChanges(changes).keepForever().uid("orders");
            ChangelogTable<String, Long> large =
                    orders.groupBy(Order::customer).aggregate(new LargeOrders()).uid("large-orders");
            DataStream<String> lines = InOrder.flatMap(
                    large.changes(), "lines", Types.STRING, (change, into) -> into.collect(change.toString()));
            wiring.output(out, lines);
        })) {
            job.sendUntimed(orderRows, new Order(1, "ann", 20_000, false))
                    .sendUntimed(orderRows, new Order(2, "ann", 70, false))
                    .sendUntimed(orderRows, new Order(1, "ann", 20_000, true));
            assertThat(job.take(out)).map(Emitted::value).containsExactly("upsert(ann, 1)", "upsert(ann, 0)");
        }
    }

    @Test
    void convertsTheRowsOfTheTableApi() {
        var rows = new Inlet<>("rows", Types.ROW(Types.LONG, Types.STRING));
        var out = new Outlet<Row>("out");
        try (var job = start(wiring -> {
            DataStream<Row> changelog = wiring.input(rows);
            ChangelogTable<Long, Row> customers = TableRows.fromChangelog(
                            changelog, row -> row.<Long>getFieldAs(0), Types.LONG)
                    .keepForever()
                    .uid("customers");
            DataStream<Row> back = TableRows.toChangelog(customers, "customer-rows");
            wiring.output(out, back);
        })) {
            job.sendUntimed(rows, Row.of(1L, "Ann")).sendUntimed(rows, Row.ofKind(RowKind.UPDATE_AFTER, 1L, "Anne"));
            assertThat(job.take(out))
                    .map(each -> each.value().toString())
                    .containsExactly("+I[1, Ann]", "-U[1, Ann]", "+U[1, Anne]");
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
        ChangelogTable<String, Long> spend =
                orders.groupBy(Order::customer).sum(Order::cents).uid("spend");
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
