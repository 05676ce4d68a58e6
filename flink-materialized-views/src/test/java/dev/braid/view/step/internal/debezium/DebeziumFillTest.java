package dev.braid.view.step.internal.debezium;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Emitted;
import dev.braid.join.testing.Outlet;
import dev.braid.view.Weighted;
import dev.braid.view.ZStream;
import dev.braid.view.sql.SqlJob;
import dev.braid.view.sql.SqlRow;
import dev.braid.view.sql.SqlScript;
import dev.braid.view.step.internal.debezium.Bank.Account;
import dev.braid.view.step.internal.debezium.EndOfInputCheck.Ending;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.flink.configuration.PipelineOptions;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Views that are added while transactions are half read show the database after some commit, and nothing else. */
class DebeziumFillTest {
    private static final int TRANSACTIONS = 30;
    private static final int ACCOUNTS = 8;

    /** Each transaction adds a line, so their count says after which commit the accounts must be. */
    private static final String VIEW = "CREATE TABLE v%d AS SELECT a.id, a.balance, c.n"
            + " FROM accounts a, (SELECT COUNT(*) AS n FROM lines) c;";

    private final List<Shown> views = new ArrayList<>();

    private static final class Shown {
        final Outlet<Weighted<SqlRow>> outlet;
        final TreeMap<Long, List<Weighted<SqlRow>>> waiting = new TreeMap<>();
        final Map<SqlRow, Long> rows = new HashMap<>();
        long commits = -1;

        Shown(int number) {
            outlet = new Outlet<>("v" + number);
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2})
    void aViewOfTablesThatNothingHadReadStartsAtAWholeTransaction(long seed) {
        Random random = new Random(seed);
        Bank bank = new Bank(ACCOUNTS);
        for (int line = 0; line < TRANSACTIONS; line++) {
            bank.change("lines", "c", line, 0).shuffleMoney(random);
        }
        List<String> snapshot = bank.log.subList(0, ACCOUNTS);
        DriverOptions options = DriverOptions.defaults()
                .parallelism(2)
                .restoreBetweenInputs(false)
                .interleaved(seed)
                .set(PipelineOptions.MAX_PARALLELISM, 6);
        try (SteppedRun run = new SteppedRun(snapshot, options, 0, Ending.NONE, (wiring, env, read) -> {
            StringBuilder script = new StringBuilder(
                    "CREATE TABLE accounts (id INT, balance BIGINT); CREATE TABLE lines (id INT, balance BIGINT);");
            for (int view = 0; view < views.size(); view++) {
                script.append(VIEW.formatted(view));
            }
            SqlJob job = SqlScript.parse(script.toString()).in(env).stepSize(2);
            List<ZStream<Account>> tables = read.apply(job.clock(), "sql-");
            job.supply("accounts", rows(tables.get(0))).supply("lines", rows(tables.get(1)));
            views.forEach(view -> wiring.output(view.outlet, job.view(view.outlet.name()).stream()));
        })) {
            List<String> log = DebeziumStepsTest.interleave(bank.log, random);
            for (int sent = 0; sent < log.size(); sent++) {
                run.send(log.subList(sent, sent + 1));
                if (random.nextInt(4) == 0) {
                    run.pass(600);
                }
                if (sent % 40 == 5 + seed) {
                    views.add(new Shown(views.size()));
                    run.restore(restored -> restored.parallelism(1 + random.nextInt(3)));
                }
                check(run, bank);
            }
            run.pause();
            views.add(new Shown(views.size()));
            run.restore(restored -> restored);
            run.pause();
            check(run, bank);
            assertThat(views).hasSizeGreaterThan(3).allMatch(view -> view.commits == TRANSACTIONS);
        }
    }

    private static ZStream<SqlRow> rows(ZStream<Account> table) {
        return table.map(account -> SqlRow.of(account.id(), account.balance()), SqlRow.TYPE);
    }

    private void check(SteppedRun run, Bank bank) {
        for (Shown view : views) {
            for (Emitted<Weighted<SqlRow>> change : run.job.take(view.outlet)) {
                assertThat(change.trailsWatermark()).isFalse();
                view.waiting
                        .computeIfAbsent(change.timestamp(), step -> new ArrayList<>())
                        .add(change.value());
            }
            long closed = run.job.outputWatermark(view.outlet);
            while (!view.waiting.isEmpty() && view.waiting.firstKey() <= closed) {
                for (Weighted<SqlRow> change : view.waiting.pollFirstEntry().getValue()) {
                    view.rows.merge(change.row(), change.weight(), (a, b) -> a + b == 0 ? null : a + b);
                }
                assertThat(view.rows).isNotEmpty();
                long commits = (Long) view.rows.keySet().iterator().next().get(2);
                assertThat(commits).isGreaterThanOrEqualTo(view.commits);
                assertThat(view.rows)
                        .isEqualTo(bank.history.get((int) commits).entrySet().stream()
                                .collect(Collectors.toMap(
                                        account -> SqlRow.of(account.getKey(), account.getValue(), commits),
                                        account -> 1L)));
                view.commits = commits;
            }
            assertThat(closed == Long.MIN_VALUE || view.commits >= 0)
                    .as("no step closes before the view is whole")
                    .isTrue();
        }
    }
}
