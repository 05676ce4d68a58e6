package dev.braid.e2e.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.e2e.Await;
import dev.braid.e2e.Programs;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** How the command ends when it is not left to finish. */
@Tag("long")
class InterruptionsTest {
    private static final String JOIN =
            "join interval --left rows.csv --right rows.csv --on k --left-time at --right-time at --between=0,1h";

    @TempDir
    Path folder;

    @BeforeEach
    void writeRowsWithMillionsOfPairs() throws IOException {
        Files.writeString(folder.resolve("rows.csv"), "k,at\n" + "a,2024-01-01\n".repeat(20_000));
    }

    @Test
    void aClosedPipeIsASuccess() throws Exception {
        Process braid = Command.of(JOIN).directory(folder.toFile()).start();
        try {
            assertThat(braid.getInputStream().read()).isEqualTo('{');
            braid.getInputStream().close();

            assertThat(braid.waitFor(1, TimeUnit.MINUTES)).isTrue();
            assertThat(braid.getErrorStream()).isEmpty();
            assertThat(braid.exitValue()).isZero();
        } finally {
            braid.destroyForcibly();
        }
    }

    @Test
    void aSignalLeavesOneLineAndNoFiles() throws Exception {
        Path scratch = Files.createDirectory(folder.resolve("tmp"));
        ProcessBuilder command = inScratch(JOIN + " --out out", scratch);
        try (Programs programs = new Programs(folder)) {
            Programs.Program braid = programs.start("braid", command);
            awaitResults();
            braid.process().destroy();

            assertThat(braid.process().waitFor(1, TimeUnit.MINUTES)).isTrue();
            assertThat(braid.log()).hasContent("braid: interrupted");
            assertThat(scratch.toFile().list()).noneMatch(name -> name.startsWith("braid-"));
        }
    }

    @Test
    void aRunKeepsItsFolderFromOthersAndTheNextClearsWhatItLeftWhenKilled() throws Exception {
        Path scratch = Files.createDirectory(folder.resolve("tmp"));
        Files.writeString(folder.resolve("one.csv"), "k,at\na,2024-01-01\n");
        try (Programs programs = new Programs(folder)) {
            Programs.Program first = programs.start("braid", inScratch(JOIN + " --out out", scratch));
            awaitResults();
            String small = JOIN.replace("rows.csv", "one.csv") + " --out out";
            Programs.Program second = programs.start("braid", inScratch(small, scratch));
            assertThat(second.process().waitFor()).isOne();
            assertThat(second.log()).hasContent("braid: --out out is in use by a run that is still going");
            assertThat(first.process().isAlive()).isTrue();
            assertThat(scratch.toFile().list()).anyMatch(name -> name.startsWith("braid-"));

            first.kill();
            programs.start("braid", inScratch(small, scratch)).finish();
            assertThat(scratch).isEmptyDirectory();
            assertThat(folder.resolve("out").toFile().listFiles())
                    .singleElement()
                    .satisfies(part -> assertThat(part).content().hasLineCount(1));
        }
    }

    private static ProcessBuilder inScratch(String line, Path scratch) {
        ProcessBuilder command = Command.of(line);
        command.command().add(1, "-Djava.io.tmpdir=" + scratch);
        return command;
    }

    private void awaitResults() throws Exception {
        Await.until("results", () -> {
            String[] parts = folder.resolve("out").toFile().list((out, name) -> name.contains("part-"));
            return parts != null && parts.length > 0;
        });
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aFullDiskIsOneSentence() throws Exception {
        try (Programs programs = new Programs(folder)) {
            Programs.Program braid = programs.start("braid", Command.of(JOIN).redirectOutput(new File("/dev/full")));

            assertThat(braid.process().waitFor()).isOne();
            assertThat(braid.log()).content().hasLineCount(1).contains("No space left on device");
        }
    }
}
