package dev.braid.e2e.cluster;

import static dev.braid.e2e.cluster.ShopJob.pair;

import dev.braid.e2e.Broker;
import dev.braid.e2e.cluster.ShopJob.Item;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** The input of {@link ShopJob}, one tick of event time after another, and the results that it must give. */
final class Shop {
    static final Map<String, Integer> INPUTS = Map.of("orders", 3, "payments", 5, "customers", 5, "accounts", 3);

    private static final int CUSTOMERS = 400;
    private static final int ACCOUNTS = 1000;
    private static final long DEFAULT_DISORDER = 5_000;

    private final Random random = new Random(11);
    private final List<Item> orders = new ArrayList<>();
    private final List<Item> payments = new ArrayList<>();
    private final Map<String, Item> customers = new HashMap<>();
    private final Map<String, Item> accounts = new HashMap<>();
    private final List<String> addressed = new ArrayList<>();

    /** One record for each topic. A row's serial number is its time. */
    List<ProducerRecord<byte[], byte[]>> tick() {
        long time = orders.size();
        Item order = new Item(time, customer());
        Item payment = new Item(time, customer());
        var records = List.of(
                record("orders", random.nextInt(INPUTS.get("orders")), time, null, order),
                record("payments", random.nextInt(INPUTS.get("payments")), time, null, payment),
                change("customers", customers, customer(), time),
                change("accounts", accounts, "a" + random.nextInt(ACCOUNTS), time));
        orders.add(order);
        payments.add(payment);
        addressed.add(pair(order, customers.get(order.ref())));
        return records;
    }

    /** Records that close time in every partition of the event-time joins, and have no result while it stands. */
    List<ProducerRecord<byte[], byte[]>> closing() {
        long time = orders.size() + 2 * ShopJob.PAYMENT_WINDOW + DEFAULT_DISORDER;
        List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
        for (String topic : List.of("orders", "payments", "customers")) {
            for (int partition = 0; partition < INPUTS.get(topic); partition++) {
                records.add(record(topic, partition, time, "last" + partition, new Item(time, topic)));
            }
        }
        return records;
    }

    List<String> settled() {
        List<String> results = new ArrayList<>();
        Set<Item> matched = new HashSet<>();
        for (int time = 0; time < orders.size(); time++) {
            Item order = orders.get(time);
            List<Item> partners =
                    payments.subList(time, (int) Math.min(payments.size(), time + ShopJob.PAYMENT_WINDOW + 1)).stream()
                            .filter(payment -> payment.ref().equals(order.ref()))
                            .toList();
            partners.forEach(payment -> results.add(pair(order, payment)));
            matched.addAll(partners);
            if (partners.isEmpty()) {
                results.add(pair(order, null));
            }
        }
        payments.stream()
                .filter(payment -> !matched.contains(payment))
                .forEach(alone -> results.add(pair(null, alone)));
        return results;
    }

    List<String> addressed() {
        return addressed;
    }

    Map<String, String> owned() {
        Map<String, String> table = new TreeMap<>();
        accounts.forEach((key, account) -> table.put(key, pair(account, customers.get(account.ref()))));
        return table;
    }

    /** The view's rows with their weights. */
    Map<String, Long> totals() {
        Map<String, Long> sums = new HashMap<>();
        accounts.values().forEach(account -> sums.merge(account.ref(), account.serial(), Long::sum));
        Map<String, Long> rows = new TreeMap<>();
        sums.forEach((owner, sum) -> rows.put(owner + "=" + sum, 1L));
        return rows;
    }

    private String customer() {
        return "c" + random.nextInt(CUSTOMERS);
    }

    private ProducerRecord<byte[], byte[]> change(String topic, Map<String, Item> table, String key, long time) {
        Item row = table.compute(key, (same, old) -> random.nextInt(5) == 0 ? null : new Item(time, customer()));
        return record(topic, null, time, key, row);
    }

    private static ProducerRecord<byte[], byte[]> record(
            String topic, @Nullable Integer partition, long time, @Nullable String key, @Nullable Item row) {
        String json = row == null ? null : "{\"serial\":" + row.serial() + ",\"ref\":\"" + row.ref() + "\"}";
        return Broker.record(topic, partition, time, key, json);
    }
}
