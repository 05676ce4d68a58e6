package dev.braid.e2e.matrix;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.e2e.matrix.Traffic.Group;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.DynamicTest;

/**
 * What every cell goes through: rows from several producers, a partition that goes quiet, a restart with rows written
 * meanwhile, a silence, and more rows. All cells do so at once, since much of it is waiting for the clock. A cell
 * that fails is left behind, so that the others still get their verdicts.
 */
final class Scenario {
    /** It only keeps a broken cell from hanging. */
    private static final Duration LIMIT = Duration.ofMinutes(4);

    private static final Duration ROUND = Duration.ofMillis(150);
    private static final int ROUNDS_BETWEEN_CHECKS = 4;
    private static final int BURST = 20;

    private final List<Run> runs;
    private final List<Cell> cells;
    private final Traffic traffic;
    private final Results results;
    private final Map<Cell, Throwable> faults = new HashMap<>();

    /** Says what a cell still lacks, if anything, given the results of all that has been written. */
    private interface Check {
        @Nullable
        String lack(Cell cell, List<String> expected);
    }

    private interface Step {
        void take(Run run) throws Exception;
    }

    private Scenario(Topics topics, List<Run> runs, List<Cell> cells, Results results) {
        this.runs = runs;
        this.cells = cells;
        this.results = results;
        traffic = new Traffic(topics);
    }

    /** Plays the scenario now, and returns a verdict for each cell. */
    static List<DynamicTest> play(Topics topics, List<Run> runs) throws Exception {
        List<Cell> cells = runs.stream().flatMap(run -> run.cells().stream()).toList();
        try (Results results = new Results(topics.address(), cells)) {
            Scenario scenario = new Scenario(topics, runs, cells, results);
            scenario.play();
            return cells.stream()
                    .map(cell -> DynamicTest.dynamicTest(cell.name(), () -> scenario.judge(cell)))
                    .toList();
        } finally {
            for (Run run : runs) {
                run.close();
            }
        }
    }

    private void play() throws Exception {
        traffic.load();
        each(Run::start);
        await("while rows come", true, (cell, expected) -> results.of(cell).isEmpty() ? "it has no result" : null);

        traffic.change(Group.CHANGED_BEFORE_THE_RESTART);
        burst();
        traffic.quietPartition(true);
        Map<Join, List<String>> earlier = oracle();
        await("while one partition is quiet", true, (cell, expected) -> {
            // Later rows replace a table's results, and may give an unmatched row a partner.
            List<String> due = cell.join().givesTable() ? List.of() : earlier.getOrDefault(cell.join(), List.of());
            List<String> overtaken = minus(due, expected);
            return difference("missing", minus(minus(due, overtaken), results.of(cell)));
        });

        // Unmatched rows and facts are waiting in state now.
        each(Run::stop);
        traffic.lookUp(Group.CHANGED_BEFORE_THE_RESTART);
        burst();
        each(Run::start);
        traffic.quietPartition(false);
        traffic.change(Group.CHANGED_AFTER_THE_RESTART);
        burst();
        await("after a restart, once all is quiet", false, this::inexact);

        traffic.lookUp(Group.CHANGED_AFTER_THE_RESTART);
        burst();
        await("after rows that followed a silence", false, this::inexact);
    }

    private void judge(Cell cell) {
        Throwable fault = faults.get(cell);
        if (fault != null) {
            throw new AssertionError(cell.name() + ": " + fault.getMessage(), fault);
        }
        List<String> expected = cell.join().results(traffic.writes());
        assertThat(expected).as(cell.name()).hasSizeGreaterThan(5);
        assertThat(inexact(cell, expected)).as(cell.name()).isNull();
    }

    private void burst() throws Exception {
        for (int round = 0; round < BURST; round++) {
            traffic.round();
            results.follow(ROUND);
        }
    }

    /** Returns when each cell has passed the check or has failed. */
    private void await(String when, boolean rowsCome, Check check) throws Exception {
        long deadline = System.nanoTime() + LIMIT.toNanos();
        List<Cell> waiting = new ArrayList<>(cells);
        while (!waiting.isEmpty()) {
            for (int round = 0; round < ROUNDS_BETWEEN_CHECKS; round++) {
                if (rowsCome) {
                    traffic.round();
                }
                results.follow(ROUND);
            }
            each(Run::requireRunning);
            Map<Join, List<String>> expected = oracle();
            waiting.removeIf(cell -> {
                List<String> right = expected.getOrDefault(cell.join(), List.of());
                // An event is never taken back, so there is no use in waiting after a wrong one.
                boolean wrong = !cell.keyed() && !minus(results.of(cell), right).isEmpty();
                String lack = wrong ? inexact(cell, right) : check.lack(cell, right);
                if (lack != null && (wrong || System.nanoTime() - deadline > 0)) {
                    faults.putIfAbsent(cell, new AssertionError(when + ", " + lack));
                }
                return lack == null || faults.containsKey(cell);
            });
        }
    }

    private @Nullable String inexact(Cell cell, List<String> expected) {
        List<String> actual = results.of(cell);
        String missing = difference("missing", minus(expected, actual));
        String unexpected = difference("unexpected", minus(actual, expected));
        return missing == null ? unexpected : unexpected == null ? missing : missing + "; " + unexpected;
    }

    private Map<Join, List<String>> oracle() {
        Map<Join, List<String>> expected = new EnumMap<>(Join.class);
        cells.forEach(cell -> expected.computeIfAbsent(cell.join(), join -> join.results(traffic.writes())));
        return expected;
    }

    private void each(Step step) {
        for (Run run : runs) {
            try {
                if (!faults.keySet().containsAll(run.cells())) {
                    step.take(run);
                }
            } catch (Exception | AssertionError failure) {
                run.cells().forEach(cell -> faults.putIfAbsent(cell, failure));
            }
        }
    }

    private static @Nullable String difference(String kind, List<String> rows) {
        return rows.isEmpty()
                ? null
                : rows.size() + " " + kind + ", such as " + rows.subList(0, Math.min(8, rows.size()));
    }

    /** Counts copies, so that a doubled result is left over. */
    private static List<String> minus(List<String> some, List<String> others) {
        Map<String, Long> copies =
                others.stream().collect(Collectors.groupingBy(Function.identity(), Collectors.counting()));
        List<String> rest = new ArrayList<>();
        for (String row : some) {
            if (copies.merge(row, -1L, Long::sum) < 0) {
                rest.add(row);
            }
        }
        return rest;
    }
}
