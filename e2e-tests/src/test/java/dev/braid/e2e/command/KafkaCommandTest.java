package dev.braid.e2e.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.connect.JsonRecord;
import dev.braid.e2e.Await;
import dev.braid.e2e.Broker;
import dev.braid.e2e.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.TransactionListing;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KafkaCommandTest {
    private final Broker broker = Broker.shared();

    @TempDir
    Path folder;

    private Programs programs;

    @BeforeEach
    void open() {
        programs = new Programs(folder);
    }

    @AfterEach
    void close() {
        programs.close();
    }

    @Test
    @Tag("long")
    void aTableJoinFollowsTwoTopicsIntoACompactedOneAcrossAKill() throws Exception {
        String orders = broker.compactedTopic("orders", 3);
        String customers = broker.compactedTopic("customers", 5);
        String out = broker.compactedTopic("joined", 2);
        broker.send(orders, "1", "{\"id\":1,\"who\":\"a\"}");
        broker.send(orders, "{\"id\":2}", "{\"id\":2,\"who\":\"b\"}");
        broker.send(customers, "a", "{\"name\":\"first\"}");
        String join = "join table --type left --on who=id --left-key id --right-key id --left " + url(orders)
                + " --right " + url(customers) + " --out " + url(out)
                + " --checkpoints state --checkpoint-every 200ms --parallelism ";

        Programs.Program first = braid(join + 1);
        awaitNames(first, out, Map.of("1", "first", "2", "null"));
        first.kill();
        broker.send(orders, "{\"id\":2}", null);
        broker.send(orders, "3", "{\"id\":3,\"who\":\"a\"}");
        broker.send(customers, "a", "{\"name\":\"second\"}");
        Programs.Program second = braid(join + 2);
        awaitNames(second, out, Map.of("1", "second", "3", "second"));
        broker.send(customers, "a", null);
        awaitNames(second, out, Map.of("1", "null", "3", "null"));

        assertThat(second.log()).content().contains("Resuming from checkpoint");
    }

    @Test
    void aBoundedLookupReadsATopicAndSetsBadRecordsAside() throws Exception {
        String facts = broker.topic("facts", 2);
        String out = broker.name("made");
        broker.send(facts, "k", "{\"k\":\"a\"}");
        broker.send(facts, "k", "not json");
        Files.writeString(folder.resolve("table.csv"), "k,v\na,found\n");

        String said = braid("join lookup --on k --bounded --rejects bad --right table.csv --left " + url(facts)
                        + " --out " + url(out))
                .finish();

        assertThat(said).contains("left:    2 read, 0 late, 1 rejected", "1 matched");
        assertThat(broker.values(out)).singleElement().asString().contains("\"v\":\"found\"");
        assertThat(folder.resolve("bad")).content().contains("not json", "\"offset\":1", facts);
    }

    @Test
    void aLiveJoinLetsUnmatchedRowsOutWhenQuietAndReportsLateOnes() throws Exception {
        String left = broker.topic("left", 2);
        String right = broker.topic("right", 1);
        broker.send(left, "k", "{\"k\":\"alone\"}");
        Programs.Program join =
                braid("join interval --on k --between=0,100ms --type left --disorder 0 --quiet-period 1s --late late"
                        + " --left " + url(left) + " --right " + url(right));

        Await.until(
                "the unmatched row", () -> Files.readString(join.log()).contains("{\"k\":\"alone\"},\"right\":null"));
        broker.send(Broker.record(right, 0, 1_000L, "k", "{\"k\":\"old\"}"));
        Await.until(
                "the late row", () -> Files.readString(folder.resolve("late")).contains("old"));

        assertThat(JsonRecord.parse(Files.readString(folder.resolve("late"))).text("input"))
                .isEqualTo("right");
    }

    @Test
    @Tag("long")
    void twoEndlessScriptsThatWriteOneTopicHaveTransactionsOfTheirOwn() throws Exception {
        String in = broker.topic("in", 1);
        String out = broker.topic("both", 1);
        broker.send(in, null, "{\"k\":\"a\"}");
        for (String script : List.of("one", "two")) {
            Files.writeString(folder.resolve(script), """
                    CREATE STREAM s (k VARCHAR) WITH (KAFKA_TOPIC='%s', VALUE_FORMAT='JSON');
                    SELECT k AS %s FROM s EMIT CHANGES;
                    """.formatted(in, script));
            braid("sql " + script + " --kafka " + broker.address() + " --out " + url(out));
            Await.until(script, () -> broker.values(out).contains("{\"" + script + "\":\"a\"}"));
        }

        assertThat(broker.admin().listTransactions().all().get().stream()
                        .map(TransactionListing::transactionalId)
                        .filter(id -> id.contains(out))
                        .map(id -> id.replaceFirst("-\\d+-\\d+$", ""))
                        .distinct())
                .hasSize(2);
    }

    @Test
    void aMissingTopicIsOneSentence() throws Exception {
        Programs.Program join =
                braid("join lookup --on k --left " + url("absent") + " --right " + url(broker.topic("there", 1)));

        assertThat(join.process().waitFor()).isOne();
        assertThat(join.log())
                .content()
                .startsWith("braid: the topic absent does not exist")
                .hasLineCount(1);
    }

    private void awaitNames(Programs.Program program, String topic, Map<String, String> expected) throws Exception {
        Await.until("the table " + expected, () -> {
            assertThat(program.process().isAlive())
                    .as(Files.readString(program.log()))
                    .isTrue();
            Map<String, String> names = new HashMap<>(broker.fold(topic));
            names.replaceAll(
                    (key, line) -> String.valueOf(JsonRecord.parse(line).text("right.name")));
            return names.equals(expected);
        });
    }

    private String url(String topic) {
        return "kafka://" + broker.address() + "/" + topic;
    }

    private Programs.Program braid(String line) throws IOException {
        return Command.start(programs, line);
    }
}
