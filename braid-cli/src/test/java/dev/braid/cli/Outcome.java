package dev.braid.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.cli.run.Console;
import dev.braid.connect.JsonRecord;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** What one run of the command, in this JVM, gave. */
record Outcome(int status, String out, String err) {
    /** Words are split at spaces; one that starts with @ is a path under {@code folder}. */
    static String[] words(Path folder, String line) {
        return Arrays.stream(line.split(" +"))
                .map(word ->
                        word.startsWith("@") ? folder.resolve(word.substring(1)).toString() : word)
                .toArray(String[]::new);
    }

    static Outcome of(Path folder, String line) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        int status = Braid.run(new Console(out, err), words(folder, line));
        return new Outcome(status, out.toString(UTF_8), err.toString(UTF_8));
    }

    static List<JsonRecord> committed(Path folder) throws IOException {
        List<JsonRecord> results = new ArrayList<>();
        for (File part : folder.toFile().listFiles((parent, name) -> !name.startsWith("."))) {
            Files.readAllLines(part.toPath()).forEach(line -> results.add(JsonRecord.parse(line)));
        }
        return results;
    }

    Outcome succeeded() {
        assertThat(status).as(err).isZero();
        return this;
    }

    List<JsonRecord> results() {
        return succeeded().out.lines().map(JsonRecord::parse).toList();
    }

    void refused(int expectedStatus, String... phrases) {
        assertThat(err).contains(phrases).startsWith("braid: ").hasLineCount(1).doesNotContain("Exception");
        assertThat(status).isEqualTo(expectedStatus);
        assertThat(out).isEmpty();
    }
}
