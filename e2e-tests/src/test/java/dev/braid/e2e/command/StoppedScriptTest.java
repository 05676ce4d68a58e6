package dev.braid.e2e.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.e2e.Await;
import dev.braid.e2e.Broker;
import dev.braid.e2e.Programs;
import dev.braid.e2e.command.FlinkStop.How;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** After {@code flink stop}, a script has more to do if any part of its job had. */
@Tag("long")
class StoppedScriptTest {
    private static final String STOPPED = "Stopped with a savepoint";

    private final Broker broker = Broker.shared();

    @TempDir
    Path folder;

    private Programs programs;
    private String in;
    private String out;

    @BeforeEach
    void open() throws Exception {
        programs = new Programs(folder);
        in = broker.topic("in", 2);
        out = broker.topic("out", 1);
    }

    @AfterEach
    void close() {
        programs.close();
    }

    @Test
    void itsTopicsGoOnThoughItsPrintedQueryHadEnded() throws Exception {
        Files.writeString(folder.resolve("names.csv"), "name\nonly\n");
        String printed = broker.topic("printed", 1);
        String line = copy("""
                CREATE STREAM names (name VARCHAR) WITH (PATH='names.csv', VALUE_FORMAT='DELIMITED');
                SELECT name FROM names EMIT CHANGES;
                """) + " --out kafka://" + broker.address() + "/" + printed;
        broker.send(in, null, row("before"));

        assertThat(FlinkStop.run(programs, How.ONCE_A_TASK_HAS_FINISHED, line)).contains(STOPPED);
        broker.send(in, null, row("after"));
        Command.start(programs, line);

        Await.until("both rows", () -> broker.values(out).size() >= 2);
        assertThat(broker.values(out)).containsExactlyInAnyOrder(row("before"), row("after"));
        assertThat(broker.values(printed)).containsExactly("{\"name\":\"only\"}");
    }

    /** An open transaction keeps a bounded reader from its partition's end. Either subtask may have that partition. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void oneSubtaskGoesOnThoughTheOtherHadEnded(int heldPartition) throws Exception {
        String line = copy("") + " --bounded --parallelism 2";
        broker.send(Broker.record(in, 1 - heldPartition, null, null, row("free")));
        try (var producer = broker.producer(Map.of("transactional.id", in, "transaction.timeout.ms", "600000"))) {
            producer.initTransactions();
            producer.beginTransaction();
            producer.send(Broker.record(in, heldPartition, null, null, row("held")))
                    .get();

            assertThat(FlinkStop.run(programs, How.ONCE_A_TASK_HAS_FINISHED, line))
                    .contains(STOPPED);
            producer.commitTransaction();
        }

        assertThat(Command.start(programs, line).finish()).contains("Resuming from checkpoint");
        Await.until("both rows", () -> broker.values(out).size() >= 2);
        assertThat(broker.values(out)).containsExactlyInAnyOrder(row("free"), row("held"));
        assertThat(Command.start(programs, line).finish()).contains("already finished");
    }

    @Test
    void aDrainFinishesIt() throws Exception {
        String line = copy("");

        assertThat(FlinkStop.run(programs, How.DRAINING, line)).doesNotContain(STOPPED);

        assertThat(Command.start(programs, line).finish()).contains("already finished");
    }

    /** Returns the command for a script that copies one topic to the other, and then has these statements. */
    private String copy(String statements) throws IOException {
        Files.writeString(folder.resolve("copy.sql"), """
                CREATE STREAM s (k VARCHAR) WITH (KAFKA_TOPIC='%s', VALUE_FORMAT='JSON');
                CREATE STREAM copied WITH (KAFKA_TOPIC='%s') AS SELECT k FROM s EMIT CHANGES;
                %s""".formatted(in, out, statements));
        return "sql copy.sql --kafka " + broker.address() + " --checkpoints state --checkpoint-every 100ms";
    }

    private static String row(String value) {
        return "{\"k\":\"" + value + "\"}";
    }
}
