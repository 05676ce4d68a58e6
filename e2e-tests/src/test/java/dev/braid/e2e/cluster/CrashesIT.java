package dev.braid.e2e.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.e2e.Broker;
import dev.braid.e2e.Build;
import dev.braid.e2e.Programs;
import dev.braid.e2e.cluster.SessionCluster.Submitted;
import dev.braid.e2e.versions.FlinkJars;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.apache.flink.util.function.BiFunctionWithException;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** What a job commits to Kafka is the oracle's answer, whatever happens to the processes around it. */
@Tag("long")
class CrashesIT {
    private static final List<String> OUTPUTS = List.of("settled", "addressed", "owned", "totals");

    private final Shop shop = new Shop();
    private volatile boolean open = true;

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    @Test
    void nothingIsLostOrDoubled() throws Exception {
        trading((programs, broker) -> disrupt(SessionCluster.start(programs, folder), broker));
    }

    /** On 1.20 the job has that version's Kafka connector, whose transactions and offsets the later one takes over. */
    @Test
    void norFromFlink120To22And23() throws Exception {
        trading((programs, broker) -> {
            List<String> oldConnector = FlinkJars.FLINK_1_20.kafka(programs, folder);
            String savepoint;
            try (Programs old = new Programs(home("1.20"))) {
                SessionCluster cluster = cluster(old, FlinkJars.FLINK_1_20, "1.20");
                Submitted job = submitWith(oldConnector, cluster, broker);
                awaitCommits(job, broker);
                replaceTaskManager(cluster, job);
                awaitCommits(job, broker);
                savepoint = job.stop();
            }
            try (Programs current = new Programs(home("2.2"))) {
                SessionCluster cluster = cluster(current, FlinkJars.FLINK_2_2, "2.2");
                assertThatThrownBy(() -> submitWith(oldConnector, cluster, broker))
                        .hasMessageContaining("Import braid-bom in place of braid-bom-flink-1.20");
                Submitted job = submit(cluster, broker, "-p", "1", "-s", savepoint);
                awaitCommits(job, broker);
                savepoint = job.stop();
            }
            return submit(cluster(programs, FlinkJars.FLINK_2_3, "2.3"), broker, "-p", "2", "-s", savepoint);
        });
    }

    /** Writes to the topics until the steps have returned the job as it runs at last, and then checks its results. */
    private void trading(BiFunctionWithException<Programs, Broker, Submitted, Exception> steps) throws Exception {
        try (Programs programs = new Programs(folder);
                Broker broker = Broker.startApart(programs)) {
            for (var input : Shop.INPUTS.entrySet()) {
                broker.create(input.getKey(), input.getValue(), Map.of());
            }
            for (String output : OUTPUTS) {
                broker.create(output, 2, Map.of());
            }
            FutureTask<Void> load = new FutureTask<>(() -> trade(broker));
            new Thread(load, "load").start();
            try {
                Submitted job = steps.apply(programs, broker);
                open = false;
                load.get();
                broker.send(shop.closing());
                verify(job, broker);
            } finally {
                load.cancel(true);
            }
        }
    }

    private SessionCluster cluster(Programs programs, FlinkJars flink, String name) throws Exception {
        String classPath = String.join(File.pathSeparator, flink.cluster(programs, home(name)));
        SessionCluster cluster = SessionCluster.start(programs, home(name), classPath, 1);
        assertThat(cluster.flinkVersion()).isEqualTo(flink.version);
        return cluster;
    }

    private Path home(String name) throws Exception {
        return Files.createDirectories(folder.resolve(name));
    }

    private static void replaceTaskManager(SessionCluster cluster, Submitted job) throws Exception {
        int restores = job.restores();
        cluster.killTaskManager();
        cluster.addTaskManager();
        job.await("a restore", () -> job.restores() > restores);
    }

    /** Returns the job as it runs afterwards. */
    private static Submitted disrupt(SessionCluster cluster, Broker broker) throws Exception {
        Submitted job = submit(cluster, broker, "-p", "3");
        awaitCommits(job, broker);

        replaceTaskManager(cluster, job);
        awaitCommits(job, broker);

        broker.stop();
        broker.resume();
        awaitCommits(job, broker);

        Submitted resumed = submit(cluster, broker, "-p", "2", "-s", job.stop());
        awaitCommits(resumed, broker);
        return resumed;
    }

    private Void trade(Broker broker) throws Exception {
        while (open) {
            broker.send(
                    Stream.generate(shop::tick).limit(10).flatMap(List::stream).toList());
            // Paces the load, so that the job keeps up on a small machine.
            Thread.sleep(50);
        }
        return null;
    }

    private void verify(Submitted job, Broker broker) throws Exception {
        List<String> settled = shop.settled();
        job.await("the interval join", () -> broker.values("settled").size() >= settled.size());
        job.await(
                "the temporal join",
                () -> broker.values("addressed").size() >= shop.addressed().size());
        job.await("the foreign-key join", () -> broker.fold("owned").equals(shop.owned()));
        job.await("the view", () -> sum(broker.values("totals")).equals(shop.totals()));
        job.stop();

        assertSameRows(broker.values("settled"), settled);
        assertSameRows(broker.values("addressed"), shop.addressed());
        assertThat(broker.fold("owned")).isEqualTo(shop.owned());
        assertEachRecordChangesTheTable(broker.committed("owned"));
        assertThat(sum(broker.values("totals"))).isEqualTo(shop.totals());
    }

    /** The examples jar brings all of Braid. Only the job's own class comes from beside it. */
    private static Submitted submit(SessionCluster cluster, Broker broker, String... options) throws Exception {
        List<String> line = new ArrayList<>(List.of(options));
        line.addAll(List.of("-C", Build.TEST_CLASSES.toUri().toString(), "-c", ShopJob.class.getName()));
        line.addAll(List.of(Build.EXAMPLES_JAR.toString(), broker.address()));
        return cluster.submit(line);
    }

    /** The job has Braid's own jars, this build's Jackson and the given connector, as the BOM would choose them. */
    private static Submitted submitWith(List<String> connector, SessionCluster cluster, Broker broker)
            throws Exception {
        List<String> line = new ArrayList<>(List.of("-p", "2", "-c", ShopJob.class.getName()));
        Stream<String> braids = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(jar -> jar.startsWith(Build.ROOT.resolve("flink-").toString()) || jar.contains("/jackson/"));
        Stream.of(Stream.of(Build.TEST_CLASSES.toString()), braids, connector.stream())
                .flatMap(jars -> jars)
                .forEach(jar -> line.addAll(List.of("-C", Path.of(jar).toUri().toString())));
        line.addAll(List.of(Build.jar("flink-join-operators", "").toString(), broker.address()));
        return cluster.submit(line);
    }

    private static void awaitCommits(Submitted job, Broker broker) throws Exception {
        job.awaitCheckpoints(2);
        for (String output : OUTPUTS) {
            int before = broker.committed(output).size();
            job.await("more of " + output, () -> broker.committed(output).size() > before);
        }
    }

    /** Names only the rows that differ, of tens of thousands. */
    private static void assertSameRows(List<String> actual, List<String> expected) {
        List<String> weighted = Stream.concat(
                        actual.stream().map(row -> "1 " + row),
                        expected.stream().map(row -> "-1 " + row))
                .toList();
        assertThat(sum(weighted)).as("rows too many (+) and too few (-)").isEmpty();
    }

    private static void assertEachRecordChangesTheTable(List<ConsumerRecord<byte[], byte[]>> records) {
        Map<String, String> table = new HashMap<>();
        for (var record : records) {
            String value = record.value() == null ? null : new String(record.value(), UTF_8);
            assertThat(table.put(new String(record.key(), UTF_8), value)).isNotEqualTo(value);
        }
    }

    /** Adds up lines of a weight and a row, and leaves out the rows that cancel. */
    private static Map<String, Long> sum(List<String> lines) {
        Map<String, Long> rows = new TreeMap<>();
        for (String line : lines) {
            String[] parts = line.split(" ", 2);
            rows.merge(parts[1], Long.parseLong(parts[0]), (a, b) -> a + b == 0 ? null : a + b);
        }
        return rows;
    }
}
