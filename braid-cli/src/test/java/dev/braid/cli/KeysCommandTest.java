package dev.braid.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which spellings of a key {@code braid join} takes for one. */
class KeysCommandTest {
    private static final String FILES = " --on k --left @l --right @r ";

    @TempDir
    Path folder;

    @Test
    void jsonNumbersMatchByValueAndStringsAsTheyAreSpelled() throws IOException {
        write("l", json("42", "1.5", "\"1.1\"", "\"007\"", "\"8\""));
        write("r", json("42.0", "15e-1", "\"1.10\"", "7", "8.00"));
        assertThat(pairs("join lookup" + FILES)).containsExactly("1.5=15e-1", "42=42.0", "8=8.00");
        assertThat(pairs("join table --left-key k --right-key k --parallelism 2" + FILES))
                .containsExactly("1.5=15e-1", "42=42.0", "8=8.00");
        assertThat(pairs("join lookup --keys numbers" + FILES))
                .containsExactly("007=7", "1.1=1.10", "1.5=15e-1", "42=42.0", "8=8.00");
        assertThat(pairs("join lookup --keys text" + FILES)).isEmpty();
    }

    @Test
    void aCellThatMayBeANumberOrTextStopsAJoinWithJson() throws IOException {
        write("l", json("42.0", "1.5"));
        write("r", "k,v\n42,a\n");
        assertThat(pairs("join lookup" + FILES)).containsExactly("42.0=42");

        write("r", "k,v\n42,a\n1.50,b\n");
        Outcome stopped = Outcome.of(folder, "join lookup" + FILES);
        assertThat(stopped.status()).isNotZero();
        assertThat(stopped.err()).contains("In --right, the key 1.50 may be a number or text", "--keys numbers");
        assertThat(pairs("join lookup --keys numbers" + FILES)).containsExactly("1.5=1.50", "42.0=42");
    }

    @Test
    void twoDelimitedFilesCompareTheirCellsAsText() throws IOException {
        write("l", "k,v\n1.1,a\n1.10,b\n");
        write("r", "k,v\n1.10,c\n");
        assertThat(pairs("join lookup" + FILES)).containsExactly("1.10=1.10");
    }

    @Test
    void aRunWhoseCheckpointsCompareTextGoesOnSo() throws IOException {
        write("l", json("42"));
        write("r", json("42.0"));
        String join = "join lookup --checkpoints @kept --out @out" + FILES;
        Outcome.of(folder, join + "--keys text").succeeded();
        assertThat(folder.resolve("kept/settings.json")).content().doesNotContain("--keys");
        assertThat(Outcome.of(folder, join).succeeded().err()).contains("Nothing to do");
        Outcome changed = Outcome.of(folder, join + "--keys values");
        assertThat(changed.status()).isNotZero();
        assertThat(changed.err()).contains("belongs to another run: --keys was not given and is now values");
    }

    private static String json(String... keys) {
        return Arrays.stream(keys).map(key -> "{\"k\":" + key + "}\n").collect(Collectors.joining());
    }

    private void write(String name, String text) throws IOException {
        Files.writeString(folder.resolve(name), text);
    }

    private List<String> pairs(String command) {
        return Outcome.of(folder, command).results().stream()
                .map(result -> result.text("left.k") + "=" + result.text("right.k"))
                .sorted()
                .toList();
    }
}
