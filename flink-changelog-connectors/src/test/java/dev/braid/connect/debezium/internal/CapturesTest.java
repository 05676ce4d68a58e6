package dev.braid.connect.debezium.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.connect.InputException;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.debezium.DebeziumRows;
import dev.braid.connect.debezium.DebeziumTable;
import dev.braid.join.testing.DriverOptions;
import dev.braid.table.Change;
import dev.braid.table.ChangelogTable;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Collectors;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real captures fold to what the database held. */
class CapturesTest {
    public record Order(
            int id,
            Integer customerId,
            BigDecimal amount,
            String status,
            LocalDateTime placedAt,
            Instant paidAt,
            LocalDate shipOn,
            String note) {}

    @ParameterizedTest
    @ValueSource(strings = {"schemas_true.jsonl", "schemas_false.jsonl", "decimal_string.jsonl"})
    void everyTableFoldsToTheDatabasesHoweverPartitionsInterleave(String capture) {
        for (String name : List.of("accounts", "carts", "customers", "orders")) {
            DebeziumTable<JsonRecord, JsonRecord> table = DebeziumTable.of("shop.public." + name);
            if (!capture.contains("true")) {
                table = table.column("amount", "numeric(10,2)")
                        .column("balance", "numeric(12,2)")
                        .column("placed_at", "timestamp")
                        .column("ship_on", "date");
            }
            List<String> truth = Records.resource("truth_" + name + ".csv");
            List<String> lines = Records.resource(capture).stream()
                    .filter(line -> ("shop.public." + name)
                            .equals(JsonRecord.parse(line).text("topic")))
                    .toList();
            for (int seed = 0; seed < 3; seed++) {
                DriverOptions options =
                        DriverOptions.defaults().parallelism(seed + 1).restoreBetweenInputs(seed == 0);
                try (var run = new TableRun<>(table, options)) {
                    TableRun.interleave(lines, new Random(seed)).forEach(run::send);
                    assertThat(run.rows().values().stream().map(CapturesTest::asPostgresPrintsIt))
                            .as("%s, seed %d", name, seed)
                            .containsExactlyInAnyOrderElementsOf(truth.subList(1, truth.size()));
                    assertThat(run.emitted)
                            .noneMatch(each -> each.value().toString().contains("unavailable"));
                }
            }
        }
    }

    @Test
    void aDumpIsReadIntoRecordsOnACluster() throws Exception {
        StreamExecutionEnvironment env = environment();
        String dump = "classpath:/debezium/schemas_false.jsonl";

        ChangelogTable<Integer, Order> orders = DebeziumTable.of("shop.public.orders", Integer.class, Order.class)
                .column("amount", "decimal(10,2)")
                .readDump(env, "orders-in", dump)
                .table()
                .keepForever()
                .uid("orders");

        Map<Integer, Order> rows = new HashMap<>();
        for (Change<Integer, Order> change :
                orders.changes().keyBy(Change::key, Types.INT).executeAndCollect(100)) {
            rows.compute(change.key(), (key, old) -> change.isUpsert() ? change.value() : null);
        }
        assertThat(rows).containsOnlyKeys(101, 102, 103, 200);
        assertThat(rows.get(200))
                .isEqualTo(new Order(
                        200,
                        1,
                        new BigDecimal("19.99"),
                        "shipped",
                        LocalDateTime.parse("2024-03-10T02:30:00.123456"),
                        Instant.parse("2024-03-10T06:30:00.5Z"),
                        LocalDate.parse("2024-03-12"),
                        "leave at the side door. ".repeat(110)));
    }

    @Test
    void aRowThatDoesNotFitItsRecordIsSetAside() throws Exception {
        DebeziumRows<Integer, Order> orders = DebeziumTable.of("shop.public.orders", Integer.class, Order.class)
                .divertUnreadable()
                .readDump(environment(), "orders-in", "classpath:/debezium/schemas_false.jsonl");
        JsonRecord first = orders.rejected().executeAndCollect(1).get(0);
        assertThat(first.text("reason")).contains("\"B88=\" in column \"amount\"", "decimal(10,2)");
        assertThat(first.text("row.key.id")).isEqualTo("100");
    }

    @Test
    void aMisspeltTopicIsRefusedWithTheDumpsTopics() {
        assertThatThrownBy(() -> DebeziumTable.of("orders")
                        .readDump(environment(), "in", "classpath:/debezium/schemas_true.jsonl"))
                .isInstanceOf(InputException.class)
                .hasMessageContainingAll("no topic \"orders\"", "shop.public.orders");
    }

    private static StreamExecutionEnvironment environment() {
        return StreamExecutionEnvironment.createLocalEnvironment(
                2,
                Configuration.fromMap(Map.of(
                        "pipeline.generic-types", "false",
                        "jobmanager.bind-host", "127.0.0.1",
                        "taskmanager.bind-host", "127.0.0.1",
                        "rest.bind-address", "127.0.0.1")));
    }

    private static String asPostgresPrintsIt(JsonRecord row) {
        return row.fields().keySet().stream()
                .map(column -> {
                    String text = Objects.requireNonNullElse(row.text(column), "");
                    return column.endsWith("_at") ? text.replace('T', ' ').replaceAll("\\.?0{1,6}Z", "+00") : text;
                })
                .collect(Collectors.joining(","));
    }
}
