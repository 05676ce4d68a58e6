package dev.braid.examples;

import dev.braid.join.TableJoin;
import dev.braid.table.ChangelogTable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a compacted topic of orders, each with its customer and its lines, up to date from Debezium's topics. A change
 * to any of the three tables rewrites the orders that it touches, and deleting an order leaves a tombstone.
 */
public final class OrderDetails {
    private OrderDetails() {}

    public record Customer(int id, String name, @Nullable String tier) {}

    public record Order(int id, @Nullable Integer customerId, String status) {}

    public record Line(int id, int orderId, String item, int quantity) {}

    public record Details(Order order, @Nullable Customer customer, List<Line> lines) {}

    public static void define(Topics topics) {
        ChangelogTable<Integer, Customer> customers =
                topics.debezium("shop.public.customers", Integer.class, Customer.class);
        ChangelogTable<Integer, Order> orders = topics.debezium("shop.public.orders", Integer.class, Order.class);
        ChangelogTable<Integer, Line> lines = topics.debezium("shop.public.order_lines", Integer.class, Line.class);

        ChangelogTable<Integer, Details> withCustomers = TableJoin.of(orders, customers)
                .onForeignKey(Order::customerId)
                .left((order, customer) -> new Details(order, customer, List.of()))
                .uid("with-customers");
        ChangelogTable<Integer, Details> details = TableJoin.of(withCustomers, lines)
                .onChildren(Line::orderId)
                .left((parent, itsLines) -> new Details(parent.order(), parent.customer(), itsLines))
                .uid("with-lines");

        topics.writeTable("order-details", Integer.class, Details.class, details);
    }

    public static void main(String[] args) throws Exception {
        Topics.run("Order details", args, OrderDetails::define);
    }
}
