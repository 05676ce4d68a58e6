package dev.braid.e2e.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.e2e.Await;
import dev.braid.e2e.Broker;
import dev.braid.e2e.Programs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A live run stops at a row that nobody has claimed, and goes on from its checkpoint once a flag claims it. */
class StopsOnKafkaTest {
    private static final long HOUR = 3_600_000;

    private final Broker broker = Broker.shared();
    private final long start = System.currentTimeMillis() - 3 * HOUR;

    @TempDir
    Path folder;

    private Programs programs;
    private String left;
    private String right;
    private String out;

    @BeforeEach
    void open() throws Exception {
        programs = new Programs(folder);
        left = broker.topic("left", 1);
        right = broker.topic("right", 1);
        out = broker.topic("out", 1);
    }

    @AfterEach
    void close() {
        programs.close();
    }

    @Test
    @Tag("long")
    void aLateRowStopsAJoinWhichResumesWithLateAndShowsItsCount() throws Exception {
        String join = "join interval --on k --between=0,1s --type left --left " + url(left) + " --right " + url(right)
                + resumable();
        Programs.Program first = Command.start(programs, join);
        closeTimeAfter("alone");
        send(left, start, "tardy");
        assertStops(first, "tardy", "--late", "--drop-late");

        Programs.Program second =
                Command.start(programs, join + " --late late --disorder 1m --time-format epoch-seconds");
        Command.await(second, "(so far: 1 late, 0 rejected)");
        assertThat(second.log()).content().contains("Resuming from checkpoint");
        Await.until(
                "the late row", () -> Files.readString(folder.resolve("late")).contains("tardy"));
        send(left, start + HOUR, "pair");
        send(right, start + HOUR, "pair");
        awaitResult("pair");
        assertThat(broker.values(out))
                .filteredOn(line -> line.contains("alone"))
                .hasSize(1);
    }

    /** The file's tasks have finished by the first stop, and Flink is strict about what is added to those. */
    @Test
    @Tag("long")
    void aScriptStopsAtABadRecordAndAtALateRowAndResumesWithEachRemedy() throws Exception {
        Files.writeString(folder.resolve("names.csv"), "k,name\nalone,found\nafter,found\n");
        Files.writeString(folder.resolve("script"), """
                CREATE STREAM l (k VARCHAR) WITH (KAFKA_TOPIC='%s', VALUE_FORMAT='JSON');
                CREATE STREAM r (k VARCHAR) WITH (KAFKA_TOPIC='%s', VALUE_FORMAT='JSON');
                CREATE TABLE names (k VARCHAR PRIMARY KEY, name VARCHAR) WITH (PATH='names.csv');
                CREATE STREAM pairs AS SELECT l.k AS k FROM l LEFT JOIN r WITHIN 1 SECOND ON l.k = r.k;
                CREATE STREAM named AS SELECT pairs.k AS k, name FROM pairs JOIN names ON pairs.k = names.k;
                """.formatted(left, right));
        String sql = "sql script --view named --kafka " + broker.address() + resumable();
        Programs.Program first = Command.start(programs, sql);
        closeTimeAfter("alone");
        send(right, start, "tardy");
        assertStops(first, "tardy", "--drop-late");

        broker.send(left, null, "not json");
        assertStops(Command.start(programs, sql + " --drop-late"), "Resuming from checkpoint", "--rejects");

        Files.writeString(folder.resolve("names.csv"), "k,name\n");
        assertStops(Command.start(programs, sql + " --drop-late --rejects odd"), "the checksum of names.csv");

        Files.writeString(folder.resolve("names.csv"), "k,name\nalone,found\nafter,found\n");
        Programs.Program last = Command.start(programs, sql + " --drop-late --rejects odd");
        Command.await(last, "(so far: \\d late, 1 rejected)");
        send(left, start + 2 * HOUR, "after");
        send(right, start + 2 * HOUR, "after");
        awaitResult("after");
        assertThat(broker.values(out)).hasSize(2).allMatch(line -> line.contains("found"));
        assertThat(folder.resolve("odd")).content().contains("not json").doesNotContain("tardy");
    }

    @Test
    @Tag("long")
    void aRunSaysWhatItWaitsForThoughItsLogIsOff() throws Exception {
        send(left, start, "alone");
        ProcessBuilder command = Command.of(
                "join interval --on k --between=0,1s --type left --left " + url(left) + " --right " + url(right));
        // The tests' own settings for the log would show it anyway.
        command.command().add(1, "-Dorg.slf4j.simpleLogger.log.dev.braid.waiting=off");
        Programs.Program join = programs.start("braid", command);

        assertThat(Command.await(join, "warning: (.*)\n")).contains("since", "--quiet-period");
        assertThat(join.log()).content().doesNotContain("WARN", "INFO");
    }

    /** Once the unmatched row is committed, a checkpoint holds a closed time after it. */
    private void closeTimeAfter(String key) throws Exception {
        send(left, start, key);
        send(left, start + HOUR, "later");
        send(right, start + HOUR, "other");
        awaitResult(key);
    }

    private void awaitResult(String key) throws Exception {
        Await.until(key, () -> broker.values(out).stream().anyMatch(line -> line.contains(key)));
    }

    private static void assertStops(Programs.Program braid, String... phrases) throws Exception {
        assertThat(braid.process().waitFor(3, TimeUnit.MINUTES))
                .as(Files.readString(braid.log()))
                .isTrue();
        assertThat(braid.log()).content().contains(phrases).doesNotContain("Exception", "()");
        assertThat(braid.process().exitValue()).isOne();
    }

    private void send(String topic, long time, String key) throws Exception {
        broker.send(Broker.record(topic, 0, time, null, "{\"k\":\"" + key + "\"}"));
    }

    private String resumable() {
        return " --out " + url(out) + " --checkpoints state --checkpoint-every 200ms";
    }

    private String url(String topic) {
        return "kafka://" + broker.address() + "/" + topic;
    }
}
