package dev.braid.e2e.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.e2e.Await;
import dev.braid.e2e.Broker;
import dev.braid.e2e.Programs;
import java.nio.file.Files;
import java.nio.file.Path;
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
            Command.await(Command.start(programs, line), "(give --drop-old-state)");
        }
        try (Programs programs = new Programs(folder)) {
            Command.await(Command.start(programs, line + " --drop-old-state"), "(An earlier run has inserted)");
            Await.until("the copy", () -> broker.values(topic + "-copy").size() > 1);
        }
        assertThat(broker.values(topic + "-copy")).containsExactly("{\"n\":1}", "{\"n\":2}");
    }
}
