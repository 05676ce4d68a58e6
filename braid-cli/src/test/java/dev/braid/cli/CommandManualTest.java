package dev.braid.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The opening example of docs/command.md, which is its first four blocks: two files, a command and its output. */
class CommandManualTest {
    @Test
    void theFirstJoinPrintsWhatThePageShows(@TempDir Path folder) throws IOException {
        List<String> blocks = Pattern.compile("```\\w+\n(.*?)```", Pattern.DOTALL)
                .matcher(Files.readString(Path.of("../docs/command.md")))
                .results()
                .map(block -> block.group(1))
                .toList();
        Files.writeString(folder.resolve("orders.csv"), blocks.get(0));
        Files.writeString(folder.resolve("payments.csv"), blocks.get(1));
        String command = blocks.get(2)
                .replace("\\\n", "")
                .replace("./braid ", "")
                .replaceAll("\\w+\\.csv", "@$0")
                .strip();

        assertThat(Outcome.of(folder, command).succeeded().out().lines())
                .containsExactlyInAnyOrderElementsOf(blocks.get(3).lines().toList());
    }
}
