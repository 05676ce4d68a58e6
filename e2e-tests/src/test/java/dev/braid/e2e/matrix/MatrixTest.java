package dev.braid.e2e.matrix;

import dev.braid.e2e.Broker;
import dev.braid.e2e.Programs;
import dev.braid.e2e.matrix.JobRun.Restart;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** No cell sets a disorder, a quiet period or idleness, or reads a late output. A late row would stop its job. */
class MatrixTest {
    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    @TestFactory
    List<DynamicTest> javaAndSql() throws Exception {
        try (Broker broker = Broker.start();
                Topics topics = new Topics(broker)) {
            return Scenario.play(
                    topics,
                    List.of(
                            JavaJoins.run(topics, Restart.CHECKPOINT, folder.resolve("java")),
                            SqlJoins.run(topics, Restart.SAVEPOINT, folder.resolve("sql"))));
        }
    }

    @Tag("long")
    @TestFactory
    List<DynamicTest> theCommandOnJson() throws Exception {
        return theCommand(Format.JSON);
    }

    @Tag("long")
    @TestFactory
    List<DynamicTest> theCommandOnDebezium() throws Exception {
        return theCommand(Format.DEBEZIUM);
    }

    private List<DynamicTest> theCommand(Format format) throws Exception {
        try (Broker broker = Broker.start();
                Topics topics = new Topics(broker);
                Programs programs = new Programs(folder)) {
            return Scenario.play(topics, CommandRun.all(topics, format, programs, folder));
        }
    }
}
