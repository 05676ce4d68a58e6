package dev.braid.view.step.internal.debezium;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.connect.InputException;
import dev.braid.connect.debezium.DebeziumTable;
import dev.braid.join.testing.DriverOptions;
import dev.braid.view.ZStream;
import dev.braid.view.step.DebeziumSteps;
import dev.braid.view.step.StepClock;
import dev.braid.view.step.internal.debezium.Bank.Account;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DebeziumStepsTest {
    private static final DriverOptions THREE =
            DriverOptions.defaults().parallelism(3).restoreBetweenInputs(false);

    @Test
    void aTransactionWhoseMarkerOvertakesOneOfItsRowsIsStillOneChange() {
        Bank bank = new Bank(1);
        try (SteppedRun run = new SteppedRun(bank.log, 1, THREE)) {
            run.send(bank.log).pause();
            List<String> lines = bank.set(0, 70).change("lines", "c", 7, 30).commit();
            run.send(List.of(lines.get(0), lines.get(2))).pause();
            assertThat(run.closedSteps()).containsExactly(Map.of(new Account(0, 100), 1L));
            run.restore(options -> options.parallelism(2).onRocksDb());
            run.send(List.of(lines.get(1))).pause();
            assertThat(run.closedSteps())
                    .hasSize(2)
                    .endsWith(Map.of(new Account(0, 100), -1L, new Account(0, 70), 1L, new Account(7, 30), 1L));
            assertThat(run.job.stateEntries()).doesNotContainKey(Transactions.STATE);
        }
    }

    @Test
    void theSnapshotClosesOnlyWhenEveryPartitionIsReadToItsEnd() {
        Bank bank = new Bank(6);
        List<String> slow = bank.log.stream()
                .filter(line -> SteppedRun.partition(line).partition() == 0)
                .toList();
        try (SteppedRun run = new SteppedRun(bank.log, 1, THREE)) {
            run.send(bank.log.stream().filter(line -> !slow.contains(line)).toList());
            run.send(bank.set(1, 99).set(2, 101).commit())
                    .send(slow.subList(0, 1))
                    .pause();
            assertThat(run.closedSteps()).isEmpty();
            run.send(slow.subList(1, 2)).pause();
            assertThat(run.closedSteps()).extracting(Map::size).containsExactly(6, 4);
        }
    }

    @Test
    void aBrokerThatIsAwayAsTheSnapshotEndsIsAskedAgain() {
        Bank bank = new Bank(6);
        try (SteppedRun run = new SteppedRun(bank.log, 1, THREE, 4)) {
            assertThat(run.send(bank.log).pause().closedSteps()).isEmpty();
            assertThat(run.pause().pause().closedSteps()).extracting(Map::size).containsExactly(6);
        }
    }

    @Test
    void aSnapshotThatIsStillBeingWrittenStaysOpen() {
        List<String> start = new Bank(6).log.subList(0, 5);
        try (SteppedRun run = new SteppedRun(start, 1, THREE)) {
            assertThat(run.send(start).pause().closedSteps()).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"%d:%d", "3e11fa47-71ca:%d"})
    void redeliveredRowsAndMarkersCountOnceAndAreDroppedInTime(String ids) {
        Bank bank = new Bank(2, ids);
        try (SteppedRun run = new SteppedRun(bank.log, 1, THREE.parallelism(1))) {
            run.send(bank.log).pause();
            List<String> first = bank.set(0, 1).set(1, 199).commit();
            List<String> second = bank.set(0, 2).set(1, 198).commit();
            run.send(List.of(first.get(0), first.get(0), first.get(2))).pause();
            assertThat(run.closedSteps()).hasSize(1);
            run.send(first).send(second).send(bank.log).pause();
            assertThat(run.closedSteps()).hasSize(3);
            assertThat(run.job.stateEntries()).doesNotContainKey(Transactions.STATE);
            // A repeat that cannot be told from a new change waits for a marker.
            run.send(List.of(second.get(0).replace("postgresql", "other"))).pause();
            assertThat(run.job.stateEntries()).containsEntry(Transactions.STATE, 1L);
            bank.time += 2 * Bank.DAY;
            run.send(bank.set(0, 3).commit()).pass(60_000);
            assertThat(run.job.stateEntries()).doesNotContainKey(Transactions.STATE);
        }
    }

    @Test
    void anInputThatEndsBeforeAMarkerGivesTheTransactionsBeforeItIfToldTo() {
        Bank bank = new Bank(2);
        bank.set(0, 1).set(1, 199).commit();
        bank.set(0, 2);
        try (SteppedRun run = new SteppedRun(bank.log, 10, THREE, 0, EndOfInputCheck.Ending.DROP)) {
            run.send(bank.log).end();
            assertThat(run.closedSteps()).extracting(Map::size).containsExactly(2, 4);
        }
    }

    @Test
    void anInputThatLacksACountedRowIsRefused() {
        Bank bank = new Bank(0);
        List<String> lines = bank.set(0, 1).set(1, 2).commit().subList(1, 3);
        try (SteppedRun run = new SteppedRun(lines, 1, THREE)) {
            assertThatThrownBy(() -> run.send(lines).end())
                    .hasStackTraceContaining("ends with 1 of the 2 rows of transaction 1");
        }
    }

    @Test
    void aRowWhoseMarkerHasExpiredIsRefused() {
        Bank bank = new Bank(0);
        List<String> old = bank.set(0, 1).commit().subList(0, 1);
        bank.time += Bank.DAY;
        List<String> kept = bank.set(0, 2).commit();
        try (SteppedRun run = new SteppedRun(List.of(), 1, THREE.parallelism(1))) {
            run.send(new Bank(1).log).pause().pause();
            assertThatThrownBy(() -> run.send(old).send(kept)).hasStackTraceContaining("before the first marker");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        "transaction":       | "other":               | provide.transaction.metadata=true
        "table":"accounts"   | "table":"konten"       | add(table, "public.konten")
        "END"                | "OK"                   | no transaction marker
        """)
    void whatFitsNoStepIsRefusedByName(String text, String replacement, String message) {
        Bank bank = new Bank(1);
        bank.set(0, 1).commit();
        List<String> before = List.copyOf(bank.log);
        List<String> odd = bank.set(0, 2).commit().stream()
                .map(line -> line.replace(text, replacement))
                .toList();
        try (SteppedRun run = new SteppedRun(before, 1, THREE.parallelism(1))) {
            assertThatThrownBy(() -> run.send(before).send(odd))
                    .isInstanceOf(InputException.class)
                    .hasMessageContaining(message);
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5, 6})
    void everyStepIsTheDatabaseAfterSomeCommitThroughRedeliveryRestoresAndRescaling(long seed) {
        Random random = new Random(seed);
        Bank bank = new Bank(8);
        List<String> log = new ArrayList<>(bank.log);
        for (int i = 0; i < 100; i++) {
            List<String> lines = bank.shuffleMoney(random);
            if (random.nextInt(8) == 0) {
                // A crash within the transaction: Debezium goes back some way.
                log.addAll(lines.subList(0, random.nextInt(lines.size())));
                log.addAll(bank.log.subList(Math.max(8, bank.log.size() - lines.size() - 12), bank.log.size()));
            } else {
                log.addAll(lines);
            }
        }
        int stepSize = seed % 2 == 0 ? 1 : 4;
        try (SteppedRun run = new SteppedRun(bank.log.subList(0, 8), stepSize, THREE.interleaved(seed))) {
            for (String line : interleave(log, random)) {
                if (random.nextInt(120) == 0) {
                    run.job.release();
                    run.closedSteps();
                    run.restore(options -> options.parallelism(2 + random.nextInt(3)));
                }
                run.job.holdDeliveries();
                run.send(List.of(line)).pass(random.nextInt(60));
                for (int steps = random.nextInt(120); steps > 0 && run.job.step(); ) {
                    steps--;
                }
                run.closedSteps();
            }
            run.job.release();
            assertThat(run.closedSteps()).as("steps that closed on the way").isNotEmpty();
            run.end();
            assertPrefixes(run.closedSteps(), bank.history, stepSize);
        }
    }

    @Test
    void aDumpWhoseTopicsComeOneAfterAnotherIsReadOnACluster(@TempDir Path folder) throws Exception {
        Bank bank = new Bank(8);
        Random random = new Random(7);
        for (int i = 0; i < 500; i++) {
            bank.shuffleMoney(random);
        }
        List<String> byPartition = new ArrayList<>(bank.log);
        byPartition.sort(
                Comparator.comparing((String line) -> SteppedRun.partition(line).toString())
                        .reversed());
        String dump = Files.write(folder.resolve("bank.jsonl"), byPartition).toString();
        StreamExecutionEnvironment env = SteppedRun.cluster(3);

        StepClock clock = StepClock.create(env, "clock").atMost(5);
        DebeziumTable<Integer, Account> accounts =
                DebeziumTable.of("bank.public.accounts", Integer.class, Account.class);
        DebeziumSteps.Tables tables =
                DebeziumSteps.fromDump(dump, "bank.transaction").add(accounts).read(env, "bank", clock);
        ZStream<Account> rows = tables.rows(accounts);

        assertPrefixes(SteppedRun.collect(rows), bank.history, 5);
    }

    private static void assertPrefixes(List<Map<Account, Long>> steps, List<Map<Integer, Long>> history, int stepSize) {
        Map<Account, Long> table = new HashMap<>();
        int commit = 0;
        for (Map<Account, Long> step : steps) {
            step.forEach((row, weight) -> table.merge(row, weight, Long::sum));
            table.values().removeIf(weight -> weight == 0);
            assertThat(table.values()).containsOnly(1L);
            assertThat(table.keySet().stream().mapToLong(Account::balance).sum())
                    .isEqualTo(800);
            Map<Integer, Long> balances =
                    table.keySet().stream().collect(Collectors.toMap(Account::id, Account::balance));
            int further = history.subList(commit, history.size()).indexOf(balances);
            assertThat(further).as("commits from %d to %s", commit, balances).isNotNegative();
            commit += further;
        }
        assertThat(history.get(commit)).isEqualTo(history.get(history.size() - 1));
        assertThat(steps).hasSizeGreaterThan(history.size() * 3 / 4 / stepSize);
    }

    /** The lines in an order that keeps only each partition's. Partitions run at different speeds. */
    static List<String> interleave(List<String> lines, Random random) {
        Map<TopicPartition, Double> lags = new HashMap<>();
        Map<TopicPartition, Double> latest = new HashMap<>();
        TreeMap<Double, String> arrivals = new TreeMap<>();
        for (int i = 0; i < lines.size(); i++) {
            TopicPartition partition = SteppedRun.partition(lines.get(i));
            double lag = lags.merge(partition, 20 * random.nextGaussian(), (old, move) -> Math.abs(old + move) % 150);
            arrivals.put(latest.merge(partition, i + lag, (last, own) -> Math.max(last + 1e-6, own)), lines.get(i));
        }
        return List.copyOf(arrivals.values());
    }
}
