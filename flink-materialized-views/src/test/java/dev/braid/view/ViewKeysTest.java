package dev.braid.view;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.connect.JsonNumber;
import dev.braid.connect.JsonRecord;
import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Inlet;
import dev.braid.join.testing.Outlet;
import dev.braid.join.testing.PipelineDriver;
import dev.braid.join.testing.Wiring;
import dev.braid.table.Change;
import dev.braid.ttl.BraidOptions;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Views match their keys by value, and refuse state that they could not find again. */
class ViewKeysTest {
    private static final DriverOptions OPTIONS =
            DriverOptions.defaults().restoreBetweenInputs(false).parallelism(2);

    private final Inlet<String> rows = new Inlet<>("rows", Types.STRING);
    private final Outlet<Weighted<String>> out = new Outlet<>("out");

    @Test
    void groupsMergeTheFormsOfOneNumber() {
        assertThat(resultOf(ViewKeysTest::counts, "1.50", "1.5", "1E+1", "10.0", "0.00"))
                .containsExactlyInAnyOrder("1.5 x2", "10 x2", "0 x1");
    }

    @Test
    void aJoinMatchesNumbersOfDifferentClasses() {
        UnaryOperator<ZStream<String>> view = all -> all.join(all)
                .on(row -> Integer.parseInt(row), row -> Long.parseLong(row) + 1)
                .uid("join")
                .inner((left, right) -> left + ">" + right);
        assertThat(resultOf(view, "1", "2", "4")).containsExactly("2>1");
    }

    @Test
    void changesToEqualKeysReplaceEachOther() {
        UnaryOperator<ZStream<String>> view = all -> ZStream.fromChanges(all.stream()
                        .map(
                                row -> Change.upsert(new BigDecimal(row.row()), "row"),
                                Change.type(Types.BIG_DEC, Types.STRING)))
                .uid("input");
        assertThat(resultOf(view, "1.0", "1.00")).containsExactly("row");
    }

    @Test
    void jsonNumbersMatchByValueAndANullFieldMatchesNothing() {
        UnaryOperator<ZStream<String>> view = all -> all.join(all)
                .on(JsonRecord::parse, JsonRecord::parse)
                .where((left, right) -> left.length() <= right.length())
                .uid("join")
                .inner((left, right) -> left + right);
        assertThat(resultOf(view, "{\"a\":[42]}", "{\"a\":[4.20e1]}", "{\"a\":null}"))
                .hasSize(3)
                .contains("{\"a\":[42]}{\"a\":[4.20e1]}");
        assertThat(resultOf(
                        all -> all.groupBy(row -> new JsonNumber(row))
                                .uid("groups")
                                .aggregate(Aggregate.count(), (key, n) -> key + " x" + n, Types.STRING),
                        "42",
                        "42.0",
                        "-0",
                        "0.0",
                        "1e99999999"))
                .containsExactlyInAnyOrder("42 x2", "0 x2", "1e99999999 x1");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aChangedSelectorIsRefused(boolean stepIsClosed) {
        try (var driver = PipelineDriver.start(OPTIONS, wire(all -> joined(all, String::length)))) {
            driver.send(rows, "7", 1).watermark(rows, stepIsClosed ? 1 : 0);
            driver.upgrade(wire(all -> joined(all, row -> row.toCharArray().length)));
            assertThatThrownBy(() -> driver.upgrade(wire(all -> joined(all, Integer::valueOf))))
                    .hasStackTraceContaining("the key selector of its input \"right\" gives a stored row another key");
        }
    }

    @Test
    void aGroupThatWasStoredInAnotherFormIsRefused() {
        DriverOptions byBytes = OPTIONS.set(BraidOptions.KEYS_BY_BYTES, List.of("java.math.BigDecimal"));
        try (var driver = PipelineDriver.start(byBytes, wire(ViewKeysTest::counts))) {
            driver.send(rows, "1.50", 1).watermark(rows, 1).restore();
            assertThatThrownBy(() -> driver.restore(options -> options.set(BraidOptions.KEYS_BY_BYTES, List.of())))
                    .hasStackTraceContaining("add java.math.BigDecimal to the setting braid.keys.by-bytes");
        }
    }

    private static ZStream<String> counts(ZStream<String> all) {
        return all.groupBy(row -> new BigDecimal(row))
                .uid("groups")
                .aggregate(Aggregate.count(), (key, count) -> key + " x" + count, Types.STRING);
    }

    private static ZStream<String> joined(ZStream<String> all, KeySelector<String, Integer> rightKey) {
        return all.join(all).on(String::length, rightKey, Types.INT).uid("join").inner((left, right) -> left + right);
    }

    private List<String> resultOf(UnaryOperator<ZStream<String>> view, String... input) {
        try (var driver = PipelineDriver.start(OPTIONS, wire(view))) {
            List.of(input).forEach(row -> driver.send(rows, row, 1));
            driver.watermark(rows, 1);
            return driver.take(out).stream()
                    .flatMap(
                            change -> Collections.nCopies(
                                    (int) change.value().weight(),
                                    change.value().row())
                                    .stream())
                    .toList();
        }
    }

    private Consumer<Wiring> wire(UnaryOperator<ZStream<String>> view) {
        return wiring -> wiring.output(out, view.apply(ZStream.inserts(wiring.input(rows))).stream());
    }
}
