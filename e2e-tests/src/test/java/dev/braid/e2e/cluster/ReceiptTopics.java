package dev.braid.e2e.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.braid.broker.SampleTopics;
import dev.braid.e2e.Broker;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.apache.kafka.clients.producer.ProducerRecord;

/** The topics of the Flink SQL template: the samples, seeded hours of trade after them, and the receipts of both. */
final class ReceiptTopics {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final String CUSTOMERS = "shop.public.customers";
    private static final List<String> CURRENCIES = List.of("CHF", "GBP", "USD", "NOK");
    private static final Duration TIME_TO_PAY = Duration.ofMinutes(15);

    private final Broker broker;
    private final Random random = new Random(19);
    private final List<Event> unsent = new ArrayList<>();
    private Instant now = Instant.parse("2024-03-11T13:00:00Z");
    private int nextOrder = 2_000;

    private record Event(Instant time, ProducerRecord<byte[], byte[]> record) {}

    ReceiptTopics(Broker broker) throws Exception {
        this.broker = broker;
        SampleTopics.load(broker.address());
        broker.create("receipts", 2, Map.of());
    }

    /** Some orders are paid in the next hour, at rates of this one, and every hour renames earlier customers. */
    void tradeForAnHour() throws Exception {
        for (Instant end = now.plus(Duration.ofHours(1)); now.isBefore(end); now = now.plusSeconds(20)) {
            int order = order(random.nextInt(2));
            if (random.nextInt(5) > 0) {
                pay(random.nextInt(2), order, now.plusSeconds(60L * random.nextInt(20)));
            }
            if (random.nextInt(10) == 0) {
                rate(random.nextInt(2), currency());
            }
            if (random.nextInt(45) == 0) {
                changeCustomer();
            }
        }
        // A row in every partition brings the watermarks up to the hour.
        for (int partition = 0; partition < 2; partition++) {
            order(partition);
            pay(partition, -1, now);
            rate(partition, "XXX");
        }
        broker.send(unsent.stream()
                .filter(event -> !event.time().isAfter(now))
                .sorted(Comparator.comparing(Event::time))
                .map(Event::record)
                .toList());
        unsent.removeIf(event -> !event.time().isAfter(now));
    }

    /** By nested loops over the topics, the receipt of each order whose time to pay the watermarks have passed. */
    Map<Long, String> expected() throws Exception {
        Map<Long, String> names = new HashMap<>();
        for (var customer : broker.fold(CUSTOMERS).entrySet()) {
            names.put(
                    JSON.readTree(customer.getKey()).path("id").asLong(),
                    JSON.readTree(customer.getValue()).at("/after/name").asText());
        }
        List<JsonNode> payments = rows("payments");
        List<JsonNode> rates = rows("rates");
        Map<Long, String> receipts = new TreeMap<>();
        for (JsonNode order : rows("orders")) {
            Instant placed = time(order, "placed_at");
            Instant due = placed.plus(TIME_TO_PAY);
            if (due.isBefore(now.minusSeconds(10))) {
                String euros = payments.stream()
                        .filter(payment -> payment.path("order_id").equals(order.path("id")))
                        .filter(payment -> !time(payment, "paid_at").isBefore(placed))
                        .filter(payment -> !time(payment, "paid_at").isAfter(due))
                        .map(payment -> price(payment, rates))
                        .findAny()
                        .orElse("null");
                receipts.put(
                        order.path("id").asLong(),
                        names.get(order.path("customer_id").asLong()) + " " + euros);
            }
        }
        return receipts;
    }

    /** The latest receipt that the job has written for each order. */
    Map<Long, String> written() throws Exception {
        Map<Long, String> receipts = new TreeMap<>();
        for (String value : broker.fold("receipts").values()) {
            JsonNode receipt = JSON.readTree(value);
            JsonNode euros = receipt.path("euros");
            receipts.put(
                    receipt.path("order_id").asLong(),
                    receipt.path("customer").asText() + " "
                            + (euros.isNull() ? "null" : rounded(euros.decimalValue())));
        }
        return receipts;
    }

    private static String price(JsonNode payment, List<JsonNode> rates) {
        return rates.stream()
                .filter(rate -> rate.path("currency").equals(payment.path("currency")))
                .filter(rate -> !time(rate, "valid_from").isAfter(time(payment, "paid_at")))
                .max(Comparator.comparing(rate -> time(rate, "valid_from")))
                .map(rate -> rounded(BigDecimal.valueOf(payment.path("cents").asLong(), 2)
                        .multiply(rate.path("euros").decimalValue())))
                .orElse("null");
    }

    private int order(int partition) {
        String row = "{'id':%d,'customer_id':%d,'placed_at':'%s'}".formatted(nextOrder, customer(), now);
        add("orders", partition, now, row);
        return nextOrder++;
    }

    private void pay(int partition, int order, Instant time) {
        String row = "{'order_id':%d,'cents':%d,'currency':'%s','paid_at':'%s'}"
                .formatted(order, 1 + random.nextInt(20_000), currency(), time);
        add("payments", partition, time, row);
    }

    private void rate(int partition, String currency) {
        BigDecimal euros = BigDecimal.valueOf(5_000 + random.nextInt(10_000), 4);
        add("rates", partition, now, "{'currency':'%s','euros':%s,'valid_from':'%s'}".formatted(currency, euros, now));
    }

    private void changeCustomer() {
        String key = "{\"id\":" + customer() + "}";
        String value = random.nextInt(4) == 0 ? null : "{\"after\":{\"name\":\"Shop " + nextOrder + "\"}}";
        unsent.add(new Event(now, Broker.record(CUSTOMERS, null, null, key, value)));
    }

    private void add(String topic, int partition, Instant time, String row) {
        unsent.add(new Event(time, Broker.record(topic, partition, null, null, row.replace('\'', '"'))));
    }

    private int customer() {
        return 1 + random.nextInt(6);
    }

    private String currency() {
        return CURRENCIES.get(random.nextInt(CURRENCIES.size()));
    }

    private List<JsonNode> rows(String topic) throws Exception {
        List<JsonNode> rows = new ArrayList<>();
        for (String value : broker.values(topic)) {
            rows.add(JSON.readTree(value));
        }
        return rows;
    }

    private static Instant time(JsonNode row, String column) {
        return Instant.parse(row.path(column).asText());
    }

    private static String rounded(BigDecimal euros) {
        return euros.setScale(2, RoundingMode.HALF_UP).toPlainString();
    }
}
