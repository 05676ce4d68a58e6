package dev.braid.join.manual;

import dev.braid.join.TableJoin;
import dev.braid.table.Change;
import dev.braid.table.ChangelogTable;
import org.apache.flink.streaming.api.datastream.DataStream;

/** An example that docs/table-joins.md shows whole. */
public class NamedOrders {
    public record Order(long id, String customer, boolean cancelled) {}

    public record Customer(String id, String name) {}

    public record Named(long order, String name) {}

    public static DataStream<Change<Long, Named>> of(DataStream<Order> orderRows, DataStream<Customer> customerRows) {
        var orders = ChangelogTable.fromUpserts(orderRows, Order::id)
                .deleteWhen(Order::cancelled)
                .keepForever()
                .uid("orders");
        var customers = ChangelogTable.fromUpserts(customerRows, Customer::id)
                .keepForever()
                .uid("customers");

        ChangelogTable<Long, Named> named = TableJoin.of(orders, customers)
                .onForeignKey(Order::customer)
                .left((order, customer) -> new Named(order.id(), customer == null ? null : customer.name()))
                .uid("named");
        return named.changes();
    }
}
