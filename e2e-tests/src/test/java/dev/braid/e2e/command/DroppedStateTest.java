package dev.braid.e2e.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.e2e.Await;
import dev.braid.e2e.Broker;
import dev.braid.e2e.Programs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An endless script that loses a view between two runs of the command. */
@Tag("long")
class DroppedStateTest {
    private final Broker broker = Broker.shared();

    @Test
    void theRunGoesOnOnceItMayDropTheState(@TempDir Path folder) throws Exception {
        String topic = broker.name("visits");
        String kept = """
                CREATE STREAM visits (n INT) WITH (KAFKA_TOPIC='%1$s', VALUE_FORMAT='JSON', PARTITIONS=1);
                CREATE STREAM copied WITH (KAFKA_TOPIC='%1$s-copy', PARTITIONS=1) AS SELECT * FROM visits;
                INSERT INTO visits VALUES (1);
                """.formatted(topic);
        String line = "sql visits.sql --checkpoints kept --checkpoint-every 200ms --kafka " + broker.address();
        Path script = folder.resolve("visits.sql");

        Files.writeString(script, kept + "SELECT n, COUNT(*) FROM visits GROUP BY n;");
        try (Programs programs = new Programs(folder)) {
            Command.await(Command.start(programs, line), "(Inserted 1 row into visits)");
            Await.until("the copy", () -> !broker.values(topic + "-copy").isEmpty());
        }
        Files.writeString(script, kept + "INSERT INTO visits VALUES (2);");
        try (Programs programs = new Programs(folder)) {
            Command.await(Command.start(programs, line), "(state of query1, which .* give --drop-old-state)");
        }
        try (Programs programs = new Programs(folder)) {
            Command.await(Command.start(programs, line + " --drop-old-state"), "(An earlier run has inserted)");
            Await.until("the copy", () -> broker.values(topic + "-copy").size() > 1);
        }
        assertThat(broker.values(topic + "-copy")).containsExactly("{\"n\":1}", "{\"n\":2}");
    }

    @Test
    void aStreamGainsColumnsAndNothingIsDroppedOrReadAgain(@TempDir Path folder) throws Exception {
        String topic = broker.topic("sales", 1);
        String script = "CREATE STREAM sales (n INT%2$s) WITH (KAFKA_TOPIC='%1$s', VALUE_FORMAT='JSON');"
                + " CREATE STREAM whole WITH (KAFKA_TOPIC='%1$s-whole') AS SELECT * FROM sales;"
                + " CREATE TABLE total WITH (KAFKA_TOPIC='%1$s-n') AS SELECT SUM(n) AS total FROM sales"
                + " WHERE ROWTIME > 0;";
        String added = " CREATE TABLE added WITH (KAFKA_TOPIC='%1$s-a') AS SELECT SUM(a) AS total FROM sales;";
        String line = "sql sales.sql --checkpoints kept --checkpoint-every 200ms --kafka " + broker.address();
        List<String> columns = List.of("", ", a INT", ", a INT, b INT");

        for (int run = 1; run <= columns.size(); run++) {
            Files.writeString(
                    folder.resolve("sales.sql"),
                    (script + (run > 1 ? added : "")).formatted(topic, columns.get(run - 1)));
            broker.send(topic, null, "{\"n\":1,\"a\":10,\"b\":100}");
            int runs = run;
            try (Programs programs = new Programs(folder)) {
                Command.await(Command.start(programs, line), "(Writing total)");
                Await.until(
                        "the results",
                        () -> broker.values(topic + "-whole").size() >= runs
                                && broker.fold(topic + "-n").containsValue("{\"total\":" + runs + "}")
                                && (runs == 1
                                        || broker.fold(topic + "-a")
                                                .containsValue("{\"total\":" + 10 * (runs - 1) + "}")));
            }
        }
        assertThat(broker.values(topic + "-whole"))
                .containsExactly("{\"n\":1}", "{\"n\":1,\"a\":10}", "{\"n\":1,\"a\":10,\"b\":100}");
    }
}
