package dev.braid.view.step.internal.debezium;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.connect.debezium.DebeziumTable;
import dev.braid.view.Aggregate;
import dev.braid.view.Weighted;
import dev.braid.view.ZStream;
import dev.braid.view.step.DebeziumSteps;
import dev.braid.view.step.StepClock;
import dev.braid.view.step.internal.debezium.Bank.Account;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The example of docs/transactions.md. */
class TransactionsManualTest {
    @Test
    void theTotalNeverShowsHalfATransfer(@TempDir Path folder) throws Exception {
        Bank bank = new Bank(2);
        bank.set(0, 70).set(1, 130).commit();
        bank.set(0, 120).commit();
        String dump = Files.write(folder.resolve("bank.jsonl"), bank.log).toString();
        StreamExecutionEnvironment env = SteppedRun.cluster(2);

        StepClock clock = StepClock.create(env, "clock");
        DebeziumTable<Integer, Account> accounts =
                DebeziumTable.of("bank.public.accounts", Integer.class, Account.class);
        DebeziumSteps.Tables tables =
                DebeziumSteps.fromDump(dump, "bank.transaction").add(accounts).read(env, "bank", clock);
        ZStream<Long> total = tables.rows(accounts)
                .groupAll()
                .uid("total")
                .aggregate(Aggregate.sumLong(Account::balance), (all, sum) -> sum, Types.LONG);
        DataStream<Weighted<Long>> changes = total.inStepOrder("changes");

        String printed =
                changes.executeAndCollect(100).stream().map(Weighted::toString).collect(Collectors.joining("\n"));
        assertThat(Path.of("../docs/transactions.md")).content().contains("```text\n" + printed + "\n```");
    }
}
