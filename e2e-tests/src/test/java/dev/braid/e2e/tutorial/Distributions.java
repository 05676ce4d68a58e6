package dev.braid.e2e.tutorial;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.e2e.Build;
import dev.braid.e2e.Programs;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.flink.runtime.util.EnvironmentInformation;
import org.apache.kafka.common.utils.AppInfoParser;

/**
 * Stands in for the distributions that the reader downloads, and for the {@code braid} script, which would build in the
 * checkout. Each command runs the class that the real script runs, from Maven's artifacts.
 */
final class Distributions {
    private static final String KAFKA = "kafka_2.13-" + AppInfoParser.getVersion();
    private static final String FLINK = "flink-" + EnvironmentInformation.getVersion();
    private static final String FLINK_JARS = jarsIn(Build.FLINK);
    private static final String BRAID_JARS = classPath(Build.EXAMPLES_JAR.toString(), FLINK_JARS);
    private static final String KAFKA_JARS =
            jarsIn(Build.target("sample-broker").resolve("kafka"));
    private static final Map<String, String> KAFKA_TOOLS = Map.of(
            "kafka-topics.sh", "org.apache.kafka.tools.TopicCommand",
            "kafka-console-producer.sh", "org.apache.kafka.tools.ConsoleProducer",
            "kafka-console-consumer.sh", "org.apache.kafka.tools.consumer.ConsoleConsumer");

    private Distributions() {}

    static ProcessBuilder braid() {
        return Programs.java(BRAID_JARS, "dev.braid.cli.Braid", List.of());
    }

    static ProcessBuilder braidBroker(int port) {
        String broker =
                Build.target("sample-broker").resolve("sample-broker.jar").toString();
        return Programs.java(
                classPath(broker, KAFKA_JARS, BRAID_JARS),
                "dev.braid.broker.BrokerCommand",
                List.of("--port", String.valueOf(port)));
    }

    /** Makes the folders that the script would unpack, whose versions must be those of this build. */
    static void unpack(String script, Programs programs, Path folder, Path clusterFolder) throws Exception {
        assertThat(script).contains("/" + KAFKA + ".tgz", "/" + FLINK + "-bin-");
        unpackKafka(programs, folder.resolve(KAFKA));
        unpackFlink(folder.resolve(FLINK), clusterFolder);
    }

    private static void unpackKafka(Programs programs, Path home) throws Exception {
        Path libs = home.resolve("libs");
        ProcessBuilder download = Build.maven(
                Build.ROOT,
                Build.REPOSITORY,
                "--non-recursive",
                "dependency:copy",
                "-Dartifact=org.apache.kafka:kafka-tools:" + AppInfoParser.getVersion(),
                "-DoutputDirectory=" + libs);
        programs.start("kafka-tools", download).finish();
        String classPath = classPath(jarsIn(libs), KAFKA_JARS, FLINK_JARS);
        for (Map.Entry<String, String> tool : KAFKA_TOOLS.entrySet()) {
            ReadersShell.writeLauncher(
                    home.resolve("bin").resolve(tool.getKey()), Programs.java(classPath, tool.getValue(), List.of()));
        }
    }

    private static void unpackFlink(Path home, Path clusterFolder) throws IOException {
        ProcessBuilder client = Programs.java(FLINK_JARS, "org.apache.flink.client.cli.CliFrontend", List.of());
        client.environment().put("FLINK_CONF_DIR", clusterFolder.toString());
        ReadersShell.writeLauncher(home.resolve("bin").resolve("flink"), client);
    }

    private static String jarsIn(Path folder) {
        return folder + File.separator + "*";
    }

    private static String classPath(String... entries) {
        return String.join(File.pathSeparator, entries);
    }
}
