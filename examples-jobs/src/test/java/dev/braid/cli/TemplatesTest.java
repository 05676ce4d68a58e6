package dev.braid.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.connect.JsonRecord;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Each template on its bundled data, beside a nested loop over the same files. Late flights is the demo. */
class TemplatesTest {

    @Test
    void clickThroughRate() throws IOException {
        List<JsonRecord> clicks = sample("clicks");
        Map<String, Integer> shown = new HashMap<>();
        Map<String, Integer> clicked = new HashMap<>();
        for (JsonRecord impression : sample("impressions")) {
            String group = impression.text("campaign") + " "
                    + time(impression, "shown_at").truncatedTo(ChronoUnit.HOURS);
            boolean any = clicks.stream()
                    .anyMatch(click -> click.text("impression_id").equals(impression.text("id"))
                            && within(time(impression, "shown_at"), time(click, "clicked_at"), 10));
            shown.merge(group, 1, Integer::sum);
            clicked.merge(group, any ? 1 : 0, Integer::sum);
        }

        assertThat(run("click-through-rate", "campaign", "hour", "impressions", "clicked", "rate"))
                .hasSize(9)
                .containsExactlyInAnyOrderElementsOf(shown.keySet().stream()
                        .map(group -> group + " " + shown.get(group) + " " + clicked.get(group) + " "
                                + (double) clicked.get(group) / shown.get(group))
                        .toList());
    }

    @Test
    void unpaidOrders() throws IOException {
        List<JsonRecord> payments = sample("payments");
        List<String> unpaid = sample("orders").stream()
                .filter(order -> payments.stream()
                        .noneMatch(payment -> payment.text("order_id").equals(order.text("id"))
                                && within(time(order, "placed_at"), time(payment, "paid_at"), 15)))
                .map(order -> order.text("id"))
                .toList();

        List<JsonRecord> printed = printed("unpaid-orders");
        assertThat(printed).map(order -> order.text("id")).isNotEmpty().containsExactlyInAnyOrderElementsOf(unpaid);
        String shown = Files.readString(Path.of("../docs/templates.md")).split("```json\n|```", -1)[5];
        assertThat(printed).containsAll(shown.lines().map(JsonRecord::parse).toList());
    }

    @Test
    void pricedPayments() throws IOException {
        List<JsonRecord> rates = sample("rates");
        List<String> priced = new ArrayList<>();
        for (JsonRecord payment : sample("payments")) {
            priced.add(payment.text("order_id") + " "
                    + rates.stream()
                            .filter(rate -> rate.text("currency").equals(payment.text("currency"))
                                    && !time(rate, "valid_from").isAfter(time(payment, "paid_at")))
                            .max(Comparator.comparing(rate -> time(rate, "valid_from")))
                            .map(rate -> new BigDecimal(rate.text("euros"))
                                            .multiply(new BigDecimal(payment.text("cents")))
                                            .divide(new BigDecimal(100), 2, RoundingMode.HALF_EVEN)
                                    + " null")
                            .orElse("null NO_VERSION_YET"));
        }

        assertThat(run("priced-payments", "payment.orderId", "euros", "unpriced"))
                .isNotEmpty()
                .containsExactlyInAnyOrderElementsOf(priced);
    }

    @Test
    void cardPayments() throws IOException {
        List<String> expected = new ArrayList<>();
        for (JsonRecord payment : sample("authorizations")) {
            Instant at = time(payment, "authorized_at");
            long cents = Long.parseLong(payment.text("cents"));
            String holder = sample("cards").stream()
                    .filter(card -> card.text("id").equals(payment.text("card_id")))
                    .map(card -> card.text("holder_id"))
                    .findAny()
                    .orElse(null);
            BigDecimal euros = sample("daily-rates").stream()
                    .filter(rate -> rate.text("currency").equals(payment.text("currency"))
                            && !time(rate, "published_at").isAfter(at)
                            && rate.text("valid_from").compareTo(payment.text("booked_on")) <= 0)
                    .max(Comparator.comparing(rate -> rate.text("valid_from") + rate.text("published_at")))
                    .map(rate -> new BigDecimal(rate.text("euros"))
                            .multiply(new BigDecimal(cents))
                            .divide(new BigDecimal(100), 2, RoundingMode.HALF_EVEN))
                    .orElse(null);
            String settled = sample("settlements").stream()
                    .filter(row -> row.text("authorization_id").equals(payment.text("id"))
                            && within(at, time(row, "settled_at"), 30))
                    .map(row -> row.text("settled_at"))
                    .min(Comparator.naturalOrder())
                    .orElse(null);
            int fee = cents < 2_000 ? 10 : cents < 10_000 ? 25 : 60;
            expected.add(payment.text("id") + " " + holder + " " + euros + " " + fee + " " + settled);
        }

        assertThat(run(
                        "card-payments",
                        "payment.authorization.id",
                        "payment.holder.id",
                        "payment.euros",
                        "payment.fee.feeCents",
                        "settlement.settledAt"))
                .containsExactlyInAnyOrderElementsOf(expected);
    }

    @Test
    void orderDetails() {
        Map<String, String> table = new HashMap<>();
        for (JsonRecord change : printed("order-details")) {
            table.compute(
                    change.text("key"),
                    (key, old) -> change.get("value") instanceof JsonRecord row
                            ? row.text("order.status") + " " + row.text("customer.name") + " "
                                    + ((List<?>) row.get("lines"))
                                            .stream()
                                                    .map(line -> ((JsonRecord) line).text("quantity") + " "
                                                            + ((JsonRecord) line).text("item"))
                                                    .toList()
                            : null);
        }

        assertThat(table)
                .isEqualTo(Map.of(
                        "100", "shipped Fernhill Camping [3 tent]",
                        "101", "new Harbour Bistro [4 kettle]",
                        "103", "new null []",
                        "104", "new Harbour Bistro [2 boots, 1 kettle]"));
    }

    @Test
    void customJoin() throws IOException {
        assertThat(run("custom-join", "order.id", "payment.cents"))
                .isNotEmpty()
                .containsExactlyInAnyOrderElementsOf(sample("payments").stream()
                        .map(payment -> payment.text("order_id") + " " + payment.text("cents"))
                        .toList());
    }

    @Test
    void firstPayments() throws IOException {
        List<JsonRecord> payments = sample("payments");
        List<String> expected = sample("orders").stream()
                .map(order -> order.text("id") + " "
                        + payments.stream()
                                .filter(payment -> payment.text("order_id").equals(order.text("id"))
                                        && within(time(order, "placed_at"), time(payment, "paid_at"), 15))
                                .min(Comparator.comparing(payment -> time(payment, "paid_at")))
                                .map(payment -> payment.text("cents"))
                                .orElse("null"))
                .toList();

        assertThat(printed("first-payments"))
                .map(row -> row.text("order.id") + " " + (row.get("first") == null ? null : row.text("first.cents")))
                .anyMatch(line -> line.endsWith("null"))
                .containsExactlyInAnyOrderElementsOf(expected);
    }

    @Test
    void anUnknownNameIsAnsweredWithTheKnownOnes() {
        Outcome.of(Path.of("."), "template unpaid").refused(2, "unpaid-orders", "custom-join");
    }

    private static boolean within(Instant first, Instant second, int minutes) {
        return !second.isBefore(first) && !second.isAfter(first.plusSeconds(60L * minutes));
    }

    private static Instant time(JsonRecord row, String column) {
        return Instant.parse(row.text(column));
    }

    private static List<JsonRecord> sample(String topic) throws IOException {
        return Files.readAllLines(Path.of("src/main/resources/samples", topic + ".jsonl")).stream()
                .map(JsonRecord::parse)
                .toList();
    }

    private static List<String> run(String template, String... fields) {
        return printed(template).stream()
                .map(row -> Stream.of(fields).map(row::text).collect(Collectors.joining(" ")))
                .toList();
    }

    /** Templates use Flink's own print sink. */
    private static List<JsonRecord> printed(String template) {
        PrintStream original = System.out;
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        System.setOut(new PrintStream(out, true, UTF_8));
        try {
            Outcome.of(Path.of("."), "template " + template).succeeded();
        } finally {
            System.setOut(original);
        }
        return out.toString(UTF_8).lines().map(JsonRecord::parse).toList();
    }
}
