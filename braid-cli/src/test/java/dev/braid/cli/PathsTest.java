package dev.braid.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.cli.run.Console;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No run harms its inputs or another run's results, or takes changed files for those that it has read. */
class PathsTest {
    private static final String JOIN = "join lookup --left @in --right @table.csv --on id ";
    private static final String SQL = "sql @script ";
    private static final String ROWS = "id\n1\n";

    @TempDir
    Path folder;

    @BeforeEach
    void writeInputs() throws IOException {
        Files.writeString(folder.resolve("table.csv"), ROWS);
        Files.createDirectories(folder.resolve("in"));
        Files.createDirectories(folder.resolve("elsewhere"));
        Files.createSymbolicLink(folder.resolve("in/file"), Files.writeString(folder.resolve("linked.csv"), ROWS));
        Files.createSymbolicLink(folder.resolve("in/more"), folder.resolve("elsewhere"));
        Files.writeString(folder.resolve("script"), """
                CREATE STREAM s (id INT) WITH (PATH='%s/in', VALUE_FORMAT='DELIMITED');
                CREATE TABLE t (id INT PRIMARY KEY) WITH (PATH='%<s/table.csv');
                CREATE TABLE unread (id INT PRIMARY KEY) WITH (PATH='%<s/absent.csv');
                SELECT s.id FROM s JOIN t ON s.id = t.id;
                """.formatted(folder));
    }

    @ParameterizedTest
    @ValueSource(strings = {JOIN, SQL})
    void nothingIsWrittenOverWhatARunReadsUnderAnotherName(String command) throws IOException {
        Files.createLink(folder.resolve("hard"), folder.resolve("table.csv"));
        Files.createSymbolicLink(folder.resolve("dangling"), Path.of("in/new"));
        Files.writeString(folder.resolve("client"), "client.id=mine\n");

        for (String path : new String[] {"hard", "linked.csv", "elsewhere/new", "dangling", "client"}) {
            for (String flag : new String[] {"--late", "--rejects", "--out"}) {
                run(command + "--kafka-config @client " + flag + " @" + path).refused(2, "would write into the input");
            }
        }
        assertThat(folder.resolve("table.csv")).hasContent(ROWS);
        assertThat(folder.resolve("linked.csv")).hasContent(ROWS);
        assertThat(folder.resolve("client")).hasContent("client.id=mine");

        Files.createLink(folder.resolve("second"), Files.createFile(folder.resolve("first")));
        run(command + "--late @first --rejects @second").refused(2, "need different paths");
    }

    @Test
    void aScriptsRunIsRefusedOnceAFileThatItReadHasChanged() throws IOException {
        String command = SQL + "--out @out --checkpoints @state";
        run(command).succeeded();
        Files.writeString(folder.resolve("absent.csv"), ROWS);
        Path script = folder.resolve("script");
        Files.writeString(script, "SET 'compute.errors' = 'null';\n" + Files.readString(script));
        assertThat(run(command).succeeded().err()).contains("already finished");

        Files.writeString(folder.resolve("table.csv"), "id\n2\n");
        run(command).refused(1, "another run", "the checksum of " + folder.resolve("table.csv"));
    }

    @Test
    @Timeout(300)
    void aSecondRunIsRefusedTheFileOfOneThatIsGoing() throws Exception {
        CountDownLatch printing = new CountDownLatch(1);
        CompletableFuture<Void> released = new CompletableFuture<>();
        OutputStream held = new OutputStream() {
            @Override
            public void write(int b) {
                printing.countDown();
                released.join();
            }
        };
        CompletableFuture<Integer> first = CompletableFuture.supplyAsync(() -> Braid.run(
                new Console(held, OutputStream.nullOutputStream()), Outcome.words(folder, JOIN + "--rejects @odd")));
        try {
            printing.await();
            run(SQL + "--late @odd").refused(1, "odd is in use by a run that is still going");
        } finally {
            released.complete(null);
        }
        assertThat(first.get()).isZero();
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aFullDiskIsNamedByItsPath() throws IOException {
        Files.writeString(folder.resolve("table.csv"), "id,name\n,keyless\n");
        Outcome outcome = run(JOIN + "--rejects /dev/full");
        assertThat(outcome.status()).isOne();
        assertThat(outcome.err()).endsWith("braid: cannot write to /dev/full: No space left on device\n");
    }

    private Outcome run(String line) {
        return Outcome.of(folder, line);
    }
}
