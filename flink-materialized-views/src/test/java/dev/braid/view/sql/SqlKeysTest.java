package dev.braid.view.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Inlet;
import dev.braid.join.testing.Outlet;
import dev.braid.join.testing.PipelineDriver;
import dev.braid.view.Weighted;
import dev.braid.view.ZStream;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Columns of any two numeric types join by value, in each kind of join. */
class SqlKeysTest {
    private static final List<String> TYPES = List.of("INT", "BIGINT", "DECIMAL(5, 2)", "DECIMAL(20, 4)", "DOUBLE");
    private static final List<String> VALUES =
            List.of("0", "1", "1.5", "2", "-7", "0.1", "0.1001", "1000", "4294967297");

    static Stream<Arguments> pairsOfTypes() {
        return TYPES.stream().flatMap(left -> TYPES.stream().map(right -> Arguments.of(left, right)));
    }

    @ParameterizedTest
    @MethodSource("pairsOfTypes")
    void equalNumbersMatchAndOthersDoNot(String left, String right) {
        SqlScript script = SqlScript.parse("""
                CREATE STREAM ls (k %1$s, label VARCHAR); CREATE STREAM rs (k %2$s, label VARCHAR);
                CREATE TABLE lt (k %1$s PRIMARY KEY, label VARCHAR);
                CREATE TABLE rt (k %2$s PRIMARY KEY, label VARCHAR);
                CREATE TABLE viewed AS SELECT l.label AS a, r.label AS b FROM lt l JOIN rt r ON l.k = r.k;
                CREATE STREAM bounded AS SELECT l.label AS a, r.label AS b
                    FROM ls l JOIN rs r WITHIN 1 SECONDS ON l.k = r.k;
                CREATE STREAM looked AS SELECT l.label AS a, r.label AS b FROM ls l JOIN rt r ON l.k = r.k
                """.formatted(left, right));
        Inlet<SqlRow> lefts = new Inlet<>("left", SqlRow.TYPE);
        Inlet<SqlRow> rights = new Inlet<>("right", SqlRow.TYPE);
        Map<String, Outlet<SqlRow>> results = Map.of(
                "viewed", new Outlet<>("viewed"), "bounded", new Outlet<>("bounded"), "looked", new Outlet<>("looked"));
        try (var driver = PipelineDriver.start(DriverOptions.defaults().restoreBetweenInputs(false), wiring -> {
            DataStream<SqlRow> l = wiring.input(lefts);
            DataStream<SqlRow> r = wiring.input(rights);
            SqlJob job = script.in(l.getExecutionEnvironment())
                    .supply("ls", l)
                    .supply("rs", r)
                    .supply("lt", ZStream.inserts(l))
                    .supply("rt", ZStream.inserts(r));
            wiring.output(results.get("viewed"), job.view("viewed").stream().map(Weighted::row, SqlRow.TYPE));
            wiring.output(results.get("bounded"), job.stream("bounded"));
            wiring.output(results.get("looked"), job.stream("looked"));
        })) {
            rowsOf(right).forEach(row -> driver.send(rights, row, 1));
            driver.end(rights);
            rowsOf(left).forEach(row -> driver.send(lefts, row, 1));
            driver.end(lefts);
            List<String> pairs = VALUES.stream()
                    .filter(value -> valueOf(value, left) != null && valueOf(value, right) != null)
                    .map(value -> value + "=" + value)
                    .toList();
            results.forEach((name, outlet) -> assertThat(driver.take(outlet))
                    .as(name)
                    .map(row -> row.value().get(0) + "=" + row.value().get(1))
                    .containsExactlyInAnyOrderElementsOf(pairs));
        }
    }

    private static Stream<SqlRow> rowsOf(String type) {
        return VALUES.stream()
                .filter(value -> valueOf(value, type) != null)
                .map(value -> SqlRow.of(valueOf(value, type), value));
    }

    /** Null if the type cannot hold the number. */
    private static @Nullable Object valueOf(String text, String type) {
        BigDecimal value = new BigDecimal(text);
        boolean whole = value.scale() == 0;
        return switch (type) {
            case "INT" -> whole && value.longValue() == value.intValue() ? value.intValue() : null;
            case "BIGINT" -> whole ? value.longValue() : null;
            case "DECIMAL(5, 2)" -> value.scale() <= 2 && value.longValue() < 1000 ? value.setScale(2) : null;
            case "DECIMAL(20, 4)" -> value.setScale(4);
            default -> value.doubleValue();
        };
    }
}
