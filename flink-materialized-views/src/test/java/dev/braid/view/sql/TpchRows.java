package dev.braid.view.sql;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * TPC-H's tables in under a thousand rows. They are drawn from the few values that the queries ask for, so that every
 * query has an answer.
 */
record TpchRows(Random random) {
    private static final List<String> REGIONS = List.of("EUROPE", "AMERICA", "ASIA", "MIDDLE EAST");
    private static final List<String> NATIONS =
            List.of("FRANCE", "BRAZIL", "INDIA", "SAUDI ARABIA", "GERMANY", "CANADA");
    private static final int SUPPLIERS = 12;
    private static final int PARTS = 20;
    private static final int OFFERS = 3;
    private static final int CUSTOMERS = 30;

    Map<String, List<SqlRow>> tables() {
        List<SqlRow> orders = rows(140, this::order);
        List<SqlRow> items = new ArrayList<>();
        for (SqlRow order : orders) {
            items.addAll(rows(random.nextInt(20) == 0 ? 14 : 1 + random.nextInt(5), line -> item(order, line)));
        }
        return Map.of(
                "region", rows(REGIONS.size(), key -> SqlRow.of(key, REGIONS.get(key), "")),
                "nation", rows(NATIONS.size(), key -> SqlRow.of(key, NATIONS.get(key), key % REGIONS.size(), "")),
                "supplier", rows(SUPPLIERS, this::supplier),
                "part", rows(PARTS, this::part),
                "partsupp", rows(PARTS * OFFERS, index -> offer(index / OFFERS, index % OFFERS)),
                "customer", rows(CUSTOMERS, this::customer),
                "orders", orders,
                "lineitem", items);
    }

    private SqlRow supplier(int key) {
        String comment = key % 5 == 0 ? "Customer has Complaints" : "sound";
        return SqlRow.of(key, "Supplier " + key, "Quay " + key, key % NATIONS.size(), "20-" + key, money(), comment);
    }

    private SqlRow part(int key) {
        return SqlRow.of(
                key,
                any("forest green", "forest red", "pale green", "navy"),
                any("Maker 1", "Maker 2"),
                List.of("Brand#12", "Brand#23", "Brand#34", "Brand#45").get(key % 4),
                List.of("ECONOMY ANODIZED STEEL", "PROMO PLATED BRASS", "MEDIUM POLISHED TIN")
                        .get(key % 3),
                List.of(3, 15, 9, 15, 3).get(key % 5),
                List.of("SM BOX", "MED BOX", "LG CASE", "JUMBO JAR").get(key % 4),
                money(),
                "");
    }

    private SqlRow offer(int part, int offer) {
        return SqlRow.of(part, supplierOf(part, offer), random.nextInt(100), money(), "");
    }

    private static int supplierOf(int part, int offer) {
        return (part + 5 * offer) % SUPPLIERS;
    }

    private SqlRow customer(int key) {
        return SqlRow.of(
                key,
                "Customer " + key,
                "Lane " + key,
                key % NATIONS.size(),
                any("13-", "31-", "40-") + key,
                money(),
                any("BUILDING", "MACHINERY"),
                "");
    }

    /** The last customers order nothing. */
    private SqlRow order(int key) {
        return SqlRow.of(
                key,
                random.nextInt(CUSTOMERS - 6),
                any("F", "O"),
                money(),
                LocalDate.of(1993, 7, 1).plusDays(random.nextInt(1_000)),
                any("1-URGENT", "2-HIGH", "5-LOW"),
                "Clerk",
                0,
                any("special requests", "none", "plain"));
    }

    private SqlRow item(SqlRow order, int line) {
        int part = random.nextInt(PARTS);
        LocalDate shipped = ((LocalDate) order.get(4)).plusDays(1 + random.nextInt(120));
        return SqlRow.of(
                order.get(0),
                part,
                supplierOf(part, random.nextInt(OFFERS)),
                line,
                BigDecimal.valueOf(100L + 100L * random.nextInt(50), 2),
                money(),
                BigDecimal.valueOf(random.nextInt(11), 2),
                BigDecimal.valueOf(random.nextInt(9), 2),
                any("R", "A", "N"),
                any("O", "F"),
                shipped,
                shipped.plusDays(random.nextInt(40) - 5),
                shipped.plusDays(1 + random.nextInt(30)),
                any("DELIVER IN PERSON", "NONE"),
                any("AIR", "MAIL", "SHIP"),
                "");
    }

    private BigDecimal money() {
        return BigDecimal.valueOf(1 + random.nextInt(1_000_000), 2);
    }

    private String any(String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private static List<SqlRow> rows(int count, IntFunction<SqlRow> row) {
        return IntStream.range(0, count).mapToObj(row).toList();
    }
}
