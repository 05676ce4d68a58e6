package dev.braid.view.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Inlet;
import dev.braid.join.testing.PipelineDriver;
import dev.braid.table.ChangelogTable;
import dev.braid.ttl.BraidOptions;
import dev.braid.view.Weighted;
import dev.braid.view.ZStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.MemorySize;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What an embedded server shows, and when. */
@Timeout(120)
class StepsTest {
    public record Balance(String account, long total) {}

    private static final DriverOptions CHECKPOINTED =
            Fed.QUICK.set(CheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ofSeconds(1));

    @Test
    void aViewWithoutAStepIsNotReadyRatherThanEmpty() throws Exception {
        try (var fed = Fed.of(Fed.QUICK, Balance.class, "account")) {
            fed.add(1, new Balance("a", 5)).close(ZStream.FIRST_STEP - 1);
            assertThat(fed.client.ask("SELECT * FROM v WHERE account = 'a'").error())
                    .startsWith("503 50302 v is not ready");
            assertThat(fed.client.send(fed.client.request("/healthcheck")).status())
                    .isEqualTo(503);
            fed.close(1);
            assertThat(fed.client.ask("SELECT * FROM v WHERE account = 'a';").body())
                    .isEqualTo("""
                    {"queryId":null,"columnNames":["account","total"],"columnTypes":["STRING","BIGINT"],"step":1}
                    ["a",5]
                    """);
            assertThat(fed.client.send(fed.client.request("/healthcheck")).status())
                    .isEqualTo(200);
        }
    }

    @Test
    void aQueryForALaterStepWaitsOrFails() throws Exception {
        try (var fed = Fed.of(Fed.QUICK, Balance.class, "account")) {
            fed.close(1).add(2, new Balance("a", 5));
            assertThat(fed.client
                            .ask("SELECT * FROM v", Map.of("braid.min.step", 2, "braid.wait.ms", 1))
                            .error())
                    .isEqualTo("503 50301 v is not ready: it is at step 1, and step 2 was asked for");
            var waiting = CompletableFuture.supplyAsync(
                    () -> fed.client.ask("SELECT * FROM v", Map.of("braid.min.step", 2, "braid.wait.ms", 25_000)));
            assertThat(fed.rows("")).isEmpty();
            fed.close(2);
            assertThat(waiting.get().step()).isEqualTo(2);
            assertThat(waiting.get().rows()).containsExactly("[\"a\",5]");
        }
    }

    @Test
    void aStepShowsOnlyOnceItsCheckpointHasCompleted() throws Exception {
        try (var fed = Fed.of(CHECKPOINTED, Balance.class, "account")) {
            fed.add(1, new Balance("a", 5)).close(1);
            assertThat(fed.client.ask("SELECT * FROM v").error()).contains("not ready");
            fed.job.checkpoint();
            fed.add(2, new Balance("b", 6)).close(2);
            assertThat(fed.rows("")).containsExactly("[\"a\",5]");
            fed.job.restore();
            assertThat(fed.rows("")).containsExactly("[\"a\",5]", "[\"b\",6]");
        }
    }

    @Test
    void aNewServerIsFilledFromTheJobsStateWithItsOpenStepsKeptBack() throws Exception {
        try (var fed = Fed.of(CHECKPOINTED.onRocksDb(), Balance.class, "account");
                ViewServer next = ViewServer.builder().port(0).start()) {
            fed.add(1, new Balance("a", 5)).add(2, new Balance("b", 6)).close(1);
            assertThat(new Client(next).ask("SELECT * FROM v").error()).startsWith("503 50302");
            fed.job.upgrade(fed.feeding(next));
            assertThat(new Client(next).ask("SELECT * FROM v").rows()).containsExactly("[\"a\",5]");
            fed.close(2).job.restore();
            assertThat(new Client(next).ask("SELECT * FROM v").rows()).containsExactly("[\"a\",5]", "[\"b\",6]");
        }
    }

    @Test
    void changedColumnsAreRefusedAtRestore() throws Exception {
        try (var fed = Fed.of(Fed.QUICK, Balance.class, "account");
                ViewServer next = ViewServer.builder().port(0).start()) {
            assertThatThrownBy(() -> fed.job.upgrade(fed.feeding(next, Columns.ofRecord(Balance.class))))
                    .hasStackTraceContaining("keep its columns, or start the job without its state");
        }
    }

    @Test
    void randomStepsEqualARecountWhateverTheirInterleaving() throws Exception {
        Random random = new Random(7);
        List<Balance> held = new ArrayList<>();
        try (var fed = Fed.of(Fed.QUICK, Balance.class)) {
            for (long step = 1; step < 80; step += 2) {
                List<Runnable> sends = new ArrayList<>();
                List<List<String>> expected = new ArrayList<>();
                for (long open : new long[] {step, step + 1}) {
                    for (int change = random.nextInt(8); change > 0; change--) {
                        boolean adds = held.isEmpty() || random.nextInt(5) < 3;
                        Balance row = adds
                                ? new Balance("k" + random.nextInt(3), random.nextInt(3))
                                : held.remove(random.nextInt(held.size()));
                        if (adds) {
                            held.add(row);
                        }
                        sends.add(() -> fed.job.send(fed.input, Weighted.of(row, adds ? 1 : -1), open));
                    }
                    expected.add(held.stream()
                            .map(row -> "[\"" + row.account + "\"," + row.total + "]")
                            .sorted()
                            .toList());
                }
                sends.add(fed.job::restore);
                Collections.shuffle(sends, random);
                sends.forEach(Runnable::run);
                assertThat(fed.close(step).rows("")).isEqualTo(expected.get(0));
                assertThat(fed.close(step + 1).rows("")).isEqualTo(expected.get(1));
            }
            held.forEach(row -> fed.remove(100, row));
            fed.close(100).job.checkpoint();
            assertThat(fed.job.stateEntries()).isEmpty();
        }
    }

    @Test
    void aFeedKeepsToTheBudgetOfItsSlot() throws Exception {
        String padding = "x".repeat(1_000);
        DriverOptions tight = Fed.QUICK.set(BraidOptions.CACHE_SIZE, MemorySize.parse("64kb"));
        for (DriverOptions options : List.of(Fed.QUICK, tight)) {
            try (var fed = Fed.of(options, Balance.class, "account")) {
                for (int i = 0; i < 400; i++) {
                    fed.add(1 + i % 2, new Balance(i + padding, i));
                }
                fed.close(1);

                assertThat(fed.rows("")).hasSize(200);
                // With room, the open step is written once, at the checkpoint that counts its blocks.
                long blocks = fed.job.stateEntries().get("braid.view.open");
                assertThat(blocks > 1).isEqualTo(options.equals(tight));
                assertThat(fed.close(2).rows("")).hasSize(400);
            }
        }
    }

    @Test
    void aStepLargerThanEveryBufferShowsWhole() throws Exception {
        String padding = "x".repeat(10_000);
        try (var fed = Fed.of(Fed.QUICK, Balance.class, "account")) {
            for (int i = 0; i < 1_000; i++) {
                fed.add(1, new Balance(i + padding, 1));
            }
            for (int i = 0; i < 1_000; i++) {
                fed.add(1, new Balance(i + padding, 2)).remove(1, new Balance(i + padding, 1));
            }
            fed.close(1);
            assertThat(fed.client.ask("SELECT total FROM v").rows())
                    .hasSize(1_000)
                    .containsOnly("[2]");
        }
    }

    @Test
    void aKeyThatIsNotUniqueStopsTheJob() throws Exception {
        try (var fed = Fed.of(Fed.QUICK, Balance.class, "account")) {
            fed.add(1, new Balance("a", 5)).close(1).add(2, new Balance("a", 6));
            assertThatThrownBy(() -> fed.close(2)).hasStackTraceContaining("after step 2, v has 2 rows with the key");
            assertThat(fed.rows("")).containsExactly("[\"a\",5]");
        }
    }

    @Test
    void aRowOfAClosedStepStopsTheJob() throws Exception {
        try (var fed = Fed.of(Fed.QUICK, Balance.class, "account")) {
            fed.close(3).job.restore();
            assertThatThrownBy(() -> fed.add(3, new Balance("a", 5)))
                    .hasStackTraceContaining("steps through 3 are closed");
        }
    }

    @Test
    void aTableIsServedOnceItHasLoaded() throws Exception {
        Inlet<Balance> rows = new Inlet<>("rows", TypeInformation.of(Balance.class));
        try (ViewServer server = ViewServer.builder().port(0).start();
                var job = PipelineDriver.start(Fed.QUICK.parallelism(2), wiring -> {
                    var table = ChangelogTable.fromUpserts(wiring.input(rows), Balance::account)
                            .deleteWhen(row -> row.total() == 0)
                            .keepForever()
                            .uid("balances");
                    server.serve(Served.table(
                            "balances", table, Columns.ofRecord(Balance.class).key("account")));
                })) {
            Client client = new Client(server);
            job.send(rows, new Balance("a", 1), 1)
                    .send(rows, new Balance("b", 2), 2)
                    .processingTime(100);
            assertThat(client.ask("SELECT * FROM balances").error()).contains("it has not loaded");
            job.watermark(rows, 5).processingTime(1_000);
            assertThat(client.ask("SELECT * FROM balances").rows()).containsExactly("[\"a\",1]", "[\"b\",2]");
            job.send(rows, new Balance("a", 0), 6)
                    .send(rows, new Balance("b", 3), 7)
                    .end(rows);
            assertThat(client.ask("SELECT * FROM balances").rows()).containsExactly("[\"b\",3]");
        }
    }

    @Test
    void aTablesKeyColumnsMustBeItsPrimaryKey() throws Exception {
        Inlet<Balance> rows = new Inlet<>("rows", TypeInformation.of(Balance.class));
        try (ViewServer server = ViewServer.builder().port(0).start();
                var job = PipelineDriver.start(Fed.QUICK, wiring -> {
                    var table = ChangelogTable.fromUpserts(wiring.input(rows), Balance::account)
                            .keepForever()
                            .uid("t");
                    server.serve(Served.table(
                            "t", table, Columns.ofRecord(Balance.class).key("total")));
                })) {
            assertThatThrownBy(() -> job.send(rows, new Balance("7", 1), 1))
                    .hasStackTraceContaining("is not what its key columns hold");
        }
    }
}
