package dev.braid.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.e2e.Broker;
import dev.braid.e2e.Build;
import dev.braid.e2e.Programs;
import dev.braid.e2e.cluster.SessionCluster.Submitted;
import dev.braid.e2e.versions.FlinkSqlJars;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/**
 * The Flink SQL template runs on endless topics, on clusters with Braid's jar in {@code lib/}. It is started by the SQL
 * client, and from the job jar, which has a Braid of its own. Its state goes by savepoints from Flink 1.20 to 2.2 under
 * a compiled plan, and from the job jar on 2.2 to the SQL client of 2.3.
 */
@Tag("long")
class FlinkSqlClusterIT {
    private static final Path BUNDLE = Build.target("flink-sql-bundle").resolve("braid-flink-sql.jar");
    private static final Path TEMPLATE = Build.target("examples-sql");
    private static final Path JOB_JAR = TEMPLATE.resolve("braid-sql-example.jar");
    private static final String FROM = "execution.state-recovery.path=";
    private static final List<String> JOINS = List.of("TemporalJoin", "IntervalJoin", "Join");

    /** A slow machine must not make a partition idle, which would make its rows late. */
    private static final String NEVER_IDLE = "table.exec.source.idle-timeout=0s";

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    @Test
    void theTemplateRunsOnBraidsJoinsOnEachVersion() throws Exception {
        try (Broker broker = Broker.start()) {
            ReceiptTopics topics = new ReceiptTopics(broker);
            Path plan = folder.resolve("plan.json");
            String executePlan = "EXECUTE PLAN '" + plan + "';\n";
            String savepoint;
            try (Programs programs = new Programs(home(FlinkSqlJars.FLINK_1_20))) {
                SessionCluster cluster = start(programs, FlinkSqlJars.FLINK_1_20);
                Submitted job = submit(cluster, templateWithoutKafka(), broker);
                verify(job, topics);
                job.stop();

                String compiling = script(broker).replace("\nEXECUTE ", "\nCOMPILE PLAN '" + plan + "' FOR ");
                Submitted compiled = cluster.submitScript(compiling + executePlan);
                assertThat(compiled.clientOutput()).contains("== Braid ==");
                verify(compiled, topics);
                savepoint = compiled.stop();
            }
            try (Programs programs = new Programs(home(FlinkSqlJars.FLINK_2_2))) {
                SessionCluster cluster = start(programs, FlinkSqlJars.FLINK_2_2);
                String resuming = script(broker, FROM + savepoint);
                Submitted compiled =
                        cluster.submitScript(resuming.substring(0, resuming.indexOf("EXECUTE ")) + executePlan);
                verifyResumedScript(compiled, topics);
                compiled.stop();

                Submitted job = submit(cluster, JOB_JAR, broker);
                verify(job, topics);
                savepoint = job.stop();
            }
            try (Programs programs = new Programs(home(FlinkSqlJars.FLINK_2_3))) {
                SessionCluster cluster = start(programs, FlinkSqlJars.FLINK_2_3);
                verifyResumedScript(cluster.submitScript(script(broker, FROM + savepoint)), topics);
            }
        }
    }

    private static Submitted submit(SessionCluster cluster, Path jar, Broker broker) throws Exception {
        return cluster.submit(List.of("-D" + NEVER_IDLE, "-p", "2", jar.toString(), broker.address()));
    }

    /** The job jar has the Kafka connector of Flink 2. Without it, the job uses the one in {@code lib/}. */
    private Path templateWithoutKafka() throws IOException {
        Path jar = folder.resolve("without-kafka.jar");
        try (ZipFile whole = new ZipFile(JOB_JAR.toFile());
                ZipOutputStream part = new ZipOutputStream(Files.newOutputStream(jar))) {
            for (ZipEntry entry : Collections.list(whole.entries())) {
                if (entry.getName().matches("dev/braid/.*|META-INF/MANIFEST.MF|order-receipts.sql")) {
                    part.putNextEntry(new ZipEntry(entry.getName()));
                    whole.getInputStream(entry).transferTo(part);
                }
            }
        }
        return jar;
    }

    private static void verifyResumedScript(Submitted script, ReceiptTopics topics) throws Exception {
        assertThat(script.clientOutput()).contains("== Braid ==");
        verify(script, topics);
        assertThat(script.restores()).isOne();
    }

    private static void verify(Submitted job, ReceiptTopics topics) throws Exception {
        for (String join : JOINS) {
            assertThat(job.clientOutput()).containsPattern("\\b" + join + "\\[\\d+] runs on Braid's operator");
            assertThat(job.vertices()).anyMatch(name -> name.startsWith("Braid" + join + "["));
        }
        topics.tradeForAnHour();
        Map<Long, String> expected = topics.expected();
        try {
            job.await("the receipts", () -> topics.written().entrySet().containsAll(expected.entrySet()));
        } catch (AssertionError e) {
            var wrong = new ArrayList<>(expected.entrySet());
            wrong.removeAll(topics.written().entrySet());
            throw new AssertionError("Of " + expected.size() + " receipts, these were not written: " + wrong, e);
        }
        for (String join : JOINS) {
            String metric = "0\\.Braid" + join + "\\[\\d+]\\.braid\\..*rowsHeld";
            job.await(metric, () -> job.metrics().stream().anyMatch(name -> name.matches(metric)));
        }
    }

    /** The template's script, with more settings and an EXPLAIN before its last statement. */
    private static String script(Broker broker, String... settings) throws Exception {
        StringBuilder added = new StringBuilder();
        List<String> all = new ArrayList<>(List.of(settings));
        all.addAll(List.of(NEVER_IDLE, "parallelism.default=2"));
        all.forEach(setting -> added.append("SET '" + setting.replaceFirst("=", "' = '") + "';\n"));
        return Files.readString(TEMPLATE.resolve("classes").resolve("order-receipts.sql"))
                .replace("127.0.0.1:9092", broker.address())
                .replace("\nEXECUTE ", "\n" + added + "EXPLAIN SELECT * FROM named_orders;\nEXECUTE ");
    }

    /** The jars are in the order of their names, as Flink's bin/config.sh has those of lib/. */
    private SessionCluster start(Programs programs, FlinkSqlJars flink) throws Exception {
        List<String> jars = flink.resolve(programs, home(flink), false);
        jars.add(BUNDLE.toString());
        String classPath = jars.stream()
                .sorted(Comparator.comparing(jar -> Path.of(jar).getFileName()))
                .collect(Collectors.joining(File.pathSeparator));
        SessionCluster cluster = SessionCluster.start(programs, home(flink), classPath, 1);
        assertThat(cluster.flinkVersion()).isEqualTo(flink.version);
        return cluster;
    }

    private Path home(FlinkSqlJars flink) throws Exception {
        return Files.createDirectories(folder.resolve(flink.version));
    }
}
