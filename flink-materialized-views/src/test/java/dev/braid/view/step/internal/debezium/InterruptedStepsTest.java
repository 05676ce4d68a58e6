package dev.braid.view.step.internal.debezium;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.join.testing.DriverOptions;
import dev.braid.view.step.internal.debezium.Bank.Account;
import dev.braid.view.step.internal.debezium.EndOfInputCheck.Ending;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Steps through what a connector sends when it is restarted, moved, or told to read a table again. */
@Tag("long")
class InterruptedStepsTest {
    private static final DriverOptions TWO =
            DriverOptions.defaults().parallelism(2).restoreBetweenInputs(false);
    private static final Predicate<String> MARKER = line -> line.contains(Bank.MARKERS);

    @Test
    void aTransactionThatIsCountedAfreshAfterARestartIsOneStep() {
        Bank bank = new Bank(3);
        try (SteppedRun run = started(bank)) {
            bank.begin().set(0, 1).truncate().set(1, 10).set(2, 20).restart();
            bank.set(1, 11).set(4, 40).commit();
            bank.begin().set(4, 41).commit();
            List<String> late = unsent(bank, 3, line -> line.contains("\"id\":2}"));
            run.written(bank.log)
                    .send(unsent(bank, 3, line -> !late.contains(line)))
                    .pause();
            assertThat(tables(run)).hasSize(1);
            run.restore(options -> options.parallelism(3).onRocksDb());
            run.send(late).pause();
            assertThat(tables(run)).isEqualTo(bank.history);
            assertThat(run.job.stateEntries()).doesNotContainKeys(Transactions.STATE, "braid.steps.held.v1");
        }
    }

    @Test
    void aTruncateWithoutMarkersGoesBetweenItsNeighbours() {
        Bank bank = new Bank(3, "0-1-%d");
        try (SteppedRun run = started(bank)) {
            bank.set(1, 5).commit();
            run.written(bank.log).send(unsent(bank, 3, line -> true)).pause();
            int sent = bank.log.size();
            String truncate = bank.truncateAlone();
            bank.set(1, 6).commit();
            run.written(bank.log)
                    .send(unsent(bank, sent, line -> !line.equals(truncate)))
                    .pause();
            assertThat(tables(run)).hasSize(2);
            run.restore(options -> options.parallelism(3));
            run.send(List.of(truncate)).pause().pause();
            assertThat(tables(run)).isEqualTo(bank.history);

            run.send(List.of(truncate, bank.truncateAlone()))
                    .written(bank.log)
                    .pause()
                    .pause();
            assertThat(tables(run)).isEqualTo(bank.history);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"%d:%d", "0-1-%d", "file=binlog.000001,pos=%d"})
    void anotherServerMayUseTheSameIdsAndPositions(String ids) {
        Bank bank = new Bank(2, ids);
        try (SteppedRun run = started(bank)) {
            bank.set(0, 1).commit();
            bank.set(0, 2).commit();
            run.send(unsent(bank, 2, line -> true)).written(bank.log).pause();
            int sent = bank.log.size();
            bank.moveToAnotherServer();
            bank.set(0, 3).commit();
            bank.set(0, 4).commit();
            run.send(unsent(bank, sent, line -> true)).written(bank.log).pause();
            assertThat(tables(run)).isEqualTo(bank.history);
        }
    }

    @Test
    void anIncrementalSnapshotGoesAfterEarlierTransactionsAndUndoesNoLaterOne() {
        Bank bank = new Bank(0);
        try (SteppedRun run = started(bank)) {
            bank.set(0, 1).set(1, 2).commit();
            bank.unseen(5, 50L).readAgain(0).readAgain(1).readAgain(5);
            bank.set(1, 3).commit();
            run.written(bank.log).send(unsent(bank, 0, MARKER.negate())).pause().pause();
            assertThat(tables(run)).isEmpty();
            run.restore(options -> options.parallelism(3));
            run.send(unsent(bank, 0, MARKER)).pause().pause().pause();
            assertThat(tables(run))
                    .containsExactly(Map.of(0, 1L, 1, 2L), Map.of(0, 1L, 1, 3L), Map.of(0, 1L, 1, 3L, 5, 50L));
            assertThat(run.job.stateEntries()).doesNotContainKey("braid.steps.loose.v1");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aSecondSnapshotIsOneStepWithItsRemovalsAndLaterTransactionsFollowIt(boolean writesGoOn) {
        Bank bank = new Bank(5);
        try (SteppedRun run = started(bank)) {
            bank.set(0, 1).commit();
            run.send(unsent(bank, 5, line -> true)).written(bank.log).pause();
            int sent = bank.log.size();
            bank.unseen(1, null).unseen(3, 30L).unseen(4, 40L).unseen(7, 70L).snapshot();
            List<String> start = bank.log.subList(sent, sent + 2);
            run.written(bank.log.subList(0, sent + 2)).send(start).pause().pause();
            if (writesGoOn) {
                bank.set(4, 41).set(1, 10).commit();
            }
            Predicate<String> lags =
                    line -> !MARKER.test(line) && SteppedRun.partition(line).partition() == 0;
            run.written(bank.log)
                    .send(unsent(bank, sent + 2, lags.negate()))
                    .pause()
                    .pause();
            assertThat(tables(run)).hasSize(2);
            run.restore(options -> options.parallelism(3));
            run.send(unsent(bank, sent + 2, lags)).pause().pause().pause();
            assertThat(tables(run)).isEqualTo(bank.history);
        }
    }

    @Test
    void aTransactionThatCommitsBeforeASnapshotIsDatedButIsNotInItFollowsIt() {
        Bank bank = new Bank(5);
        try (SteppedRun run = started(bank)) {
            bank.set(0, 1).commit();
            run.send(unsent(bank, 5, line -> true)).written(bank.log).pause();
            int sent = bank.log.size();
            bank.time += 100;
            bank.unseen(1, null).unseen(3, 30L).snapshot();
            bank.time -= 50;
            bank.set(4, 41).commit();
            bank.time += 100;
            bank.set(3, 31).commit();
            run.written(bank.log)
                    .send(unsent(bank, sent, line -> true))
                    .pause()
                    .pause()
                    .pause();
            assertThat(tables(run)).isEqualTo(bank.history);
        }
    }

    @Test
    void snapshotsOfAnInputThatEndsEachKeepTheirPlace() {
        Bank bank = new Bank(3);
        try (SteppedRun run = started(bank)) {
            bank.set(0, 1).commit();
            bank.unseen(1, null).snapshot();
            bank.set(2, 2).commit();
            bank.unseen(2, 3L).snapshot();
            bank.set(0, 4).commit();
            run.send(unsent(bank, 3, line -> true)).end();
            assertThat(tables(run)).isEqualTo(bank.history);
        }
    }

    @Test
    void anInputThatEndsBeforeAMarkerStopsTheJobButOneThatEndsWithARepeatDoesNot() {
        Bank bank = new Bank(2);
        String repeat = bank.set(0, 1).commit().get(0).replace("postgresql", "other");
        try (SteppedRun run = new SteppedRun(bank.log, 1, TWO, 0, Ending.STOP)) {
            run.send(bank.log).pause().send(List.of(repeat)).end();
            assertThat(tables(run)).isEqualTo(bank.history);
        }
        bank.set(0, 2);
        try (SteppedRun run = new SteppedRun(bank.log, 1, TWO, 0, Ending.STOP)) {
            assertThatThrownBy(() -> run.send(bank.log).end())
                    .hasStackTraceContaining("before the END marker of transaction")
                    .hasStackTraceContaining("dropUnfinished()");
        }
    }

    private static SteppedRun started(Bank bank) {
        return new SteppedRun(bank.log, 1, TWO)
                .written(bank.log)
                .send(bank.log)
                .pause()
                .pause();
    }

    private static List<String> unsent(Bank bank, int sent, Predicate<String> which) {
        return bank.log.stream().skip(sent).filter(which).toList();
    }

    /** The accounts after each step that changed them. */
    private static List<Map<Integer, Long>> tables(SteppedRun run) {
        Map<Account, Long> weights = new HashMap<>();
        List<Map<Integer, Long>> tables = new ArrayList<>();
        for (Map<Account, Long> step : run.closedSteps()) {
            step.forEach((row, weight) -> weights.merge(row, weight, (a, b) -> a + b == 0 ? null : a + b));
            Map<Integer, Long> table = new TreeMap<>();
            weights.keySet().forEach(row -> table.put(row.id(), row.balance()));
            assertThat(table).hasSameSizeAs(weights);
            tables.add(table);
        }
        return tables;
    }
}
