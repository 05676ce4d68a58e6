package dev.braid.e2e.connect;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** A page of docs/, whose opening example takes its input and its expected output from the page itself. */
record ManualPage(String name) {
    String firstBlock(String language) throws IOException {
        return Pattern.compile("```" + language + "\n(.*?)```", Pattern.DOTALL)
                .matcher(Files.readString(Path.of("../docs", name)))
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
    }
}
