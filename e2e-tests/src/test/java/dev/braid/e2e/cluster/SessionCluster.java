package dev.braid.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.braid.e2e.Await;
import dev.braid.e2e.Build;
import dev.braid.e2e.Loopback;
import dev.braid.e2e.Programs;
import dev.braid.e2e.Programs.Program;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A JobManager and TaskManagers, each a process on loopback, driven by Flink's clients. By default their class path
 * holds Flink alone, so Braid and Kafka's client come from the submitted jar, as on a user's cluster.
 */
public final class SessionCluster {
    private static final int SLOTS = 2;

    private final Programs programs;
    private final Path folder;
    private final String classPath;
    private final int restPort = Loopback.freePort();
    private final HttpClient http = HttpClient.newHttpClient();
    private final Deque<Program> taskManagers = new ArrayDeque<>();

    private SessionCluster(Programs programs, Path folder, String classPath) {
        this.programs = programs;
        this.folder = folder;
        this.classPath = classPath;
    }

    /** It runs until the programs are closed. Its settings and checkpoints go in the folder. */
    public static SessionCluster start(Programs programs, Path folder) throws Exception {
        return start(programs, folder, Build.FLINK + File.separator + "*", 2);
    }

    /** Every process, the clients too, has the given class path. */
    static SessionCluster start(Programs programs, Path folder, String classPath, int taskManagers) throws Exception {
        SessionCluster cluster = new SessionCluster(programs, folder, classPath);
        Files.writeString(folder.resolve("config.yaml"), cluster.settings());
        cluster.launch(
                "jobmanager",
                "org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint",
                List.of("--configDir", folder.toString()));
        for (int i = 0; i < taskManagers; i++) {
            cluster.addTaskManager();
        }
        Await.until("the TaskManagers; see the logs in " + folder, () -> cluster.slots() == taskManagers * SLOTS);
        return cluster;
    }

    /** As {@code flink run JAR}, which waits for the job's end. */
    public void run(Path jar) throws Exception {
        client(List.of("run", jar.toString()));
    }

    /** What the running TaskManagers have printed and logged. */
    public String printed() throws IOException {
        StringBuilder all = new StringBuilder();
        for (Program taskManager : taskManagers) {
            all.append(Files.readString(taskManager.log()));
        }
        return all.toString();
    }

    /** As {@code flink run -d ARGUMENTS}. */
    Submitted submit(List<String> arguments) throws Exception {
        List<String> line = new ArrayList<>(List.of("run", "-d"));
        line.addAll(arguments);
        return new Submitted(client(line));
    }

    /** As {@code sql-client.sh -f}, for a script that starts one job. */
    Submitted submitScript(String script) throws Exception {
        Path file = Files.writeString(folder.resolve("script.sql"), script);
        List<String> line = List.of(
                "-f", file.toString(), "--history", folder.resolve("history").toString());
        return new Submitted(launch("sql-client", "org.apache.flink.table.client.SqlClient", line)
                .finish());
    }

    String flinkVersion() throws Exception {
        return get("/overview").path("flink-version").asText();
    }

    void addTaskManager() throws IOException {
        taskManagers.add(launch(
                "taskmanager",
                "org.apache.flink.runtime.taskexecutor.TaskManagerRunner",
                List.of("--configDir", folder.toString())));
    }

    /** Kills the oldest TaskManager with no chance to clean up. */
    void killTaskManager() {
        taskManagers.remove().kill();
    }

    /** A job on this cluster. */
    final class Submitted {
        private final String id;
        private final String clientOutput;

        private Submitted(String clientOutput) {
            this.id = find("Job ?ID:? (\\p{XDigit}{32})", clientOutput);
            this.clientOutput = clientOutput;
        }

        String clientOutput() {
            return clientOutput;
        }

        /** The names of the job's chains of operators. */
        List<String> vertices() throws Exception {
            return get("/jobs/" + id).path("vertices").findValuesAsText("name");
        }

        /** The names of the metrics that the JobManager has fetched so far. */
        List<String> metrics() throws Exception {
            List<String> names = new ArrayList<>();
            for (JsonNode vertex : get("/jobs/" + id).path("vertices")) {
                String path = "/jobs/" + id + "/vertices/" + vertex.path("id").asText() + "/metrics";
                names.addAll(get(path).findValuesAsText("id"));
            }
            return names;
        }

        /** Fails at once, with the job's last exception, if the job ends first. */
        void await(String what, Callable<Boolean> condition) throws Exception {
            try {
                Await.until(what, () -> {
                    assertThat(get("/jobs/" + id).path("state").asText()).isNotIn("FAILED", "CANCELED", "FINISHED");
                    return condition.call();
                });
            } catch (AssertionError e) {
                JsonNode last = get("/jobs/" + id + "/exceptions").at("/exceptionHistory/entries/0/stacktrace");
                throw new AssertionError("While waiting for " + what + ", logs in " + folder + ": " + last.asText(), e);
            }
        }

        void awaitCheckpoints(int count) throws Exception {
            int target = checkpoints("completed") + count;
            await(count + " checkpoints", () -> checkpoints("completed") >= target);
        }

        int restores() throws Exception {
            return checkpoints("restored");
        }

        /** As {@code flink stop}. Returns the savepoint. */
        String stop() throws Exception {
            String savepoints = folder.resolve("savepoints").toUri().toString();
            return find("Path: (\\S+)", client(List.of("stop", "--savepointPath", savepoints, id)));
        }

        private int checkpoints(String count) throws Exception {
            return get("/jobs/" + id + "/checkpoints")
                    .path("counts")
                    .path(count)
                    .asInt();
        }
    }

    private int slots() throws InterruptedException {
        try {
            return get("/overview").path("slots-total").asInt();
        } catch (IOException notYetListening) {
            return 0;
        }
    }

    private JsonNode get(String path) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://" + Loopback.HOST + ":" + restPort + path))
                .timeout(Duration.ofMinutes(1))
                .build();
        return new ObjectMapper()
                .readTree(
                        http.send(request, HttpResponse.BodyHandlers.ofString()).body());
    }

    private String client(List<String> arguments) throws Exception {
        return launch("client", "org.apache.flink.client.cli.CliFrontend", arguments)
                .finish();
    }

    private static String find(String pattern, String output) {
        Matcher matcher = Pattern.compile(pattern).matcher(output);
        assertThat(matcher.find()).as("%s in:%n%s", pattern, output).isTrue();
        return matcher.group(1);
    }

    private Program launch(String role, String mainClass, List<String> arguments) throws IOException {
        ProcessBuilder java = Programs.java(classPath, mainClass, arguments);
        java.environment().put("FLINK_CONF_DIR", folder.toString());
        return programs.start(role, java);
    }

    /** Without Flink's shell scripts, a TaskManager needs every memory size spelled out. */
    private String settings() {
        return """
                jobmanager.rpc.address: %1$s
                jobmanager.rpc.port: %2$d
                jobmanager.bind-host: %1$s
                taskmanager.host: %1$s
                taskmanager.bind-host: %1$s
                rest.address: %1$s
                rest.bind-address: %1$s
                rest.port: %3$d
                sql-gateway.endpoint.rest.bind-address: %1$s
                io.tmp.dirs: '%4$s'
                web.tmpdir: '%4$s'
                execution.checkpointing.dir: '%5$s'
                execution.checkpointing.interval: 1s
                execution.checkpointing.tolerable-failed-checkpoints: 10
                restart-strategy.type: fixed-delay
                restart-strategy.fixed-delay.attempts: 30
                restart-strategy.fixed-delay.delay: 1s
                pipeline.generic-types: false
                heartbeat.interval: 1s
                pekko.ask.timeout: 60s
                web.refresh-interval: 100
                metrics.fetcher.update-interval: 1s
                taskmanager.numberOfTaskSlots: %6$d
                taskmanager.cpu.cores: 1
                taskmanager.memory.task.heap.size: 768m
                taskmanager.memory.task.off-heap.size: 64m
                taskmanager.memory.framework.heap.size: 128m
                taskmanager.memory.framework.off-heap.size: 128m
                taskmanager.memory.managed.size: 256m
                taskmanager.memory.network.min: 128m
                taskmanager.memory.network.max: 128m
                taskmanager.memory.jvm-metaspace.size: 256m
                taskmanager.memory.jvm-overhead.min: 192m
                taskmanager.memory.jvm-overhead.max: 192m
                """.formatted(
                        Loopback.HOST,
                        Loopback.freePort(),
                        restPort,
                        folder,
                        folder.resolve("checkpoints").toUri(),
                        SLOTS);
    }
}
