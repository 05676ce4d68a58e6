package dev.braid.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OptionsTest {
    @Test
    void aWorkloadMayHaveEnginesAndRunsOfItsOwn() {
        assertThat(choices("orders+newest+forst temporal:1 huge-state-no-spill four-tables --runs 2"))
                .containsExactly(
                        "orders [braid, datastream, newest, forst] 2",
                        "temporal [braid, sql] 1",
                        "huge-state-no-spill [braid] 2",
                        "four-tables [braid, sql, sql-multi] 0");
        assertThat(choices("--fill-only --engines peer big-table+forst:2"))
                .containsExactly("big-table [datastream, forst] 0");
    }

    @Test
    void aGroupStandsForItsWorkloadsWhichHaveTwoPeers() {
        assertThat(choices("nexmark-joins:2"))
                .hasSize(5)
                .contains("nexmark-q7 [braid, sql, sql-mini-batch] 2", "nexmark-q20 [braid, sql, sql-mini-batch] 2");
        assertThat(choices("--engines braid flink-sql")).hasSize(8).startsWith("sql-interval [braid] 3");
    }

    @ParameterizedTest
    @CsvSource({
        "order, no workload 'order'",
        "--runs 0, --runs takes a whole number",
        "--runs, --runs needs a value",
        "--engines spark, no engine 'spark'",
        "--engines datastream orders-left, none of these workloads runs on datastream",
        "temporal+forst, temporal does not run on forst",
        "orders:many, orders: takes a whole number",
        "orders orders+sql, orders is named twice",
        "nexmark-q3 flink-sql, nexmark-q3 is named twice",
        "--fast, no option --fast"
    })
    void wrongUsageIsNamed(String line, String message) {
        assertThatIllegalArgumentException().isThrownBy(() -> choices(line)).withMessageContaining(message);
    }

    private static List<String> choices(String line) {
        return Options.parse(List.of(line.split(" "))).choices().stream()
                .map(choice -> choice.workload().name() + " " + choice.engines() + " " + choice.runs())
                .toList();
    }
}
