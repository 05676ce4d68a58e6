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
@Tag("long")
class MatrixTest {
    @TempDir
    Path folder;

    private interface Runs {
        List<Run> on(Topics topics) throws Exception;
    }

    @TestFactory
    List<DynamicTest> javaAndSql() throws Exception {
        return play(topics -> List.of(
                JavaJoins.run(topics, Restart.CHECKPOINT, folder.resolve("java")),
                SqlJoins.run(topics, Restart.SAVEPOINT, folder.resolve("sql"))));
    }

    /** Each of the command's joins is a job of its own, and two cores do not carry all of them at once. */
    @TestFactory
    List<DynamicTest> braidJoinOnJson() throws Exception {
        return play(topics -> CommandRun.joins(topics, Format.JSON, folder));
    }

    @TestFactory
    List<DynamicTest> braidJoinOnDebezium() throws Exception {
        return play(topics -> CommandRun.joins(topics, Format.DEBEZIUM, folder));
    }

    @TestFactory
    List<DynamicTest> braidSql() throws Exception {
        return play(topics -> List.of(CommandRun.script(topics, folder)));
    }

    private static List<DynamicTest> play(Runs runs) throws Exception {
        try (Broker broker = Broker.start();
                Topics topics = new Topics(broker)) {
            return Scenario.play(topics, runs.on(topics));
        }
    }
}
