package dev.braid.e2e.tutorial;

import dev.braid.e2e.Programs;
import dev.braid.e2e.Programs.Program;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.stream.Collectors;

/** The reader's terminal. Each script runs in Bash, with the folder, variables and functions that the last one left. */
final class ReadersShell {
    private final Programs programs;
    private final Path state;
    private final Path printed;
    private final Path commands;

    /** It keeps its own files in {@code folder}, and its first script runs in {@code start}. */
    ReadersShell(Programs programs, Path folder, Path start) throws IOException {
        this.programs = programs;
        this.printed = folder.resolve("printed");
        this.commands = folder.resolve("bin");
        this.state = Files.writeString(
                folder.resolve("state.sh"),
                "cd " + quoted(start) + "\nPATH=" + quoted(commands + File.pathSeparator) + "$PATH\n");
    }

    /** Writes a script that runs the program with the script's own arguments added. */
    static void writeLauncher(Path script, ProcessBuilder program) throws IOException {
        String variables = program.environment().entrySet().stream()
                .filter(variable -> !variable.getValue().equals(System.getenv(variable.getKey())))
                .map(variable -> variable.getKey() + "=" + quoted(variable.getValue()) + " ")
                .collect(Collectors.joining());
        String command = program.command().stream().map(ReadersShell::quoted).collect(Collectors.joining(" "));
        Files.createDirectories(script.getParent());
        Files.writeString(script, "#!/bin/sh\nexec env " + variables + command + " \"$@\"\n");
        Files.setPosixFilePermissions(script, PosixFilePermissions.fromString("rwx------"));
    }

    /** Puts the program on the path under this name. */
    void define(String name, ProcessBuilder program) throws IOException {
        writeLauncher(commands.resolve(name), program);
    }

    /** Waits for every command of the script to end well, and returns their standard output. */
    String run(String script) throws Exception {
        String save = "\n{ export -p; declare -f; printf 'cd %q\\n' \"$PWD\"; } > " + quoted(state);
        programs.start("shell", bash(script + save).redirectOutput(printed.toFile()))
                .finish();
        // Some builds of Maven reset the terminal's colours even in batch mode.
        return Files.readString(printed).replace("\033[0m", "");
    }

    /** Starts a script that does not end, as in another terminal. */
    Program start(String script) throws IOException {
        return programs.start("terminal", bash(script));
    }

    Path folder() throws Exception {
        return Path.of(run("pwd").strip());
    }

    private ProcessBuilder bash(String script) {
        return new ProcessBuilder("bash", "-c", "set -ae -o pipefail\nsource " + quoted(state) + "\n" + script);
    }

    private static String quoted(Object word) {
        return "'" + word.toString().replace("'", "'\\''") + "'";
    }
}
