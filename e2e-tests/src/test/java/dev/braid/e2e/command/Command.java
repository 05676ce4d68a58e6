package dev.braid.e2e.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.cli.Braid;
import dev.braid.e2e.Await;
import dev.braid.e2e.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Starts {@code braid} as its launcher would. */
final class Command {
    private Command() {}

    static Programs.Program start(Programs programs, String line) throws IOException {
        return programs.start("braid", of(line));
    }

    static ProcessBuilder of(String line) {
        return of(Braid.class, line);
    }

    static ProcessBuilder of(Class<?> main, String line) {
        ProcessBuilder java =
                Programs.java(System.getProperty("java.class.path"), main.getName(), List.of(line.split(" ")));
        java.command().add(1, "-Dorg.slf4j.simpleLogger.defaultLogLevel=off");
        java.command().removeIf(option -> option.contains("log.org.apache.kafka"));
        return java;
    }

    /** Waits for its output to match, and returns the pattern's group. */
    static String await(Programs.Program program, String pattern) throws Exception {
        Matcher found = Pattern.compile(pattern).matcher("");
        Await.until(pattern, () -> {
            boolean alive = program.process().isAlive();
            String log = Files.readString(program.log());
            assertThat(found.reset(log).find() || alive).as(log).isTrue();
            return found.reset(log).find();
        });
        return found.group(1);
    }
}
