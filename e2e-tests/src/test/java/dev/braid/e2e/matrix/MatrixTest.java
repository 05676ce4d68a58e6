package dev.braid.e2e.matrix;

import dev.braid.e2e.Broker;
import dev.braid.e2e.matrix.JobRun.Restart;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** No cell sets a disorder, a quiet period or idleness, or reads a late output. A late row would stop its job. */
class MatrixTest {
    @TempDir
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
    List<DynamicTest> theCommand() throws Exception {
        try (Broker broker = Broker.start();
                Topics topics = new Topics(broker)) {
            return Scenario.play(topics, CommandRun.all(topics, folder));
        }
    }
}
