package dev.braid.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;

/** The processes that a test starts, each with a log. All are killed on close, or when this process ends. */
public final class Programs implements AutoCloseable {
    /** It only keeps a broken test from hanging, and must allow for a build that downloads Flink. */
    private static final int LIMIT_MINUTES = 10;

    private final Path logs;
    private final List<Program> started = new CopyOnWriteArrayList<>();
    private final Thread reaper = new Thread(() -> started.forEach(Program::kill));

    /** A process. Its log has its standard error and, unless that was redirected, its standard output. */
    public record Program(Process process, Path log) {
        /** Waits for it to end well, and returns its log. */
        public String finish() throws Exception {
            boolean ended = process.waitFor(LIMIT_MINUTES, TimeUnit.MINUTES);
            String output = Files.readString(log);
            assertThat(ended && process.exitValue() == 0)
                    .as("%s:%n%s", log, output)
                    .isTrue();
            return output;
        }

        /** Gives it, and what it has started, no chance to clean up. */
        public void kill() {
            List<ProcessHandle> children = process.descendants().toList();
            process.destroyForcibly().onExit().join();
            children.forEach(ProcessHandle::destroyForcibly);
        }
    }

    public Programs(Path logs) {
        this.logs = logs;
        Runtime.getRuntime().addShutdownHook(reaper);
    }

    /** A JVM that starts quickly, and in which Flink can run. */
    public static ProcessBuilder java(String classPath, String mainClass, List<String> arguments) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx1g",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "--add-opens=java.base/java.util=ALL-UNNAMED",
                "--add-opens=java.base/java.lang=ALL-UNNAMED",
                "-Dorg.slf4j.simpleLogger.showDateTime=true",
                "-Dorg.slf4j.simpleLogger.dateTimeFormat=HH:mm:ss.SSS",
                "-Dorg.slf4j.simpleLogger.log.org.apache.kafka=error",
                "-cp",
                classPath,
                mainClass));
        command.addAll(arguments);
        return new ProcessBuilder(command);
    }

    /** It runs in the folder of the logs, unless it has been given another. */
    public Program start(String role, ProcessBuilder builder) throws IOException {
        Path log = logs.resolve(started.size() + "-" + role + ".log");
        if (builder.directory() == null) {
            builder.directory(logs.toFile());
        }
        if (builder.redirectOutput().equals(ProcessBuilder.Redirect.PIPE)) {
            builder.redirectErrorStream(true).redirectOutput(log.toFile());
        } else {
            builder.redirectError(log.toFile());
        }
        Program program = new Program(builder.start(), log);
        started.add(program);
        return program;
    }

    @Override
    public void close() {
        started.forEach(Program::kill);
        Runtime.getRuntime().removeShutdownHook(reaper);
    }
}
