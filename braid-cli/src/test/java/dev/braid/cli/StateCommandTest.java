package dev.braid.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** On released savepoints, whose job's classes this module does not have. */
class StateCommandTest {
    @TempDir
    Path folder;

    private Path unpack(String name) throws IOException {
        Path metadata = Files.createDirectories(folder.resolve(name)).resolve("_metadata");
        try (InputStream in =
                new GZIPInputStream(Files.newInputStream(Path.of("../e2e-tests/savepoints/4", name + ".gz")))) {
            Files.copy(in, metadata);
        }
        return metadata;
    }

    private Outcome state(String line) {
        return Outcome.of(folder, "state " + line);
    }

    @Test
    void countsWithoutTheJobsClasses() throws IOException {
        unpack("pipelines");

        assertThat(state("@pipelines --top 1").succeeded().out())
                .contains("interval: interval join (type FULL, output time LATER), format 1\n")
                .contains("""
                          closed through 1970-01-01T00:00:00.886Z
                          left: 20 rows, 947 B, oldest 1970-01-01T00:00:00.804Z
                            key k19: 3 rows, 110 B
                          right: 9 rows, 455 B, oldest 1970-01-01T00:00:00.848Z
                        """)
                .contains("closed through step 12", "    key [k11]: 4 rows, 142 B")
                .containsPattern("(?s)Other operators\n.*  input-0 .*stored");
        state("@pipelines --uid interval --key k19").refused(1, "dev.braid.e2e.recovery.Entry is missing", "--jar");
    }

    @Test
    void showsAKeysRows() throws IOException {
        unpack("command-join");

        assertThat(state("@command-join/_metadata --uid join --key a")
                        .succeeded()
                        .out())
                .isEqualTo("left  -  {\"id\":\"busy\",\"who\":\"a\"}\nleft  -  {\"id\":\"early\",\"who\":\"a\"}\n");
        Outcome limited = state("@command-join --uid join --key a --limit 1").succeeded();
        assertThat(limited.out()).hasLineCount(1);
        assertThat(limited.err()).contains("left has more rows", "--limit");
        assertThat(state("@command-join --uid join --key b").succeeded().err()).contains("no rows under the key b");
    }

    @Test
    void controlCharactersAreSpelledOut() throws IOException {
        Path metadata = unpack("command-join");
        String bytes = Files.readString(metadata, ISO_8859_1);
        Files.writeString(metadata, bytes.replace("lines", "l\033[2J"), ISO_8859_1);

        assertThat(state("@command-join").succeeded().out())
                .contains("l\\u001b[2J")
                .doesNotContain("\033");
    }

    @Test
    void refusesWhatIsNoSavepoint() throws IOException {
        Path metadata = unpack("command-join");
        Files.writeString(folder.resolve("notes"), "not a savepoint");

        state("@nowhere").refused(1, "nowhere does not exist");
        state("@notes").refused(1, "is not a savepoint or a checkpoint");
        state("@.").refused(1, "has no _metadata", "the newest under it is " + metadata.getParent());
        byte[] whole = Files.readAllBytes(metadata);
        for (int length : new int[] {0, 6, 100, whole.length / 2, whole.length - 1}) {
            Files.write(metadata, Arrays.copyOf(whole, length));
            state("@command-join").refused(1, "damaged");
        }
    }

    @Test
    void refusesFlagsThatDoNotFit() throws IOException {
        unpack("command-join");
        Files.writeString(folder.resolve("notes"), "not a jar");

        state("@command-join --uid jion").refused(1, "\"jion\"", "join-routes");
        state("@command-join --key a").refused(2, "--key needs --uid", "join-routes");
        state("@command-join --uid files --key a").refused(1, "\"files\" is not one of Braid's");
        state("@command-join --limit 5").refused(2, "give --key too");
        state("@command-join --key a --top 5").refused(2, "--top");
        state("@command-join --top -1").refused(2, "--top must be from 0");
        state("@command-join --jar @job.jar").refused(2, "job.jar does not exist");
        state("@command-join --jar @notes").refused(1, "is not a jar");
    }
}
