package dev.braid.e2e.matrix;

import static dev.braid.e2e.matrix.Input.ACCOUNTS;
import static dev.braid.e2e.matrix.Input.CUSTOMERS;
import static dev.braid.e2e.matrix.Input.ORDERS;
import static dev.braid.e2e.matrix.Input.PAYMENTS;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.Stream;

/** The joins of the matrix, and their results by nested loops. */
enum Join {
    /** Orders and the payments of their key, from {@link #BEFORE} to {@link #AFTER}. */
    INTERVAL_INNER,
    INTERVAL_FULL,
    /** Each order, and the nearest of those payments. Of equal times the least id wins. */
    NEAREST,
    /** Each order, and the payments of its key in its {@link #WINDOW}. */
    WINDOW_LEFT,
    UNBOUNDED,
    /** Each order, and its owner among the customers at its time. */
    TEMPORAL,
    /** Each order, and its owner's row of {@link #FOREIGN_KEY} at its time. */
    TEMPORAL_DERIVED,
    /** Each order, and the customer of its code. */
    LOOKUP,
    BROADCAST,
    /** {@link #TEMPORAL}, among the owner's versions whose id is at most the order's less {@link #IDS_BACK}. */
    BUSINESS_TIME,
    /** Each order, and the one account that its owner has at its time. */
    BY_COLUMN,
    /** Each order, and the customer at its time whose range, of {@link #RANGE} from its id, starts last. */
    BY_RANGE,
    /** {@link #TEMPORAL}, then the account of that customer's owner, and {@link #LOOKUP}. */
    SEVERAL_TABLES,
    /** The full join of accounts and customers. */
    PRIMARY_KEY,
    /** Each account, and its owner. */
    FOREIGN_KEY,
    /** Each customer, and the accounts that it owns. */
    CHILDREN,
    /** A customer, an account that it owns, and the account of its own key if there is one. */
    MULTI;

    static final Duration BEFORE = Duration.ofSeconds(1);
    static final Duration AFTER = Duration.ofSeconds(2);
    static final Duration WINDOW = Duration.ofSeconds(3);

    static final int IDS_BACK = 10;
    static final int RANGE = 15;

    /** Whether results replace each other. */
    boolean givesTable() {
        return compareTo(PRIMARY_KEY) >= 0;
    }

    List<String> results(List<Write> writes) {
        Map<String, Item> customers = table(writes, CUSTOMERS, Long.MAX_VALUE);
        Map<String, Item> accounts = table(writes, ACCOUNTS, Long.MAX_VALUE);
        return switch (this) {
            case INTERVAL_INNER -> paired(writes, Join::inInterval, false, false);
            case INTERVAL_FULL -> paired(writes, Join::inInterval, true, true);
            case NEAREST ->
                eachOrder(
                        writes,
                        order -> Item.idOf(of(writes, PAYMENTS)
                                .filter(payment ->
                                        payment.item().k().equals(order.item().k()) && inInterval(order, payment))
                                .min(Comparator.<Write>comparingLong(payment -> Math.abs(payment.time() - order.time()))
                                        .thenComparingLong(Write::time)
                                        .thenComparingInt(
                                                payment -> payment.item().id()))
                                .map(Write::item)
                                .orElse(null)));
            case BUSINESS_TIME -> eachOrder(writes, order -> Item.idOf(validVersion(writes, order)));
            case BY_COLUMN ->
                eachOrder(writes, order -> {
                    List<Item> owned = table(writes, ACCOUNTS, order.time()).values().stream()
                            .filter(account ->
                                    account.owner().equals(order.item().owner()))
                            .toList();
                    return Item.idOf(owned.size() == 1 ? owned.get(0) : null);
                });
            case BY_RANGE ->
                eachOrder(
                        writes,
                        order -> Item.idOf(table(writes, CUSTOMERS, order.time()).values().stream()
                                .filter(row -> row.id() <= order.item().id()
                                        && order.item().id() < row.id() + RANGE)
                                .max(Comparator.comparingInt(Item::id))
                                .orElse(null)));
            case SEVERAL_TABLES ->
                eachOrder(writes, order -> {
                    Item owner = table(writes, CUSTOMERS, order.time())
                            .get(order.item().owner());
                    Item account = owner == null
                            ? null
                            : table(writes, ACCOUNTS, order.time()).get(owner.owner());
                    return Item.pair(owner, account) + "+"
                            + Item.idOf(customers.get(order.item().code()));
                });
            case WINDOW_LEFT -> paired(writes, Join::inWindow, true, false);
            case UNBOUNDED -> paired(writes, (order, payment) -> true, false, false);
            case TEMPORAL ->
                eachOrder(
                        writes,
                        order -> Item.idOf(table(writes, CUSTOMERS, order.time())
                                .get(order.item().owner())));
            case TEMPORAL_DERIVED ->
                eachOrder(writes, order -> {
                    Item account = table(writes, ACCOUNTS, order.time())
                            .get(order.item().owner());
                    return account == null
                            ? "-"
                            : Item.pair(
                                    account,
                                    table(writes, CUSTOMERS, order.time()).get(account.owner()));
                });
            case LOOKUP, BROADCAST ->
                eachOrder(writes, order -> Item.idOf(customers.get(order.item().code())));
            case PRIMARY_KEY ->
                Stream.concat(accounts.keySet().stream(), customers.keySet().stream())
                        .distinct()
                        .map(key -> Item.pair(accounts.get(key), customers.get(key)))
                        .toList();
            case FOREIGN_KEY ->
                accounts.values().stream()
                        .map(account -> Item.pair(account, customers.get(account.owner())))
                        .toList();
            case CHILDREN ->
                customers.values().stream()
                        .map(customer -> customer.id() + "+"
                                + ownedBy(customer, accounts).map(Item::id).toList())
                        .toList();
            case MULTI ->
                customers.values().stream()
                        .flatMap(customer -> ownedBy(customer, accounts)
                                .map(account -> customer.id() + "+" + Item.pair(account, accounts.get(customer.k()))))
                        .toList();
        };
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }

    private static boolean inInterval(Write order, Write payment) {
        long delay = payment.time() - order.time();
        return delay >= -BEFORE.toMillis() && delay <= AFTER.toMillis();
    }

    private static boolean inWindow(Write order, Write payment) {
        return order.time() / WINDOW.toMillis() == payment.time() / WINDOW.toMillis();
    }

    private static List<String> paired(
            List<Write> writes, BiPredicate<Write, Write> near, boolean loneOrders, boolean lonePayments) {
        List<String> results = new ArrayList<>();
        Set<Write> matched = new HashSet<>();
        List<Write> payments = of(writes, PAYMENTS).toList();
        for (Write order : of(writes, ORDERS).toList()) {
            for (Write payment : payments) {
                if (order.item().k().equals(payment.item().k()) && near.test(order, payment)) {
                    results.add(Item.pair(order.item(), payment.item()));
                    matched.addAll(List.of(order, payment));
                }
            }
            if (loneOrders && !matched.contains(order)) {
                results.add(Item.pair(order.item(), null));
            }
        }
        payments.stream()
                .filter(payment -> lonePayments && !matched.contains(payment))
                .forEach(payment -> results.add(Item.pair(null, payment.item())));
        return results;
    }

    private static List<String> eachOrder(List<Write> writes, Function<Write, String> found) {
        return of(writes, ORDERS)
                .map(order -> order.item().id() + "+" + found.apply(order))
                .toList();
    }

    /** A key's ids rise with its changes, so the last that qualifies is the greatest. */
    private static Item validVersion(List<Write> writes, Write order) {
        Item valid = null;
        for (Write write : of(writes, CUSTOMERS).toList()) {
            if (write.item().k().equals(order.item().owner()) && write.time() <= order.time()) {
                if (write.deletes()) {
                    valid = null;
                } else if (write.item().id() <= order.item().id() - IDS_BACK) {
                    valid = write.item();
                }
            }
        }
        return valid;
    }

    private static Stream<Item> ownedBy(Item customer, Map<String, Item> accounts) {
        return accounts.values().stream().filter(account -> account.owner().equals(customer.k()));
    }

    /** The table as it stood at a time, in the order of its keys. */
    private static Map<String, Item> table(List<Write> writes, Input input, long time) {
        Map<String, Item> rows = new TreeMap<>();
        of(writes, input)
                .filter(write -> write.time() <= time)
                .forEach(write -> rows.compute(write.item().k(), (key, old) -> write.deletes() ? null : write.item()));
        return rows;
    }

    private static Stream<Write> of(List<Write> writes, Input input) {
        return writes.stream().filter(write -> write.input() == input);
    }
}
